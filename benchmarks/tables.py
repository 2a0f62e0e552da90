"""How soon a move reaches the other seats of a busy server, and what stored games cost a start."""

import asyncio
import json
import os
import random
import secrets
import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import numpy as np

import first_frame
from harness import run, table
from kc_play.library import Library
from kc_play.stored_table import new_id
from serving import serving

THINKING = 1.0  # mean seconds before a person's move


async def ask(address: str, path: str, key: str = "", body: object = None) -> dict[str, Any]:
    """One request on a connection of its own. A full HTTP client would be the slower side."""
    url, content = urlsplit(address), b"" if body is None else json.dumps(body).encode()
    reader, writer = await asyncio.open_connection(url.hostname, url.port)
    writer.write(
        f"{'POST' if content else 'GET'} /api/{path} HTTP/1.1\r\nHost: {url.netloc}\r\n"
        f"X-Key: {key}\r\nContent-Type: application/json\r\nContent-Length: {len(content)}\r\n"
        "Connection: close\r\n\r\n".encode()
        + content
    )
    answer: dict[str, Any] = json.loads((await reader.read()).partition(b"\r\n\r\n")[2])
    writer.close()
    if "error" in answer:
        raise SystemExit(f"{path} was refused: {answer['error']}")
    return answer


class Party:
    """Four people in a long match, each with a request held open as the page has."""

    def __init__(self, address: str, number: int) -> None:
        self._address, self._random = address, random.Random(number)
        self._sent: dict[int, tuple[float, str]] = {}
        """When the move that answers each revision was sent, and by whom."""
        self.delays: list[float] = []

    async def sit_down(self) -> None:
        seats = [{"kind": "here"}, *[{"kind": "guest"}] * 3]
        made = await ask(self._address, "tables", body={"seats": seats, "settings": {"match": 999}})
        self._path = f"tables/{made['snapshot']['id']}"
        link = await ask(self._address, f"{self._path}/invitation")
        self._keys = ["", *(secrets.token_hex(16) for _ in range(3))]
        for name, key in zip(("Ann", "Ben", "Cy"), self._keys[1:], strict=True):
            invitation, body = link["fragment"].partition("key=")[2], {"name": name, "secret": key}
            await ask(self._address, f"{self._path}/join", invitation, body)

    async def play(self) -> None:
        async with asyncio.TaskGroup() as tasks:
            for key in self._keys:
                tasks.create_task(self._follow(key, tasks))

    async def _follow(self, key: str, tasks: asyncio.TaskGroup) -> None:
        seen: dict[str, Any] = {"version": 0, "revision": 0}
        while True:
            answer = await ask(self._address, f"{self._path}?after={seen['version']}", key)
            before, seen = seen["revision"], answer.get("snapshot", seen)
            if seen["revision"] == before:
                continue
            for revision, (sent, sender) in self._sent.items():
                if before <= revision < seen["revision"] and sender != key:
                    self.delays.append(time.perf_counter() - sent)
            tasks.create_task(self._move(key, seen))

    async def _move(self, key: str, seen: dict[str, Any]) -> None:
        body = {"revision": seen["revision"]}
        if seen["awaits"] == "you":
            action, body["move"] = "move", seen["legal"][0]["text"]
        elif seen["ending"] and not key:
            action = "next"
        else:
            return
        await asyncio.sleep(THINKING * self._random.uniform(0.5, 1.5))
        self._sent[seen["revision"]] = time.perf_counter(), key
        await ask(self._address, f"{self._path}/{action}", key, body)


async def crowd(address: str, tables: int, seconds: float) -> list[float]:
    parties = [Party(address, number) for number in range(tables)]
    for party in parties:
        await party.sit_down()
    playing = asyncio.gather(*(party.play() for party in parties))
    await asyncio.sleep(5)  # the server loads its agents, and the tables drift out of step
    for party in parties:
        party.delays.clear()
    await asyncio.wait([playing], timeout=seconds)
    if playing.done():
        playing.result()
    playing.cancel()
    await asyncio.gather(playing, return_exceptions=True)
    return [delay for party in parties for delay in party.delays]


def moves(tables: int = 50, seconds: float = 30) -> None:
    """The time from sending a move until each of the other three seats has it."""
    with serving() as address:
        delays = asyncio.run(crowd(address, tables, seconds))
    times = [f"{1000 * delay:.0f} ms" for delay in np.quantile(delays, [0.5, 0.95, 1])]
    table(["Tables", "Deliveries", "Median", "95%", "Most"], [[tables, len(delays), *times]])


def store(folder: Path, games: int) -> None:
    """Fill a data folder as play would: finished games, and the latest one half played."""
    library = Library(folder)
    library.storage.keep_choices({"opponents": ["heuristic"]})
    if not games:
        return
    finished, latest = library.new({}), library.new({})
    for played, length in (finished, 1000), (latest, 20):
        while played.awaits and len(played.game.moves) < length:
            played.move(played.turn, played.game.legal_moves()[0], played.revision)
    save = json.loads((folder / "tables" / f"{finished.id}.json").read_text())
    for number in range(games - 2):
        id, then = new_id(), time.time() - 600 * (number + 1)
        documents = {
            f"tables/{id}.json": save | {"moved": then, "updated": then},
            f"records/{id}.1.json": save["games"][0],
        }
        for file, document in documents.items():
            (folder / file).write_text(json.dumps(document))
            os.utime(folder / file, (then, then))


def in_browser(folder: str) -> float:
    start = time.perf_counter()
    with serving(folder) as address:
        asyncio.run(ask(address, "start", body={}))
        return time.perf_counter() - start


def in_terminal(folder: str) -> float:
    return first_frame.seconds("play", is_cold=False, data_folder=folder)


def stored(games: int = 10_000, runs: int = 7) -> None:
    """The time from the command to the first table, with no stored games and with many."""

    def row(name: str, start: Callable[[str], float], full: str) -> list[str]:
        start(full)  # fills the caches
        pairs = []
        for _ in range(runs):
            with tempfile.TemporaryDirectory() as empty:
                store(Path(empty), 0)
                pairs.append((start(empty), start(full)))
        none, many = map(statistics.median, zip(*pairs, strict=True))
        return [name, f"{none:.2f} s", f"{many:.2f} s", f"{many / none:.2f}×"]

    with tempfile.TemporaryDirectory() as full:
        store(Path(full), games)
        starts = {"`kc serve`": in_browser, "`kc play`": in_terminal}
        rows = (row(name, start, full) for name, start in starts.items())
        table(["Command", "No games", f"{games:,} games", "Ratio"], rows)


if __name__ == "__main__":
    run(moves, stored)
