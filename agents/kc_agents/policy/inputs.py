"""A batch of views as a network reads it, in the form that users get."""

from dataclasses import dataclass
from typing import Any, Self, TypeAlias

import numpy as np

from kc_agents.policy.choices import candidates, describe
from kc_agents.policy.features.versions import FeatureSet
from kc_env.core.arrays import valid_views
from kc_env.core.position import View
from kc_env.kernels.jit import Array

Views: TypeAlias = Array | View[Any] | list[Any] | tuple[View[Any], ...]
"""An array of views, one view, or a list of them."""


@dataclass(frozen=True, eq=False)
class Features:
    """A row of numbers for each view, and one for each of its candidate moves.

    The rows of `moves` are those of the first view, then those of the second, and so on.
    """

    positions: Array
    moves: Array
    counts: Array
    """How many rows of `moves` each view has: at least one."""
    codes: Array
    """The move that each row of `moves` stands for."""
    position_fields: dict[str, slice]
    """Which columns of `positions` hold each field, by its name."""
    move_fields: dict[str, slice]
    version: str

    @classmethod
    def _of(cls, features: FeatureSet, views: Views) -> Self:
        batch = valid_views(features.game, as_batch(views), to_move=True)
        choices = candidates(features.game, batch)
        positions, moves = describe(features, batch, choices)
        fields = dict(features.position.slices), dict(features.move.slices)
        return cls(positions, moves, choices.counts, choices.moves, *fields, features.name)

    @property
    def owners(self) -> Array:
        """For each row of `moves`, the row of `positions` that it belongs to."""
        return np.repeat(np.arange(len(self.counts)), self.counts)


def as_batch(views: Views) -> object:
    """Views of one game as an array. Anything else is left for `valid_views` to refuse."""
    if isinstance(views, View):
        return views.array
    kinds = {type(view) for view in views} if isinstance(views, list | tuple) else set()
    if len(kinds) == 1 and issubclass(kinds.pop(), View):
        return np.concatenate([view.array for view in views], dtype=views[0].array.dtype)
    return views


def as_single_games(views: Array) -> Array:
    """The views without their match, for a policy that does not play for it."""
    views = views.copy()
    views["target"] = views["scores"] = 0
    return views
