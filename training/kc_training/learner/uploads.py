"""Getting arrays to the device, without waiting for a GPU to take them."""

import torch
from torch import Tensor

from kc_agents.policy.choices import Allocator, empty_rows
from kc_env.kernels.jit import Array


def allocator(device: torch.device) -> Allocator:
    """For rows bound for a GPU, pinned memory: torch reuses it, and copies it at full speed."""
    if device.type == "cpu":
        return empty_rows
    return lambda *shape: torch.empty(shape, dtype=torch.float32, pin_memory=True).numpy()


def upload(array: Array, device: torch.device) -> Tensor:
    """The array as a tensor on the device. It must not be changed afterwards."""
    tensor = torch.from_numpy(array)
    if device.type == "cpu":
        return tensor
    pinned: object = array.base  # what `allocator` made, and torch keeps until the copy is done
    if not isinstance(pinned, Tensor):
        pinned = torch.empty_like(tensor, pin_memory=True)
        pinned.numpy()[:] = array  # torch's copy would wake its threads, which then spin
    return pinned.to(device, non_blocking=True)
