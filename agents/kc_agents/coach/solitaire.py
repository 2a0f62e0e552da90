"""What can be said of a move in the solitaire from the view alone."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from kc_agents.search.solitaire.tree import states_of
from kc_env.core.bits import members, size
from kc_env.core.cards import CARDS, JACK, RANKS, TEN, rank_of
from kc_env.kernels.jit import Struct
from kc_env.solitaire import rules
from kc_env.solitaire.moves import SolitaireMove
from kc_env.solitaire.rules import CENTRE, SLOT_NAMES, VIEW, ZONE_NAMES, ZONE_OF, ZONE_SLOTS
from kc_env.solitaire.view import SolitaireView

_CERTAIN_ENDINGS = (rules.CLEARED, rules.FACES_PLACED, rules.NOTHING_TO_REMOVE)


def after(view: SolitaireView, move: SolitaireMove) -> SolitaireView | None:
    """The view after a legal move, or None if that turns up a card or ends the game."""
    state = _played(view, move)
    if state["ending"] or not state["removing"]:
        return None
    array = np.zeros(1, VIEW)
    rules.redact(state, 0, array[0])
    return SolitaireView(array)


def wins_in(view: SolitaireView, move: SolitaireMove) -> int | None:
    """1 if the move wins the game."""
    return 1 if _played(view, move)["winners"] else None


def ends_game(view: SolitaireView, move: SolitaireMove) -> bool:
    return bool(_played(view, move)["ending"] in _CERTAIN_ENDINGS)


def reason(
    view: SolitaireView,
    move: SolitaireMove,
    rest: Sequence[SolitaireMove],
    proved: float | None,
    is_advised: bool,
) -> str:
    """See `kc_agents.coach.reasons.reason`. It holds whichever removals follow."""
    if move.is_end:
        left = _cards(view, next(legal for legal in view.legal_moves() if legal.is_removal))
        return f"leaves {left} for later, so you are sure to have something to remove next time"
    state = _played(view, move)
    if move.is_removal:
        deed = f"removes {_cards(view, move)}"
    else:
        deed = f"puts {view.shown} on a {ZONE_NAMES[_zone(move.slots[0])]} slot"
    if state["winners"]:
        return f"{deed}, which wins the game"
    if state["ending"] == rules.NOTHING_TO_REMOVE:
        return f"{deed}, the only one left, and the game is lost: nothing can be removed"
    if proved == 1:
        return f"{deed}, and from there you can win whatever cards come"
    if move.is_removal:
        zones = sorted(Counter(map(_zone, move.slots)).items())
        freed = " and ".join(_slots(count, zone) for zone, count in zones)
        return f"{deed}, to free {freed} for new cards"
    return f"{deed}, {next(_why_place(view, move, state))}"


def _cards(view: SolitaireView, removal: SolitaireMove) -> str:
    return " and ".join(str(view.board[slot]) for slot in removal.slots)


def _why_place(view: SolitaireView, move: SolitaireMove, state: Struct) -> Iterator[str]:
    """What speaks for a placement, the strongest first."""
    zone, rank = _zone(move.slots[0]), rank_of(str(view.shown))
    name, to_come = ZONE_NAMES[zone], view.array["to_come"][0, JACK:]
    if rank >= JACK:
        yield f"because a {name} may only go on a {name} slot"
    if zone == CENTRE:
        yield "because no jack, queen or king will need a centre slot"
    if state["removing"]:  # which may free any slot again before the next card
        yield "and then you can remove cards to make room"
    others = [z for z in range(CENTRE) if z != zone and state["free"] & ZONE_SLOTS[z]]
    rival = ZONE_NAMES[max(others, key=to_come.__getitem__, default=CENTRE)]
    has_room, has_centre = (state["free"] & ZONE_SLOTS[each] for each in (zone, CENTRE))
    if has_room and not has_centre:
        yield f"because the centre is full, and the next {name} will still have a free slot"
    if not has_centre and others and all(to_come[zone] < to_come[other] for other in others):
        fewer = f"fewer {name}s than {rival}s are still to come"
        yield f"because a {name} slot is safer to use: {fewer}"
    not_for_long = f"so it will not block this {name} slot for long"
    if rank == TEN:
        yield f"because a ten is easy to remove, {not_for_long}"
    if _all_can_go(state, rank):
        slots = members(int(state["slots"][rules.partner(rank)]))
        partner = next(card for s in slots if (card := view.board[SLOT_NAMES[s]]))
        yield f"because it makes ten with {partner}, {not_for_long}"
    if others and not has_centre:
        yield f"because the centre is full, and this keeps a slot free for the next {rival}"
    if has_room:
        yield f"because the next {name} will still have a free slot, and this saves the centre"
    yield "because this saves the centre for a later card"


def _all_can_go(state: Struct, rank: int) -> bool:
    """Whether the board holds a partner for every card of this rank on it."""
    count, partner = size(state["slots"][rank]), rules.partner(rank)
    return count % 2 == 0 if partner == rank else count <= size(state["slots"][partner])


def _zone(slot: str) -> int:
    return int(ZONE_OF[SLOT_NAMES.index(slot)])


def _played(view: SolitaireView, move: SolitaireMove) -> Struct:
    """A state after the move. The order of its stock is made up, so nothing may be read from it."""
    states = states_of(view.array)
    coming = 4 * np.repeat(np.arange(RANKS), view.array["to_come"][0])
    states["deck"][0, CARDS - len(coming) :] = coming
    rules.play(states[0], move.code)
    return states[0]


def _slots(count: int, zone: int) -> str:
    return f"{'two' if count > 1 else 'a'} {ZONE_NAMES[zone]} slot{'s' * (count > 1)}"
