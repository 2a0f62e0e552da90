"""What can be said of a move in the solitaire from the view alone."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from kc_agents.coach.facts import Facts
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


def facts(
    view: SolitaireView,
    move: SolitaireMove,
    rest: Sequence[SolitaireMove] = (),
    proved: float | None = None,
) -> Facts:
    """What a legal move does. The facts hold whichever removals follow in the `rest`.

    `proved` is the move's chance under best play, if a search has found that exactly.
    """
    state = _played(view, move)
    if state["winners"]:
        return Facts(["wins the game"])
    if state["ending"] == rules.NOTHING_TO_REMOVE:
        return Facts(["fills the board, with nothing to remove"])
    if move.is_end:
        claims = ["leaves the other removals for later"]
    else:
        claims = _removal(view, move) if move.is_removal else [_placement(view, move, state)]
    return Facts(["makes the win certain", *claims] if proved == 1 else claims)


def _removal(view: SolitaireView, move: SolitaireMove) -> list[str]:
    zones = Counter(map(_zone, move.slots))
    freed = " and ".join(_slots(count, zone) for zone, count in sorted(zones.items()))
    return [f"frees {freed}", f"clears {' and '.join(str(view.board[s]) for s in move.slots)}"]


def _placement(view: SolitaireView, move: SolitaireMove, state: Struct) -> str:
    zone, rank = _zone(move.slots[0]), rank_of(str(view.shown))
    if zone == CENTRE:
        return "takes no face card's slot"
    name, to_come = ZONE_NAMES[zone], int(view.array["to_come"][0, JACK + zone])
    if rank >= JACK:
        return f"puts the {name} in its place" if to_come else f"puts the last {name} in its place"
    if state["removing"]:  # which may free any slot again before the next card
        return f"takes a {name} slot, and lets the removing begin"
    free = size(state["free"] & ZONE_SLOTS[zone])
    room = f"leaves {_slots(free, zone)} free, with {to_come} to come"
    return f"{room}, and can be cleared again" if _all_can_go(state, rank) else room


def _all_can_go(state: Struct, rank: int) -> bool:
    """Whether the board holds a partner for every card of this rank on it."""
    if rank == TEN:
        return True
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
    return f"{count or 'no'} {ZONE_NAMES[zone]} slot{'s' * (count > 1)}"
