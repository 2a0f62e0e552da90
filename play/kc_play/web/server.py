"""Runs the app under uvicorn, and tells the player where it is."""

import socket
import sys
import threading
import webbrowser
from collections.abc import Callable, Sequence
from contextlib import closing

import uvicorn

from kc_play.opening import open_session
from kc_play.pool import AgentPool, agent_names
from kc_play.storage import data_folder
from kc_play.web.addresses import Listener, network_hosts
from kc_play.web.app import make_app
from kc_play.web.lobby import Lobby

_SHUTDOWN_SECONDS = 2
_HEAD_START_SECONDS = 5
"""How long the first page may have the server to itself, before the other agents are loaded."""


class NotifyingServer(uvicorn.Server):
    """Calls `on_ready` once it answers."""

    def __init__(self, lobby: Lobby, token: str | None, on_ready: Callable[[], object]) -> None:
        config = uvicorn.Config(
            make_app(lobby, token),
            log_level="error",
            ws="none",
            proxy_headers=False,
            server_header=False,
            timeout_graceful_shutdown=_SHUTDOWN_SECONDS,
        )
        super().__init__(config)
        self._on_ready = on_ready

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        self._on_ready()


def prepare(opponents: Sequence[str], trust: bool) -> Lobby:
    """Load what the first table needs, so that a bad agent is refused before anything is served."""
    lobby = Lobby(data_folder(), AgentPool(trust), agent_names(opponents))
    choices = {"opponents": lobby.opponents} if opponents else {}
    # A given deal whose moves are piped in touches no file.
    with closing(
        open_session(data_folder(), choices, pool=lobby.pool, seed=0, piped=True)
    ) as trial:
        trial.snapshot()
    return lobby


def run(listener: Listener, lobby: Lobby, opens_browser: bool) -> None:
    """Serve until interrupted."""

    def on_ready() -> None:
        announce(listener)
        if opens_browser:  # on a thread, since starting some browsers waits for them to end
            threading.Thread(target=webbrowser.open, args=[listener.link()], daemon=True).start()
        threading.Thread(target=warm_up, daemon=True).start()

    def warm_up() -> None:
        lobby.has_opened.wait(_HEAD_START_SECONDS)
        lobby.pool.warm_up()

    NotifyingServer(lobby, listener.token, on_ready).run([listener.socket])


def announce(listener: Listener) -> None:
    print(listener.link(), flush=True)
    if listener.token:
        _invite([listener.link(host) for host in network_hosts()])
    print("Kings in the Corner is being served. Ctrl-C stops it.", file=sys.stderr, flush=True)


def _invite(links: list[str]) -> None:
    if not links:
        print("This machine is on no network that a phone could join.", file=sys.stderr)
        return
    import segno  # here, to spare every other start its import

    print("On a phone on the same network, scan this code or open the link below it:")
    segno.make_qr(links[0]).terminal(compact=sys.stdout.encoding.lower() == "utf-8", border=2)
    print(*links, sep="\n", flush=True)
