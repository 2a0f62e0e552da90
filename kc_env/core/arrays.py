"""Checks on the arrays that users pass. A kernel would read and write out of bounds on a bad one.

Each check returns its argument as a plain contiguous array, the one form that kernels compile for.
"""

from typing import Any

import numpy as np

from kc_env.core.bits import members
from kc_env.core.cards import FULL_DECK
from kc_env.core.errors import IllegalMoveError, OptionError, brief
from kc_env.core.options import MAX_SEED
from kc_env.core.pickles import is_older_view, upgraded
from kc_env.core.registry import game_class
from kc_env.kernels.jit import Array

_INT64 = np.dtype(np.int64)


def valid_batch(game: str, views: object, seeds: object) -> tuple[Array, Array]:
    """The arguments of `choose_batch`: views with a move to make, and a seed for each."""
    checked = valid_views(game, views, to_move=True)
    return checked, valid_seeds(seeds, len(checked))


def valid_views(game: str, views: object, to_move: bool = False) -> Array:
    """An array of this game's views whose cards and counts add up.

    With `to_move`, each must also be that of the seat to move in a game that is not over.
    """
    kind = game_class(game)._view
    if isinstance(views, np.ndarray) and views.dtype != kind._kernels.VIEW:
        is_older = is_older_view(views.dtype, kind._kernels)
        views = upgraded(views, kind._kernels.VIEW) if is_older else views
    if not (
        isinstance(views, np.ndarray) and views.ndim == 1 and views.dtype == kind._kernels.VIEW
    ):
        raise OptionError(
            f"views must be an array of a {game} game's views, such as game.view().array, "
            f"not {_described(views)}"
        )
    views = _plain(views, kind._kernels.VIEW)
    if (i := kind._first_fault(views, bool(to_move))) < 0:
        return views
    which = f"view {i}" if len(views) > 1 else "the view"
    if kind._first_fault(views[i : i + 1], False) == 0:
        raise OptionError(f"{which} is not one of a {game} game: its cards and counts do not agree")
    cause = "the game is over" if views["ending"][i] else "it is another's turn"
    raise IllegalMoveError(f"{which} has no move to make: {cause}")


def valid_seeds(seeds: object, count: int) -> Array:
    """One seed for each of `count` games or views, as `uint64`."""
    listed = isinstance(seeds, list | tuple | range) and len(seeds) == count
    if listed and all(type(seed) is int and 0 <= seed <= MAX_SEED for seed in seeds):  # type: ignore[attr-defined]
        return np.array(seeds, np.uint64)  # NumPy would make floats of small and large together
    array = _integers("seeds", seeds, count)
    if array.dtype.kind == "i" and len(array) and array.min() < 0:
        raise OptionError(f"seeds must be 0 or more, not {array.min()}")
    return _plain(array, np.uint64)


def whole_numbers(name: str, values: object, count: int | None) -> Array:
    """`count` whole numbers in a row, or any number of them for None, as `int64`."""
    if type(values) is np.ndarray and values.dtype is _INT64 and values.shape == (count,):
        return _plain(values, _INT64)  # a short cut for an env's actions
    array = _integers(name, values, count)
    if array.dtype == np.uint64:  # so that a huge number stays out of range, and does not wrap
        array = np.minimum(array, np.uint64(2**63 - 1))
    return _plain(array, np.int64)


def valid_indices(name: str, indices: object, size: int, distinct: bool = True) -> Array:
    """Places in a batch of `size`."""
    array = whole_numbers(name, indices, None)
    if not len(array):
        return array
    is_sorted = (array[1:] > array[:-1]).all()  # the usual case, which needs no more passes
    ordered = array if is_sorted else np.sort(array)
    if not 0 <= ordered[0] <= ordered[-1] < size:
        outside = ordered[0] if ordered[0] < 0 else ordered[-1]
        raise OptionError(f"{name} must be from 0 to {size - 1:,}, not {outside}")
    if distinct and not is_sorted and len(twice := ordered[1:][ordered[1:] == ordered[:-1]]):
        raise OptionError(f"{name} must differ, and {twice[0]} is there twice")
    return array


def valid_decks(decks: object, count: int, cards: int = FULL_DECK) -> Array:
    """`count` rows, each with the number of every one of these `cards` once."""
    array, numbers = as_array(decks), list(members(cards))
    is_shaped = array.shape == (count, len(numbers)) and array.dtype.kind in "iu"
    if not (is_shaped and (np.sort(array) == numbers).all()):
        wanted = "0 to 51" if cards == FULL_DECK else " ".join(map(str, numbers))
        raise OptionError(f"decks must be {count} rows, each with the numbers {wanted} once")
    return _plain(array, np.int8)


def copied(records: Array) -> Array:
    """A copy of a row of records. NumPy's own goes field by field, ten times slower."""
    return np.ndarray(len(records), records.dtype, bytearray(records.tobytes()))


def blank(dtype: np.dtype[Any]) -> Array:
    """An array of one record of zeros. This is faster than `np.zeros`."""
    return np.ndarray(1, dtype, bytearray(dtype.itemsize))


def require_memory(size: int, what: str) -> None:
    """Refuse an allocation now, so that it does not fail or get the process killed later."""
    try:
        np.empty(size, np.uint8)  # asks the system, but touches no page
    except MemoryError:
        raise OptionError(
            f"{what} need about {size / 1e9:,.1f} GB, which is more memory than there is"
        ) from None


def as_array(values: object) -> Array:
    """The values as an array, or an array of None if NumPy cannot convert them."""
    try:
        return np.asarray(values)
    except (ValueError, TypeError, RuntimeError):  # ragged rows, or a tensor that NumPy cannot read
        return np.asarray(None)


def _integers(name: str, values: object, count: int | None) -> Array:
    array = as_array(values)
    is_whole = array.dtype.kind in "iu" or array.shape == (0,)
    if array.ndim != 1 or not is_whole or count not in (None, len(array)):
        shape = "in one dimension" if count is None else f"of shape ({count},)"
        raise OptionError(
            f"{name} must be whole numbers {shape}, not {array.dtype} of shape {array.shape}"
        )
    return array if len(array) else np.empty(0, np.int64)


def _plain(array: Array, dtype: Any) -> Array:
    if type(array) is np.ndarray and array.dtype == dtype and array.flags.carray:
        return array
    return np.array(array, dtype, order="C")


def _described(value: object) -> str:
    if isinstance(value, np.ndarray):
        kind = "other records" if value.dtype.names and value.ndim == 1 else "an array"
        return f"{kind} of shape {value.shape}"
    return brief(value)
