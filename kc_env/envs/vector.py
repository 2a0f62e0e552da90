"""Many games as one native Gymnasium vector environment, in NumPy's arrays or in tensors."""

import traceback
from collections.abc import Sequence
from numbers import Integral
from typing import Any, ClassVar

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from gymnasium.wrappers.vector import NormalizeObservation, NormalizeReward, RecordEpisodeStatistics

from kc_env.batch.episodes import Step
from kc_env.catalog import GAMES
from kc_env.core.arrays import as_array
from kc_env.core.errors import OptionError, brief
from kc_env.core.histories import Histories
from kc_env.core.options import one_of
from kc_env.core.position import View
from kc_env.envs import CROSS_ID, MATCH_ID, SOLITAIRE_ID
from kc_env.envs.arguments import (
    BATCH_OPTIONS,
    SETTINGS,
    read_launcher,
    read_options,
    read_seeds,
    reset_options,
)
from kc_env.envs.episodes import Episodes
from kc_env.envs.slot import PlainSpec, Slot
from kc_env.envs.starts import FOR_EACH, FOR_ONE, read_starts
from kc_env.kernels.jit import Array

__all__ = ["CrossVectorEnv", "MatchVectorEnv", "SolitaireVectorEnv"]

_STARTS = FOR_ONE + FOR_EACH
_FIXED = {
    *(name for game in GAMES.values() for name in game.rules.option_names()),
    *("opponent", "seat", "target", *SETTINGS, *BATCH_OPTIONS),
} - {"render_mode"}
_LOWER_NUM_ENVS = "the games do not fit, so lower num_envs"
_FOR_NUMPY_ONLY = (NormalizeObservation, NormalizeReward, RecordEpisodeStatistics)


class _VectorEnv(PlainSpec, VectorEnv[Any, Any, Any]):
    game: ClassVar[str]
    _id: ClassVar[str]

    def __init__(
        self,
        num_envs: int = 1,
        *,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        max_episode_steps: int | None = None,
        threads: int = 1,
        device: Any = None,
        **options: Any,
    ) -> None:
        if not isinstance(autoreset_mode, AutoresetMode):
            names = [mode.value for mode in AutoresetMode]
            autoreset_mode = AutoresetMode(one_of("autoreset_mode", autoreset_mode, names))
        lineup, settings = read_options(
            self._id, options, [*BATCH_OPTIONS, "autoreset_mode", "device"]
        )
        self._launch = launch = read_launcher(threads, device)
        self.device = getattr(launch, "device", None)
        with launch.needing_memory(_LOWER_NUM_ENVS):
            self._episodes = episodes = Episodes.of(
                lineup, num_envs, settings, launch, max_episode_steps
            )
        self.num_envs, self.autoreset_mode = episodes.count, autoreset_mode
        self._everywhere = launch.to_device(np.ones(self.num_envs, bool))
        self._slots: list[Slot] = []
        self._first_seed: int | None = None
        self.encoding, self.render_mode = episodes.encoding, settings.render_mode
        self.metadata = {"autoreset_mode": autoreset_mode, **Slot.metadata}
        self.single_observation_space = episodes.observer.observation_space()
        self.single_action_space = episodes.observer.action_space()
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)

    @property
    def np_random_seed(self) -> Any:
        """The one number that `reset` was last given, or else the seed of each game's episode."""
        if self._first_seed is not None:
            return self._first_seed
        return tuple(map(self._episodes.download().seed_of, range(self.num_envs)))

    def reset(
        self,
        *,
        seed: int | Sequence[int | None] | None = None,
        options: dict[str, Any] | None = None,
    ) -> tuple[Any, dict[str, Any]]:
        """Deal game `i` from `seed + i`.

        The options are `reset_mask`, a `deck` or a `game` for all, and `decks` or `games`.
        """
        if self.device is not None:
            self._refuse_numpy_wrappers()
        given = reset_options(options, [*_STARTS, "reset_mask"])
        chosen = self._read_reset_mask(given.get("reset_mask"))
        games, seeds = np.flatnonzero(chosen), read_seeds(seed, self.num_envs)
        starts, listed = read_starts(given, _STARTS, self._episodes.stepper), games.tolist()
        with self._episodes.lock, self._launch.needing_memory(_LOWER_NUM_ENVS):
            self._episodes.reset(
                games,
                [seeds[game] for game in listed],
                starts and [starts[game] for game in listed],
            )
            super().reset(seed=seeds[0])
            self._first_seed = seeds[0] if isinstance(seed, Integral) else None
            return self._show(self._episodes.look(), self._launch.to_device(chosen))

    def _read_reset_mask(self, mask: Any) -> Array:
        if mask is None:
            return np.ones(self.num_envs, bool)
        chosen = as_array(self._launch.to_host(mask))
        if chosen.shape != (self.num_envs,) or chosen.dtype != bool:
            raise OptionError(f"reset_mask must be {self.num_envs} booleans, not {brief(mask)}")
        return chosen.copy()

    def _refuse_numpy_wrappers(self) -> None:
        """They would fail obscurely on tensors. An env knows its wrapper only as its caller."""
        for frame, _ in traceback.walk_stack(None):
            caller: Any = frame.f_locals.get("self")
            if type(caller) in _FOR_NUMPY_ONLY and caller.env is self:
                raise OptionError(
                    f"{type(caller).__name__} cannot take tensors: make the env without `device`, "
                    "and put gymnasium.wrappers.vector.NumpyToTorch around the other wrappers"
                )

    def step(self, actions: Any) -> tuple[Any, Any, Any, Any, dict[str, Any]]:
        """Make one move in every game, and then the opponents' replies."""
        episodes, mode = self._episodes, self.autoreset_mode
        with episodes.lock:
            actions = self._launch.whole_numbers("actions", actions, self.num_envs)
            step = episodes.step(actions, episodes.blank(), mode is not AutoresetMode.DISABLED)
            if mode is AutoresetMode.SAME_STEP:
                observations, infos = self._restart(step)
            else:
                observations, infos = self._show(step, self._everywhere)
        return observations, step.rewards, step.terminated, step.truncated, infos

    def _restart(self, step: Step) -> tuple[Any, dict[str, Any]]:
        """Show the next episode of each game that is done, and its last step as `final_*`."""
        episodes, copy, done = self._episodes, self._launch.copy, step.terminated | step.truncated
        if self.device is not None:  # a tensor can hold no None, so every game has a row
            last = Step(*map(copy, step))
            final_obs = episodes.observer.wrap(last.observations, last.masks)
        elif len(games := np.flatnonzero(done)):
            last, final_obs = self._last_steps(step, games)
        else:
            return self._show(step, self._everywhere)
        final = {"final_obs": final_obs, "final_info": self._infos(last, done)}
        # The rewards and points stay those of the step, so the new episodes' are written elsewhere.
        shown = ("observations", "masks", "illegal", "seats", "scores")
        episodes.restart(episodes.blank()._replace(**{name: getattr(step, name) for name in shown}))
        observations, infos = self._show(step, self._everywhere)
        return observations, infos | final | {"_final_obs": done, "_final_info": copy(done)}

    def _last_steps(self, step: Step, games: Array) -> tuple[Step, Array]:
        """As `SyncVectorEnv` gives them: 0 for the other games, and observations as objects."""
        last, names = {}, ["masks", "illegal"]
        if self._episodes.settings.by_seat:
            names += ["seats", "seat_rewards", "scores", "points"]
        for name in names:
            rows = getattr(step, name)
            last[name] = np.zeros(rows.shape, rows.dtype)
            last[name][games] = rows[games]
        wrapped = self._episodes.observer.wrap_each(step.observations[games], step.masks[games])
        final_obs = np.empty(self.num_envs, object)  # of None
        final_obs[games] = np.fromiter(wrapped, object, len(games))
        return step._replace(**last), final_obs

    def _show(self, step: Step, present: Any) -> tuple[Any, dict[str, Any]]:
        if self.render_mode == "human":
            self.render()
        observations = self._episodes.observer.wrap(step.observations, step.masks)
        return observations, self._infos(step, present)

    def _infos(self, step: Step, present: Any) -> dict[str, Any]:
        """As in Gymnasium, each key has a `_key` that marks the games which have a value."""
        copy = self._launch.copy
        infos = {
            "action_mask": step.masks,
            "_action_mask": copy(present),
            "illegal": step.illegal,
            "_illegal": copy(present),
        }
        for key, rows in self._episodes.by_seat(step).items():
            infos[key], infos[f"_{key}"] = rows, copy(present)
        return infos

    def action_masks(self) -> Any:
        """1 for each legal action of each game."""
        return self._episodes.look().masks

    def view(self, index: int) -> View[Any]:
        """What the learner may know of one game. `encoding` turns its actions into moves."""
        return self._episodes.download().view(index)

    def views(self) -> Array:
        """The view behind each game's observation, as the array that `choose_batch` takes."""
        return self._episodes.download().views()

    def histories(self) -> Histories:
        """The same views with all that led to them, as `choose_with_history` takes them."""
        return self._episodes.download().histories()

    def render(self) -> tuple[Any, ...]:
        return self.call("render")

    def call(self, name: str, *args: Any, **kwargs: Any) -> tuple[Any, ...]:
        """For each game, what a single env's method returns, or the value of its attribute."""
        with self._episodes.download().lock:
            found = [getattr(slot, name) for slot in self._each_slot()]
            return tuple(each(*args, **kwargs) if callable(each) else each for each in found)

    def get_attr(self, name: str) -> tuple[Any, ...]:
        return self.call(name)

    def set_attr(self, name: str, values: Any) -> None:
        """Give each game an attribute, from a list with a value for each, or from one for all."""
        if name in _FIXED:
            raise OptionError(f"{name} cannot be set: pass options when the env is made")
        if not isinstance(values, list | tuple):
            values = [values] * self.num_envs
        if len(values) != self.num_envs:
            raise OptionError(
                f"values must be a list or tuple with one for each of {self.num_envs:,} "
                f"environments, not {len(values):,}"
            )
        for slot, value in zip(self._each_slot(), values, strict=True):
            setattr(slot, name, value)

    def _each_slot(self) -> list[Slot]:
        """They are made on demand, since a large batch seldom needs an object for each game."""
        for index in range(len(self._slots), self.num_envs):
            slot = Slot(self._episodes, index)
            slot.observation_space = self.single_observation_space
            slot.action_space, slot._spec = self.single_action_space, self.spec
            self._slots.append(slot)
        return self._slots


class CrossVectorEnv(_VectorEnv):
    """`KingsCorner-v0` in bulk. It takes `CrossEnv`'s options as well."""

    game, _id = "cross", CROSS_ID


class MatchVectorEnv(_VectorEnv):
    """`KingsCornerMatch-v0` in bulk. It takes `MatchEnv`'s options as well."""

    game, _id = "cross", MATCH_ID


class SolitaireVectorEnv(_VectorEnv):
    """`KingsCornerSolitaire-v0` in bulk. It takes `SolitaireEnv`'s options as well."""

    game, _id = "solitaire", SOLITAIRE_ID
