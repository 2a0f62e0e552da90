"""What a learner is shown of a stepper's games: the spaces, and the arrays that fill them."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from gymnasium import spaces

from kc_env.batch.stepper import Stepper
from kc_env.encodings import history
from kc_env.encodings.encoding import Encoding
from kc_env.envs.arguments import Settings
from kc_env.kernels.jit import Array

_TIANSHOUS_KEY = "obs"
MASK_KEYS = ("action_mask", "mask")


class Observer:
    """An encoding's entries, then those of the last moves, with the mask beside them if asked."""

    def __init__(self, game: str, settings: Settings) -> None:
        self.encoding = Encoding(game, settings.encoding, match=settings.is_match)
        self._key, self._game = settings.observation_key, game
        self._remembered = settings.history * history.rows(game).shape[1] if settings.history else 0
        self.size, self.actions = self.encoding.size + self._remembered, self.encoding.actions
        self.adds_entries = settings.is_match or settings.history > 0

    @property
    def high(self) -> Array:
        return np.append(self.encoding.high, np.ones(self._remembered, np.int8))

    def action_space(self) -> spaces.Discrete[np.int64]:
        return spaces.Discrete(self.actions)

    def observation_space(self) -> spaces.Space[Any]:
        box = spaces.Box(0, self.high, dtype=np.int8)
        if self._key is None:
            return box
        if self._key == _TIANSHOUS_KEY:
            return spaces.Dict({self._key: box, "mask": spaces.Box(0, 1, (self.actions,), bool)})
        return spaces.Dict(
            {self._key: box, "action_mask": spaces.Box(0, 1, (self.actions,), np.int8)}
        )

    def wrap(self, observations: Array, masks: Array) -> Any:
        """Observations in the form that `observation_space` describes."""
        if self._key is None:
            return observations
        if self._key == _TIANSHOUS_KEY:  # its policies negate the mask with `~`
            return {self._key: observations, "mask": masks.astype(bool)}
        return {self._key: observations, "action_mask": masks.copy()}

    def wrap_each(self, observations: Array, masks: Array) -> Iterable[Any]:
        """The same, game by game."""
        return observations if self._key is None else map(self.wrap, observations, masks)

    def blanks(self, count: int) -> tuple[Array, Array]:
        """Room for this many observations and masks."""
        return np.empty((count, self.size), np.int8), np.empty((count, self.actions), np.int8)

    def write(
        self,
        stepper: Stepper,
        games: slice | Array,
        views: Array,
        observations: Array,
        masks: Array,
    ) -> None:
        """Fill in what these views, one of each of `games`, show."""
        self.encoding.observe_into(views, observations, masks)
        self.add_history(stepper, games, views, observations)

    def add_history(
        self, stepper: Stepper, games: slice | Array, views: Array, observations: Array
    ) -> None:
        """Fill in the entries that follow the encoding's, if there are any."""
        if self._remembered:
            history.observe_all(
                stepper.states[games],
                stepper.tables[games],
                views,
                stepper.log[games],
                history.rows(self._game),
                observations,
                self.encoding.size,
            )
