"""Many games as one Stable-Baselines3 `VecEnv`. Importing this module imports torch."""

from collections.abc import Sequence
from typing import Any, Self

import gymnasium
import numpy as np
from stable_baselines3.common.vec_env.base_vec_env import (
    VecEnv,
    VecEnvIndices,
    VecEnvObs,
    VecEnvStepReturn,
)

from kc_env.batch.episodes import Step
from kc_env.batch.stepper import Stepper
from kc_env.batch.table import CALLER
from kc_env.core.arrays import whole_numbers
from kc_env.core.errors import OptionError, brief
from kc_env.core.histories import Histories
from kc_env.core.options import one_of
from kc_env.core.position import View
from kc_env.envs import GAME_OF_ID
from kc_env.envs.arguments import (
    BATCH_OPTIONS,
    SETTINGS,
    Settings,
    read_launcher,
    read_options,
    read_seeds,
    refuse_unknown,
    reset_options,
)
from kc_env.envs.episodes import FRAMES_PER_SECOND, Episodes
from kc_env.envs.starts import FOR_ONE, read_starts
from kc_env.kernels.jit import Array

__all__ = ["SB3VecEnv"]


class SB3VecEnv(VecEnv):
    """`num_envs` games of any id, with the options that `gymnasium.make` takes.

    It plays as `DummyVecEnv` does over as many single environments. Wrap it in `VecMonitor` to
    have episodes logged.
    """

    def __init__(
        self,
        env_id: str = "KingsCorner-v0",
        num_envs: int = 1,
        *,
        max_episode_steps: int | None = None,
        threads: int = 1,
        **options: Any,
    ) -> None:
        name = env_id.removeprefix("kc_env:") if isinstance(env_id, str) else env_id
        lineup, settings = read_options(one_of("env_id", name, GAME_OF_ID), options, BATCH_OPTIONS)
        launch = read_launcher(threads)
        self._adopt(Episodes.of(lineup, num_envs, settings, launch, max_episode_steps))

    @classmethod
    def from_stepper(cls, stepper: Stepper, *, threads: int = 1, **settings: Any) -> Self:
        """Wrap a stepper of any lineups. The caller moves for player 0 in each."""
        refuse_unknown(settings, [*SETTINGS, "threads"])
        if not isinstance(stepper, Stepper):
            raise OptionError(f"stepper must be a kc_env.stepper.Stepper, not {brief(stepper)}")
        if (stepper.tables["lineup"][:, 0] != CALLER).any():
            raise OptionError("player 0 of every lineup must be None, for the learner")
        env = cls.__new__(cls)
        env._adopt(Episodes(stepper, Settings(**settings), read_launcher(threads)))
        return env

    def _adopt(self, episodes: Episodes) -> None:
        self._episodes = episodes
        self.stepper, self.encoding = episodes.stepper, episodes.encoding
        self.render_mode = episodes.settings.render_mode
        super().__init__(
            episodes.count, episodes.observer.observation_space(), episodes.observer.action_space()
        )
        self.metadata: dict[str, Any] = {**self.metadata, "render_fps": FRAMES_PER_SECOND}

    def reset(self) -> VecEnvObs:
        seeds, options = self._seeds, self._options
        self._reset_seeds()  # first, so that a refused seed or deck is not met again
        self._reset_options()
        if len(options) != self.num_envs:
            raise OptionError(f"set_options needs {self.num_envs} dicts, not {len(options)}")
        given = [
            read_starts(reset_options(each, FOR_ONE), FOR_ONE, self.stepper, range(slot, slot + 1))
            for slot, each in enumerate(options)
        ]
        starts = [each[0] if each else None for each in given]
        episodes = self._episodes
        with episodes.lock:
            episodes.reset(self.stepper.everywhere, read_seeds(seeds, episodes.count), starts)
            step = episodes.look()
        self.reset_infos = [self._first_info(step, game) for game in range(episodes.count)]
        return self._show(step)

    def step_async(self, actions: Array) -> None:
        self._actions = actions

    def step_wait(self) -> VecEnvStepReturn:
        episodes = self._episodes
        with episodes.lock:
            actions = whole_numbers("actions", self._actions, episodes.count)
            step = episodes.step(actions, episodes.blank(), autoreset=True)
            dones = step.terminated | step.truncated
            games = np.flatnonzero(dones)
            last_observations, last_masks = step.observations[games], step.masks[games]
            new = episodes.restart(
                episodes.blank()._replace(observations=step.observations, masks=step.masks)
            )
        infos: list[dict[str, Any]] = [
            {"action_mask": mask, "illegal": False, "TimeLimit.truncated": False}
            for mask in step.masks
        ]
        wrapped = episodes.observer.wrap_each(last_observations, last_masks)
        # As lists, since taking NumPy's scalars one by one is slow.
        flags = step.illegal[games].tolist(), step.terminated[games].tolist()
        endings = zip(games.tolist(), wrapped, last_masks, *flags, strict=True)
        for game, observation, mask, illegal, terminated in endings:
            self.reset_infos[game] = self._first_info(new, game)
            infos[game] = {
                "action_mask": mask,
                "illegal": illegal,
                "TimeLimit.truncated": not terminated,
                "terminal_observation": observation,
            }
        for key, rows in episodes.by_seat(step).items():
            for info, row in zip(infos, rows.tolist() if key == "seat" else rows, strict=True):
                info[key] = row
        return self._show(new), step.rewards, dones, infos

    def _first_info(self, step: Step, game: int) -> dict[str, Any]:
        return {
            "action_mask": step.masks[game],
            "illegal": False,
            **self._episodes.by_seat(step, game),
        }

    def _show(self, step: Step) -> VecEnvObs:
        if self.render_mode == "human":
            self.env_method("render")
        shown: VecEnvObs = self._episodes.observer.wrap(step.observations, step.masks)
        return shown

    def action_masks(self) -> Array:
        """1 for each legal action of each game."""
        masks: Array = self._episodes.look().masks
        return masks

    def view(self, index: int) -> View[Any]:
        """What the learner may know of one game. `encoding` turns its actions into moves."""
        return self._episodes.view(index)

    def views(self) -> Array:
        """The view behind each game's observation, as the array that `choose_batch` takes."""
        return self._episodes.views()

    def histories(self) -> Histories:
        """The same views with all that led to them, as `choose_with_history` takes them."""
        return self._episodes.histories()

    def env_method(
        self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any
    ) -> list[Any]:
        games = self._games(indices)
        if method_name == "action_masks":
            return list(self.action_masks()[games])
        if method_name == "render":
            return [self._episodes.render(game, self.render_mode) for game in games]
        if method_name == "view":
            return [self.view(game) for game in games]
        if method_name in ("action_to_move", "move_to_action"):
            convert = getattr(self.encoding, method_name)
            return [convert(self.view(game), *args, **kwargs) for game in games]
        raise AttributeError(f"the environments have no method {method_name!r}")

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        """The games are not objects of their own, so each reports the batch's attribute."""
        return [getattr(self, attr_name)] * len(self._games(indices))

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        raise AttributeError(f"{attr_name!r} cannot be set: pass options when the env is made")

    def env_is_wrapped(
        self,
        wrapper_class: type[gymnasium.Wrapper[Any, Any, Any, Any]],
        indices: VecEnvIndices = None,
    ) -> list[bool]:
        return [False] * len(self._games(indices))

    def get_images(self) -> Sequence[Array | None]:
        return self.env_method("render")

    def close(self) -> None:
        """There is nothing to release."""

    def _games(self, indices: VecEnvIndices) -> Array:
        if indices is None:
            return self.stepper.everywhere
        games: Array = self.stepper.everywhere[list(self._get_indices(indices))]
        return games
