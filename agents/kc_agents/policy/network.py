"""The policy network, on NumPy. `kc_training.learner.networks` is its twin in torch.

A residual trunk reads the position. A small scorer, shared by all moves, reads each move together
with the trunk's summary and gives its logit. A last head gives the seat's chance to win.
A network that sees the scores also judges a match between its games, from the totals alone.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from kc_agents.policy.features.cross import standings
from kc_agents.policy.features.versions import FIRST, FeatureSet, feature_set
from kc_env.cross.rules import MAX_SEATS
from kc_env.kernels.jit import Array

ARCHITECTURE = "move-scorer"
_STANDING_WIDTH = 64


@dataclass(frozen=True)
class Shape:
    width: int = 128
    depth: int = 2
    move_width: int = 64

    def layers(self, features: FeatureSet) -> dict[str, tuple[int, int]]:
        """The outputs and inputs of each linear layer."""
        judge = {
            "standing": (_STANDING_WIDTH, standings.SIZE),
            "standing_logit": (1, _STANDING_WIDTH),
        }
        return {
            "position": (self.width, features.position.size),
            **{f"trunk{i}": (self.width, self.width) for i in range(self.depth)},
            "chance": (1, self.width),
            "context": (self.move_width, self.width),
            "move": (self.move_width, features.move.size),
            "scorer": (self.move_width, self.move_width),
            "logit": (1, self.move_width),
            **(judge if features.sees_scores else {}),
        }


@dataclass(frozen=True, eq=False)
class Network:
    """`tensors` holds `<layer>.weight` and `<layer>.bias` for each of the shape's layers."""

    game: str
    shape: Shape
    tensors: Mapping[str, Array]
    encoding: str = FIRST
    """The name of the features that it reads."""

    @property
    def features(self) -> FeatureSet:
        return feature_set(self.game, self.encoding)

    def summarise(self, positions: Array) -> Array:
        summary = _relu(self._layer("position", positions))
        for i in range(self.shape.depth):
            summary += _relu(self._layer(f"trunk{i}", summary))
        return summary

    def logits(self, summaries: Array, rows: Array, owners: Array) -> Array:
        """A logit for each move's row; `owners` says which summary goes with it."""
        hidden = self._layer("move", rows)
        hidden += self._layer("context", summaries)[owners]
        return self._layer("logit", _relu(self._layer("scorer", _relu(hidden))))[:, 0]

    def chances(self, summaries: Array) -> Array:
        chances: Array = 0.5 + 0.5 * np.tanh(self._layer("chance", summaries)[:, 0] / 2)
        return chances

    def match_chances(self, states: Array) -> Array:
        """For finished games of a match, each seat's chance to win it: exact if it is decided."""
        following, won = states.copy(), np.empty(len(states), np.int64)
        standings.score_games(following, won)
        rows, logits = standings.describe(following)
        logits += self._layer("standing_logit", _relu(self._layer("standing", rows)))[..., 0]
        odds = np.exp(logits - logits.max(axis=1, keepdims=True))
        seats, players = np.arange(MAX_SEATS), states["players"][:, None]
        next_seats = np.where(seats < players, (seats - 1) % players, seats)
        odds = np.where(
            won[:, None], won[:, None] >> seats & 1, np.take_along_axis(odds, next_seats, 1)
        )
        chances: Array = odds / odds.sum(axis=1, keepdims=True)
        return chances

    def _layer(self, name: str, inputs: Array) -> Array:
        outputs: Array = inputs @ self.tensors[f"{name}.weight"].T
        outputs += self.tensors[f"{name}.bias"]
        return outputs


def _relu(values: Array) -> Array:
    np.maximum(values, 0, out=values)
    return values
