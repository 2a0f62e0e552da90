"""How long `kc play` takes to show its first frame in a terminal.

A warm start finds numba's cache filled, and a cold one finds it empty.
"""

import os
import pty
import statistics
import subprocess
import tempfile
import termios
import time

from harness import KC, run, table

CURSOR = "▲".encode()  # drawn with the cards, and never covered by a menu
STARTS = {  # with what shows that the table is drawn
    "play": CURSOR,
    "play --match 25": CURSOR,
    "play --opponent expert": CURSOR,
    "play --game solitaire": b"0 moves",
}


def seconds(command: str, is_cold: bool, data_folder: str | None = None) -> float:
    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 80))
    with tempfile.TemporaryDirectory() as folder, os.fdopen(screen, "rb", 0) as output:
        env = os.environ | {"TERM": "xterm-256color", "LC_ALL": "C.UTF-8"}
        env |= {"KC_DATA_DIR": data_folder or folder}
        env |= {"NUMBA_CACHE_DIR": f"{folder}/numba"} if is_cold else {}
        start, shown = time.perf_counter(), b""
        with subprocess.Popen(
            KC + command.split(), stdin=terminal, stdout=terminal, stderr=terminal, env=env
        ) as process:
            os.close(terminal)
            try:
                while STARTS[command] not in shown:
                    if not (more := output.read(65536)):
                        raise SystemExit(f"kc {command} drew no table: {shown!r}")
                    shown += more
                return time.perf_counter() - start
            finally:
                process.kill()


def main(runs: int = 5) -> None:
    def row(command: str) -> list[str]:
        seconds(command, is_cold=False)  # fills the cache
        warm = statistics.median(seconds(command, is_cold=False) for _ in range(runs))
        return [f"`kc {command}`", f"{warm:.2f} s", f"{seconds(command, is_cold=True):.2f} s"]

    table(["Command", "Warm", "Cold"], map(row, STARTS))


if __name__ == "__main__":
    run(main)
