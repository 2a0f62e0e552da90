"""Episodes in a batch: endings, time limits and restarts, for the Gymnasium and SB3 vector envs."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from kc_env.envs.arguments import Settings, read_actions
from kc_env.envs.batch import Batch
from kc_env.jit import Array
from kc_env.options import whole_number
from kc_env.stepper import Stepper

BATCH_OPTIONS = ("num_envs", "max_episode_steps", "threads")
_LONGEST_LIMIT = 2**31 - 1


class Step(NamedTuple):
    rewards: Array
    terminated: Array
    truncated: Array
    illegal: Array


class Episodes(Batch):
    """A batch that knows which of its games are `done`, by their ending or by a time limit."""

    def __init__(
        self, stepper: Stepper, settings: Settings, max_episode_steps: int | None, threads: int
    ) -> None:
        super().__init__(stepper, settings, threads)
        if max_episode_steps is not None:
            max_episode_steps = whole_number(
                "max_episode_steps", max_episode_steps, 1, _LONGEST_LIMIT
            )
        self._limit = max_episode_steps
        self._steps = np.zeros(len(self), np.int32)
        self.done = np.zeros(len(self), bool)

    def reset(self, games: Array, seeds: Sequence[int | None], decks: Sequence[Any] = ()) -> None:
        super().reset(games, seeds, decks)
        self._steps[games] = self.done[games] = 0

    def step(self, actions: Any) -> Step:
        """Play the actions. Games that were done ignore theirs and start anew."""
        self.actions[:] = read_actions(actions, len(self))
        illegal = self.play(redeal=self.done)
        terminated, truncated = self.stepper.over, np.zeros(len(self), bool)
        if self._limit is not None:
            self._steps += 1
            self._steps[self.done] = 0
            truncated = self._steps >= self._limit
        self.done = terminated | truncated
        illegal = np.zeros(len(self), bool) if illegal is None else illegal
        return Step(self.stepper.rewards.copy(), terminated, truncated, illegal)

    def restart(self) -> tuple[Array, Array, Array]:
        """Start anew the games that are done. Return them, with their last observations."""
        games = np.flatnonzero(self.done)
        observations, masks = self.encoding.observe(self.stepper.views[games])
        self.redeal(games)
        self._steps[games] = self.done[games] = 0
        return games, observations, masks
