"""`kc sweep`."""

import sys
from contextlib import redirect_stdout
from typing import Annotated

import typer

from kc_cli import options, results
from kc_cli.options import flag


class Trials(options.Training, total=False):
    seeds: Annotated[int, flag("N", "Seeds for each setting. [default: 3]")]
    ray: Annotated[str, flag("ADDRESS", "Where to train: local (the default), auto or host:port.")]
    workers: Annotated[int, flag("N", "Trials at once, with --ray local. [default: all cores]")]
    threads: Annotated[int, flag("N", "CPU threads for each trial. [default: 1]")]
    gpus: Annotated[float, flag("X", "The fraction of a GPU for each trial. [default: 0]")]


@options.expanded
def sweep(
    recipe: Annotated[
        str | None,
        typer.Argument(metavar="[RECIPE]", help="A recipe, usually with a [sweep] table."),
    ] = None,
    *,
    how: Trials,
    overrides: options.Overrides = None,
    as_json: options.Json = False,
) -> None:
    """Train a recipe's settings with several seeds on Ray, and compare them.

    The budget is that of each trial. --set "sweep.ppo.clip=[0.1,0.2]" adds values to try. The exit
    status is 1 if a trial failed.
    """
    import kc_training
    from kc_env.core.errors import printable
    from kc_training.sweeps import reports

    with redirect_stdout(sys.stderr):  # Ray prints a message when a worker dies
        result = kc_training.sweep(recipe, overrides=options.parsed(overrides), **how)
    trials = [trial for setting in result.settings for trial in setting.trials]
    if as_json:
        print(result.to_json(), end="")
    else:
        where = f"Each trial's folder is an agent, such as {trials[0].path}"
        headline = f"The sweep in {result.path}"
        results.print_tables(printable(headline), [printable(where)], reports.tables(result))
    failed = [trial for trial in trials if trial.failure]
    for trial in failed:
        print(printable(f"kc: {trial.path} failed: {trial.failure}"), file=sys.stderr)
    raise typer.Exit(1 if failed else 0)
