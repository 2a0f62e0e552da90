"""The actor and its critic, as a Stable-Baselines3 policy."""

from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from stable_baselines3.common.policies import BasePolicy
from torch import Tensor

from kc_env.catalog import spec
from kc_env.core.cards import KINGS
from kc_env.device.launcher import DeviceLauncher
from kc_env.kernels.jit import Array
from kc_training.learner.decisions import Candidates, Decisions
from kc_training.learner.networks import Actor, Critic
from kc_training.learner.observed import views_of
from kc_training.learner.opponents import uploaded
from kc_training.learner.soap import Soap


class MovePolicy(BasePolicy):
    """It acts on `compact` observations, so callbacks can evaluate it on an ordinary env."""

    def __init__(
        self,
        observation_space: spaces.Space[Any],
        action_space: spaces.Space[Any],
        actor: Actor,
        critic: Critic,
    ) -> None:
        super().__init__(observation_space, action_space)
        self.actor, self.critic = actor, critic
        self.optimizer = Soap(self.parameters(), lr=0.0)
        self._may_end: Array | None = None

    def predict(  # type: ignore[override]
        self,
        observation: Array,
        state: tuple[Array, ...] | None = None,
        episode_start: Array | None = None,
        deterministic: bool = False,
        action_masks: Array | None = None,
    ) -> tuple[Array, tuple[Array, ...] | None]:
        """The mask is needed only for `plays="forced"`, which the observation does not show."""
        self._may_end = None if action_masks is None else np.asarray(action_masks)[..., -1]
        return super().predict(observation, state, episode_start, deterministic)

    def _predict(self, observation: Any, deterministic: bool = False) -> Tensor:
        game = self.actor.game
        views = views_of(game, observation.cpu().numpy())
        if game == "cross" and self._may_end is not None:
            must_play_king = (views["kings_forced"] != 0) & (views["hand"] & KINGS != 0)
            views["plays_forced"] = (self._may_end == 0) & ~must_play_king
        launch = DeviceLauncher(self.device)
        records, games = uploaded(views, launch)
        candidates = Candidates.of(game, records, games, launch)
        decisions = Decisions.of(self.actor.features, records, candidates, launch)
        table = self.actor.log_probabilities(self.actor.summarise(decisions.positions), decisions)
        moves = candidates.at(table.argmax(1) if deterministic else sample(table)).tolist()
        encode = spec(game).encoding("compact").encode
        return torch.tensor([encode(view, move) for view, move in zip(views, moves, strict=True)])


def sample(log_probabilities: Tensor, generator: torch.Generator | None = None) -> Tensor:
    """A column for each row. This takes one random number a row, not one a column."""
    totals = log_probabilities.exp().cumsum(1)
    chance = torch.rand(
        len(totals), 1, generator=generator, dtype=totals.dtype, device=totals.device
    )
    return (totals < chance * totals[:, -1:]).sum(1)
