"""The probability with which any agent makes each legal move."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from kc_env.batch.players import Bot, ask
from kc_env.catalog import spec
from kc_env.core.agent import BatchAgent, blaming
from kc_env.core.arrays import copied
from kc_env.core.errors import AgentError, brief
from kc_env.core.histories import Histories, shown_copy
from kc_env.core.mixed import TOLERANCE, checked_probabilities
from kc_env.core.position import View
from kc_env.kernels import streams
from kc_env.kernels.jit import Array

_BLOCK = 4096  # views at a time, since each has a row with a column for every move code
# An agent that gives no probabilities is asked twice about its first views, then about a sample.
_ALWAYS_TWICE, _THEN_ONE_IN = 5000, 8


class Probabilities:
    """Asks an agent for its probabilities, or else for its move, which then has probability 1.

    An agent that gives no probabilities is refused if it is found to play by chance.
    """

    def __init__(self, agent: BatchAgent) -> None:
        self.agent = agent
        self._of_view = agent._method("probabilities")
        self._of_batch = agent._method("probabilities_batch")
        takes_views = self._of_view or agent.reads_history
        self.takes_batches = bool(self._of_batch) or not takes_views
        """If so, it is shown no history."""
        self._asked = 0

    def of_view(self, view: View[Any]) -> dict[int, float]:
        """By move code, for the moves that the agent may make."""
        if self.takes_batches:
            moves = np.array([move.code for move in view.legal_moves()])
            chances = self.of_batch(view.array, np.array([len(moves)]), moves)
            return {int(move): float(p) for move, p in zip(moves, chances, strict=True) if p}
        return self.of_views([view])[0]

    def of_views(self, views: Sequence[View[Any]]) -> list[dict[int, float]]:
        """`of_view` for each, if the agent does not take batches without their histories."""
        if not (ask_one := self._of_view):
            histories = Histories.of(views)
            return [{move: 1.0} for move in self._chosen(histories.views, histories).tolist()]
        name = self.agent.name
        with blaming(self.agent):
            return [checked_probabilities(name, v, ask_one(shown_copy(v))) for v in views]

    def of_batch(self, views: Array, counts: Array, moves: Array) -> Array:
        """For each of `moves`, which lists the `counts` legal moves of each view in turn."""
        if type(self.agent) is Bot and self.agent.name == "random":
            return np.repeat(1 / counts, counts)
        chances, ends = np.empty(len(moves)), np.append(0, np.cumsum(counts))
        for first in range(0, len(views), _BLOCK):
            last = min(first + _BLOCK, len(views))
            owners = np.repeat(np.arange(last - first), counts[first:last])
            block = slice(ends[first], ends[last])
            if self._of_batch:
                chances[block] = self._given(views[first:last], owners, moves[block])
            else:
                chances[block] = self._chosen(views[first:last])[owners] == moves[block]
        return chances

    def _given(self, views: Array, owners: Array, moves: Array) -> Array:
        assert self._of_batch is not None
        name, shape = self.agent.name, (len(views), spec(self.agent.game).kernels.MOVES)
        with blaming(self.agent):
            table = np.asarray(self._of_batch(copied(views)))
        if table.shape != shape or table.dtype.kind not in "fiub":
            raise AgentError(
                f"agent {name} must give probabilities of shape {shape}, not {brief(table)}"
            )
        chances: Array = table[owners, moves].astype(np.float64)
        totals = np.bincount(owners, chances)
        is_whole = np.abs(np.append(totals, table.sum(axis=1)) - 1) <= TOLERANCE
        if not (is_whole.all() and (chances >= 0).all()):
            raise AgentError(
                f"the probabilities of agent {name} must be 0 or more, 0 for illegal moves, "
                "and add up to 1 for each view"
            )
        chances /= totals[owners]
        return chances

    def _chosen(self, views: Array, histories: Histories | None = None) -> Array:
        views, first = copied(views), self._asked
        self._asked += len(views)
        step = 1 if first < _ALWAYS_TWICE else _THEN_ONE_IN
        some = slice(-first % step, None, step)
        again = histories and histories[some]
        moves = ask(self.agent, views, streams.spawn(0, len(views), first), histories)
        if count := len(moves[some]):
            seeds = streams.spawn(1, count, first)
            if (ask(self.agent, copied(views[some]), seeds, again) != moves[some]).any():
                raise self._plays_by_chance()
        return moves

    def _plays_by_chance(self) -> AgentError:
        return AgentError(
            f"agent {self.agent.name} chose different moves for the same view, so an exact answer "
            "needs its probabilities: give it a method probabilities(view) or "
            "probabilities_batch(views)"
        )
