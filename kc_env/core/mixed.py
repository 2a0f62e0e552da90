"""Agents that play by chance and say with which probabilities, as exact methods need to know."""

from collections.abc import Callable, Mapping
from math import isclose
from numbers import Real
from typing import Any

import numpy as np

from kc_env.core.agent import BatchAgent, optional_method
from kc_env.core.arrays import valid_batch
from kc_env.core.errors import AgentError, KingsCornerError, brief
from kc_env.core.histories import Histories, shown_copy
from kc_env.core.position import View
from kc_env.kernels.jit import Array

TOLERANCE = 1e-4
"""How far from 1 the sum of probabilities may be. It allows for a network's 32-bit floats."""


class MixedAgent(BatchAgent):
    """An agent that draws each move at random. A subclass writes `probabilities`."""

    def probabilities(self, view: Any, /) -> Mapping[Any, float]:
        """The probability of each legal move, by the move or its text. Any left out has none."""
        raise NotImplementedError

    def choose_batch(self, views: Array, seeds: Array) -> Array:
        views, seeds = valid_batch(self.game, views, seeds)
        return self.choose_with_history(Histories._unknown(self.game, views), seeds)

    def choose_with_history(self, histories: Histories, seeds: Array) -> Array:
        codes = []
        for view, seed in zip(histories, seeds.tolist(), strict=True):
            chances = checked_probabilities(self.name, view, self.probabilities(shown_copy(view)))
            passed = np.cumsum(list(chances.values()))[:-1] <= seed / 2**64
            codes.append(list(chances)[passed.sum()])
        return np.array(codes, np.int64)

    def _method(self, name: str) -> Callable[[Any], Any] | None:
        return optional_method(self, name)


def checked_probabilities(name: str, view: View[Any], given: object) -> dict[int, float]:
    """An agent's probabilities by move code, without the zeros, scaled to add up to exactly 1."""
    if not isinstance(given, Mapping):
        raise AgentError(f"agent {name} must map moves to probabilities, not give {brief(given)}")
    chances: dict[int, float] = {}
    for move, chance in given.items():
        if not (isinstance(chance, float | Real) and 0 <= float(chance) <= 1 + TOLERANCE):
            raise AgentError(f"agent {name} gave {brief(move)} the probability {brief(chance)}")
        if chance:
            try:
                code = view.check(move).code
            except KingsCornerError as error:
                raise AgentError(f"agent {name} may choose {brief(move)}: {error}") from None
            chances[code] = chances.get(code, 0) + float(chance)
    total = sum(chances.values())
    if not isclose(total, 1, abs_tol=TOLERANCE):
        raise AgentError(f"the probabilities of agent {name} add up to {total:g}, not 1")
    return {code: chance / total for code, chance in chances.items()}
