"""Deals of the hidden cards that agree with a view."""

import numpy as np

from kc_env.core.bits import highest, lowest, size
from kc_env.core.cards import CARDS, KINGS, NO_CARD
from kc_env.cross.going_out import cards_left, tally, top_cards
from kc_env.cross.rules import CORNERS, HAND_SIZE, PILES, STATE, empty_sides, first_cards, unseen
from kc_env.kernels.jit import Array, Struct, kernel
from kc_env.kernels.streams import STRIDE, below, mix

_TRIES = 40
_OPEN = [name for name in STATE.names or () if name not in ("hands", "winners", "drawn", "deck")]


def deal_hidden(views: Array, samples: range) -> Array:
    """A state for each view and sample, which depends on the view and the sample's number alone.

    Hands that could have gone out on their last turn are passed over, since they would have. Nor
    does a seat keep a king through its turn where the house rule forbids that.
    """
    states = np.zeros((len(views), len(samples)), STATE)
    for name in _OPEN:
        states[name] = views[name][:, None]
    states["drawn"] = NO_CARD
    _deal_all(views, states, samples.start)
    return states


@kernel
def _deal_all(views: Array, states: Array, first_sample: int) -> None:
    for i in range(len(views)):
        view = views[i]
        # Without the suits, so that a pile typed by its ends gets the deals of the pile in full.
        seed = mix(mix(np.uint64(tally(view["hand"]))) + np.uint64(tally(unseen(view))))
        for sample in range(states.shape[1]):
            state, stream = states[i, sample], mix(seed + np.uint64(first_sample + sample))
            state["hands"][view["seat"]] = view["hand"]
            hidden, first = unseen(view), CARDS
            while hidden:
                first -= 1
                state["deck"][first] = lowest(hidden)
                hidden &= hidden - 1
            # The last seat to have moved goes first, because most is known about its hand.
            for ahead in range(view["players"] - 1, 0, -1):
                stream += STRIDE
                first += _deal_hand(view, ahead, state, first, mix(stream))
            stream += STRIDE
            _draw(state["deck"], first, CARDS - first, 0, mix(stream))


@kernel
def _draw(deck: Array, first: int, count: int, barred: int, stream: np.uint64) -> int:
    """Shuffle `count` of the cards from `first` on to the front of them, and return these.

    A `barred` card is taken only when no other is left.
    """
    cards = allowed = 0
    for place in range(first, CARDS if barred else first):
        allowed |= 1 << deck[place] & ~barred
    for place in range(first, first + count):
        while True:
            stream += STRIDE
            other = place + below(mix(stream), CARDS - place)
            if allowed >> deck[other] & 1 or not allowed & ~cards:
                break
        deck[place], deck[other] = deck[other], deck[place]
        cards |= 1 << deck[place]
    return cards


@kernel
def _deal_hand(view: Struct, ahead: int, state: Struct, first: int, stream: np.uint64) -> int:
    seat = (view["seat"] + ahead) % view["players"]
    held = int(view["hand_sizes"][seat])
    moves_since = view["has_played"] + view["players"] - 1 - ahead
    has_moved = not _is_yet_to_move(view, ahead)
    barred = KINGS if view["kings_forced"] and has_moved else 0
    drawn = int(view["draw_at_end"] and held > 1)  # after its turn, so nothing is known of it
    for _ in range(_TRIES if view["stock"] or view["players"] > 2 else 1):
        stream += STRIDE
        kept = _draw(state["deck"], first, held - drawn, barred, mix(stream))
        last = _draw(state["deck"], first + held - drawn, drawn, 0, mix(~stream))
        state["hands"][seat] = kept | last
        if not has_moved or _was_stuck(kept, view["piles"], moves_since, stream):
            break
    return held


@kernel
def _is_yet_to_move(view: Struct, ahead: int) -> bool:
    """Whether so few cards have been drawn that the seat may not have had a turn."""
    players = view["players"]
    dealt = players * HAND_SIZE + PILES - CORNERS
    if view["hand_sizes"][(view["seat"] + ahead) % players] != HAND_SIZE:
        return False
    turns = CARDS - dealt - view["stock"] - (not view["draw_at_end"])
    for corner in range(CORNERS):
        turns -= view["piles"][corner] != 0  # its king may have been turned up in the deal
    return bool(turns < players - ahead)


@kernel
def _was_stuck(hand: int, piles: Array, plays: int, stream: np.uint64) -> bool:
    """Whether the hand could not go out some plays ago.

    A view does not say which cards were played last, so the tops of random piles are taken back.
    """
    firsts, tops, spaces = first_cards(piles), top_cards(piles), empty_sides(piles)
    for _ in range(plays):
        stream += STRIDE
        pile = below(mix(~stream), PILES)
        for _ in range(PILES):
            pile = pile if piles[pile] else (pile + 1) % PILES
        left = piles[pile] & -(piles[pile] & tops)
        if left:
            top = left & -left
            below_it = left ^ top
            tops ^= top | below_it & -below_it
            if pile >= CORNERS and size(left) == 1:
                firsts, spaces = firsts ^ 1 << highest(left), spaces + 1
    return cards_left(hand, firsts, tops, spaces) > 0
