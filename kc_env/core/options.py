"""Checks on arguments. Kernels check nothing, so every public entry comes through here."""

from collections.abc import Collection
from numbers import Integral

from kc_env.core.errors import OptionError, brief

MAX_SEED = 2**64 - 1


def one_of(name: str, value: object, valid: Collection[str]) -> str:
    if isinstance(value, str) and value in valid:
        return value
    raise OptionError(f"{name} must be one of {', '.join(map(repr, valid))}, not {brief(value)}")


def whole_number(name: str, value: object, low: int, high: int) -> int:
    if type(value) is int and low <= value <= high:  # the usual case, and far quicker to check
        return value
    if isinstance(value, Integral) and not isinstance(value, bool) and low <= int(value) <= high:
        return int(value)
    if high - low > 3:
        valid = f"a whole number from {low} to {high:,}"
    else:
        *others, last = map(str, range(low, high + 1))
        valid = f"{', '.join(others)} or {last}" if others else last
    shown = int(value) if isinstance(value, Integral) and not isinstance(value, bool) else value
    raise OptionError(f"{name} must be {valid}, not {brief(shown)}")


def valid_seed(seed: object) -> int:
    return whole_number("seed", seed, 0, MAX_SEED)
