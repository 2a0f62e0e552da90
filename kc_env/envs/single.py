"""One game as a Gymnasium environment."""

from typing import Any, ClassVar

import gymnasium
from gymnasium.error import ResetNeeded

from kc_env.batch.stepper import Stepper
from kc_env.core.notation import parse_deck
from kc_env.core.options import valid_seed
from kc_env.core.position import Move, View
from kc_env.encodings.encoding import read_action
from kc_env.envs.arguments import RENDER_MODES, read_options, reset_options
from kc_env.envs.batch import FRAMES_PER_SECOND, Batch
from kc_env.kernels.jit import Array

__all__ = ["CrossEnv", "SolitaireEnv"]


class _Env(gymnasium.Env[Any, Any]):
    metadata = {"render_modes": list(RENDER_MODES), "render_fps": FRAMES_PER_SECOND}  # noqa: RUF012
    game: ClassVar[str]

    def __init__(self, **options: Any) -> None:
        lineup, settings = read_options(self.game, options)
        self._batch = Batch(Stepper([(lineup, 1)]), settings)
        self._is_over = False
        self.encoding = self._batch.encoding
        self.render_mode = settings.render_mode
        self.observation_space = self._batch.observation_space()
        self.action_space = self._batch.action_space()

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        """Deal the game of this seed, or of `options["deck"]`, or else the next of the stream."""
        batch = self._batch
        deck = reset_options(options, ["deck"]).get("deck")
        if seed is None and deck is None and self._is_over:
            batch.redeal(batch.stepper.everywhere)
        else:
            seed = None if seed is None else valid_seed(seed)
            decks = [] if deck is None else [parse_deck(deck)]
            batch.reset(batch.stepper.everywhere, [seed], decks)
            super().reset(seed=seed)
        self._is_over = False
        return self._show(illegal=False)

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        """Make one move. If it ends the turn, the opponents play before this returns."""
        batch = self._batch
        if self._is_over:
            raise ResetNeeded("the game is over: call reset() first")
        batch.actions[0] = read_action(action, self.encoding.actions)
        observation, info = self._show(batch.play() is not None)
        self._is_over = batch.stepper.states["ending"].item() != 0
        return observation, batch.stepper.rewards.item(), self._is_over, False, info

    def _show(self, illegal: bool) -> tuple[Any, dict[str, Any]]:
        observations, masks = self._batch.observe()
        if self.render_mode == "human":
            self.render()
        mask = masks[0]
        return self._batch.wrap(observations[0], mask), {"action_mask": mask, "illegal": illegal}

    def action_masks(self) -> Array:
        """1 for each legal action, under the name that MaskablePPO looks for."""
        mask: Array = self._batch.observe()[1][0]
        return mask

    def view(self) -> View[Any]:
        """What the learner may know, in the form that agents take."""
        return self._batch.view(0)

    def action_to_move(self, action: int) -> Move:
        """The move that a legal action makes now. Its `str()` is its notation."""
        return self.encoding.action_to_move(self.view(), action)

    def move_to_action(self, move: Move | str) -> int:
        """The action for a move, or the text of one, that is legal now."""
        return self.encoding.move_to_action(self.view(), move)

    def render(self) -> Any:
        return self._batch.render(0)


class CrossEnv(_Env):
    """`KingsCorner-v0`: one seat of the cross game, against opponents that the environment plays.

    Options: `players`, `opponent`, `seat`, `draw`, `kings`, `encoding`, `illegal`,
    `observation_key` and `render_mode`.
    """

    game = "cross"


class SolitaireEnv(_Env):
    """`KingsCornerSolitaire-v0`: the 4×4 solitaire.

    Options: `win`, `removal`, `encoding`, `illegal`, `observation_key` and `render_mode`.
    """

    game = "solitaire"
