"""Running a loop over games on torch's tensors: on the CPU's threads, or as a CUDA grid.

The CPU gives each thread a long range of games, and CUDA gives each thread one game.
"""

import warnings
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from functools import cache, partial
from typing import Any

import numpy as np
import torch
from torch import Tensor

from kc_env.batch.launcher import Launcher, Loop
from kc_env.core.errors import OptionError
from kc_env.device.choosing import needing_memory
from kc_env.device.records import Records
from kc_env.kernels.jit import Array

_BLOCK = 64  # CUDA threads. Games take paths of their own, so small blocks finish more evenly.


class DeviceLauncher(Launcher):
    """Its loops take numbers, contiguous tensors, `Records` and tuples of those, on `device`."""

    def __init__(self, device: torch.device, threads: int = 1) -> None:
        super().__init__(threads)
        self.device = device

    @property
    def shares_memory(self) -> bool:
        """Whether the device works on the host's own arrays."""
        return self.device.type == "cpu"

    def __call__(self, loop: Loop, count: int, *arguments: Any, cost: int = 1) -> Any:
        """On CUDA this only joins torch's current stream. Looking at the result waits for it."""
        if self.device.type == "cpu":
            return super().__call__(loop, count, *converted(arguments, _as_numpy), cost=cost)
        return count and _launch_grid(self.device, loop, count, arguments)

    @property
    def can_wait(self) -> bool:  # type: ignore[override]
        return self.device.type == "cpu" or not torch.cuda.is_current_stream_capturing()

    def prepare(self, loop: Loop, count: int, *arguments: Any) -> Callable[..., Any]:
        return partial(self, loop, count)

    def empty(self, shape: int | tuple[int, ...], dtype: Any = np.float32) -> Tensor:
        return torch.empty(shape, dtype=_torch_dtype(dtype), device=self.device)

    def needing_memory(self, advice: str) -> AbstractContextManager[None]:
        return needing_memory(self.device, advice)

    def copy(self, array: Tensor) -> Tensor:
        return array.clone()

    def whole_numbers(self, name: str, values: Any, count: int) -> Tensor:
        if not isinstance(values, Tensor):
            values = torch.from_numpy(super().whole_numbers(name, values, count))
        is_whole = not (values.is_floating_point() or values.is_complex())
        if values.shape != (count,) or not is_whole or values.dtype == torch.bool:
            raise OptionError(
                f"{name} must be whole numbers of shape ({count},), "
                f"not {values.dtype} of shape {tuple(values.shape)}"
            )
        checked: Tensor = values.to(self.device, torch.int64).contiguous()
        return checked

    def to_device(self, array: Array) -> Any:
        tensor = _as_tensor(array).to(self.device, copy=not self.shares_memory)
        return Records(tensor, array.dtype) if array.dtype.names else tensor

    def to_host(self, array: Any) -> Any:
        return array.numpy(force=True) if isinstance(array, Tensor) else array

    def download(self, on_device: Sequence[Any], on_host: Sequence[Array]) -> None:
        for source, target in () if self.shares_memory else zip(on_device, on_host, strict=True):
            _as_tensor(target).copy_(_as_tensor(source))

    def upload(self, on_host: Sequence[Array], on_device: Sequence[Any]) -> None:
        """In place, so that a step that was captured in a CUDA graph sees the new values."""
        for source, target in () if self.shares_memory else zip(on_host, on_device, strict=True):
            _as_tensor(target).copy_(_as_tensor(source))


def converted(argument: Any, convert: Callable[[Any], Any]) -> Any:
    """A loop's argument, with each tensor and each `Records` in it converted."""
    if isinstance(argument, tuple):
        make = getattr(argument, "_make", tuple)  # a named tuple stays one
        return make([converted(each, convert) for each in argument])
    return convert(argument) if isinstance(argument, Tensor | Records) else argument


@cache
def grid_of(loop: Loop) -> Any:
    """The CUDA kernel that calls a loop for one game in each thread. This needs numba-cuda."""
    from numba import cuda

    def grid(count: int, reported: Array, arguments: tuple[Any, ...]) -> None:
        game = cuda.grid(1)
        if game < count and loop(game, game + 1, *arguments):
            reported[0] = True

    return cuda.jit(grid)


def _launch_grid(
    device: torch.device, loop: Loop, count: int, arguments: tuple[Any, ...]
) -> Tensor:
    from numba import cuda

    def shared(array: Tensor | Records) -> Any:
        if isinstance(array, Records):
            return shared(array.bytes.view(-1)).view(array.dtype)
        return cuda.as_cuda_array(array, sync=False)

    reported = torch.zeros(1, dtype=torch.bool, device=device)
    torch_stream = torch.cuda.current_stream(device)
    with cuda.gpus[torch_stream.device_index], warnings.catch_warnings():
        warnings.filterwarnings("ignore", "(?s).*Grid size")  # numba warns of any small batch
        stream = cuda.external_stream(torch_stream.cuda_stream)
        grid = grid_of(loop)[-(-count // _BLOCK), _BLOCK, stream]
        grid(count, *converted((reported, arguments), shared))
    return reported


def _as_numpy(array: Tensor | Records) -> Array:
    return array.numpy()


def _as_tensor(array: Array | Tensor | Records) -> Tensor:
    """The same memory as a tensor, in which a record is a row of bytes."""
    if not isinstance(array, np.ndarray):
        return array.bytes if isinstance(array, Records) else array
    return torch.from_numpy(array[:, None].view(np.uint8) if array.dtype.names else array)


@cache
def _torch_dtype(dtype: Any) -> torch.dtype:
    return torch.from_numpy(np.empty(0, dtype)).dtype
