"""Episodes in a batch: endings, time limits and restarts, for the Gymnasium and SB3 vector envs."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from kc_env.batch.loops import find_ended
from kc_env.batch.stepper import Stepper
from kc_env.core.options import whole_number
from kc_env.encodings.encoding import read_actions
from kc_env.envs.arguments import Settings
from kc_env.envs.batch import Batch
from kc_env.kernels.jit import Array

BATCH_OPTIONS = ("num_envs", "max_episode_steps", "threads")
_LONGEST_LIMIT = 2**31 - 1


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
        self._steps = np.zeros(self.count, np.int32)
        self._nowhere = np.zeros(self.count, bool)
        self.done = self._nowhere.copy()

    def reset(self, games: Array, seeds: Sequence[int | None], decks: Sequence[Any] = ()) -> None:
        super().reset(games, seeds, decks)
        self._steps[games] = self.done[games] = 0

    def step(
        self, actions: Any, seen: tuple[Array, Array] | None = None
    ) -> tuple[Array, Array, Array, Array]:
        """Play the actions; games that were done ignore theirs and start anew.

        Return the rewards, and which games were terminated, truncated and forfeited. If `seen`
        is given, from `blanks`, the new observations and masks are written there.
        """
        self.actions = np.require(read_actions(actions, self.count), np.int64, ["C", "A", "W"])
        stepper = self.stepper
        rewards, terminated = np.empty_like(stepper.rewards), np.empty_like(self.done)

        def read(part: slice) -> None:
            rewards[part] = stepper.rewards[part]
            find_ended(stepper.views[part], terminated[part])
            if seen is not None:
                self._observe_part(seen, part)

        illegal = self.play(self.done, read)
        if self._limit is None:
            truncated, self.done = self._nowhere.copy(), terminated.copy()
        else:
            self._steps = np.where(self.done, 0, self._steps + 1)
            truncated = self._steps >= self._limit
            self.done = terminated | truncated
        illegal = self._nowhere.copy() if illegal is None else illegal
        return rewards, terminated, truncated, illegal

    def restart(self) -> tuple[Array, Array, Array]:
        """Start anew the games that are done. Return them, with their last observations."""
        games = np.flatnonzero(self.done)
        observations, masks = self.encoding.observe(self.stepper.views.take(games))
        self.redeal(games)
        self._steps[games] = self.done[games] = 0
        return games, observations, masks
