"""Hearing that numba has begun to compile, so that a slow first start is not taken for a hang."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import cast

from numba.core import event

NOTICE = "Compiling for this machine. It can take a minute, and later starts skip it."


def on_first_compile(tell: Callable[[], object]) -> AbstractContextManager[object]:
    """Within this context, call `tell` once, on the thread that is first to compile anything."""
    listening = event.install_listener("numba:compile", _Once(tell))
    return cast(AbstractContextManager[object], listening)


class _Once(event.Listener):  # type: ignore[misc]
    def __init__(self, tell: Callable[[], object]) -> None:
        self._tell, self._has_told = tell, False

    def on_start(self, _: object) -> None:
        if not self._has_told:
            self._has_told = True
            self._tell()

    def on_end(self, _: object) -> None:
        pass
