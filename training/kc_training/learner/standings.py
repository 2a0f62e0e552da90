"""Teaching the network to judge a match between its games.

Each game of a match is an episode of its own for PPO, which ends with these chances as its result.
That keeps the next deal's noise out of the advantages. The chances that a game began with are in
turn fitted to those that it ended with, and so to the results of matches.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from kc_agents.policy.features.cross import standings
from kc_env.cross.rules import MAX_SEATS
from kc_env.kernels.jit import Array
from kc_training.learner.arena import Results
from kc_training.learner.networks import Actor
from kc_training.learner.uploads import upload


class MatchGames(NamedTuple):
    """Finished games of matches: the standings before each, and the chances after it."""

    rows: Tensor
    guesses: Tensor
    chances: Tensor

    @classmethod
    def of(
        cls, results: Sequence[Results], wanted: Array, device: torch.device
    ) -> "MatchGames | None":
        """Those of `results` that were played at the `wanted` tables, if there are any."""
        if not any(wanted[each.games].any() for each in results):
            return None
        games, shares, states = map(np.concatenate, zip(*results, strict=True))
        kept = wanted[games]
        arrays = (*standings.describe(states[kept]), shares[kept, :MAX_SEATS])
        return cls(*(upload(array, device) for array in arrays))

    def loss(self, actor: Actor) -> Tensor:
        return cross_entropy(self.guesses + actor.standing_logits(self.rows), self.chances)
