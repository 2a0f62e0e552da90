"""`kc train` and `kc exploit`."""

import json
import sys
from typing import TYPE_CHECKING, Annotated, NoReturn

import typer

from kc_cli import options
from kc_cli.commands.solve import exploit_exactly
from kc_cli.options import flag

if TYPE_CHECKING:
    from kc_training import Training


@options.expanded
def train(
    *,
    recipe: Annotated[
        str | None,
        flag(
            "NAME|FILE",
            "starter, quick, selfplay, matches, finish, refine, small, solitaire or a TOML "
            "file. [default: starter; small for a smaller game; refine with --init]",
        ),
    ] = None,
    game: Annotated[str | None, flag("cross|solitaire", "Use this game's default recipe.")] = None,
    run: options.OneRun,
    games: options.CrossGames,
    overrides: options.Overrides = None,
) -> None:
    """Train an agent with masked PPO, into a run folder that loads as an agent."""
    import kc_training
    from kc_env.core.shell import command_line

    changes = options.parsed(overrides)
    training = kc_training.train(recipe, game=game, overrides=changes, **run, **games)
    if training.interrupted:
        command: list[object] = ["kc", "train", "--resume", "--out", training.path]
        # The run does not store these two, and the weights that it ends with depend on them.
        for name in ("device", "threads"):
            command += [f"--{name}", run.get(name)] * (name in run)
        _stopped(training, command_line(*command))
    print(f"Trained for {_spent(training)}. The agent is in {_agent_in(training)}")


@options.expanded
def exploit(
    agent: options.Agent,
    *,
    run: options.OneRun,
    games: options.CrossGames,
    exact: Annotated[
        bool, typer.Option("--exact", help="Compute it exactly, in a small two-player game.")
    ] = False,
    deals: Annotated[
        int | None, flag("N", "Deals for the final evaluation. [default: 50000]")
    ] = None,
    overrides: options.Overrides = None,
    as_json: options.Json = False,
) -> None:
    """Train a best response against a frozen agent, and report its share.

    It trains for 30 minutes by default, from the agent's own weights if kc train made them.
    """
    if exact:
        unused = [*run, *options.given(deals=deals, set=overrides or None)]
        exploit_exactly(agent, dict(games), unused, as_json)
        return
    import kc_training
    from kc_env.core.shell import command_line

    changes = options.parsed(overrides)
    result = kc_training.exploit(
        agent, overrides=changes, **options.given(deals=deals), **run, **games
    )
    training, known, trained = result.training, result.evaluation, result.trained
    if known is None or trained is None:
        _stopped(training, f"the same command and --resume --out {command_line(training.path)}")
    if as_json:
        budget = {"steps": training.steps, "minutes": training.minutes, "run": str(training.path)}
        finding = {"found": result.found, "trained_share": trained.share}
        print(json.dumps(json.loads(known.to_json()) | budget | finding))
        return
    played = f"{known.games:,} {'matches' if known.match else 'games'}"
    interval = f"95% interval {known.low:.1%} to {known.high:.1%}, {played}"
    if result.found:
        outcome = f"a best response takes {known.share:.1%} from {_text(agent)} ({interval})."
    else:
        outcome = (
            f"no weakness was found in {_text(agent)}: the trained network does no better "
            f"than a copy of it, which takes {1 / trained.rules.seats:.1%}. "
            "A longer run may find one."
        )
    print(f"After {_spent(training)}, {outcome}\nThe network is in {_agent_in(training)}")


def _text(name: object) -> str:
    from kc_env.core.errors import printable

    return printable(str(name))


def _agent_in(training: "Training") -> str:
    """The run's folder, written so that it is not taken for a built-in agent of the same name."""
    from kc_agents.loading.names import is_built_in

    return "./" * is_built_in(str(training.path)) + _text(training.path)


def _spent(training: "Training") -> str:
    return f"{training.steps:,} steps in {training.minutes:.1f} minutes"


def _stopped(training: "Training", how: str) -> NoReturn:
    print(f"Stopped and saved after {_spent(training)}. Go on with {_text(how)}", file=sys.stderr)
    raise typer.Exit(130)
