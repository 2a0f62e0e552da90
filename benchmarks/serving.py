"""How soon `kc serve` shows its first table, and how fast it answers moves when it is busy.

It needs Chromium, on the PATH or at KC_CHROMIUM.
"""

import json
import os
import random
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from http.client import HTTPConnection
from typing import Any
from urllib.parse import urlsplit

import numpy as np
from playwright.sync_api import Browser, sync_playwright

from harness import KC, run

PAUSES = {"computer": 0.26, "person": 1.0, None: 1.0}
"""Mean seconds before a request: the page's own at Fast, and a quick player's."""

_BYTES_TRANSFERRED = (
    """performance.getEntries().reduce((sum, e) => sum + (e.transferSize ?? 0), 0)"""
)


@contextmanager
def serving() -> Iterator[str]:
    """`kc serve` with an empty data folder. Yields its address."""
    with tempfile.TemporaryDirectory() as folder:
        variables = os.environ | {"KC_DATA_DIR": folder}
        variables.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package has its bytecode
        command = [*KC, "serve", "--port", "0", "--no-open"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=variables) as server:
            assert server.stdout
            try:
                yield server.stdout.readline().strip()
            finally:
                server.kill()


def first_table(browser: Browser) -> tuple[float, float, int]:
    """Seconds from the command to its address and to the cards, and the bytes that it took."""
    with browser.new_context() as context:  # with nothing in its cache
        page = context.new_page()
        start = time.perf_counter()
        with serving() as address:
            answering = time.perf_counter() - start
            page.goto(address, wait_until="commit")
            page.wait_for_selector("body[data-revision] #cards .card", timeout=0)
            return answering, time.perf_counter() - start, page.evaluate(_BYTES_TRANSFERRED)


class Visitor:
    """Plays at Hard as the page does, with one request for every move of either side."""

    def __init__(self, address: str, number: int) -> None:
        self._connection = HTTPConnection(urlsplit(address).netloc)
        self._path, self._random = f"/api/tables/{number}", random.Random(number)
        self._snapshot: dict[str, Any] = {"revision": 0}
        self._ask("PUT", "")
        self._ask("POST", "/settings", level="hard")
        self._connection.close()  # or the server would, while the others sit down

    def play(self, until: float) -> list[float]:
        """The seconds that each move took to be answered."""
        waits = []
        while time.perf_counter() < until:
            time.sleep(PAUSES[self._snapshot["awaits"]] * self._random.uniform(0.5, 1.5))
            start = time.perf_counter()
            self._step()
            waits.append(time.perf_counter() - start)
        self._connection.close()
        return waits

    def finish(self) -> None:
        while self._snapshot["awaits"]:
            self._step()

    def review(self, until: float) -> int:
        """Ask for one review after another, and count them."""
        reviews = 0
        while not reviews or time.perf_counter() < until:
            self._ask("POST", "/review")
            reviews += 1
        self._connection.close()
        return reviews

    def _step(self) -> None:
        if self._snapshot["awaits"] == "person":
            self._ask("POST", "/move", move=self._snapshot["legal"][0]["text"])
        else:
            self._ask("POST", "/advance" if self._snapshot["awaits"] else "/new")

    def _ask(self, method: str, action: str, **body: Any) -> None:
        content = json.dumps({"revision": self._snapshot["revision"]} | body).encode()
        headers = {"Content-Type": "application/json"}
        self._connection.request(method, self._path + action, content, headers)
        answer = json.load(self._connection.getresponse())
        if "error" in answer:
            raise SystemExit(f"{action} was refused: {answer['error']}")
        self._snapshot = answer.get("snapshot", self._snapshot)


def crowd(tables: int, seconds: float) -> None:
    with serving() as address, ThreadPoolExecutor(tables + 1) as threads:
        reviewer = Visitor(address, tables)
        reviewer.finish()
        reviewer.review(until=0)  # loads all that a review and Hard need
        visitors = [Visitor(address, number) for number in range(tables)]
        until = time.perf_counter() + seconds
        reviews = threads.submit(reviewer.review, until)
        busy = [threads.submit(visitor.play, until) for visitor in visitors]
        waits = [wait for table in busy for wait in table.result()]
        report(f"{tables} tables and {reviews.result()} reviews", waits)


def report(name: str, waits: list[float]) -> None:
    median, p95, worst = 1000 * np.quantile(waits, [0.5, 0.95, 1])
    print(f"{name}: {len(waits)} moves, median {median:.1f} ms, 95% {p95:.1f}, most {worst:.1f}")


def main(runs: int = 5, tables: int = 50, seconds: float = 30) -> None:
    crowd(tables, seconds)  # first, since it compiles if need be
    if not runs:
        return
    chromium = shutil.which(os.environ.get("KC_CHROMIUM", "chromium"))
    if chromium is None:
        raise SystemExit("Timing the first table needs chromium on the PATH, or KC_CHROMIUM.")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        starts = [first_table(browser) for _ in range(runs)]
    answering, drawn, size = map(statistics.median, zip(*starts, strict=True))
    print(f"address after {answering:.2f} s, first table after {drawn:.2f} s, {size / 1000:.0f} kB")


if __name__ == "__main__":
    run(main)
