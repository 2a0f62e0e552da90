"""The policy network of `network`, in torch. Playing never imports it."""

from typing import Self

import torch
from torch import Tensor, nn
from torch.nn.functional import pad, relu

from kc_agents.policy.features.versions import FeatureSet
from kc_agents.policy.network import Network, Shape
from kc_agents.policy.sizes import FULL_SIZE_ONLY


class PolicyModule(nn.Module):
    """`layers` has a linear layer for each of `shape.layers(features)`."""

    def __init__(self, features: FeatureSet, shape: Shape, layers: nn.ModuleDict) -> None:
        super().__init__()
        self.game, self.encoding = features.game, features.name
        self.shape, self.layers, self.sizes = shape, layers, FULL_SIZE_ONLY

    @classmethod
    def of(cls, network: Network) -> Self:
        """A copy of the network. It draws nothing from torch's generator."""
        sizes = network.shape.layers(network.features)
        layers = nn.ModuleDict(
            {name: nn.Linear(ins, outs, device="meta") for name, (outs, ins) in sizes.items()}
        )
        tensors = {name: torch.from_numpy(array.copy()) for name, array in network.tensors.items()}
        layers.load_state_dict(tensors, assign=True)
        module = cls(network.features, network.shape, layers)
        module.sizes = network.sizes
        return module

    def export(self) -> Network:
        """A copy that plays without torch."""
        tensors = self.layers.state_dict().items()
        arrays = {name: tensor.float().cpu().numpy().copy() for name, tensor in tensors}
        return Network(self.game, self.shape, arrays, self.encoding, self.sizes)

    def forward(self, positions: Tensor, moves: Tensor, owners: Tensor) -> tuple[Tensor, Tensor]:
        """Each move's log probability among those of its position, and each position's value."""
        summaries = self.summarise(positions)
        logits = self.logits(summaries, moves, owners)
        # Not len(positions): torch.export would fix the batch size at the example's.
        zeros = logits.new_zeros(positions.shape[0])
        highest = (zeros - torch.inf).scatter_reduce(0, owners, logits.detach(), "amax")
        logits = logits - highest[owners]
        totals = zeros.index_add(0, owners, logits.exp())
        return logits - totals[owners].log(), self.chance_logits(summaries).sigmoid()

    def summarise(self, positions: Tensor) -> Tensor:
        summary = relu(self.layers["position"](self.batched(positions)), inplace=True)
        for i in range(self.shape.depth):
            summary = summary + relu(self.layers[f"trunk{i}"](summary), inplace=True)
        return summary[: positions.shape[0]]

    def logits(self, summaries: Tensor, rows: Tensor, owners: Tensor) -> Tensor:
        context = self.layers["context"](self.batched(summaries))
        moves = self.layers["move"](self.batched(rows))
        moves += context.index_select(0, pad(owners, (0, moves.shape[0] - owners.shape[0])))
        scored = relu(self.layers["scorer"](relu(moves, inplace=True)), inplace=True)
        logits: Tensor = self.layers["logit"](scored).squeeze(1)[: rows.shape[0]]
        return logits

    def chance_logits(self, summaries: Tensor) -> Tensor:
        logits: Tensor = self.layers["chance"](summaries).squeeze(1)
        return logits

    def batched(self, rows: Tensor) -> Tensor:
        """The rows as the layers take them. A subclass may round them, and add rows of zeros."""
        return rows
