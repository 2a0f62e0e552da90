"""Saying on stderr, once, that a command has to compile."""

import sys
from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import wraps
from typing import ParamSpec, TypeVar

_Flags = ParamSpec("_Flags")
_Result = TypeVar("_Result")


def announcing() -> AbstractContextManager[object]:
    """The context in which the notice is given. It imports numba, which `kc --help` must not."""
    from kc_env.kernels.compiling import NOTICE, on_first_compile

    return on_first_compile(lambda: print(f"kc: {NOTICE}", file=sys.stderr, flush=True))


def announced(command: Callable[_Flags, _Result]) -> Callable[_Flags, _Result]:
    """A command that gives the notice."""

    @wraps(command)
    def run(*args: _Flags.args, **flags: _Flags.kwargs) -> _Result:
        with announcing():
            return command(*args, **flags)

    return run


def announce() -> None:
    """Unused once main.py registers its commands through `announced`."""
