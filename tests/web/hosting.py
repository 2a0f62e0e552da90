"""The real server on loopback, and games laid ready in its data folder."""

import subprocess
import sys
import threading
from contextlib import closing, contextmanager

import httpx

from kc_env import CrossGame, Match, Record
from kc_play.opening import open_session
from kc_play.pool import AgentPool
from kc_play.storage import data_folder
from kc_play.web.addresses import Listener
from kc_play.web.lobby import Lobby
from kc_play.web.server import NotifyingServer

POOL = AgentPool()
KC = [sys.executable, "-m", "kc_cli"]


@contextmanager
def hosted(token=None, **options):
    """A server on a thread of this process. Yields its address."""
    listener, ready = Listener.open(0), threading.Event()
    server = NotifyingServer(Lobby(data_folder(), POOL, **options), token, ready.set)
    thread = threading.Thread(target=server.run, args=[[listener.socket]])
    address = listener.link()
    thread.start()
    try:
        assert ready.wait(60)
        yield address
    finally:
        server.should_exit = True
        thread.join()


@contextmanager
def kc_serve(*flags):
    """The command in a process of its own, which is killed at the end. Yields it and its link."""
    command = [*KC, "serve", "--no-open", *flags]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, encoding="utf-8") as process:
        try:
            yield process, process.stdout.readline().strip()
        finally:
            process.kill()


def lay(seed, moves=(), seat=0, sheet=(), **choices):
    """Leave a saved game for the next browser to take up."""
    if choices.get("game") != "solitaire":
        choices.setdefault("opponents", ["easy"])
    with closing(open_session(data_folder(), choices, pool=POOL, seed=seed)) as session:
        record = session.live.record().to_dict() | {"moves": list(moves), "seat": seat}
        match = Match(choices["players"], choices["match"], sheet) if sheet else None
        session.start(Record.from_dict(record), match)
        session.remember(*choices)
        session.save()


def hoarding():
    """A seed and its moves to the largest hand that there can be: nobody plays a card."""
    games = (CrossGame(seed=seed) for seed in range(100))
    return next(game.seed for game in games if game.view().stock_size == 33), ["end"] * 32


def eager(snapshot):
    """The first legal move that is not `end`, if there is one."""
    return min(snapshot["legal"], key=lambda play: play["kind"] == "end")


class Client:
    """Talks to one table as the page does, and keeps every answer."""

    def __init__(self, address, table="first", **body):
        self.http = httpx.Client(base_url=address, trust_env=False, timeout=None)
        self.path, self.answers, self.snapshot = f"/api/tables/{table}", [], None
        self.opened = self._take(self.http.put(self.path, json=body))

    @property
    def last_seen(self):
        """What the page keeps, to ask for its game again."""
        seen = {key: self.snapshot[key] for key in ("game", "deal")}
        return seen | {"opponents_key": self.opened.json()["opponents_key"]}

    def post(self, action, **body):
        body = {"revision": self.snapshot["revision"]} | body
        return self._take(self.http.post(f"{self.path}/{action}", json=body))

    def poll(self):
        return self._take(self.http.get(self.path))

    def step(self):
        if self.snapshot["awaits"] == "computer":
            return self.post("advance").raise_for_status()
        return self.post("move", move=eager(self.snapshot)["text"]).raise_for_status()

    def finish(self):
        while self.snapshot["awaits"]:
            self.step()

    def _take(self, response):
        self.answers.append(response.text)
        self.snapshot = response.json().get("snapshot", self.snapshot)
        return response
