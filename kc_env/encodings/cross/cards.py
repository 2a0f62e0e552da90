"""The `cards` encoding of the cross game: every card and pile by name, and a move as its action."""

from kc_env.core.bits import only_lowest
from kc_env.core.cards import CARDS
from kc_env.cross.rules import (
    CORNERS,
    END,
    MOVES,
    PILES,
    SIDE_SOURCE,
    first_cards,
    is_legal,
    is_to_move,
    may_end,
    pile_set,
    takes,
    takes_piles,
    unseen,
)
from kc_env.encodings.cross import sizes
from kc_env.encodings.fields import NO_MOVE, Field, starts
from kc_env.kernels.jit import Array, Struct, inline_kernel, kernel
from kc_env.kernels.simd import counter, marker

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
_write_moves = marker(END // PILES, [[pile] for pile in range(PILES)])


@kernel
def encode(view: Struct, move: int) -> int:
    return move


@kernel
def decode(view: Struct, action: int) -> int:
    return action if is_legal(view, action) else NO_MOVE


@inline_kernel
def _sources(view: Struct, pile: int) -> int:
    """The set of cards and side piles, as a move numbers them, that may go onto a pile."""
    piles = view["piles"]
    sources, firsts = (
        view["hand"] & takes(piles, pile),
        first_cards(piles) & takes_piles(piles, pile),
    )
    for side in range(CORNERS, PILES):
        sources |= (piles[side] & firsts != 0) << SIDE_SOURCE + side
    return int(sources * (is_to_move(view) & pile_set(view) >> pile))


@kernel
def mask(view: Struct, out: Array) -> None:
    """Write 1 for each legal action and 0 for the others."""
    corners = _sources(view, 0), _sources(view, 1), _sources(view, 2), _sources(view, 3)
    sides = _sources(view, 4), _sources(view, 5), _sources(view, 6), _sources(view, 7)
    _write_moves(out, 0, corners + sides)
    out[END] = is_to_move(view) & may_end(view)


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
