"""Opt-in threads for large batches. Kernels release the GIL, so plain threads run them at once.

numba's own `parallel=True` is not used: a child forked after it dies, and its pool overrides
torch's. The pools here belong to the process, so what uses them still pickles and forks.
"""

import _thread
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from functools import cache
from itertools import pairwise
from typing import Any, TypeVar

MAX_THREADS = 256
SMALLEST_PART = 2048  # waking a thread takes as long as several hundred steps

_Result = TypeVar("_Result")


class Lock(_thread.RLock):  # type: ignore[misc]
    """A re-entrant lock whose holder can be copied and pickled: the copy gets a lock of its own."""

    def __reduce__(self) -> tuple[Any, ...]:
        return Lock, ()


def in_parts(
    work: Callable[[slice], _Result], count: int, threads: int, cost: int = 1
) -> list[_Result]:
    """Run `work` on slices that cover `range(count)`, each in a thread of its own.

    `cost` is about how many steps of a game take as long as the work on one item.
    """
    parts = min(threads, count * cost // SMALLEST_PART, count)
    if parts < 2:
        return [work(slice(0, count))]
    first, *others = (
        slice(*ends) for ends in pairwise(count * i // parts for i in range(parts + 1))
    )
    futures = [_pool(os.getpid()).submit(work, part) for part in others]
    try:
        return [work(first), *(future.result() for future in futures)]
    finally:
        wait(futures)  # even after Ctrl-C, no thread may go on writing behind the caller's back


@cache
def _pool(process: int) -> ThreadPoolExecutor:
    """One pool for each process, since a forked child inherits none of its parent's threads."""
    return ThreadPoolExecutor(MAX_THREADS, thread_name_prefix="kc_env")
