"""A batch of views, turned into the candidate moves and features that a network takes.

An `among` picks views by their indices: a copy of them would cost more than many threads' work.
"""

from collections.abc import Callable
from types import ModuleType
from typing import NamedTuple

import numpy as np

from kc_agents.policy.features.versions import CANDIDATES, FeatureSet
from kc_env.catalog import spec
from kc_env.kernels.jit import Array, kernel, kernel_maker
from kc_env.kernels.threads import in_parts

MOST_CANDIDATES = 64
# How a matrix product rounds depends on a row's place in its batch. That must not choose a move.
_ROUNDING = 1e-4
_FEATURE_COST = 12  # in steps of a game

Allocator = Callable[[int, int], Array]


class Choices(NamedTuple):
    """The candidates of view `i` are `moves[starts[i] : starts[i + 1]]`."""

    moves: Array
    starts: Array

    @classmethod
    def none(cls, views: int) -> "Choices":
        """No move for any of so many views, for when only their positions are wanted."""
        return cls(np.empty(0, np.int64), np.zeros(views + 1, np.int64))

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
        kept = np.flatnonzero(keep)
        moves, starts = np.empty_like(self.moves), np.zeros(len(kept) + 1, np.int64)
        _copy_choices(self.moves, self.starts, kept, moves, starts)
        return Choices(moves[: starts[-1]], starts)

    def best(self, scores: Array, slack: float = 0.0) -> Array:
        """For each view, the index in `moves` of its first highest score. All need a candidate."""
        highest = np.maximum.reduceat(scores, self.starts[:-1])
        tied = np.flatnonzero(scores >= np.repeat(highest - slack, self.counts))
        return tied[np.searchsorted(tied, self.starts[:-1])]

    def likeliest(self, logits: Array) -> Array:
        """`best` for a network's logits, among which a difference of rounding is a tie."""
        return self.best(logits, _ROUNDING)


Picker = Callable[[Array, Choices], Array]


@kernel
def _copy_choices(moves: Array, starts: Array, kept: Array, to: Array, to_starts: Array) -> None:
    total = 0
    for i, view in enumerate(kept):
        for j in range(starts[view], starts[view + 1]):
            to[total] = moves[j]
            total += 1
        to_starts[i + 1] = total


@kernel_maker
def _gatherer(game: ModuleType) -> Callable[..., int]:
    @kernel
    def gather(views: Array, among: Array, moves: Array, counts: Array, scratch: Array) -> int:
        total = 0
        for i, view in enumerate(among):
            counts[i] = game.candidates(views[view], scratch)
            for j in range(counts[i]):
                moves[total + j] = scratch[j]
            total += counts[i]
        return total

    return gather


@kernel_maker
def _filler(features: ModuleType) -> Callable[..., None]:
    @kernel
    def fill(
        views: Array, among: Array, moves: Array, starts: Array, positions: Array, rows: Array
    ) -> None:
        for i, view in enumerate(among):
            first, stop = starts[i], starts[i + 1]
            positions[i] = 0  # here, so that each row is in the cache when it is filled
            rows[first:stop] = 0
            features.describe(views[view], moves[first:stop], positions[i], rows[first:stop])

    return fill


def candidates(game: str, views: Array, threads: int = 1, among: Array | None = None) -> Choices:
    picks = np.arange(len(views)) if among is None else among
    starts, loop = np.zeros(len(picks) + 1, np.int64), _gatherer(CANDIDATES[game])

    def gather(part: slice) -> Array:
        moves = np.empty((part.stop - part.start) * MOST_CANDIDATES, np.int16)
        scratch = np.empty(spec(game).kernels.MOVES, np.int16)
        return moves[: loop(views, picks[part], moves, starts[1:][part], scratch)]

    moves = np.concatenate(in_parts(gather, len(picks), threads), dtype=np.int64)
    return Choices(moves, starts.cumsum())


def choose(game: str, views: Array, pick: Picker, threads: int = 1) -> Array:
    """A move for each view: its only candidate, or else the one that `pick` chooses.

    `pick` is given the views that leave a choice and their candidates, and returns an index into
    those for each.
    """
    choices = candidates(game, views, threads)
    moves = choices.firsts
    if (is_free := choices.counts > 1).any():
        choices = choices.select(is_free)
        moves[is_free] = choices.moves[pick(views[is_free], choices)]
    return moves


def empty_rows(count: int, length: int) -> Array:
    return np.empty((count, length), np.float32)


def describe(
    features: FeatureSet,
    views: Array,
    choices: Choices,
    threads: int = 1,
    empty: Allocator = empty_rows,
    among: Array | None = None,
) -> tuple[Array, Array]:
    """A row for each view and a row for each of `choices`, which may be any legal moves."""
    picks = np.arange(len(views)) if among is None else among
    positions = empty(len(picks), features.position.size)
    rows, loop = empty(len(choices.moves), features.move.size), _filler(features.kernels)

    def fill(part: slice) -> None:
        starts = choices.starts[part.start : part.stop + 1]
        loop(views, picks[part], choices.moves, starts, positions[part], rows)

    in_parts(fill, len(picks), threads, _FEATURE_COST)
    return positions, rows
