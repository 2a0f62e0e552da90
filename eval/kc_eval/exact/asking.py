"""Asking an agent about many positions, and finding out in which of them it reads the history."""

from collections.abc import Iterable
from typing import Any, NoReturn

import numpy as np

from kc_agents.exact.arrays import starts_of
from kc_env.batch.probabilities import Probabilities
from kc_env.core.agent import BatchAgent
from kc_env.core.errors import AgentError
from kc_env.cross.view import CrossView
from kc_env.kernels.jit import Array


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

    def without_history(self, views: Array, counts: Array, moves: Array) -> Array:
        """The probability of each move, or NaN in the views where the agent reads the history."""
        if self._probabilities.takes_batches:
            return self._probabilities.of_batch(views, counts, moves)
        answers = (self._unless_it_remembers(views[i : i + 1]) for i in range(len(views)))
        return _by_move(answers, counts, moves)

    def with_history(
        self, views: Array, counts: Array, moves: Array, pasts: Iterable[tuple[Any, bytes]]
    ) -> Array:
        """The probability of each move, given the moves and the seat's draws before each view."""
        answers = (
            self._probabilities.of_view(CrossView._trusted(views[i : i + 1], *past))
            for i, past in enumerate(pasts)
        )
        return _by_move(answers, counts, moves)

    def _unless_it_remembers(self, array: Array) -> dict[int, float] | None:
        wire: Any = _Tripwire()
        try:
            chances = self._probabilities.of_view(CrossView._trusted(array, wire))
        except (_HistoryWasRead, AgentError):
            if not wire.was_read:
                raise
        return None if wire.was_read else chances


def _by_move(answers: Iterable[dict[int, float] | None], counts: Array, moves: Array) -> Array:
    starts, codes, chances = starts_of(counts).tolist(), moves.tolist(), []
    for start, stop, answer in zip(starts, starts[1:], answers, strict=False):
        chances += [np.nan if answer is None else answer.get(c, 0.0) for c in codes[start:stop]]
    return np.array(chances, np.float64)
