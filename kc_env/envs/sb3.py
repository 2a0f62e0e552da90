"""Many games as one Stable-Baselines3 `VecEnv`. Importing this module imports torch."""

from collections.abc import Sequence
from typing import Any, Self

import gymnasium
from stable_baselines3.common.vec_env.base_vec_env import (
    VecEnv,
    VecEnvIndices,
    VecEnvObs,
    VecEnvStepReturn,
)

from kc_env.batch.stepper import MAX_GAMES, Stepper
from kc_env.batch.table import CALLER
from kc_env.core.errors import OptionError
from kc_env.core.notation import parse_deck
from kc_env.core.options import one_of, whole_number
from kc_env.core.position import View
from kc_env.envs import GAME_OF_ID
from kc_env.envs.arguments import (
    SETTINGS,
    Settings,
    read_options,
    read_seeds,
    refuse_unknown,
    reset_options,
)
from kc_env.envs.batch import FRAMES_PER_SECOND
from kc_env.envs.episodes import BATCH_OPTIONS, Episodes
from kc_env.kernels.jit import Array

__all__ = ["SB3VecEnv"]


class SB3VecEnv(VecEnv):
    """`num_envs` games of either id, with the options that `gymnasium.make` takes.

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
        game = GAME_OF_ID[one_of("env_id", name, GAME_OF_ID)]
        lineup, settings = read_options(game, options, BATCH_OPTIONS)
        stepper = Stepper([(lineup, whole_number("num_envs", num_envs, 1, MAX_GAMES))])
        self._adopt(Episodes(stepper, settings, max_episode_steps, threads))

    @classmethod
    def from_stepper(cls, stepper: Stepper, *, threads: int = 1, **settings: Any) -> Self:
        """Wrap a stepper of any lineups. The caller moves for player 0 in each."""
        refuse_unknown(settings, [*SETTINGS, "threads"])
        if (stepper.tables["lineup"][:, 0] != CALLER).any():
            raise OptionError("player 0 of every lineup must be None, for the learner")
        env = cls.__new__(cls)
        env._adopt(Episodes(stepper, Settings(**settings), None, threads))
        return env

    def _adopt(self, batch: Episodes) -> None:
        self._batch = batch
        self.stepper, self.encoding = batch.stepper, batch.encoding
        self.render_mode = batch.settings.render_mode
        super().__init__(batch.count, batch.observation_space(), batch.action_space())
        self.metadata: dict[str, Any] = {**self.metadata, "render_fps": FRAMES_PER_SECOND}

    def reset(self) -> VecEnvObs:
        seeds, options = self._seeds, self._options
        self._reset_seeds()  # first, so that a refused seed or deck is not met again
        self._reset_options()
        decks = [reset_options(each, ["deck"]).get("deck") for each in options]
        if len(decks) != self.num_envs:
            raise OptionError(f"set_options needs {self.num_envs} dicts, not {len(decks)}")
        self._batch.reset(
            self.stepper.everywhere,
            read_seeds(seeds, self.num_envs),
            [None if deck is None else parse_deck(deck) for deck in decks],
        )
        observations, masks = self._batch.observe()
        self.reset_infos = [{"action_mask": mask, "illegal": False} for mask in masks]
        return self._show(observations, masks)

    def step_async(self, actions: Array) -> None:
        self._actions = actions

    def step_wait(self) -> VecEnvStepReturn:
        batch = self._batch
        rewards, terminated, _, illegal = batch.step(self._actions)
        dones = batch.done.copy()
        games, last_observations, last_masks = batch.restart()
        observations, masks = batch.observe()
        infos: list[dict[str, Any]] = [
            {"action_mask": mask, "illegal": False, "TimeLimit.truncated": False} for mask in masks
        ]
        for game, observation, mask in zip(games, last_observations, last_masks, strict=True):
            self.reset_infos[game] = {"action_mask": masks[game], "illegal": False}
            infos[game] = {
                "action_mask": mask,
                "illegal": bool(illegal[game]),
                "TimeLimit.truncated": not terminated[game],
                "terminal_observation": batch.wrap(observation, mask),
            }
        return self._show(observations, masks), rewards, dones, infos

    def _show(self, observations: Array, masks: Array) -> VecEnvObs:
        if self.render_mode == "human":
            self.env_method("render")
        shown: VecEnvObs = self._batch.wrap(observations, masks)
        return shown

    def action_masks(self) -> Array:
        """1 for each legal action of each game."""
        return self._batch.observe()[1]

    def view(self, index: int) -> View[Any]:
        """What the learner may know of one game. `encoding` turns its actions into moves."""
        return self._batch.view(index)

    def env_method(
        self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any
    ) -> list[Any]:
        games = self._games(indices)
        if method_name == "action_masks":
            return list(self.action_masks()[games])
        if method_name == "render":
            return [self._batch.render(game) for game in games]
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
