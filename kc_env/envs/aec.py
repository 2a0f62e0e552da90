"""The cross game as a PettingZoo environment, in which the caller plays every seat."""

from collections.abc import Iterator
from copy import deepcopy
from typing import Any

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv
from pettingzoo.utils.wrappers import OrderEnforcingWrapper

from kc_env.batch.episodes import Step
from kc_env.batch.stepper import Lineup
from kc_env.batch.table import player_to_move, seat_of
from kc_env.catalog import CROSS
from kc_env.core.options import one_of, valid_seed
from kc_env.core.position import Move, View
from kc_env.envs.arguments import RENDER_MODES, SETTINGS, Settings, refuse_unknown, reset_options
from kc_env.envs.episodes import FRAMES_PER_SECOND
from kc_env.envs.one_episode import OneEpisode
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
    Other options: those of `CrossRules` (such as `players`, `draw` or `size`), `reward`, `history`,
    `encoding`, `illegal`, `observation_key` and `render_mode`.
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
        settings = Settings(**options, is_match=is_match, by_seat=True)
        self._episode = OneEpisode(Lineup(rules, [None] * rules.seats, 0, target), settings)
        if is_match:
            self.metadata = self.metadata | {"name": "kings_corner_match_v0"}
        observer = self._episode.observer
        self.encoding, self.render_mode = observer.encoding, settings.render_mode
        self.possible_agents = names = [f"player_{seat}" for seat in range(rules.seats)]
        self.observation_spaces = {name: observer.observation_space() for name in names}
        self.action_spaces = {name: observer.action_space() for name in names}
        high = np.append(np.tile(observer.high, rules.seats), np.ones(rules.seats, np.int8))
        self.state_space = spaces.Box(0, high, dtype=np.int8)
        self._to_move: str | None = None
        self._no_actions = np.zeros(observer.actions, np.int8)

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[one_of("agent", agent, self.possible_agents)]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[one_of("agent", agent, self.possible_agents)]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """Deal from this seed or the stream's next, or start from `options`' `deck` or `game`."""
        starts = read_starts(reset_options(options, FOR_ONE), FOR_ONE, self._episode.stepper)
        with self._episode.lock:
            step = self._episode.start(None if seed is None else valid_seed(seed), starts)
            self.agents = list(self.possible_agents)
            self.rewards = dict.fromkeys(self.agents, 0.0)
            self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
            self.terminations = dict.fromkeys(self.agents, False)
            self.truncations = dict.fromkeys(self.agents, False)
            self._show(step, offender=None)

    def step(self, action: Any) -> None:
        episode = self._episode
        with episode.lock:
            episode.require_ready()
            mover = self.agent_selection
            if self.terminations[mover] or self.truncations[mover]:
                self._was_dead_step(action)
                return
            step = episode.play(action)
            if episode.is_over or episode.settings.reward != "win":  # or else all are still 0
                self._cumulative_rewards[mover] = 0.0
                self.rewards = dict(zip(self.agents, step.seat_rewards[0].tolist(), strict=False))
                self._accumulate_rewards()
            if episode.is_over:
                self.terminations = dict.fromkeys(self.agents, True)
            self._show(step, offender=mover if episode.is_over and step.illegal.item() else None)

    def _show(self, step: Step, offender: str | None) -> None:
        episode = self._episode
        if episode.is_over:
            last = player_to_move(episode.stepper.states[0], episode.stepper.tables[0])
            self._to_move, self.agent_selection = None, self.possible_agents[last]
        else:
            self._to_move = self.agent_selection = self.possible_agents[step.seats.item()]
        self.infos = infos = _Infos()
        for name in self.agents:
            mask = episode.mask if name == self._to_move else self._no_actions
            infos[name] = {"action_mask": mask.copy(), "illegal": name == offender}
        if episode.settings.is_match:
            for info in infos.values():
                info |= {"scores": step.scores[0].copy(), "points": step.points[0].copy()}
        if self.render_mode == "human":
            self.render()

    def observe(self, agent: str) -> Any:
        """What one seat may know. Its mask is empty unless it is to move."""
        episode = self._episode
        with episode.lock:
            episode.require_ready()
            if agent != self._to_move:  # or else the step has worked it out already
                return episode.observer.wrap(*self._observe(self.view(agent)))
            return episode.observer.wrap(episode.observation.copy(), episode.mask)

    def _observe(self, view: View[Any]) -> tuple[Array, Array]:
        (observation,), (mask,) = self.encoding.observe(view.array)
        if moves := self._episode.settings.history:
            observation = np.append(observation, self.encoding.observe_history(view, moves))
        return observation, mask

    def state(self) -> Array:
        """Every agent's observation, then the one to move, one-hot. It shows all the hands."""
        with self._episode.lock:
            views = [self.view(name) for name in self.possible_agents]
        to_move = np.array([view.seat == view.array["turn"][0] for view in views], np.int8)
        return np.concatenate([*(self._observe(view)[0] for view in views), to_move])

    def view(self, agent: str | None = None) -> View[Any]:
        """What a seat may know, in the form that agents take; by default, the selected one."""
        with self._episode.lock:
            self._episode.require_ready()
            name = one_of("agent", agent or self.agent_selection, self.possible_agents)
            stepper, player = self._episode.stepper, self.possible_agents.index(name)
            return self._episode.view(0, seat_of(stepper.states[0], stepper.tables[0], player))

    def action_to_move(self, action: int) -> Move:
        """The move that a legal action makes now. Its `str()` is its notation."""
        return self.encoding.action_to_move(self.view(), action)

    def move_to_action(self, move: Move | str) -> int:
        """The action for a move, or the text of one, that is legal now."""
        return self.encoding.move_to_action(self.view(), move)

    def render(self) -> Any:
        return self._episode.render(0, self.render_mode, 0 if self._episode.is_over else None)

    def close(self) -> None:
        """There is nothing to release."""

    def __getstate__(self) -> dict[str, Any]:
        """A copy of the whole env lists its masks."""
        return {key: dict(v) if key == "infos" else v for key, v in vars(self).items()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update({key: _Infos(v) if key == "infos" else v for key, v in state.items()})
