"""Choosing the device to train on, and torch's settings for it."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import torch
from threadpoolctl import threadpool_limits

from kc_env.core.errors import OptionError
from kc_env.core.options import one_of, whole_number

# On the CPU, more threads multiply matrices this small no faster. Beside a GPU they make features.
_MOST_THREADS = {"cpu": 8, "cuda": 16}


def choose_device(name: str) -> torch.device:
    one_of("device", name, ("auto", "cpu", "cuda"))
    if name == "cuda" and not torch.cuda.is_available():
        raise OptionError("device is 'cuda', but torch finds no CUDA device: use 'cpu' or 'auto'")
    return torch.device("cuda" if name != "cpu" and torch.cuda.is_available() else "cpu")


def fastest_precision(device: torch.device) -> torch.dtype:
    """bfloat16 on a CPU with instructions for it. Others emulate it, and a GPU has TF32."""
    can_tell = device.type == "cpu" and hasattr(torch.cpu, "get_capabilities")  # not older torches
    is_native = can_tell and torch.cpu.get_capabilities().get("avx512_bf16")
    return torch.bfloat16 if is_native else torch.float32


@contextmanager
def tuned_for(device: torch.device, threads: int | None) -> Iterator[None]:
    """Set torch's threads, and on a GPU its precision, and put them back afterwards."""
    usual_threads = torch.get_num_threads()
    if threads is None:
        threads = min(usual_threads, _MOST_THREADS[device.type])
    with ExitStack() as stack:
        stack.callback(torch.set_num_threads, usual_threads)
        # NumPy's idle threads spin, and would take the cores from torch's.
        stack.enter_context(threadpool_limits(1, user_api="blas"))
        torch.set_num_threads(whole_number("threads", threads, 1, 1024))
        if device.type == "cuda" and torch.backends.cuda.matmul.fp32_precision == "none":
            stack.callback(torch.set_float32_matmul_precision, "highest")
            torch.set_float32_matmul_precision("high")
        try:
            yield
        except RuntimeError as error:
            if isinstance(error, torch.OutOfMemoryError) or "can't allocate memory" in str(error):
                raise OptionError(
                    f"the {device.type} has too little memory for this run: "
                    "lower ppo.games, ppo.rollout or the network's size"
                ) from None
            raise
