"""Linear layers that keep float32 weights, and may multiply in a faster precision."""

import torch
from torch import Tensor, nn
from torch.nn.functional import linear

_HEADS = ("logit", "chance", "winner", "standing_logit")
_BLOCK = 128


class _Linear(nn.Linear):
    def __init__(self, inputs: int, outputs: int, precision: torch.dtype) -> None:
        super().__init__(inputs, outputs, dtype=torch.float32)
        self.precision = precision

    def forward(self, input: Tensor) -> Tensor:
        return linear(*(tensor.to(self.precision) for tensor in (input, self.weight, self.bias)))


def linear_layers(sizes: dict[str, tuple[int, int]], precision: torch.dtype) -> nn.ModuleDict:
    layers = nn.ModuleDict()
    for name, (outputs, inputs) in sizes.items():
        is_head = name in _HEADS
        is_exact = is_head or name == "standing"
        # Rounded logits and values would drown the small differences that PPO learns from.
        layers[name] = layer = _Linear(inputs, outputs, torch.float32 if is_exact else precision)
        # Heads start near zero, so that the first policy is uniform and the first values are even.
        nn.init.orthogonal_(layer.weight, 0.01 if is_head else 1.0)
        nn.init.zeros_(layer.bias)
    return layers


def batched(rows: Tensor, precision: torch.dtype) -> Tensor:
    """The rows in this precision. For bfloat16, rows of zeros follow up to a round number.

    oneDNN compiles a kernel for each new shape, which takes longer than running it.
    """
    if precision == torch.float32:
        return rows
    batch = rows.new_empty(-(-len(rows) // _BLOCK) * _BLOCK, rows.shape[1], dtype=precision)
    batch[: len(rows)], batch[len(rows) :] = rows, 0
    return batch
