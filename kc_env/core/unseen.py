"""Laying out a deck whose last cards are hidden, for a game that is made from a view."""

import numpy as np

from kc_env.core.bits import lowest, size, without_lowest
from kc_env.core.cards import CARDS, FULL_DECK
from kc_env.kernels.jit import Array, kernel
from kc_env.kernels.streams import STRIDE, below, mix


@kernel
def lay_deck(deck: Array, unseen: int, seed: np.uint64) -> None:
    """Fill the deck with the other cards in order, and then the unseen ones in a random order."""
    seen, first = FULL_DECK ^ unseen, CARDS - size(unseen)
    for place in range(first):
        deck[place] = lowest(seen)
        seen = without_lowest(seen)
    stream = mix(mix(seed))  # not the stream that deals the game of this seed
    for place in range(first, CARDS):
        stream += STRIDE
        other = first + below(mix(stream), place - first + 1)
        deck[place] = deck[other]
        deck[other] = lowest(unseen)
        unseen = without_lowest(unseen)
