"""The `compact` encoding of the solitaire, which folds away suits and the slot within a zone.

Zones are numbered jack, queen, king, centre. Actions 0 to 3 place the shown card in a zone, 4 to 7
remove a ten from a zone, and 88 is `end`. A pair is `8 + 16 * rank + 4 * zone + other_zone`, by the
rank (ace 0 to five 4) and the zone of its lower card; two fives give the lower zone first.
"""

from kc_env.core.bits import lowest, size
from kc_env.core.cards import FIVE, RANKS, TEN
from kc_env.encodings.fields import NO_MOVE, Field, starts
from kc_env.encodings.solitaire import progress
from kc_env.kernels.jit import Array, Struct, inline_kernel, kernel
from kc_env.kernels.simd import counter
from kc_env.solitaire.rules import (
    END,
    REMOVAL,
    REMOVE,
    REMOVED,
    ZONE_OF,
    ZONE_SLOTS,
    ZONES,
    may_end,
    open_slots,
    partner,
)

NAME, VERSION = "compact", 0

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
_write_zones, _write_pairs = counter(ZONES), counter(ZONES * ZONES)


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


@inline_kernel
def decode(view: Struct, action: int) -> int:
    """The first legal move that `encode` takes to this action, or `NO_MOVE`."""
    if view["ending"] or not 0 <= action <= END_ACTION or (action < _TENS) == view["removing"]:
        return NO_MOVE
    if action < _TENS:
        slots = open_slots(view) & ZONE_SLOTS[action]
        return lowest(slots) if slots else NO_MOVE
    if action == END_ACTION:
        return END if may_end(view) else NO_MOVE
    if action < _PAIRS:
        slots = view["slots"][TEN] & ZONE_SLOTS[action - _TENS]
        return REMOVE + lowest(slots) if slots else NO_MOVE
    pair = action - _PAIRS
    rank, zone, other_zone = pair >> 4, pair >> 2 & 3, pair & 3
    slots = view["slots"][rank] & ZONE_SLOTS[zone]
    others = view["slots"][partner(rank)] & ZONE_SLOTS[other_zone] & ~(slots & -slots)
    if not (slots and others) or (rank == FIVE and zone > other_zone):
        return NO_MOVE
    return int(REMOVAL[lowest(slots), lowest(others)])


@kernel
def _zones(slots: int) -> int:
    """The set of zones that these slots lie in."""
    zones = 0
    for zone in range(ZONES):
        zones |= (slots & ZONE_SLOTS[zone] != 0) << zone
    return zones


@inline_kernel
def mask(view: Struct, out: Array) -> None:
    """Write 1 for each legal action and 0 for the others."""
    for action in range(ACTIONS):
        out[action] = 0
    if view["ending"]:
        return
    if not view["removing"]:
        _write_zones(out, 0, _zones(open_slots(view)))
        return
    slots = view["slots"]
    _write_zones(out, _TENS, _zones(slots[TEN]))
    for rank in range(FIVE + 1):
        partners, pairs = _zones(slots[partner(rank)]), 0
        for zone in range(ZONES):
            here, others = slots[rank] & ZONE_SLOTS[zone], partners
            if rank == FIVE:  # the other five is in a later zone, or is a second one in this
                others = partners >> zone + (size(here) < 2) << zone + (size(here) < 2)
            pairs |= (others if here else 0) << zone * ZONES
        _write_pairs(out, _PAIRS + rank * ZONES * ZONES, pairs)
    out[END_ACTION] = may_end(view)


@inline_kernel
def observe(view: Struct, out: Array) -> None:
    """Write every entry of the observation."""
    for zone in range(ZONES):
        for rank in range(RANKS):
            out[ZONE_CARDS + zone * RANKS + rank] = size(view["slots"][rank] & ZONE_SLOTS[zone])
        out[FREE + zone] = size(view["free"] & ZONE_SLOTS[zone])
    progress.observe(view, out, PROGRESS)
