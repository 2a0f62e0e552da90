"""A move of the solitaire as a row of an observation's history."""

import numpy as np

from kc_env.encodings.fields import Field, starts
from kc_env.kernels.simd import counter
from kc_env.solitaire.rules import END, MOVES, REMOVE, REMOVED, SLOTS

FIELDS = (
    Field("seat", 1, 1, "there is a move in this row"),
    Field("slots", SLOTS, 1, "the slots filled or cleared, in reading order"),
    Field("removal", 1, 1, "they were cleared"),
    Field("end", 1, 1, "the move was `end`"),
)
_, _SLOTS, _REMOVAL, _END = starts(FIELDS)
WIDTH = _END + 1


def _row(move: int) -> int:
    if move == END:
        return 1 << _END
    if move < REMOVE:
        return 1 << _SLOTS + move
    first, second = map(int, REMOVED[move - REMOVE])
    return 1 << _SLOTS + first | 1 << _SLOTS + second | 1 << _REMOVAL


ROWS = np.array([_row(move) for move in range(MOVES)])
"""By a move's code, the set of entries that are 1, apart from its seat's."""
write_row = counter(WIDTH)
