"""A batch of views, turned into the candidate moves and features that a network takes."""

from collections.abc import Callable, Iterator
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np

from kc_agents.policy.features.cross.match_result import mark_losing
from kc_agents.policy.features.versions import CANDIDATES, FeatureSet
from kc_env.batch.launcher import Loop
from kc_env.kernels.jit import Array, kernel, kernel_maker
from kc_env.kernels.simd import scratch

MOST_CANDIDATES = 64
# Rounding depends on the processor and the batch, so it must not decide between two moves.
_ROUNDING = 1e-4


class Choices(NamedTuple):
    """The candidates of view `i` are `moves[starts[i] : starts[i + 1]]`."""

    moves: Array
    starts: Array

    @classmethod
    def none(cls, views: int) -> "Choices":
        """No move for any of so many views, for when only their positions are wanted."""
        return cls(np.empty(0, np.int64), np.zeros(views + 1, np.int64))

    @classmethod
    def from_rows(cls, moves: Array, counts: Array) -> "Choices":
        """From a row for each view, whose first `counts` entries are its candidates."""
        width = counts.max(initial=0)
        listed = moves[:, :width][np.arange(width) < counts[:, None]]
        return cls(listed.astype(np.int64), np.append(0, counts.cumsum()))

    @property
    def firsts(self) -> Array:
        """Each view's first candidate."""
        moves: Array = self.moves[self.starts[:-1]]
        return moves

    @property
    def counts(self) -> Array:
        return np.diff(self.starts)

    @property
    def owners(self) -> Array:
        """For each move, the view that it belongs to."""
        return np.repeat(np.arange(len(self.starts) - 1), self.counts)

    def select(self, keep: Array) -> "Choices":
        """The choices of the views for which `keep` is true."""
        counts = self.counts
        return Choices(self.moves[keep.repeat(counts)], np.append(0, counts[keep].cumsum()))

    def blocks(self, size: int) -> Iterator[tuple[slice, slice, "Choices"]]:
        """For so many views at a time: where they are, where their moves are, and their choices."""
        for first in range(0, len(self.starts) - 1, size):
            starts = self.starts[first : first + size + 1]
            moves = slice(starts[0], starts[-1])
            yield slice(first, first + size), moves, Choices(self.moves[moves], starts - starts[0])

    def best(self, scores: Array, slack: float = 0.0) -> Array:
        """For each view, the index in `moves` of its first highest score. All need a candidate."""
        highest = np.maximum.reduceat(scores, self.starts[:-1])
        tied = np.flatnonzero(scores >= np.repeat(highest - slack, self.counts))
        return tied[np.searchsorted(tied, self.starts[:-1])]

    def likeliest(self, logits: Array) -> Array:
        """`best` for a network's logits, among which a difference of rounding is a tie."""
        return self.best(logits, _ROUNDING)


Picker = Callable[[Array, Choices], Array]


@kernel_maker
def listing_loop(game: ModuleType) -> Loop:
    """This loop and the next take the views at the indices `games`, on the CPU or on a GPU."""

    @kernel
    def list_moves(
        first: int, stop: int, views: Array, games: Array, moves: Array, counts: Array
    ) -> None:
        found = scratch()
        for j in range(first, stop):
            counts[j] = game.candidates(views[games[j]], found)
            for place in range(counts[j]):
                moves[j, place] = found[place]

    return list_moves


@kernel_maker
def feature_loop(features: ModuleType) -> Loop:
    @kernel
    def fill(
        first: int, stop: int, views: Array, games: Array, moves: Array, starts: Array, out: Any
    ) -> None:
        positions, rows = out
        for j in range(first, stop):
            start, end = starts[j], starts[j + 1]
            positions[j] = 0  # here, so that each row is in the cache when it is filled
            rows[start:end] = 0
            features.describe(views[games[j]], moves[start:end], positions[j], rows[start:end])

    return fill


def candidates(game: str, views: Array) -> Choices:
    games = np.arange(len(views))
    moves, counts = np.empty((len(views), MOST_CANDIDATES), np.int16), np.empty_like(games)
    listing_loop(CANDIDATES[game])(0, len(views), views, games, moves, counts)
    return Choices.from_rows(moves, counts)


def losing_ways_out(views: Array) -> Array:
    """Which views of the cross game can go out, but would lose the match for certain by it."""
    marks = np.empty(len(views), np.bool_)
    mark_losing(views, marks)
    return marks


def choose(game: str, views: Array, pick: Picker) -> Array:
    """A move for each view: its only candidate, or else the one that `pick` chooses.

    `pick` is given the views that leave a choice and their candidates, and returns an index into
    those for each.
    """
    choices = candidates(game, views)
    moves = choices.firsts
    if (is_free := choices.counts > 1).any():
        choices = choices.select(is_free)
        moves[is_free] = choices.moves[pick(views.compress(is_free), choices)]
    return moves


def describe(features: FeatureSet, views: Array, choices: Choices) -> tuple[Array, Array]:
    """A row for each view and a row for each of `choices`, which may be any legal moves."""
    positions = np.empty((len(views), features.position.size), np.float32)
    rows = np.empty((len(choices.moves), features.move.size), np.float32)
    fill = feature_loop(features.kernels)
    fill(0, len(views), views, np.arange(len(views)), *choices, (positions, rows))
    return positions, rows
