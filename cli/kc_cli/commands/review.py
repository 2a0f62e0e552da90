"""`kc review`."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING, Annotated

import typer

from kc_cli.options import Json

if TYPE_CHECKING:
    from kc_agents import Review


def review(
    file: Annotated[
        str | None,
        typer.Argument(
            metavar="[RECORD]",
            help="A saved game, or - for standard input. [default: your last game]",
        ),
    ] = None,
    seat: Annotated[
        int | None, typer.Option(metavar="N", help="Whose moves to judge. [default: the record's]")
    ] = None,
    count: Annotated[
        int | None, typer.Option(metavar="N", help="The expert's budget for each move.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Show where a game was won or lost: the chance to win, and the costliest moves."""
    import kc_agents
    from kc_cli import advising
    from kc_cli.replaying import read_record

    found = kc_agents.review(read_record(file), seat, count=count)
    if as_json:
        print(json.dumps(advising.review_as_dict(found), indent=2))
    else:
        advising.say(render(found))


def render(found: Review, width: int = 72) -> str:
    """A review as plain text of at most `width` columns."""
    from kc_cli import advising

    return advising.review_as_text(found, width)
