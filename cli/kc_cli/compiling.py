"""A command's start: quick where it can be, and announced where it has to compile."""

import gc
import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import wraps
from typing import ParamSpec, TypeVar

_Flags = ParamSpec("_Flags")
_Result = TypeVar("_Result")


def announcing() -> AbstractContextManager[object]:
    """The context in which the notice is given. It imports numba, which `kc --help` must not."""
    from kc_env.kernels.compiling import NOTICE, on_first_compile

    def begin() -> None:
        print(f"kc: {NOTICE}", file=sys.stderr, flush=True)
        _spare_numba_blas()

    return on_first_compile(begin)


def announced(command: Callable[_Flags, _Result]) -> Callable[_Flags, _Result]:
    """A command that gives the notice."""

    @wraps(command)
    def run(*args: _Flags.args, **flags: _Flags.kwargs) -> _Result:
        with quick_start():
            notice = announcing()
        with notice:
            return command(*args, **flags)

    return run


@contextmanager
def quick_start() -> Iterator[None]:
    """The context in which to import and load all that the first screen needs."""
    gc.disable()  # imports make no garbage, and looking for some takes a sixth of the time
    try:
        yield
        gc.freeze()  # or the first collections would go over all that was imported
    finally:
        gc.enable()


@contextmanager
def compiling_beside(work: Callable[[], object]) -> Iterator[None]:
    """If anything compiles in this context, a second core does `work`, for the cache's sake."""
    from kc_env.kernels.compiling import on_first_compile

    children: list[int] = []

    def fork() -> None:
        has_core = sys.platform == "linux" and len(os.sched_getaffinity(0)) > 1
        if has_core and threading.active_count() == 1:  # another thread may hold a lock
            with suppress(OSError):
                children.append(os.fork())
        if children == [0]:
            try:
                work()
            finally:
                os._exit(0)  # whatever it left undone is compiled when it is needed

    try:
        with on_first_compile(fork):
            yield
    finally:
        for child in children:
            with suppress(ChildProcessError):
                os.waitpid(child, 0)


def _spare_numba_blas() -> None:
    """numba would import SciPy's BLAS, slowly, only to choose how to compile `np.correlate`."""
    blas = "scipy.linalg.cython_blas"
    if blas not in sys.modules:
        sys.modules[blas] = None  # type: ignore[assignment]  # makes its import fail
        try:
            import numba.np.arraymath  # noqa: F401
        finally:
            del sys.modules[blas]
