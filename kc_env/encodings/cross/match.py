"""What a match adds to either observation of the cross game.

A total or the target is its whole fifties, which are seldom any, and a count of what is left over.
"""

from kc_env.cross.rules import MAX_SEATS
from kc_env.encodings.cross.sizes import COUNT, COUNTS
from kc_env.encodings.fields import Field, starts
from kc_env.kernels.jit import Array, Struct, inline_kernel, kernel
from kc_env.kernels.simd import counter

_FIFTY, _MOST_FIFTIES = 50, 127

FIELDS = (
    Field("totals", MAX_SEATS * COUNT, 1, "four counts: own total, then the others in turn order"),
    Field("target", COUNT, 1, "the count of the target"),
    Field("first", MAX_SEATS, 1, "one-hot: who moved first in this game, in the order of `totals`"),
    Field("plays", 1, 1, 'the house rule `plays="forced"`'),
    Field("fifties", MAX_SEATS + 1, _MOST_FIFTIES, "fifties left out of each of the five counts"),
)
_TOTALS, _TARGET, _FIRST, _PLAYS, _FIFTIES = starts(FIELDS)
_write_totals, _write_rest = counter(_TARGET), counter(_FIFTIES - _TARGET)


@inline_kernel
def observe(view: Struct, out: Array, start: int) -> None:
    """Write the fields into `out`, from `start` on."""
    seat, players, target = view["seat"], view["players"], view["target"]
    totals = 0  # the entries are gathered as bits, and spelled out together
    for place in range(MAX_SEATS):
        other = seat + place - players * (seat + place >= players)
        total = view["scores"][other] if place < players else 0
        totals |= COUNTS[total % _FIFTY] << place * COUNT
        out[start + _FIFTIES + place] = min(total // _FIFTY, _MOST_FIFTIES)
    out[start + _FIFTIES + MAX_SEATS] = target // _FIFTY
    first = players - seat if seat else 0
    rest = COUNTS[target % _FIFTY] | 1 << _FIRST - _TARGET + first
    _write_totals(out, start + _TOTALS, totals)
    _write_rest(out, start + _TARGET, rest | view["plays_forced"] << _PLAYS - _TARGET)


@kernel
def observe_all(views: Array, observations: Array, start: int) -> None:
    for i in range(len(views)):
        observe(views[i], observations[i], start)
