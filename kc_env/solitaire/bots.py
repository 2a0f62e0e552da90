"""The rule-based players of the solitaire."""

from kc_env.bits import lowest, size
from kc_env.cards import FIVE, JACK, TEN
from kc_env.jit import Struct, kernel
from kc_env.solitaire.rules import CENTRE, REMOVAL, ZONE_SLOTS, open_slots, partner

NAMES = ("heuristic",)


@kernel
def _most_wanted(view: Struct, slots: int) -> int:
    """Of these slots, one in the zone that has the most face cards still to come."""
    best, most = 0, -2
    for zone in range(CENTRE + 1):
        wanted = view["to_come"][JACK + zone] if zone < CENTRE else -1
        if slots & ZONE_SLOTS[zone] and wanted > most:
            best, most = zone, wanted
    return lowest(slots & ZONE_SLOTS[best])


@kernel
def _remove(view: Struct) -> int:
    slots = view["slots"]
    for rank in range(FIVE + 1):
        if slots[rank]:
            first = _most_wanted(view, slots[rank])
            others = slots[partner(rank)] & ~(1 << first)
            if others:
                return int(REMOVAL[first, _most_wanted(view, others)])
    return int(REMOVAL[lowest(slots[TEN]), lowest(slots[TEN])])


@kernel
def heuristic(view: Struct) -> int:
    """Fill the centre, then the zone with the most room; clear marked slots first."""
    if view["removing"]:
        return _remove(view)
    slots = open_slots(view)
    if slots & ZONE_SLOTS[CENTRE]:
        return lowest(slots & ZONE_SLOTS[CENTRE])
    best, most = 0, -99
    for zone in range(CENTRE):
        room = size(slots & ZONE_SLOTS[zone])
        safety = 5 * room - view["to_come"][JACK + zone]
        if room and safety > most:
            best, most = zone, safety
    return lowest(slots & ZONE_SLOTS[best])


@kernel
def choose(bot: int, view: Struct) -> int:
    """The move of the player `NAMES[bot]`."""
    return heuristic(view)
