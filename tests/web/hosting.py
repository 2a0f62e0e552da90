"""The real server on loopback, and games laid ready in its data folder."""

import secrets
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from dataclasses import replace

import httpx

from kc_env import CrossGame
from kc_play.deals import deal
from kc_play.library import Library
from kc_play.opening import checked_choices
from kc_play.pool import AgentPool
from kc_play.settings import Settings
from kc_play.storage import data_folder
from kc_play.web.addresses import Listener
from kc_play.web.rooms import Rooms
from kc_play.web.server import Server

POOL = AgentPool()
KC = [sys.executable, "-m", "kc_cli"]
NO_PAUSES = {"normal": 0, "fast": 0}


@contextmanager
def hosted(key=None, opponents=(), pauses=NO_PAUSES, port=0):
    """A server on a thread of this process. Yields its address. With a key, it acts as --lan."""
    listener, ready = replace(Listener.open(port), key=key), threading.Event()
    server = Server(Rooms(Library(data_folder(), POOL), opponents, pauses), listener, ready.set)
    thread = threading.Thread(target=server.run, args=[[listener.socket]])
    address = listener.address()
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
    """Store a game as the one last moved in, and return its id."""
    if choices.get("game") != "solitaire":
        choices.setdefault("opponents", ["easy"])
    library, choices = Library(data_folder(), POOL), checked_choices(choices)
    settings = Settings().changed(choices)
    record = replace(deal(settings, seed), moves=tuple(map(str, moves)))
    first = -seat % settings.rules.seats
    fields = {"first": first, "is_seeded": True, "is_started": True, "moved": time.time()}
    library.remember(settings, "winnable", *choices)  # so that nothing is asked
    return library.create(settings, None, record, sheet=sheet, **fields).id


def hoarding():
    """A seed and its moves to the largest hand that there can be: nobody plays a card."""
    games = (CrossGame(seed=seed) for seed in range(100))
    return next(game.seed for game in games if game.view().stock_size == 33), ["end"] * 32


def eager(snapshot):
    """The first legal move that is not `end`, if there is one."""
    return min(snapshot["legal"], key=lambda play: play["kind"] == "end")


class Client:
    """Talks to the server as the page does, and keeps every answer."""

    def __init__(self, address, table=None, key=None):
        self.http = httpx.Client(base_url=address, trust_env=False, timeout=None, verify=False)
        self.answers, self.notices, self.snapshot, self.id, self.key = [], [], None, table, key
        self.opened = self.poll() if table else self.ask("POST", "api/start", json={})

    def ask(self, method, path, **options):
        headers = {"X-Key": self.key} if self.key else {}
        response = self.http.request(method, path, headers=headers, **options)
        self.answers.append(response.text)
        self.notices += response.json().get("notices", [])
        if snapshot := response.json().get("snapshot"):
            self.snapshot, self.id = snapshot, snapshot["id"]
        return response

    def post(self, action, **body):
        if action in ("move", "undo", "next", "uncover", "hint"):
            body = {"revision": self.snapshot["revision"]} | body
        return self.ask("POST", f"api/tables/{self.id}/{action}", json=body)

    def poll(self):
        return self.ask("GET", f"api/tables/{self.id}")

    def wait(self, condition):
        """Follow the table's changes until its snapshot meets the condition."""
        deadline = time.monotonic() + 600
        while not condition(self.snapshot):
            assert time.monotonic() < deadline
            after = {"after": self.snapshot["version"]}
            self.ask("GET", f"api/tables/{self.id}", params=after).raise_for_status()

    def games(self):
        return self.ask("GET", "api/tables").json()["tables"]

    def set_up(self, *kinds, hints=False, **settings):
        """Start a table. Each kind is here, guest or a level."""
        seats = [
            {"kind": kind} if kind in ("here", "guest") else {"kind": "computer", "level": kind}
            for kind in kinds
        ]
        body = {"seats": seats, "hints": hints, "settings": settings}
        return self.ask("POST", "api/tables", json=body).raise_for_status()

    def invite(self, name=None):
        """Another device, which follows the invitation and, given a name, takes a seat."""
        fragment = self.ask("GET", f"api/tables/{self.id}/invitation").json()["fragment"]
        guest = Client(self.http.base_url, self.id, fragment.partition("&key=")[2])
        if name:
            guest.post("join", name=name, secret=(key := secrets.token_hex(16))).raise_for_status()
            guest.key = key
        return guest

    def step(self):
        """Make a move if it is this device's turn, and wait for the computers' that follow."""
        if self.snapshot["awaits"] == "you":
            self.post("move", move=eager(self.snapshot)["text"]).raise_for_status()
        self.wait(lambda snapshot: snapshot["awaits"] != "computer")

    def finish(self):
        while self.snapshot["awaits"]:
            self.step()
