"""`kc hint`."""

import json
import sys
from contextlib import redirect_stdout
from typing import Annotated

import typer

from kc_cli.compiling import quick_start
from kc_cli.options import AGENT_HELP, Json, Opponents, Trust, Winnable, flag


def hint(
    file: Annotated[
        str, typer.Argument(metavar="FILE", help="A position file, or - for standard input.")
    ],
    agent: Annotated[str, flag("A", f"The level or agent to ask. {AGENT_HELP}")] = "expert",
    game: Annotated[
        str | None, flag("cross|solitaire", "Which game. [default: the file's]")
    ] = None,
    opponents: Opponents = None,
    winnable: Winnable = False,
    trust: Trust = False,
    as_json: Json = False,
) -> None:
    """Rank the moves of a position at a real table.

    Type only what you can see. A pile runs from its first card to its top, and one left out is
    empty; opponents gives the other hands' sizes in turn order.

    \b
        hand: 10H 9C 3D KS
        N: JS
        E: 6D 5S
        NW: KH..6C
        opponents: 9

    House rules and a match take a line each. Your score comes first. The hint says which rules it
    used. Put # before a title or a note.

    \b
        plays: forced
        scores: 3 20
        target: 25

    For the solitaire, give the card to place, the rows, and the cards removed so far.

    \b
        shown: 7H
        row 1: KS . . .
        row 2: . 4D 9C .
        removed: 10 3 7
    """
    with quick_start():
        import kc_agents
        from kc_env import parse_position
        from kc_env.core import files
        from kc_play import reports
        from kc_play.levels import LEVELS
        from kc_play.pool import exists, opponents_named

    name = "standard input" if file == "-" else file
    if file != "-":
        text = files.read_text(file)
    else:
        text = files.read_stream(sys.stdin.buffer, name) if sys.stdin else ""
    view = parse_position(text, game=game, name=name)
    level = None if exists(agent) else LEVELS.get(agent.lower())
    with redirect_stdout(sys.stderr):  # a user's agent may print
        adviser = kc_agents.load(level.agent if level else agent, view.game, trust=trust)
        others = opponents_named(opponents or (), trust)
        advice = kc_agents.advise(adviser, view, opponents=others, winnable=winnable)
    if as_json:
        print(json.dumps(reports.advice_as_dict(advice, view, adviser.name), indent=2))
    else:
        reports.say(reports.advice_as_text(advice, view, adviser.name))
