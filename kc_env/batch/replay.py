"""The views that a seat had earlier in its game, worked out from what it knows now.

Every deck that has the known cards in their places shows the seat the same views. So one such deck
is laid, and the rules play the moves on it again. The real deck is never needed.
"""

from collections.abc import Callable
from types import ModuleType
from typing import NamedTuple

import numpy as np

from kc_env.catalog import spec
from kc_env.core.bits import lowest, size, without_lowest
from kc_env.core.cards import CARDS, NO_CARD
from kc_env.core.histories import Histories
from kc_env.core.structs import copy_shared
from kc_env.cross import known_cards as cross_cards
from kc_env.kernels.jit import Array, kernel, kernel_maker
from kc_env.solitaire import known_cards as solitaire_cards

_KNOWN_CARDS = {"cross": cross_cards, "solitaire": solitaire_cards}


class Earlier(NamedTuple):
    """The views in which some seats made their moves, seat by seat and oldest first."""

    views: Array
    rows: Array
    """Which row of the histories each belongs to."""
    lengths: Array
    """How many moves had been made before each."""


def earlier_views(histories: Histories) -> Earlier:
    """A row whose history does not go back to the deal has none."""
    game, now = spec(histories.game), histories.views
    is_own = histories.seats == now["seat"][:, None]
    rows, lengths = np.nonzero(is_own)
    views, replayed = np.zeros(len(rows), now.dtype), np.zeros(len(now), now.dtype)
    states, firsts = np.zeros(len(now), game.kernels.STATE), rows.searchsorted(range(len(now)))
    states["deck"] = NO_CARD
    known = histories.moves, histories.seats, histories.lengths, histories.draws
    loop = _replay_loop(game.kernels, _KNOWN_CARDS[game.name])
    loop(now, *known, states, firsts, views, replayed)
    is_whole = (replayed == now)[rows]
    return Earlier(views[is_whole], rows[is_whole], lengths[is_whole])


@kernel_maker
def _replay_loop(rules: ModuleType, known_cards: ModuleType) -> Callable[..., None]:
    @kernel
    def replay(
        now: Array,
        moves: Array,
        seats: Array,
        lengths: Array,
        draws: Array,
        states: Array,
        firsts: Array,
        earlier: Array,
        replayed: Array,
    ) -> None:
        for i in range(len(now)):
            view, state, made, next_row = now[i], states[i], moves[i, : lengths[i]], firsts[i]
            copy_shared(state, view)
            cards = known_cards.lay(view, made, seats[i], draws[i], state["deck"])
            if cards and _lay_the_rest(state["deck"][CARDS - size(cards) :], cards):
                rules.deal(state)
                for j in range(len(made)):
                    if seats[i, j] == view["seat"]:
                        rules.redact(state, view["seat"], earlier[next_row])
                        next_row += 1
                    rules.play(state, made[j])
                rules.redact(state, view["seat"], replayed[i])

    return replay


@kernel
def _lay_the_rest(deck: Array, cards: int) -> bool:
    """Fill the empty places with the rest of `cards`, unless one is there twice or is foreign."""
    for card in deck:
        if card != NO_CARD:
            if not cards >> card & 1:
                return False
            cards ^= 1 << card
    for place in range(len(deck)):
        if deck[place] == NO_CARD:
            deck[place], cards = lowest(cards), without_lowest(cards)
    return True
