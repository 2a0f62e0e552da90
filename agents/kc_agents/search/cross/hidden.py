"""Deals of the hidden cards for the search: those of `view.sample`, less some unlikely ones."""

import numpy as np

from kc_env.core.bits import only_lowest, size, without_lowest
from kc_env.cross.completion import CONSTRAINTS, fill_state, has_had_a_turn
from kc_env.cross.going_out import cards_left, tally, top_cards
from kc_env.cross.rules import CORNERS, PILES, STATE, empty_sides, first_cards, unseen
from kc_env.kernels.jit import Array, Struct, kernel
from kc_env.kernels.streams import STRIDE, below, mix

_TRIES = 40  # to find a hand that could not have gone out


def deal_hidden(views: Array, constraints: Array, deals: range) -> Array:
    """A state for each view and deal. It depends only on the view, its constraints and the number.

    Hands that could have gone out on their last turn are skipped, since they would have.
    """
    states = np.zeros((len(views), len(deals)), STATE)
    _deal_all(views, constraints, states, deals.start)
    return states


def any_states(views: Array) -> Array:
    """A state for each view, for a search in which nothing is hidden or no hidden card matters."""
    return deal_hidden(views, np.zeros(len(views), CONSTRAINTS), range(1))[:, 0]


@kernel
def _deal_all(views: Array, constraints: Array, states: Array, first_deal: int) -> None:
    for i in range(len(views)):
        view = views[i]
        # Without the suits, so that a pile typed by its ends gets the deals of the pile in full.
        seed = mix(mix(np.uint64(tally(view["hand"]))) + np.uint64(tally(unseen(view))))
        for deal in range(states.shape[1]):
            _deal(view, constraints[i], states[i, deal], mix(seed + np.uint64(first_deal + deal)))


@kernel
def _deal(view: Struct, constraints: Struct, state: Struct, stream: np.uint64) -> None:
    fill_state(view, constraints, state, stream)
    if view["players"] == 2 and not view["stock"]:
        return
    # The last seat to have moved goes first, because most is known about its hand.
    loose = unseen(view)
    for turns_ago in range(1, view["players"]):
        seat = (view["seat"] - turns_ago) % view["players"]
        for _ in range(_TRIES if has_had_a_turn(view, seat) else 0):
            stream += STRIDE
            if not _could_have_gone_out(view, state["hands"][seat], turns_ago, mix(stream)):
                break
            _redeal(view, constraints, state, seat, loose, mix(~stream))
        loose ^= state["hands"][seat]


@kernel
def _redeal(
    view: Struct, constraints: Struct, state: Struct, seat: int, loose: int, stream: np.uint64
) -> None:
    """Swap each card of a hand for a random one of the `loose` cards, if the constraints allow."""
    places = constraints["places"] or size(unseen(view))
    cards, allowed = state["deck"][-places:], constraints["allowed"]
    for place in range(len(cards)):
        if state["hands"][seat] >> cards[place] & 1:
            stream += STRIDE
            other = below(mix(stream), len(cards))
            a, b = cards[place], cards[other]
            is_allowed = not constraints["places"] or allowed[place] >> b & allowed[other] >> a & 1
            if is_allowed and loose >> b & 1:
                cards[place], cards[other], pair = b, a, 1 << a ^ 1 << b
                for holder in range(view["players"]):
                    if size(state["hands"][holder] & pair) == 1:
                        state["hands"][holder] ^= pair


@kernel
def _could_have_gone_out(view: Struct, hand: int, turns_ago: int, stream: np.uint64) -> bool:
    if view["draw_at_end"] and size(hand) > 1:  # one of the cards was drawn after the turn
        rest = hand
        for _ in range(below(mix(stream), size(hand))):
            rest = without_lowest(rest)
        hand ^= only_lowest(rest)
    plays_since = turns_ago - 1 + view["has_played"]  # a guess: one in each turn
    firsts, tops, spaces = _take_back(view["piles"], plays_since, mix(~stream))
    return not cards_left(hand, firsts, tops, spaces)


@kernel
def _take_back(piles: Array, plays: int, stream: np.uint64) -> tuple[int, int, int]:
    """The first cards, the tops and the empty sides as they may have been some plays ago.

    A view does not say which cards were played last, so the tops of random piles are taken back.
    """
    firsts, tops, spaces = first_cards(piles), top_cards(piles), empty_sides(piles)
    for _ in range(plays):
        stream += STRIDE
        pile = below(mix(~stream), PILES)
        for _ in range(PILES):
            pile = pile if piles[pile] else (pile + 1) % PILES
        top = piles[pile] & tops
        if top:
            beneath = piles[pile] & ~(2 * top - 1)  # a pile runs down, so these are its higher bits
            tops ^= top | only_lowest(beneath)
            if pile >= CORNERS and not beneath:
                firsts, spaces = firsts ^ top, spaces + 1
    return firsts, tops, spaces
