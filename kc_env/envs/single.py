"""One game as a Gymnasium environment."""

from typing import Any, ClassVar

import gymnasium

from kc_env.batch.episodes import Step
from kc_env.core.options import valid_seed
from kc_env.envs import CROSS_ID, MATCH_ID, SOLITAIRE_ID
from kc_env.envs.arguments import read_options, reset_options
from kc_env.envs.one_episode import OneEpisode
from kc_env.envs.slot import Slot
from kc_env.envs.starts import FOR_ONE, read_starts

__all__ = ["CrossEnv", "MatchEnv", "SolitaireEnv"]


class _Env(Slot):
    game: ClassVar[str]
    _id: ClassVar[str]
    _episodes: OneEpisode

    def __init__(self, **options: Any) -> None:
        super().__init__(OneEpisode(*read_options(self._id, options)), 0)
        self.observation_space = self._episodes.observer.observation_space()
        self.action_space = self._episodes.observer.action_space()
        settings = self._episodes.settings
        self._is_plain = settings.reward == "win" and not (
            settings.by_seat or settings.observation_key or settings.render_mode
        )

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        """Deal from this seed or the stream's next, or start from `options`' `deck` or `game`."""
        starts = []
        if options is not None:
            starts = read_starts(reset_options(options, FOR_ONE), FOR_ONE, self._episodes.stepper)
        seed = None if seed is None else valid_seed(seed)
        with self._episodes.lock:
            step = self._episodes.start(seed, starts)
            if seed is not None:
                gymnasium.Env.reset(self, seed=seed)  # seeds `np_random`, for wrappers
            return self._show(step)

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        """Make one move. If it ends the turn, the opponents play before this returns."""
        episodes = self._episodes
        with episodes.lock:
            step = episodes.play(action)
            if self._is_plain and not episodes.is_over:  # a short cut for nearly every step
                info = {"action_mask": episodes.mask.copy(), "illegal": False}
                return episodes.observation.copy(), 0.0, False, False, info
            observation, info = self._show(step)
            return observation, step.rewards.item(), episodes.is_over, False, info

    def _show(self, step: Step) -> tuple[Any, dict[str, Any]]:
        episodes, mask = self._episodes, self._episodes.mask.copy()
        info = {"action_mask": mask, "illegal": step.illegal.item(), **episodes.by_seat(step, 0)}
        if self.render_mode == "human":
            self.render()
        return episodes.observer.wrap(episodes.observation.copy(), mask), info


class CrossEnv(_Env):
    """`KingsCorner-v0`: the cross game, against opponents that the environment plays, or oneself.

    Options: those of `CrossRules` (such as `players`, `draw` or `size`), `opponent`, `seat`,
    `reward`, `history`, `encoding`, `illegal`, `observation_key` and `render_mode`.
    """

    game, _id = "cross", CROSS_ID


class MatchEnv(_Env):
    """`KingsCornerMatch-v0`: an episode is a match to `target`. It takes `CrossEnv`'s options."""

    game, _id = "cross", MATCH_ID


class SolitaireEnv(_Env):
    """`KingsCornerSolitaire-v0`: the 4×4 solitaire.

    Options: `win`, `removal`, `reward`, `history`, `encoding`, `illegal`, `observation_key` and
    `render_mode`.
    """

    game, _id = "solitaire", SOLITAIRE_ID
