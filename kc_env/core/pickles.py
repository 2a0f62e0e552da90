"""Loading pickles from earlier releases, whose modules had other names and records fewer fields."""

import sys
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


def is_older_view(dtype: np.dtype[Any], kernels: ModuleType) -> bool:
    """Whether this is a game's view record that lacks only some fields of rules and matches."""
    current, names = kernels.VIEW, dtype.names or ()
    optional = ("scores", "target", *kernels.RULE_FIELDS)
    kept = [
        (name, current[name]) for name in current.names if name in names or name not in optional
    ]
    return dtype == np.dtype(kept, align=True)


def upgraded(records: Array, dtype: np.dtype[Any]) -> Array:
    """States or views with today's fields. Every field added since is 0 where it is not in use."""
    if records.dtype == dtype:
        return records
    current = np.zeros(records.shape, dtype)
    for name in records.dtype.names or ():
        current[name] = records[name]
    return current
