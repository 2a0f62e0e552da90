"""The `compact` encoding of the cross game, which folds away suits and the order of the piles.

Cards are known by *kind*: `2 * rank + colour`, with the ace as rank 0 and black as colour 0.
An action is `10 * kind + way`, or 260 for `end`. The kind is that of the card played, or of the
moved pile's first card, and the ways are those of `WAYS`.

There are two cards of a kind, so two side piles can start alike or end alike. Where they differ in
length, the longer has ways of its own. Where they do not, they are the same up to suits.

`encode` defines the actions. `mask` and `decode` give what it would over the legal moves, without
listing them.
"""

from itertools import product

from kc_env.core.bits import highest, lowest, size, without_lowest
from kc_env.core.cards import CARDS, FULL_DECK, KINDS, KINGS, LOWER
from kc_env.cross.piles import (
    corner_tops,
    first_empty,
    first_topped_by,
    fitting,
    parents,
    side_tops,
)
from kc_env.cross.rules import (
    CORNERS,
    END,
    PILES,
    SIDE_SOURCE,
    first_cards,
    is_to_move,
    may_end,
    side_count,
    side_holding,
    source_of,
    target_of,
    unseen,
)
from kc_env.encodings.cross import sizes
from kc_env.encodings.fields import NO_MOVE, Field, starts
from kc_env.kernels.jit import Array, Struct, inline_kernel, kernel
from kc_env.kernels.simd import counter, marker

NAME, VERSION = "compact", 0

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
_ONTO_CORNER, _ONTO_SIDE, _ONTO_LONGER, _INTO_SPACE, _PILE, _LONGER_PILE = 0, 1, 2, 3, 4, 7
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

# One whole vector at a time: the six zeros past each field are overwritten by the next.
_write_kinds = counter(32, width=2)
# Each way needs something to move, and a place that takes it. `mask` gives these seven sets.
_CARD, _FIRST, _LONGER_FIRST, _CORNER, _SIDE, _LONGER_SIDE, _EMPTY_SIDE = range(7)
_write_ways = marker(
    KINDS,
    [
        *product([_CARD], [_CORNER, _SIDE, _LONGER_SIDE, _EMPTY_SIDE]),
        *product([_FIRST, _LONGER_FIRST], [_CORNER, _SIDE, _LONGER_SIDE]),
    ],
    width=2,
)


@kernel
def _twins(cards: int) -> int:
    """The other card of each one's kind."""
    return (cards & LOWER) << 1 | cards >> 1 & LOWER


@kernel
def _longer(piles: Array, ends: int, other_ends: int, among: int) -> int:
    """The `ends`, tops or firsts of sides, whose twin is the like end of a shorter pile.

    Only those `among` the given cards are looked at, so that the loop seldom runs at all.
    """
    longer, twinned = 0, ends & ~other_ends & _twins(ends) & among
    while twinned:
        card = lowest(twinned)
        twinned = without_lowest(twinned)
        own, other = piles[side_holding(piles, card)], piles[side_holding(piles, card ^ 1)]
        longer |= (size(own) > size(other)) << card
    return longer


@kernel
def encode(view: Struct, move: int) -> int:
    """The action that stands for a legal move."""
    if move == END:
        return END_ACTION
    piles, source, pile = view["piles"], source_of(move), target_of(move)
    firsts, tops = first_cards(piles), side_tops(piles)
    if pile < CORNERS:
        way = _ONTO_CORNER
    elif piles[pile]:
        way = _ONTO_LONGER if _longer(piles, tops, firsts, piles[pile]) else _ONTO_SIDE
    else:
        way = _INTO_SPACE
    if source < CARDS:
        return (source >> 1) * _WAYS + way
    moved = piles[source - SIDE_SOURCE]
    way += _LONGER_PILE if _longer(piles, firsts, tops, moved) else _PILE
    return (highest(moved) >> 1) * _WAYS + way


@inline_kernel
def _first_target(piles: Array, kind: int, way: int) -> int:
    """The first pile that takes the cards of a kind in a card's way, or a number past the last."""
    if way == _INTO_SPACE:
        return first_empty(piles, CORNERS)
    if way == _ONTO_CORNER:
        if kind & KINGS:
            return first_empty(piles, 0)
        return first_topped_by(piles, corner_tops(piles) & parents(kind))
    tops = side_tops(piles) & parents(kind)
    longer = _longer(piles, tops, first_cards(piles), tops) if size(tops) == 2 else 0
    return first_topped_by(piles, longer if way == _ONTO_LONGER else tops ^ longer)


@inline_kernel
def decode(view: Struct, action: int) -> int:
    """The first legal move that `encode` takes to this action, or `NO_MOVE`."""
    if not (is_to_move(view) and 0 <= action <= END_ACTION):
        return NO_MOVE
    if action == END_ACTION:
        return END if may_end(view) else NO_MOVE
    piles, kind, way = view["piles"], 0b11 << 2 * (action // _WAYS), action % _WAYS
    if way < _PILE:
        cards = view["hand"] & kind
        source = lowest(cards)
    else:
        firsts = first_cards(piles)
        longer = _longer(piles, firsts, side_tops(piles), kind)
        cards = longer if way >= _LONGER_PILE else firsts & kind ^ longer
        source = SIDE_SOURCE + side_holding(piles, lowest(cards) & 63)
        way -= _LONGER_PILE if way >= _LONGER_PILE else _PILE
    pile = _first_target(piles, kind, way)
    return source * PILES + pile if cards and pile < CORNERS + side_count(view) else NO_MOVE


@inline_kernel
def mask(view: Struct, out: Array) -> None:
    """Write 1 for each legal action and 0 for the others."""
    hand, piles = view["hand"], view["piles"]
    firsts, tops = first_cards(piles), side_tops(piles)
    longer_tops = _longer(piles, tops, firsts, parents(hand | firsts))
    # Only kings start corners, so a king outside them always finds one empty.
    corner = fitting(corner_tops(piles)) | KINGS
    side, longer_side = fitting(tops ^ longer_tops), fitting(longer_tops)
    empty_side = FULL_DECK * (size(tops) < side_count(view))
    longer, movable = _longer(piles, firsts, tops, corner | side | longer_side), is_to_move(view)
    moved = hand * movable, (firsts ^ longer) * movable, longer * movable
    can_end = movable & may_end(view)
    _write_ways(out, 0, (*moved, corner, side, longer_side, empty_side))
    out[END_ACTION] = can_end


@kernel
def _nested_tops(piles: Array, inner: int, firsts: int, tops: int) -> int:
    """Top cards that tell 9-5 and 8-6 from 9-6 and 8-5, whose firsts and tops are the same.

    Both ends of such a pile have their twins among the `inner` cards of another, which is rare.
    """
    nested = 0
    twinned = tops & _twins(inner) if firsts & _twins(inner) else 0
    while twinned:
        card = lowest(twinned)
        twinned = without_lowest(twinned)
        own, other = piles[side_holding(piles, card)], piles[side_holding(piles, card ^ 1)]
        nested |= (highest(own) >> 2 < highest(other) >> 2) << card
    return nested


@inline_kernel
def observe(view: Struct, out: Array) -> None:
    """Write every entry of the observation."""
    piles = view["piles"]
    side_cards = piles[CORNERS] | piles[CORNERS + 1] | piles[CORNERS + 2] | piles[CORNERS + 3]
    firsts, tops = first_cards(piles), side_tops(piles)
    _write_kinds(out, HAND, view["hand"])
    _write_kinds(out, UNSEEN, unseen(view))
    _write_kinds(out, SIDE_CARDS, side_cards)
    _write_kinds(out, SIDE_FIRSTS, firsts)
    _write_kinds(out, SIDE_TOPS, tops)
    _write_kinds(out, CORNER_TOPS, corner_tops(piles))
    _write_kinds(out, NESTED, _nested_tops(piles, side_cards & ~(firsts | tops), firsts, tops))
    for i in range(4):
        out[EMPTY_SIDES + i] = side_count(view) - size(tops) > i
    sizes.observe(view, out, SIZES)
