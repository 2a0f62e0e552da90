"""The flags that several commands share, each declared once."""

import inspect
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Annotated, Any, TypedDict, get_type_hints, is_typeddict

import typer

AGENT_HELP = "A built-in name, a run folder, a weights file, a MaskablePPO zip or module:attribute."


def flag(metavar: str, help: str, *names: str) -> Any:
    return typer.Option(*names, metavar=metavar, help=help)


def switch(name: str, help: str) -> Any:
    """A flag that takes no value."""
    return typer.Option(name, help=help)


Agent = Annotated[str, typer.Argument(metavar="AGENT", help=AGENT_HELP)]
Players = Annotated[int | None, flag("2|3|4", "Seats at the cross game. [default: 2]")]
Draw = Annotated[str | None, flag("start|end", "Cross house rule: when a turn draws its card.")]
Kings = Annotated[str | None, flag("optional|forced", "Cross house rule: must kings be played?")]
Plays = Annotated[
    str | None, flag("optional|forced", "Cross house rule: must playable cards be played?")
]
Win = Annotated[str | None, flag("clear|faces", "Solitaire house rule: what it takes to win.")]
Removal = Annotated[
    str | None, flag("all|optional", "Solitaire house rule: may removing stop early?")
]
Opponents = Annotated[
    list[str] | None,
    typer.Option(
        "--opponent",
        metavar="A",
        help="The level or agent that the chances are against, or human. Give one for all the "
        "other seats, or one for each in the order of play.",
    ),
]
Winnable = Annotated[bool, switch("--winnable", "The solitaire's deal is known to be winnable.")]
Trust = Annotated[bool, switch("--trust", "Let a zip with a custom policy run its pickled code.")]
Workers = Annotated[int | None, flag("N", "Processes to play in. [default: threads in this one]")]
Json = Annotated[bool, switch("--json", "Print only JSON.")]
Csv = Annotated[Path | None, flag("FILE", "Write the figures as CSV.")]
Html = Annotated[Path | None, flag("FILE", "Write a report with plots.")]
Overrides = Annotated[
    list[str] | None, flag("KEY=VALUE", "Change a recipe's value, as in ppo.games=256.", "--set")
]


# The rules are listed here by hand, because importing kc_env would make `kc --help` slow.
class CrossRules(TypedDict, total=False):
    players: Players
    draw: Draw
    kings: Kings
    plays: Plays
    size: Annotated[
        str, flag("NAME", "A smaller cross game: tiny, small, medium, large or hidden.")
    ]
    ranks: Annotated[int, flag("N", "Ranks in the deck, from kings down. [default: 13]")]
    suits: Annotated[int, flag("2|4", "Suits in the deck, and corners. [default: 4]")]
    hand_size: Annotated[int, flag("N", "Cards dealt to each seat. [default: 7]")]
    sides: Annotated[int, flag("1|2|3|4", "Side piles. [default: 4]")]


def _refuse_smaller_game(value: str | None) -> None:
    if value is not None:
        raise typer.BadParameter(
            "people play only the full-size game, with any hand size. The smaller games are for "
            "agents, as in kc eval and kc train"
        )


NoSmallerGame = Annotated[
    str | None,
    typer.Option(
        "--size", "--ranks", "--suits", "--sides", hidden=True, callback=_refuse_smaller_game
    ),
]
"""For the front ends, so that they say why they do not take these flags."""


class GivenDeal(TypedDict, total=False):
    learn: Annotated[bool, switch("--learn", "Learn the cross game in a short guided deal.")]
    daily: Annotated[bool, switch("--daily", "Play the deal of the day.")]
    number: Annotated[str, flag("NUMBER", "Play the deal of this number, as in 2-48213.", "--deal")]


class CrossGames(CrossRules, total=False):
    match: Annotated[int, flag("TARGET", "Play whole matches to this many points, usually 25.")]


class Games(CrossGames, total=False):
    game: Annotated[str, flag("cross|solitaire", "Which game. [default: the agents', or cross]")]
    win: Win
    removal: Removal


class Evaluating(TypedDict, total=False):
    seed: Annotated[int, flag("S", "Chooses the deals and the agents' random moves. [default: 0]")]
    workers: Workers
    ray: Annotated[str, flag("ADDRESS", "Play on Ray: local, auto, host:port or ray://host:port.")]
    trust: Trust


class Training(TypedDict, total=False):
    minutes: Annotated[float, flag("M", "The budget, in minutes.")]
    steps: Annotated[int, flag("N", "The budget, in the learner's moves.")]
    out: Annotated[str, flag("DIR", "The folder to train in. [default: a new one in runs/]")]
    resume: Annotated[bool, switch("--resume", "Go on with the training in --out.")]


class OneRun(Training, total=False):
    init: Annotated[str, flag("AGENT", "Start from ppo, a run, weights or a checkpoint.")]
    seed: Annotated[int, flag("S", "The run's seed.")]
    device: Annotated[str, flag("auto|cpu|cuda", "Where to train. [default: auto]")]
    threads: Annotated[int, flag("N", "CPU threads. [default: the cores, up to 8]")]


def expanded(command: Callable[..., None]) -> Callable[..., None]:
    """Turn each `TypedDict` parameter into flags. The command gets a dict of those that are set."""
    parameters, groups = [], {}
    for parameter in inspect.signature(command).parameters.values():
        parameter = parameter.replace(kind=parameter.KEYWORD_ONLY)
        if is_typeddict(parameter.annotation):
            groups[parameter.name] = get_type_hints(parameter.annotation, include_extras=True)
            for name, annotation in groups[parameter.name].items():
                parameters.append(parameter.replace(name=name, annotation=annotation, default=None))
        else:
            parameters.append(parameter)

    @wraps(command)
    def run(**flags: Any) -> None:
        for group, names in groups.items():
            flags[group] = given(**{name: flags.pop(name) for name in names})
        command(**flags)

    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run


def given(**flags: Any) -> dict[str, Any]:
    """The flags that the user set."""
    return {name: value for name, value in flags.items() if value is not None}


def parsed(overrides: list[str] | None) -> dict[str, Any]:
    from kc_training.recipes.documents import parse_override

    return dict(map(parse_override, overrides or ()))
