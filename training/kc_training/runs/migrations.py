"""Bringing a checkpoint from the version that it names up to the present one.

A checkpoint stores states, views and tables field by field. Whoever adds or renames a field, other
than that of a rule option, raises the format's version and adds the step from the last one here.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from kc_env.cross.rules import RULE_FIELDS
from kc_env.kernels.jit import Array

Arrays = dict[str, Array]


def _from_version_1(arrays: Arrays, header: dict[str, Any]) -> None:
    header["progress"] = header.pop("tally")
    for old, new in {"deals": "seed_stream", "luck": "move_stream", "chairs": "lineup"}.items():
        arrays[f"tables.{new}"] = arrays.pop(f"tables.{old}")
    added = {"tables.last_player": 1, "tables.games": 1, "tables.rotation": 1, "tables.winners": 1}
    for kind in ("states", "views") if "states.hands" in arrays else ():
        added |= {f"{kind}.scores": 4, f"{kind}.target": 1, f"{kind}.plays_forced": 1}
    for name, size in added.items():
        arrays[name] = np.zeros((len(arrays["tables.seat"]), size), np.int8)


_STEPS: dict[int, Callable[[Arrays, dict[str, Any]], None]] = {1: _from_version_1}


def migrate(arrays: Arrays, header: dict[str, Any]) -> None:
    """Change both in place. A checkpoint that lacks a part raises `KeyError`."""
    while header["version"] in _STEPS:
        _STEPS[header["version"]](arrays, header)
        header["version"] += 1
    # A rule option that is newer than the checkpoint was at its default, which is stored as 0.
    for name in RULE_FIELDS if "states.hands" in arrays else ():
        for kind in ("states", "views"):
            arrays.setdefault(f"{kind}.{name}", np.zeros(len(arrays["states.hands"]), np.int8))
