"""Running a loop over games on the CPU's threads. `DeviceLauncher` does the same for tensors.

A loop is a kernel `loop(first, stop, *arguments)` that does its work for the games in that range.
It may return True to report on one of them, such as a game that waits for an agent.
"""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from typing import Any

import numpy as np

from kc_env.core.arrays import whole_numbers
from kc_env.kernels.compiling import for_types_of
from kc_env.kernels.jit import Array
from kc_env.kernels.threads import in_parts

Loop = Callable[..., Any]


class Launcher:
    """Launches loops, and makes the arrays that they take. Here those are NumPy's."""

    can_wait = True
    """Whether the caller may look at what a launch returns."""
    empty: Callable[..., Any] = staticmethod(np.empty)
    copy: Callable[..., Any] = staticmethod(np.ndarray.copy)

    def __init__(self, threads: int = 1) -> None:
        self.threads = threads

    def __call__(self, loop: Loop, count: int, *arguments: Any, cost: int = 1) -> Any:
        """True if the loop reported on any game. `cost` is as for `in_parts`."""
        return any(
            in_parts(lambda at: loop(at.start, at.stop, *arguments), count, self.threads, cost)
        )

    def prepare(self, loop: Any, count: int, *arguments: Any) -> Callable[..., Any]:
        """A function that launches the loop, and must be given arguments of exactly these types."""
        compiled = for_types_of(loop, 0, 0, *arguments)
        return partial(compiled, 0, count) if self.threads == 1 else partial(self, compiled, count)

    def needing_memory(self, advice: str) -> AbstractContextManager[None]:
        """Within this, a device that runs out of memory raises a one-line error with the advice."""
        return nullcontext()

    def whole_numbers(self, name: str, values: Any, count: int) -> Any:
        """A caller's `count` numbers, checked, in the form that loops take."""
        return whole_numbers(name, values, count)

    def to_device(self, array: Array) -> Any:
        """The array where this launcher's loops can reach it. On the CPU it is the same memory."""
        return array

    def to_host(self, array: Any) -> Any:
        """The array as NumPy's, wherever `to_device` put it."""
        return array

    def download(self, on_device: Sequence[Any], on_host: Sequence[Array]) -> None:
        """Copy the device's arrays to the host. On the CPU there is nothing to copy."""

    def upload(self, on_host: Sequence[Array], on_device: Sequence[Any]) -> None:
        """Copy the host's arrays to the device."""
