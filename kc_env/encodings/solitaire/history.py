"""A move of the solitaire as a row of an observation's history."""

import numpy as np

from kc_env.encodings.fields import Field, starts
from kc_env.solitaire.rules import END, MOVES, REMOVE, REMOVED, SLOTS

FIELDS = (
    Field("seat", 1, 1, "there is a move in this row"),
    Field("slots", SLOTS, 1, "the slots filled or cleared, in reading order"),
    Field("removal", 1, 1, "they were cleared"),
    Field("end", 1, 1, "the move was `end`"),
)
_, _SLOTS, _REMOVAL, _END = starts(FIELDS)
WIDTH = _END + 1

ROWS = np.zeros((MOVES, WIDTH), np.int8)
"""Each move's row, by its code, with the seat left blank."""
for slot in range(SLOTS):
    ROWS[slot, _SLOTS + slot] = 1
for move, slots in enumerate(REMOVED, REMOVE):
    ROWS[move, [*_SLOTS + slots, _REMOVAL]] = 1
ROWS[END, _END] = 1
