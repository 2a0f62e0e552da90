"""`kc sweep`."""

import sys
from contextlib import redirect_stdout
from typing import Annotated

import typer

from kc_cli import options, results
from kc_cli.commands.train import Minutes, Steps


def sweep(
    recipe: Annotated[
        str | None,
        typer.Argument(
            metavar="[RECIPE]", help="A recipe file with a [sweep] table, or any recipe."
        ),
    ] = None,
    seeds: Annotated[
        int | None, typer.Option(metavar="N", help="Seeds for each setting. [default: 3]")
    ] = None,
    minutes: Minutes = None,
    steps: Steps = None,
    out: Annotated[
        str | None,
        typer.Option(metavar="DIR", help="The sweep's folder. [default: a new one in runs/]"),
    ] = None,
    resume: Annotated[
        bool, typer.Option("--resume", help="Go on with the sweep in --out.")
    ] = False,
    overrides: Annotated[
        list[str] | None,
        typer.Option(
            "--set", metavar="KEY=VALUE", help='Change a value, as in "sweep.ppo.clip=[0.1,0.2]".'
        ),
    ] = None,
    ray: Annotated[
        str, typer.Option(metavar="ADDRESS", help="Where to train: local, auto or host:port.")
    ] = "local",
    workers: Annotated[
        int | None, typer.Option(metavar="N", help="Trials at once, with local. [default: all]")
    ] = None,
    threads: Annotated[int, typer.Option(metavar="N", help="CPU threads for each trial.")] = 1,
    gpus: Annotated[float, typer.Option(metavar="X", help="Part of a GPU for each trial.")] = 0,
    as_json: options.Json = False,
) -> None:
    """Train a recipe's settings with several seeds on Ray Tune, and compare them.

    The budget is that of each trial. The exit status is 1 if a trial failed.
    """
    import kc_training
    from kc_env.core.errors import printable
    from kc_training.recipes.documents import parse_override
    from kc_training.sweeps import reports

    with redirect_stdout(sys.stderr):  # Ray prints a dead worker's last words
        result = kc_training.sweep(
            recipe,
            out=out,
            minutes=minutes,
            steps=steps,
            seeds=seeds,
            overrides=dict(map(parse_override, overrides or ())),
            resume=resume,
            ray=ray,
            workers=workers,
            threads=threads,
            gpus=gpus,
        )
    trials = [trial for setting in result.settings for trial in setting.trials]
    if as_json:
        print(result.to_json(), end="")
    else:
        where = f"Each trial's folder is an agent, such as {trials[0].path}"
        headline = f"The sweep in {result.path}"
        results.print_tables(printable(headline), [printable(where)], [reports.table(result)])
    failed = [trial for trial in trials if trial.failure]
    for trial in failed:
        print(printable(f"kc: {trial.path} failed: {trial.failure}"), file=sys.stderr)
    raise typer.Exit(1 if failed else 0)
