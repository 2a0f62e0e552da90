"""Operations on whole columns of rows, which let NumPy walk a tree one layer at a time."""

from typing import NamedTuple

import numpy as np

from kc_env.kernels.jit import Array


class Groups(NamedTuple):
    """Rows grouped by their values. The groups are numbered in sorted order."""

    first: Array
    """One row of each group."""
    number: Array
    """The group of each row."""


def group(*columns: Array) -> Groups:
    """Group the rows that agree in all these columns of non-negative whole numbers."""
    key = columns[0].astype(np.int64)
    for column in columns[1:]:
        limit = int(column.max(initial=0)) + 1
        if (int(key.max(initial=0)) + 1) * limit >= 2**63:
            key, column = group(key).number, group(column).number
            limit = len(column)
        key = key * limit + column
    _, first, number = np.unique(key, return_index=True, return_inverse=True)
    return Groups(first, number)


def starts_of(counts: Array) -> Array:
    """Where each run begins if runs of these lengths follow each other, and then their total."""
    starts = np.zeros(len(counts) + 1, np.int64)
    np.cumsum(counts, out=starts[1:])
    return starts


def ranges(starts: Array, counts: Array) -> Array:
    """The numbers of `range(start, start + count)` for each pair, joined together."""
    placed = starts_of(counts)
    numbers: Array = np.repeat(starts - placed[:-1], counts) + np.arange(placed[-1])
    return numbers
