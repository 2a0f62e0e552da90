"""Runs the app under uvicorn, and tells the player where it is."""

import asyncio
import signal
import socket
import sys
import threading
import webbrowser
from collections.abc import Callable, Sequence
from dataclasses import replace
from types import FrameType
from typing import Any

import uvicorn

from kc_play import jobs
from kc_play.library import Library
from kc_play.opening import open_table
from kc_play.pool import AgentPool, agent_names
from kc_play.snapshot import guest_snapshot
from kc_play.storage import data_folder
from kc_play.web.addresses import Listener, network_hosts
from kc_play.web.app import Api
from kc_play.web.rooms import Rooms

_SHUTDOWN_SECONDS = 2
_HEAD_START_SECONDS = 5
"""How long the first page may have the server to itself, before the other agents are loaded."""


class Server(uvicorn.Server):
    """Calls `on_ready` once it answers, and stops without waiting for agents that are thinking."""

    def __init__(self, rooms: Rooms, listener: Listener, on_ready: Callable[[], object]) -> None:
        self.api, self._on_ready = Api(rooms, listener), on_ready
        self.signal: int | None = None
        """The one that stopped it."""
        config = uvicorn.Config(
            self.api.app(),
            log_level="error",
            ws="none",
            lifespan="off",
            proxy_headers=False,
            server_header=False,
            timeout_graceful_shutdown=_SHUTDOWN_SECONDS,
        )
        super().__init__(config)

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        self._keeping_up = asyncio.create_task(self.api.rooms.keep_up())
        self._on_ready()

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._keeping_up.cancel()
        self.api.close()
        await super().shutdown(sockets)
        self.api.rooms.library.retry_saving()

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        self.signal, self.should_exit = sig, True


def prepare(opponents: Sequence[str], trust: bool, **given: Any) -> Rooms:
    """Load what the first table needs, so that a bad agent is refused before anything is served.

    `given` are the keywords of `open_table` for a deal that the first page is to show.
    """
    library, names = Library(data_folder(), AgentPool(trust)), agent_names(opponents)
    # A given deal whose moves are piped in touches no file.
    choices = {"opponents": names} if names else {}
    guest_snapshot(open_table(library, choices, seed=0, piped=True), 0)
    rooms = Rooms(library, names)
    rooms.first = open_table(library, choices, **given).id if given else None
    return rooms


def run(listener: Listener, rooms: Rooms, is_lan: bool, opens_browser: bool) -> int:
    """Serve until interrupted, and return the exit status."""
    library = rooms.library
    if is_lan:
        listener = replace(listener, key=library.storage.host_key())

    def on_ready() -> None:
        announce(listener)
        if opens_browser:  # on a thread, since starting some browsers waits for them to end
            threading.Thread(target=webbrowser.open, args=[listener.link()], daemon=True).start()
        jobs.start(warm_up)

    def warm_up() -> None:
        server.api.has_answered.wait(_HEAD_START_SECONDS)
        library.pool.warm_up()

    server = Server(rooms, listener, on_ready)
    server.run([listener.socket])
    cause = signal.Signals(server.signal or signal.SIGINT)
    lost = ", and the latest moves could not be saved" if library.unsaved else ""
    print(f"kc: stopped by {cause.name}{lost}", file=sys.stderr)
    jobs.exit_if_running(128 + cause)
    return 128 + cause


def announce(listener: Listener) -> None:
    print(listener.link(), flush=True)
    if listener.key:
        _invite([listener.link(host) for host in network_hosts()])
    print("Kings in the Corner is being served. Ctrl-C stops it.", file=sys.stderr, flush=True)


def _invite(links: list[str]) -> None:
    if not links:
        print("This machine is on no network that a phone could join.", file=sys.stderr)
        return
    import segno  # here, to spare every other start its import

    print("To invite others, set up a table in the page, which gives it a link of its own.")
    print("For your own phone, this code and the link below it open all of your games:")
    segno.make_qr(links[0]).terminal(compact=sys.stdout.encoding.lower() == "utf-8", border=2)
    print(*links, sep="\n", flush=True)
