"""Deals of the hidden cards that agree with a view."""

import numpy as np

from kc_env.core.bits import lowest, only_lowest, without_lowest
from kc_env.core.cards import CARDS, KINGS, NO_CARD
from kc_env.cross.going_out import cards_left, tally, top_cards
from kc_env.cross.piles import fitting
from kc_env.cross.rules import CORNERS, PILES, STATE, empty_sides, first_cards, hand_size, unseen
from kc_env.kernels.jit import Array, Struct, kernel
from kc_env.kernels.streams import STRIDE, below, mix

_TRIES = 40  # at a hand that could not have gone out
_OPEN = [name for name in STATE.names or () if name not in ("hands", "winners", "drawn", "deck")]


def deal_hidden(views: Array, deals: range) -> Array:
    """A state for each view and deal, which depends on the view and the deal's number alone.

    Hands that could have gone out on their last turn are passed over, since they would have. Nor
    does a seat keep a card through its turn that a house rule would have made it play.
    """
    states = np.zeros((len(views), len(deals)), STATE)
    for name in _OPEN:
        states[name] = views[name][:, None]
    states["drawn"] = NO_CARD
    _deal_all(views, states, deals.start)
    return states


@kernel
def _deal_all(views: Array, states: Array, first_deal: int) -> None:
    for i in range(len(views)):
        view = views[i]
        # Without the suits, so that a pile typed by its ends gets the deals of the pile in full.
        seed = mix(mix(np.uint64(tally(view["hand"]))) + np.uint64(tally(unseen(view))))
        for deal in range(states.shape[1]):
            _deal(view, states[i, deal], mix(seed + np.uint64(first_deal + deal)))


@kernel
def _deal(view: Struct, state: Struct, stream: np.uint64) -> None:
    """Lay the unseen cards at the end of the deck, and deal the other hands from their front."""
    state["hands"][view["seat"]] = view["hand"]
    hidden, first = unseen(view), CARDS
    while hidden:
        first -= 1
        state["deck"][first] = lowest(hidden)
        hidden = without_lowest(hidden)
    # The last seat to have moved goes first, because most is known about its hand.
    for ahead in range(view["players"] - 1, 0, -1):
        stream += STRIDE
        first += _deal_hand(view, ahead, state, first, mix(stream))
    stream += STRIDE
    _draw(state["deck"], first, CARDS - first, 0, mix(stream))


@kernel
def _deal_hand(view: Struct, ahead: int, state: Struct, first: int, stream: np.uint64) -> int:
    """Deal to the seat that moves so many turns from now, and count its cards."""
    seat = (view["seat"] + ahead) % view["players"]
    held = int(view["hand_sizes"][seat])
    has_moved, plays = not _is_yet_to_move(view, ahead), _plays_since(view, ahead)
    drawn = int(view["draw_at_end"] and held > 1)  # after its turn, so nothing is known of it
    is_only_deal = view["players"] == 2 and not view["stock"]
    for _ in range(1 if is_only_deal else _TRIES):
        stream += STRIDE
        firsts, tops, spaces = _take_back(view["piles"], plays, stream)
        barred = _forced_cards(view, tops) if has_moved else 0
        kept = _draw(state["deck"], first, held - drawn, barred, mix(stream))
        last = _draw(state["deck"], first + held - drawn, drawn, 0, mix(~stream))
        state["hands"][seat] = kept | last
        if not has_moved or cards_left(kept, firsts, tops, spaces):
            break
    return held


@kernel
def _draw(deck: Array, first: int, count: int, barred: int, stream: np.uint64) -> int:
    """Shuffle `count` of the cards from `first` on to the front of them, and return these.

    A `barred` card is taken only when no other is left.
    """
    cards = allowed = 0
    if barred:
        for place in range(first, CARDS):
            allowed |= 1 << deck[place]
        allowed &= ~barred
    for place in range(first, first + count):
        while True:
            stream += STRIDE
            other = place + below(mix(stream), CARDS - place)
            if allowed & (1 << deck[other]) or not allowed & ~cards:
                break
        deck[place], deck[other] = deck[other], deck[place]
        cards |= 1 << deck[place]
    return cards


@kernel
def _forced_cards(view: Struct, tops: int) -> int:
    """The cards that no seat may end its turn with, at a table with these tops."""
    if view["plays_forced"]:
        return KINGS | fitting(tops)
    return KINGS if view["kings_forced"] else 0


@kernel
def _is_yet_to_move(view: Struct, ahead: int) -> bool:
    """Whether so few cards have been drawn that the seat may not have had a turn."""
    players = view["players"]
    dealt = players * hand_size(view) + PILES - CORNERS
    if view["hand_sizes"][(view["seat"] + ahead) % players] != hand_size(view):
        return False
    turns = CARDS - dealt - view["stock"] - (not view["draw_at_end"])
    for corner in range(CORNERS):
        turns -= view["piles"][corner] != 0  # its king may have been turned up in the deal
    return bool(turns < players - ahead)


@kernel
def _plays_since(view: Struct, ahead: int) -> int:
    """A guess at the cards played since a seat's last turn: one for each turn after it."""
    turns = view["players"] - 1 - ahead
    if view["plays_forced"]:  # the table tells most about a hand then, and idle turns leave it be
        turns = max(0, turns - view["idle"])
    return int(turns + view["has_played"])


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
