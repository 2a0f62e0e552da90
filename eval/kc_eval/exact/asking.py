"""Asking an agent about many positions, and finding out in which of them it reads the history."""

from collections.abc import Iterable, Sequence
from itertools import chain, islice
from typing import Any, NoReturn

import numpy as np

from kc_agents.exact.arrays import starts_of
from kc_env.batch.probabilities import Probabilities
from kc_env.core.agent import BatchAgent
from kc_env.core.errors import AgentError
from kc_env.cross.view import CrossView
from kc_env.kernels.jit import Array

_BLOCK = 1024  # views at a time


class _HistoryWasRead(BaseException):
    """Stops an agent's call. It is not an `Exception`, so that the agent does not catch it."""


class _Tripwire:
    """Stands in for the moves of a view, and notices any use of them."""

    was_read = False

    def _trip(self, *_: object) -> NoReturn:
        self.was_read = True
        raise _HistoryWasRead

    __iter__ = __len__ = __getitem__ = __reduce_ex__ = _trip


class Asker:
    """Each method takes views, the number of legal moves in each, and those moves."""

    def __init__(self, agent: BatchAgent) -> None:
        self._probabilities = Probabilities(agent)
        self._has_memory = agent._method("choose_with_memory") is not None

    def without_history(self, views: Array, counts: Array, moves: Array) -> Array:
        """The probability of each move, or NaN in the views where the agent reads the history."""
        if self._probabilities.takes_batches:
            return self._probabilities.of_batch(views, counts, moves)
        if self._has_memory:
            return np.full(len(moves), np.nan)
        blocks = (views[first : first + _BLOCK] for first in range(0, len(views), _BLOCK))
        answers = chain.from_iterable(map(self._unless_it_remembers, blocks))
        return _by_move(answers, counts, moves)

    def with_history(
        self, views: Array, counts: Array, moves: Array, pasts: Iterable[tuple[Any, bytes]]
    ) -> Array:
        """The probability of each move, given the moves and the seat's draws before each view."""
        each = (CrossView._trusted(views[i : i + 1], *past) for i, past in enumerate(pasts))
        blocks = iter(lambda: list(islice(each, _BLOCK)), [])
        answers = chain.from_iterable(map(self._probabilities.of_views, blocks))
        return _by_move(answers, counts, moves)

    def _unless_it_remembers(self, views: Array) -> Sequence[dict[int, float] | None]:
        """Ask about all the views at once, and if a history is read, about each by itself."""
        wire: Any = _Tripwire()
        each = [CrossView._trusted(array, wire) for array in views[:, None]]
        try:
            chances = self._probabilities.of_views(each)
        except (_HistoryWasRead, AgentError):
            if not wire.was_read:
                raise
        if not wire.was_read:
            return chances
        if len(views) == 1:
            return [None]
        return [self._unless_it_remembers(array)[0] for array in views[:, None]]


def _by_move(answers: Iterable[dict[int, float] | None], counts: Array, moves: Array) -> Array:
    starts, codes, chances = starts_of(counts).tolist(), moves.tolist(), []
    for start, stop, answer in zip(starts, starts[1:], answers, strict=False):
        chances += [np.nan if answer is None else answer.get(c, 0.0) for c in codes[start:stop]]
    return np.array(chances, np.float64)
