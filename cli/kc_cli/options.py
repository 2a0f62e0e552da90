"""Flags that several commands share."""

from typing import Annotated, Any

import typer

Players = Annotated[
    int | None, typer.Option(metavar="2|3|4", help="Seats at the cross game. [default: 2]")
]
Draw = Annotated[
    str | None,
    typer.Option(metavar="start|end", help="Cross house rule: when a turn draws its card."),
]
Kings = Annotated[
    str | None,
    typer.Option(metavar="optional|forced", help="Cross house rule: must kings be played?"),
]
Plays = Annotated[
    str | None,
    typer.Option(
        metavar="optional|forced", help="Cross house rule: must playable cards be played?"
    ),
]
Win = Annotated[
    str | None,
    typer.Option(metavar="clear|faces", help="Solitaire house rule: what it takes to win."),
]
Removal = Annotated[
    str | None,
    typer.Option(metavar="all|optional", help="Solitaire house rule: may removing stop early?"),
]
Trust = Annotated[
    bool, typer.Option("--trust", help="Let a zip with a custom policy run its pickled code.")
]
Json = Annotated[bool, typer.Option("--json", help="Print only JSON.")]

AGENT_HELP = "A built-in name, a run folder, a weights file, a MaskablePPO zip or module:attribute."


def given(**flags: Any) -> dict[str, Any]:
    """The flags that the user set."""
    return {name: value for name, value in flags.items() if value is not None}
