"""A batch of one, for the single and PettingZoo envs, whose step is one call of one kernel."""

from collections.abc import Callable
from types import ModuleType

import numpy as np
from gymnasium.error import ResetNeeded

from kc_env.batch.ledger import Statement
from kc_env.batch.stepper import Lineup, Stepper
from kc_env.batch.table import CALLER, FORFEIT, REDEAL, player_to_move
from kc_env.batch.turns import pay, play_game
from kc_env.catalog import GameSpec
from kc_env.encodings.encoding import NO_MOVE, observe_game, read_action
from kc_env.envs.arguments import Settings
from kc_env.envs.batch import Batch
from kc_env.envs.starts import Start
from kc_env.kernels.jit import Array, kernel, kernel_maker

# What the kernel returns, if not the player to move.
_OVER, _REFUSED, _WAITS_FOR_AN_AGENT = -1, -2, -3
_NEW, _NOT_NEW = np.ones(1, bool), np.zeros(1, bool)


@kernel_maker
def _stepping(game: GameSpec, code: ModuleType) -> Callable[..., int]:
    rules, scoring, bots = game.kernels, game.scoring, game.bots

    @kernel
    def step(
        states: Array,
        tables: Array,
        views: Array,
        log: Array,
        rewards: Array,
        seat_rewards: Array,
        action: int,
        observation: Array,
        mask: Array,
    ) -> int:
        """Play an action, `FORFEIT` or `REDEAL`, and the replies, and write what is then seen."""
        state, table, view = states[0], tables[0], views[0]
        move = action if action < 0 else code.decode(view, action)
        if move == NO_MOVE:
            return _REFUSED
        play_game(rules, scoring, bots, state, table, view, log[0], move, True)
        rewards[0] = pay(rules, scoring, state, table, seat_rewards[0])
        if table["mover"] != CALLER:
            return _WAITS_FOR_AN_AGENT
        observe_game(code, view, observation, mask)
        return _OVER if state["ending"] else player_to_move(state, table)

    return step


class Solo(Batch):
    """One game. After `start` or `step`, its attributes describe the new position."""

    def __init__(self, lineup: Lineup, settings: Settings) -> None:
        super().__init__(Stepper([(lineup, 1)], keep_moves=True), settings)
        self._adds_entries = settings.is_match or settings.history > 0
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
        observation, mask = np.empty(observer.size, np.int8), np.empty(observer.actions, np.int8)
        self._trouble = "the last step did not finish"
        step = _stepping(self.stepper.spec, self.encoding._code)
        result = step(*self._arrays, action, observation, mask)
        if result == _WAITS_FOR_AN_AGENT:
            self.stepper._finish_turns()
            if action == REDEAL:
                self.stepper._deal_live(np.flatnonzero(self.stepper.over))
        self._trouble = ""
        if result == _REFUSED:
            self.refuse(0, action)
            return self._play(FORFEIT)
        if result == _WAITS_FOR_AN_AGENT or self._adds_entries:
            observation, mask = self._look()
        else:
            self.is_over, self.player = result == _OVER, result
        if self.ledger is not None:
            self.last_statement = self.statement(_NEW if action == REDEAL else _NOT_NEW, True)
        return observation, mask, action == FORFEIT

    def _look(self) -> tuple[Array, Array]:
        states, tables = self.stepper.states, self.stepper.tables
        self.is_over = states["ending"].item() != 0
        self.player = player_to_move(states[0], tables[0])
        observations, masks = self.observe()
        return observations[0], masks[0]
