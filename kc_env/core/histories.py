"""A batch of views with all that led to them, as arrays."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from kc_env.core.arrays import copied
from kc_env.core.errors import OptionError, brief
from kc_env.core.position import UNKNOWN, View
from kc_env.core.registry import game_class
from kc_env.kernels.jit import Array, kernel

PADDING = -1


class Events(NamedTuple):
    """For each view, the moves from its seat's last one until now, or else from the deal."""

    moves: Array
    """Their codes, oldest first, in rows that are padded with -1."""
    seats: Array
    """Who made each, padded alike."""
    lengths: Array
    begins_game: Array
    """Whether the seat has yet to make a move in this game."""
    begins_match: Array
    """Whether, besides, the game is the first of a match."""


class Histories:
    """Views, and for each the moves of its game so far and the cards that its seat has drawn.

    Rows are oldest first and padded with -1. Indexing takes some of the rows, and iterating gives
    view objects that have their `history`.
    """

    def __init__(
        self, game: str, views: Array, moves: Array, seats: Array, lengths: Array, draws: Array
    ) -> None:
        self.game, self.views = game, views
        self.moves, self.seats, self.lengths, self.draws = moves, seats, lengths, draws

    _memories: Any = None
    """Where a stepper keeps its agents' memory of these games, if it does."""

    @staticmethod
    def of(views: Iterable[View[Any]]) -> Histories:
        """The histories of one or more view objects of the same game."""
        listed = list(views) if isinstance(views, Iterable) else []
        if len({type(view) for view in listed}) != 1 or not isinstance(listed[0], View):
            raise OptionError(f"histories need a list of one game's views, not {brief(views)}")
        return _OfViews(listed[0].game, listed)

    @staticmethod
    def _unknown(game: str, views: Array) -> Histories:
        """For an array of views, to which unknown moves led."""
        kind = game_class(game)._view
        return _OfViews(game, [kind(views[i : i + 1]) for i in range(len(views))])

    def view(self, row: int) -> View[Any]:
        kind, draws = game_class(self.game)._view, self.draws[row]
        moves = kind._moves_of(self.moves[row, : self.lengths[row]].tolist())
        view: View[Any] = kind._trusted(self.views.take([row]), moves, draws[draws >= 0].tobytes())
        return view

    def events(self) -> Events:
        """What has happened since each view's seat last moved."""
        return self._events(np.arange(len(self)), self.lengths)

    def _events(self, rows: Array, lengths: Array) -> Events:
        """The events of these rows, as they were after so many moves."""
        starts, is_first = np.empty(len(rows), np.int64), np.empty(len(rows), bool)
        width = _find_last_moves(self.views, self.seats, rows, lengths, starts, is_first)
        moves, seats = np.empty((len(rows), width), np.int16), np.empty((len(rows), width), np.int8)
        _copy_spans(self.moves, rows, starts, lengths, moves)
        _copy_spans(self.seats, rows, starts, lengths, seats)
        begins_match = np.zeros(len(rows), bool)
        if self.game == "cross" and is_first.any():  # every game adds to somebody's score
            targets, scores = self.views["target"][rows], self.views["scores"][rows]
            begins_match = is_first & (targets != 0) & ~scores.any(axis=1)
        return Events(moves, seats, lengths - starts, is_first, begins_match)

    def _rows(self, rows: Array | slice) -> Array:
        if np.ndim(chosen := np.arange(len(self))[rows]) != 1:
            raise OptionError(f"index histories by a slice or an array; for one, call view({rows})")
        return chosen

    def __getitem__(self, rows: Array | slice) -> Histories:
        rows = self._rows(rows)
        arrays = self.views, self.moves, self.seats, self.lengths, self.draws
        some = Histories(self.game, *(array.take(rows, axis=0) for array in arrays))
        some._memories = self._memories and self._memories.take(rows)
        return some

    def __iter__(self) -> Iterator[View[Any]]:
        return map(self.view, range(len(self)))

    def __len__(self) -> int:
        return len(self.views)

    def __repr__(self) -> str:
        return f"<Histories of {len(self):,} views of the {self.game} game>"


class _OfViews(Histories):
    """Reads no history until it must: an exact best response notices which agents do."""

    def __init__(self, game: str, objects: Sequence[View[Any]]) -> None:
        self.game, self._objects = game, objects
        contents = bytearray().join(view.array.tobytes() for view in objects)
        self.views = np.frombuffer(contents, game_class(game)._view._kernels.VIEW)

    def view(self, row: int) -> View[Any]:
        return shown_copy(self._objects[row])

    def __getitem__(self, rows: Array | slice) -> Histories:
        return _OfViews(self.game, [self._objects[row] for row in self._rows(rows)])

    @cached_property
    def moves(self) -> Array:  # type: ignore[override]
        return _padded([[m.code for m in view._kept_moves()] for view in self._objects], np.int16)

    @cached_property
    def seats(self) -> Array:  # type: ignore[override]
        return _padded([view._seats_of(view._kept_moves()) for view in self._objects], np.int8)

    @cached_property
    def lengths(self) -> Array:  # type: ignore[override]
        lengths: Array = (self.moves != PADDING).sum(axis=1)
        return lengths

    @cached_property
    def draws(self) -> Array:  # type: ignore[override]
        _ = self.moves  # draws are part of the history
        return _padded(
            [[c for c in view._draws if c != UNKNOWN] for view in self._objects], np.int8
        )


def shown_copy(view: View[Any]) -> View[Any]:
    """A copy to give to an agent, which might change its array."""
    shown = view._trusted(copied(view.array), view._moves, view._draws)
    shown._has_history = view._has_history
    return shown


def _padded(rows: list[list[int]], dtype: type) -> Array:
    table: Array = np.full((len(rows), max(map(len, rows), default=0)), PADDING, dtype)
    for i, row in enumerate(rows):
        table[i, : len(row)] = row
    return table


@kernel
def _find_last_moves(
    views: Array, seats: Array, rows: Array, lengths: Array, starts: Array, is_first: Array
) -> int:
    """Write where each seat last moved, or 0 if it has not. Return the most moves since then."""
    most = 0
    for i, row in enumerate(rows):
        last = lengths[i] - 1
        while last >= 0 and seats[row, last] != views[row]["seat"]:
            last -= 1
        starts[i], is_first[i] = max(last, 0), last < 0
        most = max(most, lengths[i] - starts[i])
    return most


@kernel
def _copy_spans(table: Array, rows: Array, starts: Array, stops: Array, out: Array) -> None:
    for i in range(len(out)):
        for j in range(out.shape[1]):
            out[i, j] = table[rows[i], starts[i] + j] if starts[i] + j < stops[i] else PADDING
