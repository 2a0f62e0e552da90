"""`kc train` and `kc exploit`."""

import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NoReturn

import typer

from kc_cli import options
from kc_cli.results import Match

if TYPE_CHECKING:
    from kc_training import Training

Minutes = Annotated[float | None, typer.Option(metavar="M", help="The budget, in minutes.")]
Steps = Annotated[int | None, typer.Option(metavar="N", help="The budget, in the learner's moves.")]
Out = Annotated[
    Path | None, typer.Option(metavar="DIR", help="The run folder. [default: a new one in runs/]")
]
Resume = Annotated[bool, typer.Option("--resume", help="Go on with the run in --out.")]
Init = Annotated[
    str | None,
    typer.Option(metavar="AGENT", help="Start from ppo, a run, weights or a checkpoint."),
]
Set = Annotated[
    list[str] | None,
    typer.Option(
        "--set", metavar="KEY=VALUE", help="Change a recipe's value, as in ppo.games=256."
    ),
]
Device = Annotated[
    str, typer.Option(metavar="auto|cpu|cuda", help="Where the games and networks run.")
]
Threads = Annotated[
    int | None, typer.Option(metavar="N", help="CPU threads. [default: the cores, up to 8]")
]


def train(
    recipe: Annotated[
        str | None,
        typer.Option(
            metavar="NAME|FILE",
            help="quick, selfplay, matches, finish, refine, solitaire or a TOML file. "
            "[default: quick; with --init, refine]",
        ),
    ] = None,
    game: Annotated[
        str | None, typer.Option(metavar="cross|solitaire", help="Which game's default recipe.")
    ] = None,
    minutes: Minutes = None,
    steps: Steps = None,
    out: Out = None,
    resume: Resume = False,
    init: Init = None,
    seed: Annotated[int | None, typer.Option(metavar="S", help="The run's seed.")] = None,
    overrides: Set = None,
    device: Device = "auto",
    threads: Threads = None,
) -> None:
    """Train an agent with masked PPO, into a run folder that loads as an agent."""
    import kc_training
    from kc_env.core.shell import command_line

    training = kc_training.train(
        recipe,
        game=game,
        out=out,
        minutes=minutes,
        steps=steps,
        seed=seed,
        init=init,
        overrides=_parse(overrides),
        resume=resume,
        device=device,
        threads=threads,
    )
    if training.interrupted:
        command = ["kc", "train", "--resume", "--out", str(training.path)]
        # The run does not store these two, and the weights that it ends with depend on them.
        if device != "auto":
            command += ["--device", device]
        if threads is not None:
            command += ["--threads", str(threads)]
        _stopped(training, command_line(*command))
    print(f"Trained for {_spent(training)}. The agent is in {_agent_in(training)}")


def exploit(
    agent: Annotated[str, typer.Argument(metavar="AGENT", help=options.AGENT_HELP)],
    minutes: Minutes = None,
    steps: Steps = None,
    out: Out = None,
    resume: Resume = False,
    init: Init = None,
    players: options.Players = None,
    draw: options.Draw = None,
    kings: options.Kings = None,
    plays: options.Plays = None,
    match: Match = None,
    deals: Annotated[
        int, typer.Option(metavar="N", help="Deals for the final evaluation.")
    ] = 50_000,
    seed: Annotated[int, typer.Option(metavar="S", help="The run's seed.")] = 0,
    overrides: Set = None,
    device: Device = "auto",
    threads: Threads = None,
    as_json: options.Json = False,
) -> None:
    """Train a best response against a frozen agent, and report its share.

    It trains for 30 minutes by default, from the agent's own weights if kc train made them.
    """
    import kc_training
    from kc_env.core.shell import command_line

    result = kc_training.exploit(
        agent,
        out=out,
        minutes=minutes,
        steps=steps,
        seed=seed,
        init=init,
        deals=deals,
        overrides=_parse(overrides),
        resume=resume,
        device=device,
        threads=threads,
        **options.given(players=players, draw=draw, kings=kings, plays=plays, match=match),
    )
    training, known, trained = result.training, result.evaluation, result.trained
    if known is None or trained is None:
        _stopped(training, f"the same command and --resume --out {command_line(training.path)}")
    if as_json:
        budget = {"steps": training.steps, "minutes": training.minutes, "run": str(training.path)}
        finding = {"found": result.found, "trained_share": trained.share}
        print(json.dumps(json.loads(known.to_json()) | budget | finding))
        return
    played = f"{trained.games:,} {'matches' if trained.match else 'games'}"
    interval = f"95% interval {trained.low:.1%} to {trained.high:.1%}, {played}"
    if result.found:
        outcome = f"a best response takes {trained.share:.1%} from {_text(agent)} ({interval})."
    else:
        outcome = (
            f"no weakness was found in {_text(agent)}: the trained network does no better "
            f"than a copy of it, which takes {1 / trained.rules.seats:.1%}. "
            "A longer run may find one."
        )
    print(f"After {_spent(training)}, {outcome}\nThe network is in {_agent_in(training)}")


def _parse(overrides: list[str] | None) -> dict[str, Any]:
    from kc_training.recipes.documents import parse_override

    return dict(map(parse_override, overrides or ()))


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
