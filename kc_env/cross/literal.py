"""The `cards` encoding of the cross game: every card and pile by name, and a move as its action."""

from kc_env.bits import lowest
from kc_env.cards import CARDS
from kc_env.cross import sizes
from kc_env.cross.rules import MOVES, PILES, first_cards, unseen
from kc_env.jit import Array, Struct, kernel
from kc_env.layout import Field, starts

VERSION = 0
ACTIONS = MOVES

FIELDS = (
    Field("hand", CARDS, 1, "the cards in the hand"),
    Field("unseen", CARDS, 1, "the cards in the stock and the other hands"),
    Field("piles", PILES * CARDS, 1, "the cards in each of NW NE SE SW N E S W"),
    Field("tops", CARDS, 1, "the top card of every pile"),
    Field("firsts", CARDS, 1, "the first card of every side pile"),
    *sizes.FIELDS,
)
_HAND, _UNSEEN, _PILES, _TOPS, _FIRSTS, _SIZES = starts(FIELDS)[:6]


@kernel
def encode(view: Struct, move: int) -> int:
    return move


@kernel
def _write_cards(out: Array, start: int, cards: int) -> None:
    while cards:
        out[start + lowest(cards)] = 1
        cards &= cards - 1


@kernel
def observe(view: Struct, out: Array) -> None:
    """Write the observation into the zeroed `out`."""
    piles = view["piles"]
    _write_cards(out, _HAND, view["hand"])
    _write_cards(out, _UNSEEN, unseen(view))
    for pile in range(PILES):
        _write_cards(out, _PILES + pile * CARDS, piles[pile])
        _write_cards(out, _TOPS, piles[pile] & -piles[pile])
    _write_cards(out, _FIRSTS, first_cards(piles))
    sizes.observe(view, out, _SIZES)
