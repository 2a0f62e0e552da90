"""SOAP (Vyas et al., 2024): Adam, run in the eigenbasis of each matrix's gradient covariances."""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor

_REFRESH = 32  # updates between eigendecompositions
_SAMPLE = 4  # updates between additions to the covariances


class Soap(torch.optim.Optimizer):
    def __init__(
        self, params: Iterable[Tensor], lr: float, betas: tuple[float, float] = (0.9, 0.99)
    ) -> None:
        super().__init__(params, {"lr": lr, "betas": betas, "weight_decay": 0.0})
        for group in self.param_groups:
            for parameter in group["params"]:
                self.state[parameter] = _fresh_state(parameter)

    @torch.no_grad()
    def step(self, closure: None = None) -> None:  # type: ignore[override]
        for group in self.param_groups:
            for parameter in group["params"]:
                if parameter.grad is not None:
                    update = _direction(self.state[parameter], parameter.grad, *group["betas"])
                    parameter.mul_(1 - group["lr"] * group["weight_decay"])
                    parameter.sub_(update, alpha=group["lr"])


def _fresh_state(parameter: Tensor) -> dict[str, Any]:
    state = {name: torch.zeros_like(parameter) for name in ("mean", "square")}
    state["step"] = torch.zeros((), dtype=torch.int64)
    if parameter.dim() == 2:
        for side, size in zip(("left", "right"), parameter.shape, strict=True):
            state[f"{side}_basis"] = torch.eye(size, dtype=parameter.dtype, device=parameter.device)
            state[f"{side}_covariance"] = parameter.new_zeros(size, size)
    return state


def _direction(state: dict[str, Any], gradient: Tensor, beta1: float, beta2: float) -> Tensor:
    step = int(state["step"].add_(1))
    rotates = gradient.dim() == 2
    if rotates:
        if step % _SAMPLE == 1:
            weight = 1 - beta2**_SAMPLE
            state["left_covariance"].addmm_(gradient, gradient.T, beta=1 - weight, alpha=weight)
            state["right_covariance"].addmm_(gradient.T, gradient, beta=1 - weight, alpha=weight)
        if step % _REFRESH == 0:
            _refresh(state)
        gradient = state["left_basis"].T @ gradient @ state["right_basis"]
    mean, square = state["mean"], state["square"]
    mean.lerp_(gradient, 1 - beta1)
    square.mul_(beta2).addcmul_(gradient, gradient, value=1 - beta2)
    direction: Tensor = mean / (square / (1 - beta2**step)).sqrt_().add_(1e-7) / (1 - beta1**step)
    return state["left_basis"] @ direction @ state["right_basis"].T if rotates else direction


def _refresh(state: dict[str, Any]) -> None:
    """Move to the present eigenbases, and take Adam's averages along."""
    turns = []
    for side in ("left", "right"):
        basis = torch.linalg.eigh(state[f"{side}_covariance"].double())[1].float().contiguous()
        turns.append(basis.T @ state[f"{side}_basis"])
        state[f"{side}_basis"] = basis
    left, right = turns
    state["mean"] = left @ state["mean"] @ right.T
    state["square"] = left.square() @ state["square"] @ right.square().T
