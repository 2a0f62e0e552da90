"""The `cards` encoding of the cross game: every card and pile by name, and a move as its action."""

from kc_env.core.bits import only_lowest
from kc_env.core.cards import CARDS
from kc_env.cross.rules import (
    MOVES,
    PILES,
    first_cards,
    is_legal,
    legal_moves,
    unseen,
)
from kc_env.encodings.cross import sizes
from kc_env.encodings.fields import NO_MOVE, Field, starts
from kc_env.kernels.jit import Array, Struct, kernel
from kc_env.kernels.simd import counter, scratch

NAME, VERSION = "cards", 0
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
_write_cards = counter(CARDS)


@kernel
def encode(view: Struct, move: int) -> int:
    return move


@kernel
def decode(view: Struct, action: int) -> int:
    return action if is_legal(view, action) else NO_MOVE


@kernel
def mask(view: Struct, out: Array) -> None:
    """Mark the legal actions in the zeroed `out`."""
    legal = scratch()
    for i in range(legal_moves(view, legal)):
        out[legal[i]] = 1


@kernel
def observe(view: Struct, out: Array) -> None:
    """Write every entry of the observation."""
    piles, tops = view["piles"], 0
    _write_cards(out, _HAND, view["hand"])
    _write_cards(out, _UNSEEN, unseen(view))
    for pile in range(PILES):
        _write_cards(out, _PILES + pile * CARDS, piles[pile])
        tops |= only_lowest(piles[pile])
    _write_cards(out, _TOPS, tops)
    _write_cards(out, _FIRSTS, first_cards(piles))
    sizes.observe(view, out, _SIZES)
