"""The `compact` encoding of the cross game, which folds away suits and the order of the piles.

Cards are known by *kind*: `2 * rank + colour`, with the ace as rank 0 and black as colour 0.
An action is `10 * kind + way`, or 260 for `end`. The kind is that of the card played, or of the
moved pile's first card, and the ways are those of `WAYS`.

There are two cards of a kind, so two side piles can start alike or end alike. Where they differ in
length, the longer has ways of its own. Where they do not, they are the same up to suits.
"""

import numpy as np

from kc_env.bits import lowest, size
from kc_env.cards import CARDS, FULL_DECK, KINDS
from kc_env.cross import sizes
from kc_env.cross.rules import CORNERS, END, PILES, SIDE_SOURCE, first_cards, unseen
from kc_env.jit import Array, Struct, kernel
from kc_env.layout import Field, starts

VERSION = 0

WAYS = (
    "card onto a corner",
    "card onto a side pile",
    "card onto the longer of two side piles that end alike",
    "card into an empty side",
    "pile onto a corner",
    "pile onto a side pile",
    "pile onto the longer of two side piles that end alike",
    "the longer of two piles that start alike, onto a corner",
    "the longer of two piles that start alike, onto a side pile",
    "the longer of two piles that start alike, onto the longer of two that end alike",
)
_WAYS = len(WAYS)
_ONTO_CORNER, _ONTO_SIDE, _INTO_SPACE, _PILE, _LONGER_PILE = 0, 1, 3, 4, 7
END_ACTION = KINDS * _WAYS
ACTIONS = END_ACTION + 1

FIELDS = (
    Field("hand", KINDS, 2, "cards of each kind in the hand"),
    Field("unseen", KINDS, 2, "cards of each kind in the stock and the other hands"),
    Field("side_cards", KINDS, 2, "cards of each kind anywhere in a side pile"),
    Field("side_firsts", KINDS, 2, "side piles that start with each kind"),
    Field("side_tops", KINDS, 2, "side piles that end with each kind"),
    Field("corner_tops", KINDS, 2, "corner piles that end with each kind"),
    Field("nested", KINDS, 1, "the side pile that ends here lies strictly within another's run"),
    Field("empty_sides", 4, 1, "at least 1, 2, 3 and 4 empty sides"),
    *sizes.FIELDS,
)
(HAND, UNSEEN, SIDE_CARDS, SIDE_FIRSTS, SIDE_TOPS, CORNER_TOPS, NESTED, EMPTY_SIDES, SIZES) = (
    starts(FIELDS)[:9]
)

_LOWER = FULL_DECK // 0b11


@kernel
def _kinds(cards: int) -> int:
    """Both cards of every kind that `cards` holds."""
    return ((cards | cards >> 1) & _LOWER) * 0b11


@kernel
def _has_shorter_twin(piles: Array, side: int, by_top: bool) -> bool:
    """Whether a shorter side pile shares this one's top kind, or else its first kind."""
    run = _kinds(piles[side])
    found = False
    for other in range(CORNERS, PILES):
        part = _kinds(piles[other])
        rest = run ^ part
        within = part != 0 and rest != 0 and (part & ~run) == 0
        alike = (part & run & -run) != 0 if by_top else part > rest
        found |= within and alike
    return found


@kernel
def encode(view: Struct, move: int) -> int:
    """The action that stands for a legal move."""
    if move == END:
        return END_ACTION
    piles, source, pile = view["piles"], move >> 3, move & 7
    if pile < CORNERS:
        way = _ONTO_CORNER
    elif piles[pile]:
        way = _ONTO_SIDE + _has_shorter_twin(piles, pile, True)
    else:
        way = _INTO_SPACE
    if source < CARDS:
        return (source >> 1) * _WAYS + way
    side = source - SIDE_SOURCE
    way += _LONGER_PILE if _has_shorter_twin(piles, side, False) else _PILE
    return (lowest(first_cards(piles) & piles[side]) >> 1) * _WAYS + way


@kernel
def _write_kinds(out: Array, start: int, cards: int) -> None:
    counts = (cards & _LOWER) + (cards >> 1 & _LOWER)
    for kind in range(KINDS):
        out[np.uint64(start + kind)] = counts >> 2 * kind & 3


@kernel
def _nested_tops(piles: Array) -> int:
    """Top cards that tell 9-5 and 8-6 from 9-6 and 8-5, whose firsts and tops are the same."""
    tops = 0
    for side in range(CORNERS, PILES):
        top, part = piles[side] & -piles[side], _kinds(piles[side])
        for other in range(CORNERS, PILES):
            rest = _kinds(piles[other]) ^ part
            inside = (part & rest) == 0 and (rest & -rest) < top and rest > part
            tops |= top if inside else 0
    return tops


@kernel
def observe(view: Struct, out: Array) -> None:
    """Write the observation into the zeroed `out`."""
    piles = view["piles"]
    side_cards = side_tops = corner_tops = 0
    for corner in range(CORNERS):
        side = CORNERS + corner
        side_cards |= piles[side]
        side_tops |= piles[side] & -piles[side]
        corner_tops |= piles[corner] & -piles[corner]
    _write_kinds(out, HAND, view["hand"])
    _write_kinds(out, UNSEEN, unseen(view))
    _write_kinds(out, SIDE_CARDS, side_cards)
    _write_kinds(out, SIDE_FIRSTS, first_cards(piles))
    _write_kinds(out, SIDE_TOPS, side_tops)
    _write_kinds(out, CORNER_TOPS, corner_tops)
    _write_kinds(out, NESTED, _nested_tops(piles))
    for i in range(4):
        out[EMPTY_SIDES + i] = 4 - size(side_tops) > i
    sizes.observe(view, out, SIZES)
