"""The `compact` encoding of the solitaire, which folds away suits and the slot within a zone.

Zones are numbered jack, queen, king, centre. Actions 0 to 3 place the shown card in a zone, 4 to 7
remove a ten from a zone, and 88 is `end`. A pair is `8 + 16 * rank + 4 * zone + other_zone`, by the
rank (ace 0 to five 4) and the zone of its lower card; two fives give the lower zone first.
"""

from kc_env.bits import size
from kc_env.cards import FIVE, RANKS
from kc_env.jit import Array, Struct, kernel
from kc_env.layout import Field, starts
from kc_env.solitaire import progress
from kc_env.solitaire.rules import END, REMOVE, REMOVED, ZONE_OF, ZONE_SLOTS, ZONES

VERSION = 0

_TENS, _PAIRS = ZONES, 2 * ZONES
END_ACTION = _PAIRS + (FIVE + 1) * ZONES * ZONES
ACTIONS = END_ACTION + 1

FIELDS = (
    Field(
        "zones", ZONES * RANKS, 4, "cards of each rank in the jack, queen, king and centre zones"
    ),
    Field("free", ZONES, 4, "free slots in each zone"),
    *progress.FIELDS,
)
ZONE_CARDS, FREE, PROGRESS = starts(FIELDS)[:3]


@kernel
def encode(view: Struct, move: int) -> int:
    """The action that stands for a legal move."""
    if move < REMOVE:
        return int(ZONE_OF[move])
    if move == END:
        return END_ACTION
    first, second = REMOVED[move - REMOVE, 0], REMOVED[move - REMOVE, 1]
    if first == second:
        return int(_TENS + ZONE_OF[first])
    one = (view["board"][first] >> 2) * ZONES + ZONE_OF[first]
    other = (view["board"][second] >> 2) * ZONES + ZONE_OF[second]
    return int(_PAIRS + min(one, other) * ZONES + max(one, other) % ZONES)


@kernel
def observe(view: Struct, out: Array) -> None:
    """Write the observation into the zeroed `out`."""
    for zone in range(ZONES):
        for rank in range(RANKS):
            out[ZONE_CARDS + zone * RANKS + rank] = size(view["slots"][rank] & ZONE_SLOTS[zone])
        out[FREE + zone] = size(view["free"] & ZONE_SLOTS[zone])
    progress.observe(view, out, PROGRESS)
