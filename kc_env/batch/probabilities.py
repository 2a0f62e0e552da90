"""The probability with which any agent makes each legal move."""

from typing import Any

import numpy as np

from kc_env.batch.players import Bot, ask
from kc_env.catalog import spec
from kc_env.core.agent import BatchAgent, answer, blaming, legal_answer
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
        name = self.agent.name
        if self._of_view:
            with blaming(self.agent):
                return checked_probabilities(name, view, self._of_view(shown_copy(view)))
        self._asked += 1
        is_checked = self._asked <= _ALWAYS_TWICE or self._asked % _THEN_ONE_IN == 0
        histories = Histories.of([view] * (1 + is_checked))
        seeds = streams.spawn(0, len(histories), 2 * self._asked)
        codes = answer(self.agent, histories.views, seeds, histories)
        if codes[0] != codes[-1]:
            raise self._plays_by_chance()
        return {legal_answer(self.agent, view, codes[0]).code: 1.0}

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

    def _chosen(self, views: Array) -> Array:
        moves = ask(self.agent, views, streams.spawn(0, len(views), self._asked))
        some = slice(None, None, 1 if self._asked < _ALWAYS_TWICE else _THEN_ONE_IN)
        seeds = streams.spawn(1, len(moves[some]), self._asked)
        self._asked += len(views)
        if (ask(self.agent, copied(views[some]), seeds) != moves[some]).any():
            raise self._plays_by_chance()
        return moves

    def _plays_by_chance(self) -> AgentError:
        return AgentError(
            f"agent {self.agent.name} chose different moves for the same view, so an exact answer "
            "needs its probabilities: give it a method probabilities(view) or "
            "probabilities_batch(views)"
        )
