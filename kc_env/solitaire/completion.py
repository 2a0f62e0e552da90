"""A whole solitaire from the player's view of it, with the stock in a random order."""

import numpy as np

from kc_env.core.bits import size
from kc_env.core.cards import CARDS, FULL_DECK, NO_CARD, RANKS
from kc_env.core.structs import copy_shared
from kc_env.core.unseen import lay_deck
from kc_env.kernels.jit import Array, Struct, kernel
from kc_env.kernels.streams import STRIDE, below, mix
from kc_env.solitaire.rules import FACES_PLACED, SLOTS


@kernel
def _cards_to_come(view: Struct, placed: int, stream: np.uint64) -> int:
    """Suits for the ranks to come: not those of the `placed` cards, and otherwise random."""
    cards = FULL_DECK if view["shown"] == NO_CARD else FULL_DECK ^ 1 << view["shown"]
    cards &= ~placed
    for slot in range(SLOTS):
        if view["board"][slot] != NO_CARD:
            cards &= ~(1 << view["board"][slot])
    for rank in range(RANKS):
        while size(cards >> 4 * rank & 0b1111) > view["to_come"][rank]:
            stream += STRIDE
            cards &= ~(1 << 4 * rank + below(mix(stream), 4))
    return cards


@kernel
def complete(views: Array, placed: int, states: Array, seed: np.uint64) -> None:
    """Fill the first of the zeroed `states` from the first of `views`."""
    view, state = views[0], states[0]
    copy_shared(state, view)
    state["players"] = 1
    state["winners"] = 0 < view["ending"] <= FACES_PLACED
    lay_deck(state["deck"], _cards_to_come(view, placed, mix(~seed)), seed)
    state["deck"][0] = NO_CARD  # marks a game that was never dealt
    if view["shown"] != NO_CARD:
        state["deck"][CARDS - view["stock"]] = view["shown"]
