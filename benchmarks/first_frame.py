"""How long `kc play` takes to show its first frame in a terminal, and `kc --help` to finish.

python benchmarks/first_frame.py [--runs 5] [--cold-runs 1] [--against OTHER_CHECKOUT]

A warm start finds numba's cache filled, and a cold one finds it empty. With `--against`, the two
checkouts take turns, and each line ends with this one's time as a part of the other's.
"""

import argparse
import fcntl
import os
import pty
import resource
import select
import shutil
import statistics
import struct
import subprocess
import sys
import tempfile
import termios
import time
from dataclasses import dataclass
from pathlib import Path

_SOURCES = (".", "agents", "eval", "training", "play", "cli")
_CURSOR = "▲".encode()  # drawn with the cards, and never wrapped or covered by a menu
_PATIENCE = 600
_KC = [sys.executable, "-m", "kc_cli"]


@dataclass(frozen=True)
class Start:
    name: str
    arguments: str
    sign: bytes
    """What shows that the screen is drawn."""
    has_save: bool = False
    is_cold: bool = False


STARTS = (
    Start("play, first time", "play", _CURSOR),
    Start("play, saved game", "play", _CURSOR, has_save=True),
    Start("play, match", "play --match 25", _CURSOR),
    Start("play, solitaire", "play --game solitaire", b"0 moves"),
    Start("play, expert", "play --opponent expert", _CURSOR),
    Start("--help", "--help", b"Commands"),
    Start("play, cold", "play", _CURSOR, is_cold=True),
)


class Checkout:
    """One version of the code, with caches and a saved game of its own in `scratch`."""

    def __init__(self, root: Path, scratch: Path) -> None:
        self.scratch = Path(tempfile.mkdtemp(dir=scratch))
        self.variables = os.environ | {
            "PYTHONPATH": os.pathsep.join(str(root.resolve() / folder) for folder in _SOURCES),
            "PYTHONPYCACHEPREFIX": str(scratch / "bytecode"),  # an installed package has its own
            "NUMBA_CACHE_DIR": str(self.scratch / "numba"),
            "TERM": "xterm-256color",
            "LC_ALL": "C.UTF-8",
        }
        for name in ("PYTHONDONTWRITEBYTECODE", "NUMBA_CACHE_LOCATOR_CLASSES"):
            self.variables.pop(name, None)
        subprocess.run(
            [*_KC, "play", "--plain", "--opponent", "easy"],
            input=b"end\n",
            env=self.variables | {"KC_DATA_DIR": str(self.scratch / "saved")},
            cwd=self.scratch,
            capture_output=True,
            check=True,
        )

    def seconds(self, start: Start) -> tuple[float, float]:
        """The time by the clock and on the processor, in an 80×24 terminal."""
        screen, terminal = pty.openpty()
        fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", 24, 80, 0, 0))
        with tempfile.TemporaryDirectory(dir=self.scratch) as folder:
            variables = self.variables | {"KC_DATA_DIR": f"{folder}/data"}
            if start.has_save:
                shutil.copytree(self.scratch / "saved", variables["KC_DATA_DIR"])
            if start.is_cold:
                variables["NUMBA_CACHE_DIR"] = f"{folder}/numba"
            wall, cpu = time.perf_counter(), _processor_time()
            with subprocess.Popen(
                [*_KC, *start.arguments.split()],
                stdin=terminal,
                stdout=terminal,
                stderr=terminal,
                env=variables,
                cwd=folder,
            ) as process:
                os.close(terminal)
                shown = b""
                while start.sign not in shown:
                    is_alive = select.select([screen], [], [], _PATIENCE)[0]
                    if not (is_alive and (more := os.read(screen, 65536))):
                        process.kill()
                        raise SystemExit(f"kc {start.arguments} drew no table: {shown!r}")
                    shown += more
                wall = time.perf_counter() - wall
                process.kill()
        os.close(screen)
        return wall, _processor_time() - cpu


def _processor_time() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(start: Start, checkouts: list[Checkout], runs: int) -> str:
    if not start.is_cold:
        for checkout in checkouts:
            checkout.seconds(start)  # compiles, if need be
    rounds = [[checkout.seconds(start) for checkout in checkouts] for _ in range(runs)]
    medians = [
        [statistics.median(times) for times in zip(*own, strict=True)]
        for own in zip(*rounds, strict=True)
    ]
    columns = [f"{wall:6.2f} s {cpu:6.2f} CPU s" for wall, cpu in medians]
    if len(medians) == 2:
        wall, cpu = (ours / theirs for ours, theirs in zip(*medians, strict=True))
        columns.append(f"{wall:.2f}×, {cpu:.2f}× CPU")
    return f"kc {start.name:18}{'  | '.join(columns)}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--cold-runs", type=int, default=1)
    parser.add_argument("--against", type=Path, help="the root of another checkout")
    flags = parser.parse_args()
    roots = [Path(__file__).parents[1], *filter(None, [flags.against])]
    with tempfile.TemporaryDirectory() as scratch:
        checkouts = [Checkout(root, Path(scratch)) for root in roots]
        for start in STARTS:
            if runs := flags.cold_runs if start.is_cold else flags.runs:
                print(measure(start, checkouts, runs), flush=True)


if __name__ == "__main__":
    main()
