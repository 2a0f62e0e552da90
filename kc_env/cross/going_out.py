"""Whether a hand can be played out in one turn, exactly and without search.

Call a card in the hand, or the first card of a side pile, a *head*: it needs a parent, one rank up
and of the other colour. Cards in the hand and the tops of piles can each be parent to one head,
and kings have their corners. A head with no parent left for it is a *root*, and must end the turn
as the first card of a side. So a hand can go out only if there are no more roots than sides.
That is also enough if one side is empty or can be emptied, since each run that starts from the hand
needs an empty side to start in. Otherwise every card has to be played on the piles as they stand.

Suits do not matter here, so the sets are *tallies*: one card of a kind always takes the lower of
that kind's two bits. Then `a & b` holds the smaller count of every kind at once.
"""

from kc_env.core.bits import size
from kc_env.core.cards import BLACK, KINGS, LOWER
from kc_env.cross.rules import PILES, SIDES, empty_sides, first_cards
from kc_env.kernels.jit import Array, inline_kernel, kernel


@kernel
def tally(cards: int) -> int:
    lower, upper = cards & LOWER, cards >> 1 & LOWER
    return lower | upper | (lower & upper) << 1


@kernel
def plus(a: int, b: int) -> int:
    """The sum of two tallies, up to two of a kind."""
    return a | b | (a & b & LOWER) << 1


@kernel
def minus(a: int, b: int) -> int:
    """What tally `a` holds beyond tally `b`."""
    return tally(a & ~b)


@kernel
def room(parents: int) -> int:
    """The tally of heads that a tally of parents, with the corners, has room for."""
    below = parents >> 4
    return (below & BLACK) << 2 | (below & ~BLACK) >> 2 | KINGS


@kernel
def top_cards(piles: Array) -> int:
    cards = 0
    for pile in range(PILES):
        cards |= piles[pile] & -piles[pile]
    return cards


@kernel
def roots(hand: int, firsts: int, tops: int) -> int:
    """The tally of heads that no order of play finds a parent for."""
    return minus(tally(hand | firsts), room(tally(hand | tops)))


@kernel
def playable(hand: int, tops: int) -> int:
    """The tally of cards that can go down one after another, with no use of an empty side."""
    hand, tops = tally(hand), tally(tops)
    played, before = 0, -1
    while played != before:
        played, before = hand & room(plus(tops, played)), played
    return played


@kernel
def movable(firsts: int, tops: int, played: int) -> int:
    """The tally of first cards whose piles could move, with the help of those `played` cards."""
    return tally(firsts) & room(plus(tally(tops), played))


@kernel
def cards_left(hand: int, firsts: int, tops: int, spaces: int) -> int:
    """A lower bound on the cards left in the hand after this turn: 0 exactly if it can go out."""
    return cards_left_given(hand, firsts, tops, spaces, playable(hand, tops))


@inline_kernel
def cards_left_given(hand: int, firsts: int, tops: int, spaces: int, played: int) -> int:
    """`cards_left` for a caller that has the `playable` cards, which are the slow part."""
    stuck = size(hand) - size(played)
    if not (spaces or movable(firsts, tops, played)):
        return stuck
    sides = size(firsts) + spaces
    return min(stuck, max(0, size(roots(hand, firsts, tops)) - sides))


@inline_kernel
def can_go_out(hand: int, piles: Array, sides: int = SIDES) -> bool:
    return cards_left(hand, first_cards(piles), top_cards(piles), empty_sides(piles, sides)) == 0
