"""A whole cross game from one seat's view of it, with the unseen cards dealt at random."""

import numpy as np

from kc_env.core.bits import size
from kc_env.core.cards import CARDS, NO_CARD
from kc_env.core.structs import copy_shared
from kc_env.core.unseen import lay_deck
from kc_env.cross.rules import FORFEIT, MAX_SEATS, deck_cards, forfeit, unseen
from kc_env.kernels.jit import Array, Struct, kernel


@kernel
def _name_winners(view: Struct, state: Struct) -> None:
    """In a game that was played to its end, the seats with the fewest cards have won."""
    fewest = CARDS
    for seat in range(view["players"]):
        fewest = min(fewest, view["hand_sizes"][seat])
    for seat in range(view["players"]):
        state["winners"] |= (view["hand_sizes"][seat] == fewest) << seat


@kernel
def complete(views: Array, states: Array, seed: np.uint64) -> None:
    """Fill the first of the zeroed `states` from the first of `views`."""
    view, state = views[0], states[0]
    copy_shared(state, view)
    lay_deck(state["deck"], unseen(view), seed)
    place = CARDS - size(unseen(view))
    for seat in range(MAX_SEATS):
        if seat == view["seat"]:
            state["hands"][seat], state["drawn"][seat] = view["hand"], view["drawn"]
            continue
        state["drawn"][seat] = NO_CARD
        for _ in range(view["hand_sizes"][seat]):
            state["hands"][seat] |= 1 << state["deck"][place]
            place += 1
    state["deck"][CARDS - size(deck_cards(view))] = NO_CARD  # marks a game that was never dealt
    if view["ending"] == FORFEIT:
        forfeit(state)
    elif view["ending"]:
        _name_winners(view, state)
