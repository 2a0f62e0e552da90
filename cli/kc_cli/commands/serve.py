"""`kc serve`."""

from contextlib import ExitStack
from typing import Annotated

import typer

from kc_cli import compiling, options
from kc_cli.options import flag, switch

DEFAULT_PORT = 8413


@options.expanded
def serve(
    given: options.GivenDeal,
    port: Annotated[
        int,
        typer.Option(
            metavar="N", min=0, max=65535, help="Listen on this port; 0 picks a free one."
        ),
    ] = DEFAULT_PORT,
    lan: Annotated[
        bool, switch("--lan", "Let other devices on your network in, by secret links.")
    ] = False,
    no_open: Annotated[bool, switch("--no-open", "Do not open a browser.")] = False,
    opponent: Annotated[
        list[str] | None,
        flag("AGENT", f"A level or an agent; repeat it for one per seat. {options.AGENT_HELP}"),
    ] = None,
    trust: options.Trust = False,
    smaller: options.NoSmallerGame = None,
) -> None:
    """Play in a browser, alone or with others, on this machine or on phones."""
    from kc_play.web.addresses import Listener, ListenError

    try:
        listener = Listener.open(port, lan)
    except ListenError as error:
        raise typer.TyperException(str(error)) from error
    with listener.socket, ExitStack() as notice:
        with compiling.quick_start():
            notice.enter_context(compiling.announcing())
            from kc_play.web import server

            rooms = server.prepare(opponent or [], trust, **given)
        raise typer.Exit(server.run(listener, rooms, lan, opens_browser=not no_open))
