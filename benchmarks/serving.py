"""How soon `kc serve` shows its first table in a browser.

It needs Chromium, on the PATH or at KC_CHROMIUM.
"""

import os
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager

from playwright.sync_api import Browser, sync_playwright

from harness import KC, run

_BYTES_TRANSFERRED = (
    """performance.getEntries().reduce((sum, e) => sum + (e.transferSize ?? 0), 0)"""
)


@contextmanager
def serving(data_folder: str | None = None) -> Iterator[str]:
    """`kc serve`, by default with an empty data folder. Yields its address."""
    with tempfile.TemporaryDirectory() as folder:
        variables = os.environ | {"KC_DATA_DIR": data_folder or folder}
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


def main(runs: int = 5) -> None:
    chromium = shutil.which(os.environ.get("KC_CHROMIUM", "chromium"))
    if chromium is None:
        raise SystemExit("Timing the first table needs chromium on the PATH, or KC_CHROMIUM.")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        first_table(browser)  # compiles if need be
        starts = [first_table(browser) for _ in range(runs)]
    answering, drawn, size = map(statistics.median, zip(*starts, strict=True))
    print(f"address after {answering:.2f} s, first table after {drawn:.2f} s, {size / 1000:.0f} kB")


if __name__ == "__main__":
    run(main)
