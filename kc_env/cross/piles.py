"""Questions about all the piles at once, for the bots and the `compact` encoding.

`rules.takes` says what one pile takes. These say the same of whole sets of cards, in a few
instructions and with no branch to mispredict.
"""

from kc_env.core.bits import lowest, only_lowest
from kc_env.core.cards import FULL_DECK
from kc_env.cross.rules import CORNERS, PILES
from kc_env.kernels.jit import Array, kernel

_SPADES = FULL_DECK // 0b1111
_HEARTS = _SPADES << 2


@kernel
def corner_tops(piles: Array) -> int:
    cards = 0
    for pile in range(CORNERS):
        cards |= only_lowest(piles[pile])
    return cards


@kernel
def side_tops(piles: Array) -> int:
    cards = 0
    for pile in range(CORNERS, PILES):
        cards |= only_lowest(piles[pile])
    return cards


@kernel
def _other_colour(cards: int) -> int:
    """For each of these cards, the two of its rank that have the other colour."""
    either = cards | cards >> 1
    return ((either & _SPADES) << 2 | (either & _HEARTS) >> 2) * 0b11


@kernel
def fitting(tops: int) -> int:
    """The cards that fit on any of these."""
    return _other_colour(tops) >> 4


@kernel
def parents(cards: int) -> int:
    """The cards that any of these fits on."""
    return _other_colour(cards) << 4 & FULL_DECK


@kernel
def first_empty(piles: Array, start: int) -> int:
    """The first empty pile from `start` on, or a number past the last pile."""
    empty = 0
    for pile in range(PILES):
        empty |= (piles[pile] == 0) << pile
    return start + lowest(empty >> start)


@kernel
def first_topped_by(piles: Array, tops: int) -> int:
    """The first pile that holds one of these top cards, or a number past the last pile."""
    found = 0
    for pile in range(PILES):
        found |= (piles[pile] & tops != 0) << pile
    return lowest(found)
