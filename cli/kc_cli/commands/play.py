"""`kc play`."""

import os
import sys
from contextlib import ExitStack
from typing import Annotated

import typer

from kc_cli import compiling, options


def play(
    game: Annotated[
        str | None,
        typer.Option(
            metavar="cross|solitaire", help="Which game. [default: the one you played last]"
        ),
    ] = None,
    opponent: Annotated[
        list[str] | None,
        typer.Option(
            metavar="AGENT",
            help="A level (easy, sharp, medium, hard, expert), an agent, or human for pass and "
            "play; repeat it for one per seat. "
            f"{options.AGENT_HELP} [default: your level, or else hard]",
        ),
    ] = None,
    hints: Annotated[
        str | None,
        typer.Option(
            metavar="AGENT", help="The level or agent that gives hints. [default: your level]"
        ),
    ] = None,
    players: options.Players = None,
    resume: Annotated[
        str | None, typer.Option(metavar="ID", help="Open this game; kc games lists the ids.")
    ] = None,
    seed: Annotated[int | None, typer.Option(metavar="S", help="Play this seed's deal.")] = None,
    deck: Annotated[
        str | None,
        typer.Option(metavar="CARDS|FILE", help="Play this deck of 52 cards, top card first."),
    ] = None,
    record: Annotated[
        str | None,
        typer.Option(
            "--from", metavar="RECORD", help="Go on from a record; a finished one is dealt again."
        ),
    ] = None,
    match: Annotated[
        int | None,
        typer.Option(metavar="POINTS", help="Play a match to this score; 25 is usual, 0 is none."),
    ] = None,
    draw: options.Draw = None,
    kings: options.Kings = None,
    plays: options.Plays = None,
    hand_size: Annotated[
        int | None, typer.Option(metavar="N", help="Cross house rule: cards dealt to each player.")
    ] = None,
    win: options.Win = None,
    removal: options.Removal = None,
    winnable: Annotated[
        bool | None,
        typer.Option("--winnable/--any-deal", help="Deal only solitaires that can be won."),
    ] = None,
    speed: Annotated[
        str | None, typer.Option(metavar="normal|fast", help="How fast computers move on screen.")
    ] = None,
    watch: Annotated[bool, typer.Option("--watch", help="Let agents take every seat.")] = False,
    plain: Annotated[
        bool, typer.Option("--plain", help="Play line by line, as without a terminal.")
    ] = False,
    ascii_only: Annotated[bool, typer.Option("--ascii", help="Draw with ASCII alone.")] = False,
    trust: options.Trust = False,
) -> None:
    """Play against the computer or a friend, or play the solitaire."""
    typed, shown = (bool(stream and stream.isatty()) for stream in (sys.stdin, sys.stdout))
    plain = plain or not (typed and shown) or os.environ.get("TERM") == "dumb"
    choices = options.given(game=game, opponents=opponent or None, speed=speed)
    choices |= options.given(players=players, draw=draw, kings=kings, plays=plays, match=match)
    choices |= options.given(hand_size=hand_size, win=win, removal=removal, winnable=winnable)
    with ExitStack() as notice:
        with compiling.quick_start():
            notice.enter_context(compiling.announcing())
            from kc_play.library import Library
            from kc_play.opening import open_table
            from kc_play.pool import AgentPool
            from kc_play.storage import data_folder
            from kc_play.terminal.session import Session

            library = Library(data_folder(), AgentPool(trust))
            table = open_table(
                library,
                choices,
                resume=resume,
                seed=seed,
                deck=deck,
                record=record,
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
