"""The part of an observation that both encodings of the cross game end with.

Numbers are written as rows of ones, so that every entry is on one scale and needs no normalising.
A count of cards is 14 entries: one for each whole five (ten of them), then one for each card over.
"""

import numpy as np

from kc_env.cards import CARDS
from kc_env.cross.rules import MAX_SEATS
from kc_env.jit import Array, Struct, kernel
from kc_env.layout import Field

FIVES, COUNT = 10, 14
_COUNTS = np.array(
    [[*(np.arange(FIVES) < n // 5), *(np.arange(4) < n % 5)] for n in range(CARDS + 1)], np.int8
)

FIELDS = (
    Field(
        "hand_sizes", MAX_SEATS * COUNT, 1, "four counts: own hand, then the others in turn order"
    ),
    Field("stock", COUNT, 1, "the count of the stock"),
    Field("players", 3, 1, "one-hot: 2, 3 or 4 players"),
    Field("idle", 3, 1, "at least 1, 2 and 3 idle turns in a row"),
    Field("has_played", 1, 1, "this turn has had a play or a pile move"),
    Field("draw", 1, 1, 'the house rule `draw="end"`'),
    Field("kings", 1, 1, 'the house rule `kings="forced"`'),
)
STOCK = MAX_SEATS * COUNT
PLAYERS = STOCK + COUNT
IDLE = PLAYERS + 3
FLAGS = IDLE + 3


@kernel
def _write_count(out: Array, start: int, count: int) -> None:
    for i in range(COUNT):
        out[np.uint64(start + i)] = _COUNTS[np.uint8(count), i]


@kernel
def observe(view: Struct, out: Array, start: int) -> None:
    """Write the fields into the zeroed `out`, from `start` on."""
    seat, players = view["seat"], view["players"]
    for ahead in range(players):
        other = seat + ahead - (players if seat + ahead >= players else 0)
        _write_count(out, start + ahead * COUNT, view["hand_sizes"][other])
    _write_count(out, start + STOCK, view["stock"])
    out[start + PLAYERS + players - 2] = 1
    for turns in range(3):
        out[start + IDLE + turns] = view["idle"] > turns
    out[start + FLAGS] = view["has_played"]
    out[start + FLAGS + 1] = view["draw_at_end"]
    out[start + FLAGS + 2] = view["kings_forced"]
