"""The rule-based players of the cross game. `heuristic` is fixed, as part of `KingsCorner-v0`."""

from kc_env.bits import highest, lowest, size
from kc_env.cards import KINGS
from kc_env.cross.going_out import can_go_out
from kc_env.cross.rules import (
    CORNERS,
    END,
    FITS,
    PILES,
    SIDE_SOURCE,
    empty_sides,
    first_cards,
    side_holding,
)
from kc_env.jit import Array, Struct, kernel

NAMES = ("heuristic", "patient")


@kernel
def _best(cards: int) -> int:
    """The card of the highest rank, and among those the first in the order S C H D."""
    return lowest(cards & 0b1111 << (highest(cards) & ~3))


@kernel
def _first_empty(piles: Array, start: int) -> int:
    empty = 0
    for pile in range(PILES):
        empty |= (piles[pile] == 0) << pile
    return start + lowest(empty >> start)


@kernel
def _first_fitting(piles: Array, card: int) -> int:
    fitting = 0
    for pile in range(PILES):
        fitting |= (FITS[lowest(piles[pile])] >> card & 1) << pile
    return lowest(fitting)


@kernel
def _greedy(hand: int, held_back: int, piles: Array) -> int:
    offered, firsts, spaces = hand & ~held_back, first_cards(piles), empty_sides(piles)
    # Only kings start corners, so a king outside them always finds one empty.
    if offered & KINGS:
        return _best(offered) * PILES + _first_empty(piles, 0)
    if firsts & KINGS:
        return (SIDE_SOURCE + side_holding(piles, _best(firsts))) * PILES + _first_empty(piles, 0)
    fitting = 0
    for pile in range(PILES):
        fitting |= FITS[lowest(piles[pile])]
    if firsts & fitting and size(hand) > spaces:
        first = _best(firsts & fitting)
        return (SIDE_SOURCE + side_holding(piles, first)) * PILES + _first_fitting(piles, first)
    if offered & fitting:
        card = _best(offered & fitting)
        return card * PILES + _first_fitting(piles, card)
    if offered and spaces:
        return _best(offered) * PILES + _first_empty(piles, CORNERS)
    return END


@kernel
def heuristic(view: Struct) -> int:
    """Play all that can be played: kings, then pile moves, then cards that fit, then spaces."""
    return _greedy(view["hand"], 0, view["piles"])


@kernel
def patient(view: Struct) -> int:
    """The heuristic, but it holds its kings until it can go out or the stock is gone."""
    hand, piles = view["hand"], view["piles"]
    waits = hand & KINGS and view["stock"] and not view["kings_forced"]
    return _greedy(hand, KINGS if waits and not can_go_out(hand, piles) else 0, piles)


@kernel
def choose(bot: int, view: Struct) -> int:
    """The move of the player `NAMES[bot]`."""
    return patient(view) if bot else heuristic(view)
