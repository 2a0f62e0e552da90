"""The `hands` and the `belief` of `view.sample`, as a weight for each holder of each card.

The holders are the seats, and last the stock. A weight of 0 rules a card out.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np

from kc_env.core.bits import members
from kc_env.core.cards import CARD_NAMES, CARDS
from kc_env.core.errors import OptionError, brief
from kc_env.core.notation import parse_card, parse_cards
from kc_env.core.options import whole_number
from kc_env.cross.belief import BELIEF, follow
from kc_env.cross.completion import complete
from kc_env.cross.deduction import narrowed
from kc_env.cross.rules import unseen
from kc_env.kernels.jit import Array

Hands: TypeAlias = Mapping[int, str | Iterable[str]]
Belief: TypeAlias = Mapping[int, Mapping[str, float] | Sequence[float] | Array] | Array

_SWEEPS = 64


def weights_of(view: Array, hands: Hands | None, belief: Belief | None) -> Array:
    players, own = int(view["players"][0]), int(view["seat"][0])
    weights = np.ones((players + 1, CARDS))
    for seat, row in _by_seat("belief", belief, players):
        weights[seat] = 1 if seat == own else _row(seat, row)
    for seat, cards in _by_seat("hands", hands, players):
        may_hold = int(view["hand"][0]) if seat == own else unseen(view[0])
        for card in _cards(seat, cards):
            if not may_hold >> card & 1:
                raise OptionError(f"seat {seat} cannot hold {CARD_NAMES[card]}: it is elsewhere")
            weights[np.arange(players + 1) != seat, card] = 0
    return weights


def complete_by(
    weights: Array, view: Array, constraints: Array, state: Array, seed: np.uint64
) -> None:
    """Fill an array of one zeroed state with a deal that is as likely as its weights' product."""
    hidden = list(members(unseen(view[0])))
    ruled_out = [sum(1 << card for card in hidden if not row[card]) for row in weights]
    if any(ruled_out):
        constraints = narrowed(view[0], constraints, ruled_out)
    complete(view, constraints, state, seed)
    (belief,) = np.zeros(1, BELIEF)
    belief["cards"][: len(weights) - 1] = np.log(np.where(weights[:-1] > 0, weights[:-1], 1))
    belief["sweeps"] = _SWEEPS * belief["cards"].any()
    follow(view[0], constraints[0], belief, state[0], seed)


def _by_seat(name: str, given: Any, players: int) -> list[tuple[int, Any]]:
    if getattr(given, "ndim", None) == 2:  # an array or a tensor
        if len(given) != players:  # or rows for the other seats alone would go to the wrong ones
            raise OptionError(
                f"{name} must have a row for each of the {players} seats, the view's own too, "
                f"not {len(given)}"
            )
        given = dict(enumerate(given.tolist()))
    if not isinstance(given, Mapping | None):
        raise OptionError(f"{name} must be a dictionary by seat, not {brief(given)}")
    items = given.items() if given else ()
    return [(whole_number(f"a seat of {name}", s, 0, players - 1), each) for s, each in items]


def _cards(seat: int, cards: Any) -> list[int]:
    if not isinstance(cards, Iterable):
        raise OptionError(f"the hand of seat {seat} must be cards, not {brief(cards)}")
    return parse_cards(cards) if isinstance(cards, str) else list(map(parse_card, cards))


def _row(seat: int, given: Any) -> Array:
    if isinstance(given, Mapping):
        named = {parse_card(card): weight for card, weight in given.items()}
        row = np.array([named.get(card, 1) for card in range(CARDS)], object)
    else:
        row = np.array(given, object)
    is_weight = (isinstance(w, int | float | np.number) and 0 <= w < np.inf for w in row.flat)
    if row.shape != (CARDS,) or not all(is_weight):
        raise OptionError(
            f"the belief about seat {seat} must give weights of 0 or more, by card or as a list "
            f"of {CARDS}, not {brief(given)}"
        )
    return row.astype(np.float64)
