"""The policy network, on NumPy. `kc_training.learner.networks` is its twin in torch.

A residual trunk reads the position. A small scorer, shared by all moves, reads each move together
with the trunk's summary and gives its logit. A last head gives the seat's chance to win.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from kc_agents.policy.features.versions import FIRST, FeatureSet, feature_set
from kc_env.kernels.jit import Array

ARCHITECTURE = "move-scorer"


@dataclass(frozen=True)
class Shape:
    width: int = 128
    depth: int = 2
    move_width: int = 64

    def layers(self, features: FeatureSet) -> dict[str, tuple[int, int]]:
        """The outputs and inputs of each linear layer."""
        return {
            "position": (self.width, features.position.size),
            **{f"trunk{i}": (self.width, self.width) for i in range(self.depth)},
            "chance": (1, self.width),
            "context": (self.move_width, self.width),
            "move": (self.move_width, features.move.size),
            "scorer": (self.move_width, self.move_width),
            "logit": (1, self.move_width),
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

    def _layer(self, name: str, inputs: Array) -> Array:
        outputs: Array = inputs @ self.tensors[f"{name}.weight"].T
        outputs += self.tensors[f"{name}.bias"]
        return outputs


def _relu(values: Array) -> Array:
    np.maximum(values, 0, out=values)
    return values
