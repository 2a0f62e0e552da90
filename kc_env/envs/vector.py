"""Many games as one native Gymnasium vector environment."""

from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np
from gymnasium.error import ResetNeeded
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from kc_env.batch.stepper import MAX_GAMES, Stepper
from kc_env.core.errors import OptionError, brief
from kc_env.core.notation import parse_deck
from kc_env.core.options import one_of, whole_number
from kc_env.core.position import View
from kc_env.envs.arguments import RENDER_MODES, read_options, read_seeds, reset_options
from kc_env.envs.batch import FRAMES_PER_SECOND
from kc_env.envs.episodes import BATCH_OPTIONS, Episodes
from kc_env.kernels.jit import Array

__all__ = ["CrossVectorEnv", "SolitaireVectorEnv"]


class _VectorEnv(VectorEnv[Any, Any, Array]):
    game: ClassVar[str]

    def __init__(
        self,
        num_envs: int = 1,
        *,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        max_episode_steps: int | None = None,
        threads: int = 1,
        **options: Any,
    ) -> None:
        self.num_envs = whole_number("num_envs", num_envs, 1, MAX_GAMES)
        if not isinstance(autoreset_mode, AutoresetMode):
            names = [mode.value for mode in AutoresetMode]
            autoreset_mode = AutoresetMode(one_of("autoreset_mode", autoreset_mode, names))
        lineup, settings = read_options(self.game, options, [*BATCH_OPTIONS, "autoreset_mode"])
        stepper = Stepper([(lineup, self.num_envs)])
        self._batch = Episodes(stepper, settings, max_episode_steps, threads)
        self.autoreset_mode = autoreset_mode
        self._waits = autoreset_mode is AutoresetMode.DISABLED
        self._restarts_at_once = autoreset_mode is AutoresetMode.SAME_STEP
        self._everywhere = np.ones(self.num_envs, bool)
        self.encoding = self._batch.encoding
        self.render_mode = settings.render_mode
        self.metadata = {
            "autoreset_mode": autoreset_mode,
            "render_modes": list(RENDER_MODES),
            "render_fps": FRAMES_PER_SECOND,
        }
        self.single_observation_space = self._batch.observation_space()
        self.single_action_space = self._batch.action_space()
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)

    def reset(
        self,
        *,
        seed: int | Sequence[int | None] | None = None,
        options: dict[str, Any] | None = None,
    ) -> tuple[Any, dict[str, Any]]:
        """Deal game `i` from `seed + i`. The options are `reset_mask`, and one `deck` for all."""
        given = reset_options(options, ["deck", "reset_mask"])
        chosen = self._read_reset_mask(given.get("reset_mask"))
        games, seeds = np.flatnonzero(chosen), read_seeds(seed, self.num_envs)
        decks = [] if given.get("deck") is None else [parse_deck(given["deck"])] * len(games)
        if len(games):
            self._batch.reset(games, [seeds[game] for game in games.tolist()], decks)
        super().reset(seed=seeds[0])
        return self._show(np.zeros(self.num_envs, bool), chosen)

    def _read_reset_mask(self, mask: Any) -> Array:
        chosen = self._everywhere if mask is None else np.array(mask)
        if chosen.shape != (self.num_envs,) or chosen.dtype != bool:
            raise OptionError(f"reset_mask must be {self.num_envs} booleans, not {brief(mask)}")
        return chosen

    def step(self, actions: Any) -> tuple[Any, Array, Array, Array, dict[str, Any]]:
        """Make one move in every game, and then the opponents' replies."""
        batch = self._batch
        if self._waits and batch.done.any():
            raise ResetNeeded(
                f"game {np.argmax(batch.done)} is over and autoreset is disabled: "
                'call reset(options={"reset_mask": terminated | truncated}) first'
            )
        seen = None if self._restarts_at_once else batch.blanks()
        rewards, terminated, truncated, illegal = batch.step(actions, seen)
        if self._restarts_at_once and batch.done.any():
            final = self._restart(illegal)
            observations, infos = self._show(np.zeros_like(illegal), self._everywhere)
            infos |= final
        else:
            observations, infos = self._show(illegal, self._everywhere, seen)
        return observations, rewards, terminated, truncated, infos

    def _restart(self, illegal: Array) -> dict[str, Any]:
        done = self._batch.done.copy()
        games, observations, masks = self._batch.restart()
        final_obs = np.empty(self.num_envs, object)  # of None
        final_obs[games] = np.fromiter(map(self._batch.wrap, observations, masks), object)
        final_masks = np.zeros((self.num_envs, self.encoding.actions), np.int8)
        final_masks[games] = masks
        final_info = _infos(final_masks, illegal, done)
        return {
            "final_obs": final_obs,
            "_final_obs": done,
            "final_info": final_info,
            "_final_info": done.copy(),
        }

    def _show(
        self, illegal: Array, present: Array, seen: tuple[Array, Array] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        observations, masks = seen or self._batch.observe()
        if self.render_mode == "human":
            self.render()
        return self._batch.wrap(observations, masks), _infos(masks, illegal, present)

    def action_masks(self) -> Array:
        """1 for each legal action of each game."""
        return self._batch.observe()[1]

    def view(self, index: int) -> View[Any]:
        """What the learner may know of one game. `encoding` turns its actions into moves."""
        return self._batch.view(index)

    def render(self) -> tuple[Any, ...]:
        return tuple(self._batch.render(game) for game in range(self.num_envs))


def _infos(masks: Array, illegal: Array, present: Array) -> dict[str, Any]:
    """Each key has a `_key` companion that says which games it speaks of."""
    return {
        "action_mask": masks,
        "_action_mask": present.copy(),
        "illegal": illegal,
        "_illegal": present.copy(),
    }


class CrossVectorEnv(_VectorEnv):
    """`KingsCorner-v0` in bulk. It takes `CrossEnv`'s options as well."""

    game = "cross"


class SolitaireVectorEnv(_VectorEnv):
    """`KingsCornerSolitaire-v0` in bulk. It takes `SolitaireEnv`'s options as well."""

    game = "solitaire"
