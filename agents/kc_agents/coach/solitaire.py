"""What can be said of a move in the solitaire from the view alone."""

from collections import Counter

import numpy as np

from kc_agents.search.solitaire.tree import states_of
from kc_env.core.bits import size
from kc_env.core.cards import CARDS, JACK, RANKS, TEN, rank_of
from kc_env.kernels.jit import Struct
from kc_env.solitaire import rules
from kc_env.solitaire.moves import SolitaireMove
from kc_env.solitaire.rules import CENTRE, SLOT_NAMES, VIEW, ZONE_NAMES, ZONE_OF, ZONE_SLOTS
from kc_env.solitaire.view import SolitaireView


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


def reason(view: SolitaireView, move: SolitaireMove, proved: float | None = None) -> str:
    """A few words on what a legal move does, all of them true of the position.

    `proved` is its chance under best play, if a search has found that exactly.
    """
    state = _played(view, move)
    if state["winners"]:
        return "wins the game"
    if state["ending"] == rules.NOTHING_TO_REMOVE:
        return "fills the board, with nothing to remove"
    return "makes the win certain" if proved == 1 else _deed(view, move, state)


def _deed(view: SolitaireView, move: SolitaireMove, state: Struct) -> str:
    if move.is_end:
        return "leaves the other removals for later"
    zones = [int(ZONE_OF[SLOT_NAMES.index(slot)]) for slot in move.slots]
    if move.is_removal:
        freed = (_slots(count, zone) for zone, count in sorted(Counter(zones).items()))
        return f"frees {' and '.join(freed)}"
    (zone,), rank = zones, rank_of(str(view.shown))
    if zone == CENTRE:
        return "takes no face card's slot"
    name, to_come = ZONE_NAMES[zone], int(view.array["to_come"][0, JACK + zone])
    if rank >= JACK:
        return f"puts the {name} in its place" if to_come else f"puts the last {name} in its place"
    free = size(state["free"] & ZONE_SLOTS[zone])
    room = f"leaves {_slots(free, zone)} free, with {to_come} to come"
    waiting = size(view.array["slots"][0, rules.partner(rank)]) if rank < TEN else 0
    is_paired = (
        waiting % 2 if rank == rules.partner(rank) else waiting > size(state["slots"][rank]) - 1
    )
    return f"{room}, and can be cleared again" if rank == TEN or is_paired else room


def _played(view: SolitaireView, move: SolitaireMove) -> Struct:
    """A state after the move. The order of its stock is made up, so nothing may be read from it."""
    states = states_of(view.array)
    coming = 4 * np.repeat(np.arange(RANKS), view.array["to_come"][0])
    states["deck"][0, CARDS - len(coming) :] = coming
    rules.play(states[0], move.code)
    return states[0]


def _slots(count: int, zone: int) -> str:
    return f"{count or 'no'} {ZONE_NAMES[zone]} slot{'s' * (count > 1)}"
