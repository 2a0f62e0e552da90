"""A batch of one game, for the single and PettingZoo envs."""

from functools import cached_property
from typing import Any

import numpy as np
from gymnasium.error import ResetNeeded

from kc_env.batch.episodes import LOOK, Step
from kc_env.batch.launcher import Launcher
from kc_env.batch.stepper import Lineup, Stepper
from kc_env.encodings.encoding import read_action
from kc_env.envs.arguments import Settings
from kc_env.envs.episodes import UNFINISHED_STEP, Episodes
from kc_env.envs.starts import Start


class OneEpisode(Episodes):
    """Every step is written into `latest`, so callers copy the arrays that they hand out."""

    _NOT_PICKLED = (*Episodes._NOT_PICKLED, "observation", "mask")

    def __init__(self, lineup: Lineup, settings: Settings) -> None:
        super().__init__(Stepper([(lineup, 1)], keep_moves=True), settings, Launcher())
        self.latest, self.is_over = self.blank(), False
        self._actions = np.zeros(1, np.int64)

    @cached_property
    def observation(self) -> Any:
        return self.latest.observations[0]

    @cached_property
    def mask(self) -> Any:
        return self.latest.masks[0]

    def start(self, seed: int | None, starts: list[Start]) -> Step:
        if seed is None and not starts and self.is_over and not self._needs_reset:
            self.restart(self.latest)
        else:
            self.reset(self.stepper.everywhere, [seed], starts)
            self.look(self.latest)
        self.is_over = False
        return self.latest

    def play(self, action: object) -> Step:
        if self._needs_reset or self.is_over:
            raise ResetNeeded(f"{self._needs_reset or 'the game is over'}: call reset() first")
        if type(action) is not int or not 0 <= action < self.observer.actions:
            action = read_action(action, self.observer.actions)
        step, actions = self.latest, self._actions
        actions[0] = action
        if self._decode(actions, LOOK):
            self._refuse(actions, self._progress.moves)
        self._needs_reset = UNFINISHED_STEP  # as in `_run_step`, until `is_over` is up to date
        self._step(step)
        self.is_over = step.terminated.item()
        self._needs_reset = ""
        return step
