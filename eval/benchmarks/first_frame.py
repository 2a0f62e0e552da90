"""How long `kc play` takes to show its first frame in a terminal, and `kc --help` to finish.

python eval/benchmarks/first_frame.py [--runs 5]
"""

import argparse
import fcntl
import os
import pty
import resource
import statistics
import struct
import subprocess
import sys
import tempfile
import termios
import time

COMMANDS = {
    "play": b"Your turn",
    "play --game solitaire": b"0 moves",
    "play --opponent expert": b"Your turn",
    "--help": b"Commands",
}
"""The arguments, and what shows that the screen is drawn."""


def seconds_until(arguments: str, sign: bytes) -> tuple[float, float]:
    """The time by the clock and on the processor, in an 80×24 terminal and an empty data folder."""
    screen, terminal = pty.openpty()
    fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", 24, 80, 0, 0))
    with tempfile.TemporaryDirectory() as folder:
        variables = os.environ | {"KC_DATA_DIR": folder, "TERM": "xterm-256color"}
        variables.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package has its bytecode
        command = [sys.executable, "-m", "kc_cli", *arguments.split()]
        wall, cpu = time.perf_counter(), _processor_time()
        with subprocess.Popen(
            command, stdin=terminal, stdout=terminal, stderr=terminal, env=variables
        ) as process:
            os.close(terminal)
            shown = b""
            while sign not in shown:
                if not (more := os.read(screen, 65536)):
                    raise SystemExit(f"kc {arguments} ended early: {shown!r}")
                shown += more
            wall = time.perf_counter() - wall
            process.kill()
    os.close(screen)
    return wall, _processor_time() - cpu


def _processor_time() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=5)
    runs = parser.parse_args().runs
    for arguments, sign in COMMANDS.items():
        seconds_until(arguments, sign)  # compiles, if need be
        times = [seconds_until(arguments, sign) for _ in range(runs)]
        wall, cpu = map(statistics.median, zip(*times, strict=True))
        print(f"kc {arguments:24}{wall:6.2f} s {cpu:6.2f} CPU s", flush=True)


if __name__ == "__main__":
    main()
