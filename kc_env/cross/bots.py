"""The rule-based players of the cross game. `heuristic` is fixed, as part of `KingsCorner-v0`."""

from kc_env.core.bits import highest, lowest, size
from kc_env.core.cards import KINGS
from kc_env.cross.going_out import can_go_out, top_cards
from kc_env.cross.piles import first_empty, first_topped_by, fitting, parents
from kc_env.cross.rules import (
    CORNERS,
    END,
    PILES,
    SIDE_SOURCE,
    first_cards,
    side_count,
    side_holding,
)
from kc_env.kernels.jit import Struct, inline_kernel, kernel

NAMES = ("heuristic", "patient")


@kernel
def _best(cards: int) -> int:
    """The card of the highest rank, and among those the first in the order S C H D."""
    return lowest(cards & 0b1111 << (highest(cards) & ~3))


@inline_kernel
def _greedy(view: Struct, held_back: int) -> int:
    hand, piles = view["hand"], view["piles"]
    offered, firsts = hand & ~held_back, first_cards(piles)
    # Only kings start corners, so a king outside them always finds one empty.
    if offered & KINGS:
        return _best(offered) * PILES + first_empty(piles, 0)
    if firsts & KINGS:
        return (SIDE_SOURCE + side_holding(piles, _best(firsts))) * PILES + first_empty(piles, 0)
    tops, spaces = top_cards(piles), side_count(view) - size(firsts)
    fits = fitting(tops)
    if firsts & fits and size(hand) > spaces:
        first = _best(firsts & fits)
        target = first_topped_by(piles, tops & parents(1 << first))
        return (SIDE_SOURCE + side_holding(piles, first)) * PILES + target
    if offered & fits:
        card = _best(offered & fits)
        return card * PILES + first_topped_by(piles, tops & parents(1 << card))
    if offered and spaces:
        return _best(offered) * PILES + first_empty(piles, CORNERS)
    return END


@inline_kernel
def heuristic(view: Struct) -> int:
    """Play everything possible: kings, then pile moves, then cards that fit, then empty sides."""
    return _greedy(view, 0)


@inline_kernel
def patient(view: Struct) -> int:
    """The heuristic, but it holds its kings until it can go out or the stock is gone."""
    hand, piles = view["hand"], view["piles"]
    waits = hand & KINGS and view["stock"] and not (view["kings_forced"] or view["plays_forced"])
    return _greedy(view, KINGS if waits and not can_go_out(hand, piles, side_count(view)) else 0)


@inline_kernel
def choose(bot: int, view: Struct) -> int:
    """The move of the player `NAMES[bot]`."""
    return patient(view) if bot else heuristic(view)
