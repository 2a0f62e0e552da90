"""Turning the signals that would end a run into a checkpoint."""

import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType

from kc_training.runs.run import Run

_REPEAT_SECONDS = 1  # `timeout` and other wrappers deliver one signal twice


@contextmanager
def signals_interrupt(run: Run) -> Iterator[None]:
    """The first Ctrl-C, SIGTERM or hang-up asks the run to stop; a later one acts as usual."""
    on_main_thread = threading.current_thread() is threading.main_thread()
    numbers = [signal.SIGINT, signal.SIGTERM]
    if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) is signal.SIG_DFL:  # no nohup
        numbers.append(signal.SIGHUP)
    usual = {number: signal.getsignal(number) for number in numbers if on_main_thread}
    first: float | None = None

    def put_back() -> None:
        for number, handler in usual.items():
            signal.signal(number, handler)

    def interrupt(number: int, _: FrameType | None) -> None:
        nonlocal first
        run.interrupted = True
        if first is None:
            first = time.monotonic()
        elif time.monotonic() - first >= _REPEAT_SECONDS:
            put_back()
            signal.raise_signal(number)

    for number in usual:
        signal.signal(number, interrupt)
    try:
        yield
    finally:
        put_back()
