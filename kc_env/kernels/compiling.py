"""Compiling a kernel ahead of its call, and telling the user when a slow first start compiles."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any, cast

from numba import typeof
from numba.core import event

NOTICE = "Compiling for this machine. It can take a minute, and later starts skip it."


def for_types_of(kernel: Any, *arguments: Any) -> Callable[..., Any]:
    """The kernel for arguments of exactly these types, which it does not check.

    For a few games, numba takes longer to check the types than to play.
    """
    compiled: Callable[..., Any] = kernel.compile(tuple(map(typeof, arguments)))
    return compiled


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
