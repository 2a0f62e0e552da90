"""What a match adds to either observation of the cross game.

A total or the target is its whole fifties, which are seldom any, and a count of what is left over.
"""

import numpy as np

from kc_env.cross.rules import MAX_SEATS
from kc_env.encodings.cross.sizes import COUNT, COUNTS, in_turn_order
from kc_env.encodings.fields import Field, starts
from kc_env.kernels.jit import Array, Struct, inline_kernel, kernel
from kc_env.kernels.simd import WORD, counter

_FIFTY, _MOST_FIFTIES = 50, 127

FIELDS = (
    Field("totals", MAX_SEATS * COUNT, 1, "four counts: own total, then the others in turn order"),
    Field("target", COUNT, 1, "the count of the target"),
    Field("first", MAX_SEATS, 1, "one-hot: who moved first in this game, in the order of `totals`"),
    Field("plays", 1, 1, 'the house rule `plays="forced"`'),
    Field("fifties", MAX_SEATS + 1, _MOST_FIFTIES, "fifties left out of each of the five counts"),
)
_TARGET, _FIRST, _PLAYS, _FIFTIES = starts(FIELDS)[1:]
_write_word, _write_rest = counter(WORD), counter(_FIFTIES + MAX_SEATS + 1 - WORD)


@inline_kernel
def _count_over_fifties(number: int) -> int:
    return int(COUNTS[np.uint16(number) % np.uint16(_FIFTY)])


@kernel
def _write_fifties(view: Struct, out: Array, start: int) -> None:
    for place in range(view["players"]):
        total = view["scores"][(view["seat"] + place) % view["players"]]
        out[start + place] = min(total // _FIFTY, _MOST_FIFTIES)
    out[start + MAX_SEATS] = view["target"] // _FIFTY


@inline_kernel
def observe(view: Struct, out: Array, start: int) -> None:
    """Write the fields into `out`, from `start` on."""
    seat, players, most = view["seat"], view["players"], view["target"]
    by_seat = 0  # the entries are gathered as bits, and spelled out together
    for other in range(MAX_SEATS):
        by_seat |= _count_over_fifties(view["scores"][other]) << other * COUNT
        most = max(most, view["scores"][other])
    first = players - seat if seat else 0
    rest = _count_over_fifties(view["target"]) | 1 << _FIRST - _TARGET + first
    rest |= view["plays_forced"] << _PLAYS - _TARGET
    _write_word(out, start, in_turn_order(by_seat, seat, players) | rest << _TARGET)
    _write_rest(out, start + WORD, rest >> WORD - _TARGET)
    if most >= _FIFTY:
        _write_fifties(view, out, start + _FIFTIES)
