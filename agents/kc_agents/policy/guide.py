"""What a search needs of the agent that it stands on, and any agent with `predict` as that."""

from collections.abc import Callable
from types import ModuleType

import numpy as np

from kc_agents.policy.choices import Choices, choose
from kc_agents.policy.sizes import check_sizes
from kc_env.catalog import spec
from kc_env.core.agent import BatchAgent, blaming
from kc_env.core.arrays import copied, valid_batch
from kc_env.core.errors import AgentError, brief
from kc_env.core.rules import Rules
from kc_env.kernels.jit import Array, kernel, kernel_maker
from kc_env.kernels.simd import scratch

_BLOCK = 4096  # views at a time, since each has a row with a column for every move code
_LEAST_PROBABILITY = 1e-30


class Guide(BatchAgent):
    """An agent that judges moves and positions. It plays its likeliest candidate."""

    def judge(self, views: Array, choices: Choices) -> tuple[Array, Array]:
        """A logit for each of `choices`, and for each view the chance that its seat wins.

        The chance counts a k-way draw as 1/k, and assumes that it is the seat's turn and that the
        others play as they did in training.
        """
        raise NotImplementedError

    def chances(self, views: Array) -> Array:
        """The chances of `judge` alone."""
        return self.judge(views, Choices.none(len(views)))[1]

    @property
    def encoding(self) -> str:
        """The name of the features that it reads. It is empty unless `kc train` made it."""
        return ""

    @property
    def plays_for_match(self) -> bool:
        """Whether it has learned matches, so that its moves and chances are for the match."""
        return False

    def match_chances(self, states: Array) -> Array:
        """For finished games of a match, each seat's chance to win it. See `plays_for_match`."""
        raise NotImplementedError

    def choose_batch(self, views: Array, seeds: Array) -> Array:
        views, _ = valid_batch(self.game, views, seeds)
        check_sizes(self, views)
        return choose(self.game, views, self._likeliest)

    def _likeliest(self, views: Array, choices: Choices) -> Array:
        return choices.likeliest(self.judge(views, choices)[0])


class Predictor(Guide):
    """A user's agent, whose `predict(views)` gives a `Prediction`."""

    def __init__(self, agent: BatchAgent) -> None:
        if agent._method("predict") is None:
            raise AgentError(
                f"the expert needs probabilities and values, and agent {agent.name} gives none: "
                "use weights from kc train, or give it a method predict(views)"
            )
        self.agent, self.name, self.game, self.sha256 = agent, agent.name, agent.game, agent.sha256

    def check_rules(self, rules: Rules) -> None:
        self.agent.check_rules(rules)

    def judge(self, views: Array, choices: Choices) -> tuple[Array, Array]:
        logits, chances = np.empty(len(choices.moves)), np.empty(len(views))
        pool = _pooling_loop(spec(self.game).kernels, spec(self.game).encoding("compact"))
        for block, moves, some in choices.blocks(_BLOCK):
            table, chances[block] = self._predict(views[block])
            pooled = np.zeros(len(some.moves))
            pool(views[block], table, *some, pooled)
            logits[moves] = np.log(pooled + _LEAST_PROBABILITY)
        return logits, chances

    def _predict(self, views: Array) -> tuple[Array, Array]:
        predict, shape = self.agent._method("predict"), (len(views), spec(self.game).kernels.MOVES)
        assert predict is not None
        with blaming(self.agent):
            found = predict(copied(views))
            table, values = (
                np.ascontiguousarray(getattr(found, part, ()), np.float64)
                for part in ("probabilities", "values")
            )
        if (table.shape, values.shape) != (shape, shape[:1]):
            raise AgentError(
                f"predict of agent {self.name} must give a kc_agents.Prediction, with "
                f"probabilities of shape {shape} and values of shape {shape[:1]}, "
                f"not {brief(found)}"
            )
        if not (np.isfinite(table) & (table >= 0)).all():
            raise AgentError(f"agent {self.name} gave a probability that is negative or no number")
        if len(wrong := values[~((values >= 0) & (values <= 1))]):
            raise AgentError(
                f"the values of agent {self.name} must be chances to win, from 0 to 1, not "
                f"{wrong[0]:g}: for a reward of +1 or -1, give (value + 1) / 2, clipped"
            )
        return table, values


@kernel_maker
def _pooling_loop(rules: ModuleType, compact: ModuleType) -> Callable[..., None]:
    @kernel
    def pool(views: Array, table: Array, moves: Array, starts: Array, pooled: Array) -> None:
        """A candidate stands for all the moves that are like it, and takes their probability."""
        legal = scratch()
        for i, view in enumerate(views):
            for move in legal[: rules.legal_moves(view, legal)]:
                action = compact.encode(view, move)
                for place in range(starts[i], starts[i + 1]):
                    pooled[place] += table[i, move] * (compact.encode(view, moves[place]) == action)

    return pool
