"""The cards of a view of the cross game as sets, and the words for them."""

from typing import NamedTuple

import numpy as np

from kc_env.core.bits import highest, lowest
from kc_env.core.cards import CARD_NAMES, FULL_DECK, is_red, rank_of
from kc_env.cross.rules import CORNERS, FITS
from kc_env.cross.view import CrossView

_RANKS = "ace two three four five six seven eight nine ten jack queen king"


class Cards(NamedTuple):
    hand: int
    unseen: int
    fitting: int
    """The cards that fit the top of some pile."""
    firsts: int
    """The first card of each side pile."""
    has_empty_side: bool


def cards_of(view: CrossView) -> Cards:
    hand, piles = int(view.array["hand"][0]), view.array["piles"][0].tolist()
    return Cards(
        hand=hand,
        unseen=FULL_DECK - hand - sum(piles),
        fitting=int(np.bitwise_or.reduce(FITS[[lowest(pile) for pile in piles]])),
        firsts=sum(1 << highest(side) for side in piles[CORNERS:] if side),
        has_empty_side=not all(piles[CORNERS:]),
    )


def fewest_elsewhere(view: CrossView) -> int:
    """The size of the smallest hand but the view's own."""
    return min(held for seat, held in enumerate(view.hand_sizes) if seat != view.seat)


def kind(cards: int) -> str:
    """The colour and rank of the lowest of these cards, as in "red queen"."""
    name = CARD_NAMES[lowest(cards)]
    return f"{'red' if is_red(name) else 'black'} {_RANKS.split()[rank_of(name)]}"


def kinds(cards: int) -> str:
    return f"{kind(cards)}s".replace("sixs", "sixes")


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"
