"""Handling a command's standard streams when they fail, and the signals that end it."""

import io
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from types import FrameType
from typing import Any, TextIO

_ENDING_SIGNALS = ("SIGTERM", "SIGHUP", "SIGXCPU")


class OutputError(OSError):
    """Standard output cannot be written. Its `__cause__` is the system's error.

    As a plain `BrokenPipeError`, it could not be told from a worker's, and typer and rich would
    each turn it into an exit status of 1.
    """


class _Messages(io.TextIOWrapper):
    """A stream that discards its text after a failure, so that the command can still finish."""

    def write(self, text: str) -> int:
        try:
            return super().write(text)
        except OSError as error:
            self._give_up(error)
            return len(text)

    def flush(self) -> None:
        try:
            super().flush()
        except OSError as error:
            self._give_up(error)

    def _give_up(self, error: OSError) -> None:
        with open(os.devnull, "wb") as nowhere:  # noqa: PTH123
            os.dup2(nowhere.fileno(), self.fileno())  # or Python's last flush would fail again


class _Results(_Messages):
    """A stream that also raises an `OutputError` when it fails."""

    failure: OutputError | None = None

    def _give_up(self, error: OSError) -> None:
        super()._give_up(error)
        self.failure = OutputError(f"cannot write to standard output: {error.strerror}")
        raise self.failure from error


def guard_streams() -> None:
    """Make a failure of standard output an `OutputError`, and one of standard error harmless."""
    if sys.stderr is None:  # print() would fall back on standard output
        sys.stderr = open(os.devnull, "w")  # noqa: PTH123, SIM115
    if sys.stdout is None:
        raise OutputError("standard output is closed")
    if not sys.stdout.isatty() and sys.stdout == sys.__stdout__:
        sys.stdout = _reopened(sys.stdout, _Results)
    if not sys.stderr.isatty() and sys.stderr == sys.__stderr__:
        sys.stderr = _reopened(sys.stderr, _Messages)


def finish_output() -> None:
    """Raise an `OutputError` unless all output was written, even if a failure was ignored."""
    sys.stdout.flush()
    if isinstance(sys.stdout, _Results) and sys.stdout.failure:
        raise sys.stdout.failure


def _reopened(stream: Any, kind: type[_Messages]) -> TextIO:
    file = io.BufferedWriter(io.FileIO(stream.fileno(), "w", closefd=False))
    by_line = stream.line_buffering or stream.write_through
    return kind(file, stream.encoding, "backslashreplace", line_buffering=by_line)


@contextmanager
def signals_interrupt() -> Iterator[list[signal.Signals]]:
    """Have a signal that would kill the process unwind it as Ctrl-C does, and list those that came.

    This lets workers stop, and temporary files be removed. A second such signal kills at once.
    """
    received: list[signal.Signals] = []

    def interrupt(number: int, _: FrameType | None) -> None:
        signal.signal(number, signal.SIG_DFL)
        received.append(signal.Signals(number))
        raise KeyboardInterrupt

    known = [getattr(signal, name) for name in _ENDING_SIGNALS if hasattr(signal, name)]
    fatal = [number for number in known if signal.getsignal(number) == signal.SIG_DFL]
    with suppress(ValueError):  # only the main thread may set a handler
        for number in fatal:
            signal.signal(number, interrupt)
    try:
        yield received
    finally:
        for number in fatal:
            if signal.getsignal(number) is interrupt:
                signal.signal(number, signal.SIG_DFL)
