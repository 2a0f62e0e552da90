"""One game of a batch as a Gymnasium env shows it, whether that batch is of one or of many."""

import os
from dataclasses import replace
from enum import Enum
from typing import Any

import gymnasium
from gymnasium.envs.registration import EnvSpec

from kc_env.core.errors import OptionError
from kc_env.core.position import Move, View
from kc_env.envs.arguments import RENDER_MODES
from kc_env.envs.episodes import FRAMES_PER_SECOND, Episodes
from kc_env.kernels.jit import Array


class PlainSpec:
    """Keeps the paths and devices in Gymnasium's `spec` as text, so that `to_json` works."""

    _spec: EnvSpec | None = None

    @property
    def spec(self) -> EnvSpec | None:
        return self._spec

    @spec.setter
    def spec(self, spec: EnvSpec | None) -> None:
        self._spec = spec and replace(spec, kwargs={k: _plain(v) for k, v in spec.kwargs.items()})


def _plain(value: Any) -> Any:
    if isinstance(value, os.PathLike):
        return os.path.abspath(os.path.expanduser(value))  # noqa: PTH100, PTH111
    if type(value) in (list, tuple):
        return [_plain(each) for each in value]
    if isinstance(value, Enum):
        return value.value
    return str(value) if type(value).__module__ == "torch" else value  # a device


class Slot(PlainSpec, gymnasium.Env[Any, Any]):
    """All that a single env offers but stepping, which is what a vector env's `call` reaches."""

    metadata = {"render_modes": list(RENDER_MODES), "render_fps": FRAMES_PER_SECOND}  # noqa: RUF012

    def __init__(self, episodes: Episodes, index: int) -> None:
        self._episodes, self._index = episodes, index
        self.encoding = episodes.encoding
        self.render_mode = episodes.settings.render_mode

    @property
    def np_random_seed(self) -> int:
        """The seed with which `reset` gives this episode again."""
        return self._episodes.seed_of(self._index)

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> Any:
        raise OptionError('reset the vector env itself, with options={"reset_mask": ...} for some')

    def step(self, action: Any) -> Any:
        raise OptionError("step the vector env itself: its games move together")

    def action_masks(self) -> Array:
        """1 for each legal action, under the name that MaskablePPO looks for."""
        mask: Array = self.encoding.observe(self.views())[1][0]
        return mask

    def view(self) -> View[Any]:
        """What the learner may know, in the form that agents take."""
        return self._episodes.view(self._index)

    def views(self) -> Array:
        """The same as a batch of one, which `choose_batch` takes."""
        return self._episodes.views(slice(self._index, self._index + 1))

    def action_to_move(self, action: int) -> Move:
        """The move that a legal action makes now. Its `str()` is its notation."""
        return self.encoding.action_to_move(self.view(), action)

    def move_to_action(self, move: Move | str) -> int:
        """The action for a move, or the text of one, that is legal now."""
        return self.encoding.move_to_action(self.view(), move)

    def render(self) -> Any:
        return self._episodes.render(self._index, self.render_mode)
