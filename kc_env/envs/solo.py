"""A batch of one, for the single and PettingZoo envs, whose step is one call of one kernel."""

import numpy as np
from gymnasium.error import ResetNeeded

from kc_env.batch.ledger import Statement
from kc_env.batch.stepper import Lineup, Stepper
from kc_env.batch.table import FORFEIT, REDEAL, player_to_move
from kc_env.encodings.encoding import read_action
from kc_env.envs.arguments import Settings
from kc_env.envs.batch import ALL, Batch
from kc_env.envs.fused import OVER, REFUSED, WAITS_FOR_AN_AGENT, one_game
from kc_env.envs.starts import Start
from kc_env.kernels.jit import Array

_INT8 = np.dtype(np.int8)
_NEW, _NOT_NEW = np.ones(1, bool), np.zeros(1, bool)


class Solo(Batch):
    """One game. After `start` or `step`, its attributes describe the new position."""

    def __init__(self, lineup: Lineup, settings: Settings) -> None:
        super().__init__(Stepper([(lineup, 1)], keep_moves=True), settings)
        self._arrays = self.stepper._changing()
        self.is_over = False
        self.player = 0
        """Who is to move, while the episode lasts."""
        self.last_statement: Statement | None = None

    def start(self, seed: int | None, starts: list[Start]) -> tuple[Array, Array]:
        """Begin an episode, and return its first observation and mask."""
        if seed is None and not starts and self.is_over and not self._trouble:
            return self._play(REDEAL)[:2]
        self.last_statement = self.reset(self.stepper.everywhere, [seed], starts)
        return self._look()

    def step(self, action: object) -> tuple[Array, Array, bool]:
        """Return the next observation and mask, and whether the action was a forfeit."""
        if self._trouble or self.is_over:
            raise ResetNeeded(f"{self._trouble or 'the game is over'}: call reset() first")
        if type(action) is not int or not 0 <= action < self.observer.actions:
            action = read_action(action, self.observer.actions)
        return self._play(action)

    def _play(self, action: int) -> tuple[Array, Array, bool]:
        observer = self.observer
        observation, mask = np.empty(observer.size, _INT8), np.empty(observer.actions, _INT8)
        self._trouble = "the last step did not finish"
        step = one_game(self.stepper.spec, self.encoding._code)
        result = step(*self._arrays, action, observation, mask)
        if result == WAITS_FOR_AN_AGENT:
            self.stepper._finish_turns()
            if action == REDEAL:
                self.stepper._deal_live(np.flatnonzero(self.stepper.over))
        self._trouble = ""
        if result == REFUSED:
            self.refuse(0, action)
            return self._play(FORFEIT)
        if result == WAITS_FOR_AN_AGENT:
            observation, mask = self._look()
        else:
            self.is_over, self.player = result == OVER, result
            if observer.adds_entries:
                observer.write(self.stepper, ALL, self.stepper.views, observation[None], mask[None])
        if self.ledger is not None:
            self.last_statement = self.statement(_NEW if action == REDEAL else _NOT_NEW, True)
        return observation, mask, action == FORFEIT

    def _look(self) -> tuple[Array, Array]:
        states, tables = self.stepper.states, self.stepper.tables
        self.is_over = states["ending"].item() != 0
        self.player = player_to_move(states[0], tables[0])
        observations, masks = self.observe()
        return observations[0], masks[0]
