"""Running a loop over games on torch's tensors: on the CPU's threads, or as a CUDA grid.

A loop is a kernel `loop(first, stop, *arguments)` that does its work for the games in that range.
The CPU gives each thread a long range, and CUDA gives each thread one game. Importing this module
imports torch.
"""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any

import torch
from torch import Tensor

from kc_env.kernels.records import Records
from kc_env.kernels.threads import in_parts

_BLOCK = 64  # CUDA threads. Games take paths of their own, so small blocks finish more evenly.

Loop = Callable[..., Any]


@dataclass(frozen=True)
class Launcher:
    """Its arguments are numbers, contiguous tensors and `Records`, all on `device`."""

    device: torch.device
    threads: int = 1

    def __call__(self, loop: Loop, count: int, *arguments: Any, cost: int = 1) -> None:
        """On CUDA this only joins torch's current stream. `cost` is as for `in_parts`."""
        if not count:
            return
        if self.device.type == "cuda":
            _launch_grid(self.device, loop, count, arguments)
        else:
            arrays = tuple(map(on_host, arguments))
            in_parts(lambda part: loop(part.start, part.stop, *arrays), count, self.threads, cost)

    def empty(self, *shape: int, dtype: torch.dtype = torch.float32) -> Tensor:
        return torch.empty(shape, dtype=dtype, device=self.device)


def on_host(argument: Any) -> Any:
    return argument.numpy() if isinstance(argument, Tensor | Records) else argument


@cache
def grid_of(loop: Loop) -> Any:
    """The CUDA kernel that calls a loop for one game in each thread. This needs numba-cuda."""
    from numba import cuda

    def grid(count: int, arguments: tuple[Any, ...]) -> None:
        game = cuda.grid(1)
        if game < count:
            loop(game, game + 1, *arguments)

    return cuda.jit(grid)


def _launch_grid(device: torch.device, loop: Loop, count: int, arguments: tuple[Any, ...]) -> None:
    from numba import cuda

    def shared(argument: Any) -> Any:
        if isinstance(argument, Records):
            return shared(argument.bytes.view(-1)).view(argument.dtype)
        return (
            cuda.as_cuda_array(argument, sync=False) if isinstance(argument, Tensor) else argument
        )

    torch_stream = torch.cuda.current_stream(device)
    with cuda.gpus[torch_stream.device_index], warnings.catch_warnings():
        warnings.filterwarnings("ignore", "(?s).*Grid size")  # a few games fill no GPU, of course
        stream = cuda.external_stream(torch_stream.cuda_stream)
        grid_of(loop)[-(-count // _BLOCK), _BLOCK, stream](count, tuple(map(shared, arguments)))
