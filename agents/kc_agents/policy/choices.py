"""A batch of views, turned into the candidate moves and features that a network takes."""

from collections.abc import Callable
from types import ModuleType
from typing import NamedTuple

import numpy as np

from kc_agents.policy.features.cross.match_result import mark_losing
from kc_agents.policy.features.versions import CANDIDATES, FeatureSet
from kc_env.catalog import spec
from kc_env.kernels.jit import Array, kernel, kernel_maker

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
def _gatherer(game: ModuleType) -> Callable[..., None]:
    @kernel
    def gather(views: Array, moves: Array, starts: Array, scratch: Array) -> None:
        for i in range(len(views)):
            count = game.candidates(views[i], scratch)
            for j in range(count):
                moves[starts[i] + j] = scratch[j]
            starts[i + 1] = starts[i] + count

    return gather


@kernel_maker
def _filler(features: ModuleType) -> Callable[..., None]:
    @kernel
    def fill(views: Array, moves: Array, starts: Array, positions: Array, rows: Array) -> None:
        for i in range(len(views)):
            first, stop = starts[i], starts[i + 1]
            positions[i] = 0  # here, so that each row is in the cache when it is filled
            rows[first:stop] = 0
            features.describe(views[i], moves[first:stop], positions[i], rows[first:stop])

    return fill


def candidates(game: str, views: Array) -> Choices:
    moves = np.empty(len(views) * MOST_CANDIDATES, np.int16)
    starts = np.zeros(len(views) + 1, np.int64)
    scratch = np.empty(spec(game).kernels.MOVES, np.int16)
    _gatherer(CANDIDATES[game])(views, moves, starts, scratch)
    return Choices(moves[: starts[-1]].astype(np.int64), starts)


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
    _filler(features.kernels)(views, choices.moves, choices.starts, positions, rows)
    return positions, rows
