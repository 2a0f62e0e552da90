"""A move of the cross game as a row of an observation's history."""

import numpy as np

from kc_env.core.cards import CARDS, RANKS
from kc_env.cross.rules import END, MAX_SEATS, MOVES, PILES
from kc_env.encodings.fields import Field, starts

FIELDS = (
    Field("seat", MAX_SEATS, 1, "one-hot: who moved; oneself, then the others in turn"),
    Field("rank", RANKS, 1, "one-hot: the rank of a card played from the hand"),
    Field("suit", 4, 1, "one-hot: its suit, in the order S C H D"),
    Field("source", 4, 1, "one-hot: the side whose pile was moved, N E S W"),
    Field("target", PILES, 1, "one-hot: where it went, NW NE SE SW N E S W"),
    Field("end", 1, 1, "the move was `end`"),
)
_, _RANK, _SUIT, _SOURCE, _TARGET, _END = starts(FIELDS)
WIDTH = _END + 1

ROWS = np.zeros((MOVES, WIDTH), np.int8)
"""Each move's row, by its code, with the seat left blank."""
for move in range(END):
    source, target = divmod(move, PILES)
    moved = (
        [_RANK + source // 4, _SUIT + source % 4] if source < CARDS else [_SOURCE + source - CARDS]
    )
    ROWS[move, [*moved, _TARGET + target]] = 1
ROWS[END, _END] = 1
