"""`kc play`."""

import os
import sys
from contextlib import ExitStack
from typing import Annotated, TypedDict

import typer

from kc_cli import compiling, options
from kc_cli.options import flag, switch

_OPPONENT_HELP = (
    "A level (easy, sharp, medium, hard, expert), an agent, or human for pass and play; repeat it "
    "for one per seat. Medium, hard and expert hold cards back, so try them with --plays forced. "
    f"{options.AGENT_HELP} [default: your level, or else hard]"
)


class Choices(TypedDict, total=False):
    game: Annotated[str, flag("cross|solitaire", "Which game. [default: the one you played last]")]
    opponents: Annotated[list[str], flag("AGENT", _OPPONENT_HELP, "--opponent")]
    speed: Annotated[str, flag("normal|fast", "How fast computers move on screen.")]
    auto_end: Annotated[
        bool, switch("--auto-end/--no-auto-end", "End your turn by itself when you have no move.")
    ]
    take_back: Annotated[
        bool, switch("--take-back/--no-take-back", "Let moves be taken back until the turn ends.")
    ]
    players: options.Players
    draw: options.Draw
    kings: options.Kings
    plays: options.Plays
    match: Annotated[int, flag("POINTS", "Play a match to this score; 25 is usual, 0 is none.")]
    hand_size: Annotated[int, flag("N", "Cross house rule: cards dealt to each player.")]
    win: options.Win
    removal: options.Removal
    winnable: Annotated[
        bool, switch("--winnable/--any-deal", "Deal only solitaires that can be won.")
    ]


class Start(options.GivenDeal, total=False):
    resume: Annotated[str, flag("ID", "Open this game; kc games lists the ids.")]
    seed: Annotated[int, flag("S", "Play this seed's deal.")]
    deck: Annotated[str, flag("CARDS|FILE", "Play this deck of 52 cards, top card first.")]
    record: Annotated[
        str, flag("RECORD", "Go on from a record; a finished one is dealt again.", "--from")
    ]


@options.expanded
def play(
    choices: Choices,
    start: Start,
    hints_win: Annotated[
        bool, switch("--hints-win", "Deal only solitaires that are won by following the hints.")
    ] = False,
    hints: Annotated[
        str | None, flag("AGENT", "The level or agent that gives hints. [default: your level]")
    ] = None,
    watch: Annotated[bool, switch("--watch", "Let agents take every seat.")] = False,
    plain: Annotated[bool, switch("--plain", "Play line by line, as without a terminal.")] = False,
    ascii_only: Annotated[bool, switch("--ascii", "Draw with ASCII alone.")] = False,
    trust: options.Trust = False,
    smaller: options.NoSmallerGame = None,
) -> None:
    """Play against the computer or a friend, or play the solitaire."""
    if hints_win and "winnable" in choices:
        raise typer.BadParameter("give only one of --hints-win, --winnable and --any-deal")
    typed, shown = (bool(stream and stream.isatty()) for stream in (sys.stdin, sys.stdout))
    plain = plain or not (typed and shown) or os.environ.get("TERM") == "dumb"
    with ExitStack() as notice:
        with compiling.quick_start():
            notice.enter_context(compiling.announcing())
            from kc_play.library import Library
            from kc_play.opening import open_table
            from kc_play.pool import AgentPool
            from kc_play.settings import HINTS_WIN
            from kc_play.storage import data_folder
            from kc_play.terminal.session import Session

            library = Library(data_folder(), AgentPool(trust))
            table = open_table(
                library,
                dict(choices) | ({"winnable": HINTS_WIN} if hints_win else {}),
                **start,
                hints=hints,
                watching=watch,
                piped=not typed,
                plain=plain,
            )
            session = Session(library, table, hints)
            if not plain:
                from kc_play.terminal.running import run_app
        if not plain:
            notice.close()  # stderr is about to be the screen
            raise typer.Exit(run_app(session, ascii_only))
        from kc_play.terminal.plain import PlainGame

        PlainGame(session).run()
