"""The cross game as a PettingZoo environment, in which the caller plays every seat."""

from collections.abc import Iterator
from copy import deepcopy
from typing import Any

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv
from pettingzoo.utils.wrappers import OrderEnforcingWrapper

from kc_env.batch.stepper import Lineup
from kc_env.batch.table import player_to_move, seat_of
from kc_env.catalog import CROSS
from kc_env.core.options import one_of, valid_seed
from kc_env.core.position import Move, View
from kc_env.envs.arguments import RENDER_MODES, SETTINGS, Settings, refuse_unknown, reset_options
from kc_env.envs.batch import FRAMES_PER_SECOND
from kc_env.envs.solo import Solo
from kc_env.envs.starts import FOR_ONE, read_starts
from kc_env.kernels.jit import Array

__all__ = ["CrossAECEnv", "env"]


def env(**options: Any) -> AECEnv[str, Any, Any]:
    """A `CrossAECEnv` inside PettingZoo's usual check that `reset` comes first."""
    return _Ordered(CrossAECEnv(**options))


class _Ordered(OrderEnforcingWrapper[str, Any, Any]):
    """PettingZoo's wrapper, with short cuts past its `__getattr__`, which costs half a step."""

    def last(self, observe: bool = True) -> Any:
        return self.env.last(observe) if self._has_reset else super().last(observe)

    def step(self, action: Any) -> None:
        if not (self._has_reset and self.env.agents):
            return super().step(action)
        self._has_updated = True
        return self.env.step(action)

    def agent_iter(self, max_iter: int = 2**63) -> Any:
        return _Turns(self, max_iter) if self._has_reset else super().agent_iter(max_iter)


class _Turns:
    def __init__(self, wrapper: _Ordered, most: int) -> None:
        self._wrapper, self._most = wrapper, most

    def __iter__(self) -> Iterator[str]:
        wrapper, inner, left = self._wrapper, self._wrapper.env, self._most
        while inner.agents and left > 0:
            assert wrapper._has_updated, (
                "need to call step() or reset() in a loop over `agent_iter`"
            )
            wrapper._has_updated, left = False, left - 1
            yield inner.agent_selection


class _Infos(dict[str, dict[str, Any]]):
    """The agents' infos, whose deep copy has the masks without listing them.

    TorchRL takes such a copy and removes the mask from the observation or the info, and then fails
    on any mask that the info still lists. Other libraries look in one place or the other.
    """

    def __deepcopy__(self, memo: dict[int, Any]) -> dict[str, dict[str, Any]]:
        return {agent: _UnlistedMask(deepcopy(info, memo)) for agent, info in self.items()}


class _UnlistedMask(dict[str, Any]):
    def __init__(self, info: dict[str, Any]) -> None:
        super().__init__(info)
        self._unlisted = {"action_mask": self.pop("action_mask", None)}

    def __missing__(self, key: str) -> Any:
        return self._unlisted[key]


class CrossAECEnv(AECEnv[str, Any, Any]):
    """Seat `i` is the agent `player_i`, which stays selected until it ends its turn.

    With a `target`, an episode is a match, and `player_i` is whoever began it in seat `i`.
    Other options: `players`, `draw`, `kings`, `plays`, `reward`, `history`, `encoding`, `illegal`,
    `observation_key` and `render_mode`.
    """

    metadata = {  # noqa: RUF012
        "name": "kings_corner_v0",
        "render_modes": list(RENDER_MODES),
        "render_fps": FRAMES_PER_SECOND,
        "is_parallelizable": False,
    }

    def __init__(self, **options: Any) -> None:
        house = CROSS.rules.option_names()
        refuse_unknown(options, [*house, "target", *SETTINGS])
        rules = CROSS.make_rules({name: options.pop(name) for name in house if name in options})
        target = options.pop("target", None)
        is_match = target is not None
        options = {"observation_key": "observation"} | options
        settings = Settings(**options, is_match=is_match, by_seat=is_match)
        self._batch = Solo(Lineup(rules, [None] * rules.seats, 0, target), settings)
        if is_match:
            self.metadata = self.metadata | {"name": "kings_corner_match_v0"}
        observer = self._batch.observer
        self.encoding, self.render_mode = observer.encoding, settings.render_mode
        self.possible_agents = names = [f"player_{seat}" for seat in range(rules.seats)]
        self.observation_spaces = {name: observer.observation_space() for name in names}
        self.action_spaces = {name: observer.action_space() for name in names}
        high = np.append(np.tile(observer.high, rules.seats), np.ones(rules.seats, np.int8))
        self.state_space = spaces.Box(0, high, dtype=np.int8)
        self._to_move: str | None = None

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[one_of("agent", agent, self.possible_agents)]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[one_of("agent", agent, self.possible_agents)]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """Deal from this seed or the stream's next, or start from `options`' `deck` or `game`."""
        starts = read_starts(reset_options(options, FOR_ONE), 1, FOR_ONE)
        with self._batch.lock:
            observation, mask = self._batch.start(
                None if seed is None else valid_seed(seed), starts
            )
            self.agents = list(self.possible_agents)
            self.rewards = dict.fromkeys(self.agents, 0.0)
            self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
            self.terminations = dict.fromkeys(self.agents, False)
            self.truncations = dict.fromkeys(self.agents, False)
            self._show(observation, mask, offender=None)

    def step(self, action: Any) -> None:
        batch = self._batch
        with batch.lock:
            batch.require_ready()
            mover = self.agent_selection
            if self.terminations[mover] or self.truncations[mover]:
                self._was_dead_step(action)
                return
            observation, mask, forfeited = batch.step(action)
            if batch.last_statement is not None:
                self._pay(mover, batch.last_statement.rewards)
            elif batch.is_over:
                self._pay(mover, batch.stepper.seat_rewards)
            if batch.is_over:
                self.terminations = dict.fromkeys(self.agents, True)
            self._show(observation, mask, offender=mover if forfeited else None)

    def _pay(self, mover: str, rewards: Array) -> None:
        self._cumulative_rewards[mover] = 0.0
        self.rewards = dict(zip(self.agents, rewards[0].tolist(), strict=False))
        self._accumulate_rewards()

    def _show(self, observation: Array, mask: Array, offender: str | None) -> None:
        batch, self._seen = self._batch, (observation, mask)
        if batch.is_over:
            last = player_to_move(batch.stepper.states[0], batch.stepper.tables[0])
            self._to_move, self.agent_selection = None, self.possible_agents[last]
        else:
            self._to_move = self.agent_selection = self.possible_agents[batch.player]
        self.infos = infos = _Infos()
        for name in self.agents:
            own = mask.copy() if name == self._to_move else np.zeros(len(mask), np.int8)
            infos[name] = {"action_mask": own, "illegal": name == offender}
        if batch.settings.is_match and (statement := batch.last_statement) is not None:
            for info in infos.values():
                info |= {"scores": statement.scores[0].copy(), "points": statement.points[0].copy()}
        if self.render_mode == "human":
            self.render()

    def observe(self, agent: str) -> Any:
        """What one seat may know. Its mask is empty unless it is to move."""
        batch = self._batch
        with batch.lock:
            batch.require_ready()
            if agent == self._to_move:  # the usual case, which the step has worked out already
                return batch.observer.wrap(self._seen[0].copy(), self._seen[1])
            observations, masks = batch.observe(views=self.view(agent).array)
        return batch.observer.wrap(observations[0], masks[0])

    def state(self) -> Array:
        """Every agent's observation, then the one to move, one-hot. It shows all the hands."""
        with self._batch.lock:
            views = np.concatenate([self.view(name).array for name in self.possible_agents])
            observations, _ = self._batch.observe(np.zeros(len(views), np.int64), views)
        return np.append(observations, (views["seat"] == views["turn"]).astype(np.int8))

    def view(self, agent: str | None = None) -> View[Any]:
        """What a seat may know, in the form that agents take; by default, the selected one."""
        with self._batch.lock:
            self._batch.require_ready()
            name = one_of("agent", agent or self.agent_selection, self.possible_agents)
            stepper, player = self._batch.stepper, self.possible_agents.index(name)
            return self._batch.view(0, seat_of(stepper.states[0], stepper.tables[0], player))

    def action_to_move(self, action: int) -> Move:
        """The move that a legal action makes now. Its `str()` is its notation."""
        return self.encoding.action_to_move(self.view(), action)

    def move_to_action(self, move: Move | str) -> int:
        """The action for a move, or the text of one, that is legal now."""
        return self.encoding.move_to_action(self.view(), move)

    def render(self) -> Any:
        return self._batch.render(0, self.render_mode, 0 if self._batch.is_over else None)

    def close(self) -> None:
        """There is nothing to release."""

    def __getstate__(self) -> dict[str, Any]:
        """A copy of the whole env lists its masks."""
        return {key: dict(v) if key == "infos" else v for key, v in vars(self).items()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update({key: _Infos(v) if key == "infos" else v for key, v in state.items()})
