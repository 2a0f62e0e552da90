"""Starting a command quickly, and telling the user when it has to compile first."""

import gc
import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import wraps
from typing import ParamSpec, TypeVar

_Flags = ParamSpec("_Flags")
_Result = TypeVar("_Result")


def announcing() -> AbstractContextManager[object]:
    """Print a notice if anything compiles. It imports numba, which `kc --help` must not."""
    from kc_env.kernels.compiling import NOTICE, on_first_compile

    return on_first_compile(lambda: print(f"kc: {NOTICE}", file=sys.stderr, flush=True))


def announced(command: Callable[_Flags, _Result]) -> Callable[_Flags, _Result]:
    """The same command, run within `announcing`."""

    @wraps(command)
    def run(*args: _Flags.args, **flags: _Flags.kwargs) -> _Result:
        with quick_start():
            notice = announcing()
        with notice:
            return command(*args, **flags)

    return run


@contextmanager
def quick_start() -> Iterator[None]:
    """Pause the garbage collector while importing and loading what the first screen needs."""
    gc.disable()  # imports make no garbage, and looking for some takes a sixth of the time
    try:
        yield
        gc.freeze()  # or the first collections would go over all that was imported
    finally:
        gc.enable()
