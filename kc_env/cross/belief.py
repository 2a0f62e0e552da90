"""Deals of the hidden cards that follow a belief about who holds what.

A belief gives each hand a score, and a deal is as likely as the exponential of its hands' total.
A Metropolis chain gets there from a uniform deal, by swapping pairs of cards.
"""

from math import exp

import numpy as np

from kc_env.core.bits import lowest, size, without_lowest
from kc_env.core.cards import CARDS, LOWER
from kc_env.cross.going_out import cards_left_given, playable, room, roots, tally
from kc_env.cross.rules import MAX_SEATS, unseen
from kc_env.kernels.jit import Array, Struct, kernel
from kc_env.kernels.streams import STRIDE, below, mix

TRAITS = 9
BELIEF = np.dtype(
    [
        ("cards", np.float32, (MAX_SEATS, CARDS)),  # what each card adds to a seat's score
        ("traits", np.float32, (MAX_SEATS, TRAITS)),  # the same for each unit of `traits_of`
        ("tables", np.int64, (MAX_SEATS, 3)),  # the firsts, tops and spaces to find those at
        ("sweeps", np.int64),  # the swaps to try for each card; 0 leaves the deal uniform
    ],
    align=True,
)


@kernel
def traits_of(hand: int, table: Array) -> tuple[int, int, int, int, int, int, int, int, int]:
    """What a hand is like as a whole, above all how near it is to going out."""
    firsts, tops, spaces = table[0], table[1], table[2]
    plays = playable(hand, tops)
    left = cards_left_given(hand, firsts, tops, spaces, plays)
    return (
        int(left == 0),
        int(left <= 1),
        int(left <= 2),
        size(roots(hand, firsts, tops)),
        int(plays == 0),
        size(plays),
        size(tally(hand) & room(tally(tops))),
        size(hand & hand >> 1 & LOWER),  # pairs of a kind
        size(tally(hand) & room(tally(hand))),  # cards that fit another in the hand
    )


@kernel
def _score(belief: Struct, seat: int, hand: int) -> float:
    """Those in the stock, whose `seat` is -1, score nothing."""
    if seat < 0:
        return 0.0
    score = np.float32(0)
    for place, amount in enumerate(traits_of(hand, belief["tables"][seat])):
        score += belief["traits"][seat, place] * np.float32(amount)
    while hand:
        score += belief["cards"][seat, lowest(hand)]
        hand = without_lowest(hand)
    return float(score)


@kernel
def _holder(state: Struct, card: int) -> int:
    seat = -1
    for each in range(MAX_SEATS):
        seat += (each + 1) * (state["hands"][each] >> card & 1)
    return seat


@kernel
def follow(
    view: Struct, constraints: Struct, belief: Struct, state: Struct, seed: np.uint64
) -> None:
    """Shuffle the hidden cards of a state that `fill_state` made, within its constraints."""
    hidden, hands, allowed = unseen(view), state["hands"], constraints["allowed"]
    cards, stream = state["deck"][CARDS - (constraints["places"] or size(hidden)) :], mix(~seed)
    for step in range(belief["sweeps"] * len(cards)):
        stream += STRIDE
        number = mix(stream)
        one, other = step % len(cards), below(number, len(cards))
        a, b = cards[one], cards[other]
        if constraints["places"] and not allowed[one] >> b & allowed[other] >> a & 1:
            continue
        pair, first, second = 1 << a | 1 << b, _holder(state, a), _holder(state, b)
        # A card that has been played since can only change places within its own seat's.
        if first != second and hidden & pair == pair:
            gain = 0.0
            for seat in (first, second):
                gain += _score(belief, seat, hands[seat] ^ pair) - _score(belief, seat, hands[seat])
            if exp(gain) * 2**32 <= number & np.uint64(2**32 - 1):
                continue
            for seat in (first, second):
                hands[seat] ^= pair * (seat >= 0)
        cards[one], cards[other] = b, a
