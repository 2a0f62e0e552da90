"""A whole cross game from one seat's view of it, with the unseen cards dealt at random.

A *place* is a card of the shuffled deck that the seat did not see when it was dealt or drawn, or
that is still in the stock. `deduction` finds which cards each place can have held. Deals that obey
such constraints are too rare to find by chance, so a Markov chain shuffles one of them. Its steps
are symmetric and can reach every such deal, which makes each equally likely.
"""

import numpy as np

from kc_env.core.bits import size
from kc_env.core.cards import CARDS, NO_CARD
from kc_env.core.structs import copy_shared
from kc_env.core.unseen import lay_deck
from kc_env.cross.rules import (
    CORNERS,
    FORFEIT,
    MAX_SEATS,
    deck_cards,
    forfeit,
    hand_size,
    side_count,
    unseen,
)
from kc_env.kernels.jit import Array, Struct, kernel
from kc_env.kernels.simd import scratch
from kc_env.kernels.streams import STRIDE, below, mix

CONSTRAINTS = np.dtype(
    [
        ("allowed", np.int64, CARDS),  # by place: those of each other seat in turn, then the stock
        ("played", np.int64, MAX_SEATS),  # the cards of each seat's places that it has since played
        ("deal", np.int8, CARDS),  # one way to fill the places
        ("places", np.int8),  # 0 if nothing is ruled out
    ],
    align=True,
)
_ROUNDS = 24  # of the chain; each tries every pair of places
_CYCLES = 8  # in each round


@kernel
def has_had_a_turn(view: Struct, seat: int) -> bool:
    """Whether the position alone shows that a seat has ended a turn."""
    players, turn = view["players"], view["turn"]
    if seat < turn or (seat != turn and view["hand_sizes"][seat] != hand_size(view)):
        return True
    dealt = players * hand_size(view) + side_count(view)
    for corner in range(CORNERS):
        dealt += view["piles"][corner] != 0  # its king may have been turned up in the deal
    turns = size(deck_cards(view)) - dealt - view["stock"] - (not view["draw_at_end"])
    return bool(turns >= players + turn - seat)


@kernel
def _swap_pairs(cards: Array, allowed: Array, stream: np.uint64) -> None:
    """Swap each pair of places on the toss of a coin, if both cards are allowed to move."""
    for one in range(1, len(cards)):
        stream += STRIDE
        coins = np.int64(mix(stream))
        for other in range(one):
            a, b = cards[one], cards[other]
            swaps = coins >> other & allowed[one] >> b & allowed[other] >> a & 1
            cards[one], cards[other] = a + swaps * (b - a), b + swaps * (a - b)


@kernel
def _rotate_cycle(cards: Array, allowed: Array, taken_from: Array, stream: np.uint64) -> None:
    """Go from each place to that of a random card which it allows, and rotate the first cycle.

    With three opponents, pairs alone may not lead from one deal to another.
    """
    place, visited = below(mix(stream), len(cards)), 0
    while not visited >> place & 1:
        stream += STRIDE
        other = below(mix(stream), len(cards))
        if allowed[place] >> cards[other] & 1:
            visited |= 1 << place
            taken_from[place], place = other, other
    start, first_card = place, cards[place]
    while taken_from[place] != start:
        cards[place] = cards[taken_from[place]]
        place = taken_from[place]
    cards[place] = first_card


@kernel
def _shuffle_within(cards: Array, constraints: Struct, seed: np.uint64) -> None:
    for place in range(len(cards)):
        cards[place] = constraints["deal"][place]
    stream, taken_from = mix(mix(seed)), scratch()
    for _ in range(_ROUNDS):
        stream += STRIDE
        _swap_pairs(cards, constraints["allowed"], mix(stream))
        for _ in range(_CYCLES):
            stream += STRIDE
            _rotate_cycle(cards, constraints["allowed"], taken_from, mix(stream))


@kernel
def _name_winners(view: Struct, state: Struct) -> None:
    """In a game that was played to its end, the seats with the fewest cards have won."""
    fewest = CARDS
    for seat in range(view["players"]):
        fewest = min(fewest, view["hand_sizes"][seat])
    for seat in range(view["players"]):
        state["winners"] |= (view["hand_sizes"][seat] == fewest) << seat


@kernel
def fill_state(view: Struct, constraints: Struct, state: Struct, seed: np.uint64) -> None:
    """Fill a state, which has no winners yet, from a view."""
    copy_shared(state, view)
    place = CARDS - (constraints["places"] or size(unseen(view)))
    if constraints["places"]:
        _shuffle_within(state["deck"][place:], constraints, seed)
    else:
        lay_deck(state["deck"], unseen(view), seed)
    for seat in range(MAX_SEATS):
        if seat == view["seat"]:
            state["hands"][seat], state["drawn"][seat] = view["hand"], view["drawn"]
            continue
        cards, played = 0, constraints["played"][seat]
        for _ in range(view["hand_sizes"][seat] + size(played)):
            cards |= 1 << state["deck"][place]
            place += 1
        state["hands"][seat], state["drawn"][seat] = cards ^ played, NO_CARD
    state["deck"][CARDS - size(deck_cards(view))] = NO_CARD  # marks a game that was never dealt
    if view["ending"] == FORFEIT:
        forfeit(state)
    elif view["ending"]:
        _name_winners(view, state)


@kernel
def complete(views: Array, constraints: Array, states: Array, seed: np.uint64) -> None:
    """`fill_state` for arrays of one, which Python passes faster than records."""
    fill_state(views[0], constraints[0], states[0], seed)
