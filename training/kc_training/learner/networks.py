"""The policy network as it is trained, and its critic."""

import torch
from torch import Tensor, nn
from torch.nn.functional import relu

from kc_agents.policy.features.versions import FeatureSet
from kc_agents.policy.module import PolicyModule
from kc_agents.policy.network import Network, Shape
from kc_env.cross.rules import MAX_SEATS
from kc_training.learner import hidden
from kc_training.learner.decisions import Decisions
from kc_training.learner.layers import batched, linear_layers

OUTCOMES = MAX_SEATS + 1  # a win for each seat, or for none
_NEW_LAYER = 1e-3  # the scale of a layer added to a trained trunk: at 0 it could never learn
_ABSENT = -1e30  # the logit of a move that is not there: -inf would put NaN into the entropy


class Actor(PolicyModule):
    def __init__(
        self, features: FeatureSet, shape: Shape, precision: torch.dtype = torch.float32
    ) -> None:
        super().__init__(features, shape, linear_layers(shape.layers(features), precision))
        self.features, self.precision = features, precision

    def batched(self, rows: Tensor) -> Tensor:
        return batched(rows, self.precision)

    def log_probabilities(self, summaries: Tensor, decisions: Decisions) -> Tensor:
        """A table with a row for each position and a column for each of its candidates."""
        logits = self.logits(summaries, decisions.rows, decisions.owners)
        table = logits.new_full((len(summaries) * decisions.width,), _ABSENT)
        return table.scatter(0, decisions.places, logits).view(-1, decisions.width).log_softmax(1)

    @torch.no_grad()
    def adopt(self, network: Network) -> None:
        """Take on a network that is no larger, and play as it does.

        Units that it lacks keep their random inputs, and nothing reads them until it is learned.
        """
        for name, own in self.layers.state_dict().items():
            if name.startswith("standing") and not network.knows_matches:
                continue
            if name in network.tensors:
                given = torch.tensor(network.tensors[name])
                own[: len(given)] = 0
                own[tuple(map(slice, given.shape))] = given
            elif name.startswith("trunk"):
                own *= _NEW_LAYER


class Critic(nn.Module):
    """Logits of who will win, from the seat to move onwards, given the hidden cards as well."""

    def __init__(
        self, features: FeatureSet, shape: Shape, precision: torch.dtype = torch.float32
    ) -> None:
        super().__init__()
        width, self.precision = shape.width, precision
        self.layers = linear_layers(
            {
                "summary": (width, width),
                "hidden": (width, hidden.row_size(features)),
                "trunk": (width, width),
                "winner": (OUTCOMES, width),
            },
            precision,
        )

    def forward(self, summaries: Tensor, unseen: Tensor) -> Tensor:
        both = self.layers["summary"](batched(summaries, self.precision))
        both += self.layers["hidden"](batched(unseen, self.precision))
        both = relu(both, inplace=True)
        logits: Tensor = self.layers["winner"](both + relu(self.layers["trunk"](both)))
        return logits[: len(summaries)]
