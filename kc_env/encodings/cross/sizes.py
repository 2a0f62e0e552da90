"""The part of an observation that both encodings of the cross game end with.

Numbers are written as rows of ones, so that every entry is on one scale and needs no normalising.
A count of cards is 14 entries: one for each whole five (ten of them), then one for each card over.
"""

import numpy as np

from kc_env.core.cards import CARDS
from kc_env.cross.rules import MAX_SEATS
from kc_env.encodings.fields import Field
from kc_env.kernels.jit import Array, Struct, inline_kernel
from kc_env.kernels.simd import counter

FIVES, COUNT = 10, 14
COUNTS = np.array([(1 << n // 5) - 1 | (1 << n % 5) - 1 << FIVES for n in range(CARDS + 1)])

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

_write_hands = counter(STOCK)
_write_rest = counter(FLAGS + 3 - STOCK)


@inline_kernel
def in_turn_order(counts: int, seat: int, players: int) -> int:
    """The bits of a count for each seat, turned so that this seat's come first."""
    earlier = counts & (1 << seat * COUNT) - 1
    return counts >> seat * COUNT | earlier << (players - seat) * COUNT


@inline_kernel
def observe(view: Struct, out: Array, start: int) -> None:
    """Write the fields into `out`, from `start` on."""
    seat, players = view["seat"], view["players"]
    hands = 0  # the entries are gathered as bits, and spelled out together
    for other in range(MAX_SEATS):
        hands |= COUNTS[np.uint8(view["hand_sizes"][other])] << other * COUNT
    _write_hands(out, start, in_turn_order(hands, seat, players))
    flags = view["has_played"] | view["draw_at_end"] << 1 | view["kings_forced"] << 2
    rest = COUNTS[np.uint8(view["stock"])] | 1 << PLAYERS - STOCK + players - 2
    rest |= ((1 << view["idle"]) - 1 & 0b111) << IDLE - STOCK | flags << FLAGS - STOCK
    _write_rest(out, start + STOCK, rest)
