"""Whether a device can run the games, and what to say if it cannot."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.util import find_spec

import torch

from kc_env.core.errors import OptionError, brief


def missing_for_cuda() -> str | None:
    if not torch.cuda.is_available():
        return "torch finds no CUDA device"
    if find_spec("numba_cuda") is None:
        return 'numba-cuda is not installed: pip install "kings-corner-rl[cuda]"'
    return None


def valid_device(name: object) -> torch.device:
    device = None
    if isinstance(name, str | torch.device):
        with suppress(RuntimeError):
            device = torch.device(name)
    if device is None or device.type not in ("cpu", "cuda"):
        raise OptionError(f"device must be 'cpu', 'cuda' or 'cuda:N', not {brief(name)}")
    if device.type == "cpu":
        return torch.device("cpu")
    if missing := missing_for_cuda():
        raise OptionError(f"device is '{device}', but {missing}")
    index, count = device.index, torch.cuda.device_count()
    if index is not None and index >= count:
        raise OptionError(f"device is '{device}', but torch finds only {count} CUDA device(s)")
    return torch.device("cuda", torch.cuda.current_device() if index is None else index)


@contextmanager
def needing_memory(device: torch.device, advice: str) -> Iterator[None]:
    """Give torch's ways of running out of memory a one-line error."""
    try:
        yield
    except RuntimeError as error:
        if isinstance(error, torch.OutOfMemoryError) or "can't allocate memory" in str(error):
            raise OptionError(f"device '{device}' has too little memory: {advice}") from None
        raise
