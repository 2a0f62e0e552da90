"""A position and a move as plain data, holding no more than one seat's view."""

from dataclasses import dataclass
from typing import Any, TypeAlias

from kc_env import CrossMove, CrossView, SolitaireMove, SolitaireView
from kc_env.core.position import Move, View
from kc_env.solitaire.view import MARKS


@dataclass(frozen=True)
class Play:
    """A move, with all that it takes to draw it."""

    text: str
    """Its notation, which is what a front end submits."""
    kind: str
    """One of card, pile and end; in the solitaire, one of place, remove and end."""
    cards: tuple[str, ...] = ()
    """The cards that move: a pile's from its first to its top."""
    source: str | None = None
    """The side whose pile moves."""
    target: str | None = None
    """The pile or the slot that the cards go to."""
    slots: tuple[str, ...] = ()
    """The slots that a solitaire's move fills or clears."""
    ends: str | None = None
    """What an `end` ends: a "turn", a "pass", which is a turn with no move, or "removing"."""


@dataclass(frozen=True)
class CrossPosition:
    piles: dict[str, tuple[str, ...]]
    hand: tuple[str, ...]
    drawn: str | None
    """The card last drawn, while it is in the hand."""
    hand_sizes: tuple[int, ...]
    """Starting with the seat whose view this is."""
    stock: int
    idle_turns: int


@dataclass(frozen=True)
class SolitairePosition:
    board: dict[str, str | None]
    marks: dict[str, str]
    shown: str | None
    stock: int
    """It counts the shown card."""
    is_removing: bool
    moves: int


Position: TypeAlias = CrossPosition | SolitairePosition


def position_of(view: View[Any], moves: int) -> Position:
    """What a view shows. `moves` is a solitaire's move counter."""
    if isinstance(view, SolitaireView):
        marks = dict(MARKS)
        return SolitairePosition(
            view.board, marks, view.shown, view.stock_size, view.is_removing, moves
        )
    assert isinstance(view, CrossView)
    hand, sizes = view.hand, view.hand_sizes
    return CrossPosition(
        piles=view.piles,
        hand=hand,
        drawn=view.drawn if view.drawn in hand else None,
        hand_sizes=sizes[view.seat :] + sizes[: view.seat],
        stock=view.stock_size,
        idle_turns=view.idle_turns,
    )


def play_of(move: Move, before: View[Any]) -> Play:
    """A move, from any seat's view of the position before it."""
    text = str(move)
    if isinstance(move, SolitaireMove) and isinstance(before, SolitaireView):
        if move.is_end:
            return Play(text, "end", ends="removing")
        if move.is_removal:
            board = before.board
            return Play(text, "remove", tuple(str(board[s]) for s in move.slots), slots=move.slots)
        return Play(text, "place", (str(before.shown),), target=text, slots=move.slots)
    assert isinstance(move, CrossMove) and isinstance(before, CrossView)
    if move.card:
        return Play(text, "card", (move.card,), target=move.target)
    if move.source:
        return Play(text, "pile", before.piles[move.source], move.source, move.target)
    return Play(text, "end", ends="turn" if before.has_played else "pass")
