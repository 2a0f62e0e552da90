"""What lets a pickle from an earlier release load: its modules' names, and its arrays' fields."""

import sys
from functools import cache
from importlib import import_module
from types import ModuleType
from typing import Any

import numpy as np

from kc_env.kernels.jit import Array


def forward(old: str, *homes: str) -> None:
    """Have the module name `old` find each of its classes in the first of `homes` that has it."""

    def find(name: str) -> Any:
        for home in () if name.startswith("__") else homes:
            if hasattr(import_module(home), name):
                return getattr(import_module(home), name)
        raise AttributeError(f"module {old!r} has no attribute {name!r}")

    if old not in sys.modules:
        package, _, name = old.rpartition(".")
        sys.modules[old] = ModuleType(old)
        setattr(sys.modules[package], name, sys.modules[old])
    vars(sys.modules[old])["__getattr__"] = find


@cache
def first_released(dtype: np.dtype[Any]) -> np.dtype[Any]:
    """A state's or a view's record as the first release had it."""
    names = [name for name in dtype.names or () if name not in ("scores", "target", "plays_forced")]
    return np.dtype([(name, dtype[name]) for name in names], align=True)


def upgraded(records: Array, dtype: np.dtype[Any]) -> Array:
    """States or views with today's fields. Every field added since is 0 where it is not in use."""
    if records.dtype == dtype:
        return records
    current = np.zeros(records.shape, dtype)
    for name in records.dtype.names or ():
        current[name] = records[name]
    return current
