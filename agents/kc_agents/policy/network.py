"""The policy network for playing, on NumPy. `module` has the same network in torch.

A residual trunk reads the position. A small scorer, shared by all moves, reads each move together
with the trunk's summary and gives its logit. A last head gives the seat's chance to win.
A network that sees the scores also judges a match between its games, from the totals alone.
"""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

import numpy as np

from kc_agents.policy.features.cross import standings
from kc_agents.policy.features.versions import FIRST, FeatureSet, feature_set
from kc_agents.policy.sizes import FULL_SIZE_ONLY, Sizes
from kc_agents.policy.sparse import SparseLayer
from kc_env.core.errors import AgentError
from kc_env.kernels.jit import Array

ARCHITECTURE = "move-scorer"
_STANDING_WIDTH = 64
_BATCH_BYTES = 16_000_000  # more than the layers of a batch take together
_HEADS = {"logit", "chance", "standing_logit"}


@dataclass(frozen=True)
class Shape:
    width: int = 128
    depth: int = 2
    move_width: int = 64

    def layers(self, features: FeatureSet) -> dict[str, tuple[int, int]]:
        """The outputs and inputs of each linear layer."""
        for_matches = {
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
            **(for_matches if features.sees_scores else {}),
        }


@dataclass(frozen=True, eq=False)
class Network:
    """`tensors` holds `<layer>.weight` and `<layer>.bias` for each of the shape's layers."""

    game: str
    shape: Shape
    tensors: Mapping[str, Array]
    encoding: str = FIRST
    """The name of the features that it reads."""
    sizes: Sizes = FULL_SIZE_ONLY

    @property
    def features(self) -> FeatureSet:
        return feature_set(self.game, self.encoding)

    @cached_property
    def knows_matches(self) -> bool:
        """Whether it was trained on matches. A run without them leaves those layers at zero."""
        return self.features.sees_scores and bool(self.tensors["standing.weight"].any())

    def first_mismatch(self) -> str | None:
        """The name of a tensor that is missing, extra or of the wrong size, if there is one."""
        wanted: dict[str, tuple[int, ...]] = {}
        for layer, (outputs, inputs) in self.shape.layers(self.features).items():
            wanted |= {f"{layer}.weight": (outputs, inputs), f"{layer}.bias": (outputs,)}
        found = {name: tensor.shape for name, tensor in self.tensors.items()}
        return min((name for name, _ in wanted.items() ^ found.items()), default=None)

    def summarise(self, positions: Array) -> Array:
        summary = self._sparse["position"](positions, rectify=True)
        for i in range(self.shape.depth):
            summary += self._sparse[f"trunk{i}"](summary, rectify=True)
        return summary

    def logits(self, summaries: Array, rows: Array, owners: Array) -> Array:
        """A logit for each move's row; `owners` says which summary goes with it."""
        context = self._sparse["context"](summaries, rectify=False)
        moves = self._sparse["move"](rows, rectify=True, extra=context, owners=owners)
        return self._head("logit", self._sparse["scorer"](moves, rectify=True))

    def chances(self, summaries: Array) -> Array:
        chances: Array = 0.5 + 0.5 * np.tanh(self._head("chance", summaries) / 2)
        return chances

    def match_chances(self, states: Array) -> Array:
        """For finished games of a match, each seat's chance to win it: exact if it is decided."""
        rows, logits = standings.describe(states, after=True)
        hidden = self._sparse["standing"](rows.reshape(-1, standings.SIZE), rectify=True)
        logits += self._head("standing_logit", hidden).reshape(logits.shape)
        odds = np.exp(logits - logits.max(axis=1, keepdims=True))
        chances: Array = odds / odds.sum(axis=1, keepdims=True)
        return chances

    @cached_property
    def _sparse(self) -> dict[str, SparseLayer]:
        # glibc hands freed memory back to the system beyond twice the largest block yet freed, and
        # then every batch pays for its pages again. Freeing one large, untouched block ends that.
        np.empty(_BATCH_BYTES, np.uint8)
        return {
            name: SparseLayer(self.tensors[f"{name}.weight"], self.tensors[f"{name}.bias"])
            for name in self.shape.layers(self.features).keys() - _HEADS
        }

    def _head(self, name: str, inputs: Array) -> Array:
        """A layer with one output. Any overflow on the way to it shows here."""
        with np.errstate(over="ignore", invalid="ignore"):
            outputs: Array = inputs @ self.tensors[f"{name}.weight"][0]
            outputs += self.tensors[f"{name}.bias"]
        if not np.isfinite(outputs).all():
            raise AgentError("a network's weights are so large that its sums overflow float32")
        return outputs

    def __getstate__(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}
