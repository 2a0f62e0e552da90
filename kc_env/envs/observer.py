"""An environment's spaces, and its observations in the form that the spaces describe."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from gymnasium import spaces

from kc_env.catalog import spec
from kc_env.encodings.encoding import Encoding
from kc_env.envs.arguments import Settings
from kc_env.kernels.jit import Array

_TIANSHOU_KEY = "obs"
MASK_KEYS = ("action_mask", "mask")


class Observer:
    """An encoding's entries, then those of the last moves, with the mask beside them if asked."""

    def __init__(self, game: str, settings: Settings) -> None:
        self.encoding = Encoding(game, settings.encoding, match=settings.is_match)
        self._key = settings.observation_key
        self._history_size = settings.history * spec(game).history.WIDTH
        self.size, self.actions = self.encoding.size + self._history_size, self.encoding.actions

    @property
    def high(self) -> Array:
        return np.append(self.encoding.high, np.ones(self._history_size, np.int8))

    def action_space(self) -> spaces.Discrete[np.int64]:
        return spaces.Discrete(self.actions)

    def observation_space(self) -> spaces.Space[Any]:
        box = spaces.Box(0, self.high, dtype=np.int8)
        if self._key is None:
            return box
        if self._key == _TIANSHOU_KEY:
            return spaces.Dict({self._key: box, "mask": spaces.Box(0, 1, (self.actions,), bool)})
        return spaces.Dict(
            {self._key: box, "action_mask": spaces.Box(0, 1, (self.actions,), np.int8)}
        )

    def wrap(self, observations: Any, masks: Any) -> Any:
        """Observations in the form that `observation_space` describes."""
        if self._key is None:
            return observations
        if self._key == _TIANSHOU_KEY:  # its policies negate the mask with `~`
            return {self._key: observations, "mask": masks != 0}
        own_masks = masks.copy() if isinstance(masks, np.ndarray) else masks.clone()
        return {self._key: observations, "action_mask": own_masks}

    def wrap_each(self, observations: Array, masks: Array) -> Iterable[Any]:
        """The same, game by game."""
        return observations if self._key is None else map(self.wrap, observations, masks)
