"""An agent that plays a trained network's best move."""

from typing import Self

import numpy as np

from kc_agents.policy.choices import Choices, choose, describe
from kc_agents.policy.network import Network
from kc_agents.policy.weights import load_network
from kc_env.core.agent import BatchAgent
from kc_env.core.files import PathLike
from kc_env.kernels.jit import Array

_BLOCK = 1024  # views at a time, so that their features stay in the processor's cache


class PolicyAgent(BatchAgent):
    _is_quick = True

    def __init__(self, network: Network, name: str = "policy") -> None:
        self.network, self.name, self.game = network, name, network.game

    @classmethod
    def load(cls, path: PathLike, game: str | None = None, name: str | None = None) -> Self:
        """The agent in a weights file, which must be for `game` if that is given."""
        return cls(load_network(path, game), name or str(path))

    @property
    def plays_for_match(self) -> bool:
        """Whether it sees a match's scores, so that its moves and chances are for the match."""
        return self.network.features.sees_scores

    def match_chances(self, states: Array) -> Array:
        """For finished games of a match, each seat's chance to win it. See `plays_for_match`."""
        return self.network.match_chances(states)

    def choose_batch(self, views: Array, seeds: Array) -> Array:
        moves = np.empty(len(views), np.int64)
        for first in range(0, len(views), _BLOCK):
            block = slice(first, first + _BLOCK)
            moves[block] = choose(self.game, views[block], self._likeliest)
        return moves

    def _likeliest(self, views: Array, choices: Choices) -> Array:
        return choices.likeliest(self.judge(views, choices)[0])

    def judge(self, views: Array, choices: Choices) -> tuple[Array, Array]:
        """A logit for each of `choices`, and for each view the chance that its seat wins.

        The chance counts a k-way draw as 1/k, and assumes that it is the seat's turn and that the
        others play as they did in training.
        """
        positions, rows = describe(self.network.features, views, choices)
        summaries = self.network.summarise(positions)
        return self.network.logits(summaries, rows, choices.owners), self.network.chances(summaries)

    def chances(self, views: Array) -> Array:
        """The chances of `judge` alone."""
        positions, _ = describe(self.network.features, views, Choices.none(len(views)))
        return self.network.chances(self.network.summarise(positions))
