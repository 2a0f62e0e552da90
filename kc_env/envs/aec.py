"""The cross game as a PettingZoo environment, in which the caller plays every seat."""

from dataclasses import fields
from typing import Any

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv
from pettingzoo.utils.wrappers import OrderEnforcingWrapper

from kc_env.batch.stepper import Lineup, Stepper
from kc_env.catalog import CROSS
from kc_env.core.notation import parse_deck
from kc_env.core.options import one_of, valid_seed
from kc_env.core.position import Move, View
from kc_env.encodings.encoding import read_action
from kc_env.envs.arguments import RENDER_MODES, SETTINGS, Settings, refuse_unknown, reset_options
from kc_env.envs.batch import FRAMES_PER_SECOND, Batch
from kc_env.kernels.jit import Array

__all__ = ["CrossAECEnv", "env"]


def env(**options: Any) -> AECEnv[str, Any, Any]:
    """A `CrossAECEnv` inside PettingZoo's usual check that `reset` comes first."""
    return OrderEnforcingWrapper(CrossAECEnv(**options))


class CrossAECEnv(AECEnv[str, Any, Any]):
    """Seat `i` is the agent `player_i`, which stays selected until it ends its turn.

    Options: `players`, `draw`, `kings`, `encoding`, `illegal`, `observation_key`, `render_mode`.
    """

    metadata = {  # noqa: RUF012
        "name": "kings_corner_v0",
        "render_modes": list(RENDER_MODES),
        "render_fps": FRAMES_PER_SECOND,
        "is_parallelizable": False,
    }

    def __init__(self, **options: Any) -> None:
        house = [field.name for field in fields(CROSS.rules)]
        refuse_unknown(options, [*house, *SETTINGS])
        rules = CROSS.make_rules({name: options.pop(name) for name in house if name in options})
        settings = Settings(**{"observation_key": "observation"} | options)
        self._batch = batch = Batch(
            Stepper([(Lineup(rules, [None] * rules.seats, 0), 1)]), settings
        )
        self.encoding, self.render_mode = batch.encoding, settings.render_mode
        self.possible_agents = [f"player_{seat}" for seat in range(rules.seats)]
        self.observation_spaces = {name: batch.observation_space() for name in self.possible_agents}
        self.action_spaces = {name: batch.action_space() for name in self.possible_agents}
        high = np.append(np.tile(self.encoding.high, rules.seats), np.ones(rules.seats, np.int8))
        self.state_space = spaces.Box(0, high, dtype=np.int8)

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[one_of("agent", agent, self.possible_agents)]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[one_of("agent", agent, self.possible_agents)]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """Deal the game of this seed, or of `options["deck"]`, or else the next of the stream."""
        deck = reset_options(options, ["deck"]).get("deck")
        self._batch.reset(
            self._batch.stepper.everywhere,
            [None if seed is None else valid_seed(seed)],
            [None if deck is None else parse_deck(deck)],
        )
        self.agents = list(self.possible_agents)
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self._show(is_over=False, offender=None)

    def step(self, action: Any) -> None:
        batch = self._batch
        batch.require_ready()
        mover = self.agent_selection
        if self.terminations[mover] or self.truncations[mover]:
            self._was_dead_step(action)
            return
        batch.actions[0] = read_action(action, self.encoding.actions)
        forfeited = batch.play() is not None
        is_over = batch.stepper.states["ending"].item() != 0
        if is_over:
            rewards = batch.stepper.seat_rewards[0].tolist()
            self.rewards = dict(zip(self.agents, rewards, strict=False))
            self.terminations = dict.fromkeys(self.agents, True)
            self._accumulate_rewards()
        self._show(is_over, offender=mover if forfeited else None)

    def _show(self, is_over: bool, offender: str | None) -> None:
        self.agent_selection = self.possible_agents[self._batch.stepper.states["turn"].item()]
        self._to_move = None if is_over else self.agent_selection
        self.infos = {
            name: {"action_mask": self._mask(name), "illegal": name == offender}
            for name in self.agents
        }
        if self.render_mode == "human":
            self.render()

    def _mask(self, agent: str) -> Array:
        if agent != self._to_move:
            return np.zeros(self.encoding.actions, np.int8)
        mask: Array = self._batch.observe()[1][0]
        return mask

    def observe(self, agent: str) -> Any:
        """What one seat may know. Its mask is empty unless it is to move."""
        batch = self._batch
        batch.require_ready()
        if agent == self._to_move:  # the usual case, whose view the stepper has made already
            observations, masks = batch.observe()
        else:
            observations, masks = self.encoding.observe(self.view(agent).array)
        return batch.wrap(observations[0], masks[0])

    def state(self) -> Array:
        """Every seat's observation, then the seat to move, one-hot. It shows all the hands."""
        views = np.concatenate([self.view(name).array for name in self.possible_agents])
        to_move = views["seat"] == views["turn"]
        return np.append(self.encoding.observe(views)[0], to_move.astype(np.int8))

    def view(self, agent: str | None = None) -> View[Any]:
        """What a seat may know, in the form that agents take; by default, the selected one."""
        self._batch.require_ready()
        name = one_of("agent", agent or self.agent_selection, self.possible_agents)
        return self._batch.view(0, self.possible_agents.index(name))

    def action_to_move(self, action: int) -> Move:
        """The move that a legal action makes now. Its `str()` is its notation."""
        return self.encoding.action_to_move(self.view(), action)

    def move_to_action(self, move: Move | str) -> int:
        """The action for a move, or the text of one, that is legal now."""
        return self.encoding.move_to_action(self.view(), move)

    def render(self) -> Any:
        return self._batch.render(0)

    def close(self) -> None:
        """There is nothing to release."""
