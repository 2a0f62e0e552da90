"""The cards of a view of the cross game as sets, and the words for them."""

from typing import NamedTuple

from kc_env.core.bits import lowest
from kc_env.core.cards import CARD_NAMES, is_red, rank_of
from kc_env.core.notation import RANK_WORDS
from kc_env.cross.going_out import top_cards
from kc_env.cross.piles import fitting
from kc_env.cross.rules import empty_sides, unseen
from kc_env.cross.view import CrossView


class Cards(NamedTuple):
    hand: int
    unseen: int
    fitting: int
    """The cards that fit the top of some pile."""
    has_empty_side: bool


def cards_of(view: CrossView) -> Cards:
    (fields,) = view.array
    fits, spaces = fitting(top_cards(fields["piles"])), empty_sides(fields["piles"])
    return Cards(int(fields["hand"]), unseen(fields), fits, spaces > 0)


def fewest_elsewhere(view: CrossView) -> int:
    """The size of the smallest hand but the view's own."""
    return min(held for seat, held in enumerate(view.hand_sizes) if seat != view.seat)


def kind(cards: int) -> str:
    """The colour and rank of the lowest of these cards, as in "red queen"."""
    name = CARD_NAMES[lowest(cards)]
    return f"{'red' if is_red(name) else 'black'} {RANK_WORDS[rank_of(name)]}"


def a_card(cards: int) -> str:
    return f"a {kind(cards)}"


def pile_at(view: CrossView, side: str) -> str:
    """A side's pile, named by its first card, which is the one that must fit."""
    return f"the pile that starts with {view.piles[side][0]}"


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"
