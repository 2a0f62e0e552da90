"""The rule-based players of the solitaire. Neither ever stops removing early."""

from kc_env.core.bits import lowest, size
from kc_env.core.cards import FIVE, JACK, TEN
from kc_env.kernels.jit import Struct, kernel
from kc_env.solitaire.odds import at_most, chance_to_stay, draws_after_placing
from kc_env.solitaire.rules import CENTRE, REMOVAL, ZONE_SLOTS, open_slots, partner

NAMES = ("heuristic", "counter")

# The fractions of the chance to win that `counter` charges for a card that stays on a marked slot,
# and for spending a centre slot on a card that would have left a marked one. Both were tuned.
_BLOCKING, _WASTING = 0.3, 0.1


@kernel
def _safety(view: Struct, zone: int) -> int:
    """Ranks the marked zones by their free slots, and then by the fewest face cards to come."""
    return int(5 * size(view["free"] & ZONE_SLOTS[zone]) - view["to_come"][JACK + zone])


@kernel
def _most_needed(view: Struct, slots: int) -> int:
    """Of these slots, one in the least safe zone, or in the centre if there is no other."""
    best = CENTRE
    for zone in range(CENTRE):
        if slots & ZONE_SLOTS[zone] and (
            best == CENTRE or _safety(view, zone) < _safety(view, best)
        ):
            best = zone
    return lowest(slots & ZONE_SLOTS[best])


@kernel
def _remove(view: Struct) -> int:
    """Make the removals with no choice first, since the slots that they free affect the rest."""
    slots = view["slots"]
    if slots[TEN]:
        return int(REMOVAL[lowest(slots[TEN]), lowest(slots[TEN])])
    chosen = -1
    for rank in range(FIVE + 1):
        copies, partners = size(slots[rank]), size(slots[partner(rank)])
        if rank == FIVE:
            partners -= copies % 2
        if copies and partners and (chosen < 0 or copies == partners):
            chosen = rank
    first = _most_needed(view, slots[chosen])
    return int(REMOVAL[first, _most_needed(view, slots[partner(chosen)] & ~(1 << first))])


@kernel
def heuristic(view: Struct) -> int:
    """Fill the centre, then the safest zone; clear the least safe zone first."""
    if view["removing"]:
        return _remove(view)
    slots, best = open_slots(view), CENTRE
    if not slots & ZONE_SLOTS[CENTRE]:
        for zone in range(CENTRE):
            if slots & ZONE_SLOTS[zone] and (
                best == CENTRE or _safety(view, zone) > _safety(view, best)
            ):
                best = zone
    return lowest(slots & ZONE_SLOTS[best])


@kernel
def counter(view: Struct) -> int:
    """Place the card in the zone that is least likely to run out of slots for its face cards."""
    if view["removing"] or view["shown"] >> 2 >= JACK:
        return heuristic(view)
    free, draws, stock = view["free"], draws_after_placing(view), view["stock"] - 1
    stays = chance_to_stay(view)
    best, most = CENTRE, -1.0
    if free & ZONE_SLOTS[CENTRE]:
        most = 1 - _WASTING * (1 - stays)
    for zone in range(CENTRE):
        room, faces = size(free & ZONE_SLOTS[zone]), view["to_come"][JACK + zone]
        if room:
            before = at_most(room, faces, draws, stock)
            kept = at_most(room - 1, faces, draws, stock) / before if before else 0.0
            worth = kept * (1 - _BLOCKING * stays)
            if worth > most:
                best, most = zone, worth
    return lowest(free & ZONE_SLOTS[best])


@kernel
def choose(bot: int, view: Struct) -> int:
    """The move of the player `NAMES[bot]`."""
    return counter(view) if bot else heuristic(view)
