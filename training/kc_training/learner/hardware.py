"""Choosing the device to train on, and torch's settings for it."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, NamedTuple

import torch
from threadpoolctl import threadpool_limits

from kc_env.core.options import one_of, whole_number
from kc_env.device.choosing import missing_for_cuda, needing_memory, valid_device
from kc_env.device.launcher import DeviceLauncher
from kc_training.learner.trial_run import disagreement

_MOST_THREADS = 8  # these matrices are too small to gain from more


class Choice(NamedTuple):
    device: torch.device
    why_no_gpu: str | None = None


def choose_device(name: str) -> Choice:
    """`auto` takes a GPU only once it has played the same first steps as the CPU."""
    if one_of("device", name, ("auto", "cpu", "cuda")) != "auto":
        return Choice(valid_device(name))
    problem = missing_for_cuda() or disagreement(DeviceLauncher(torch.device("cuda")))
    return Choice(valid_device("cpu" if problem else "cuda"), problem)


def fastest_precision(device: torch.device) -> torch.dtype:
    """bfloat16 on a CPU with instructions for it. Others emulate it, and a GPU has TF32."""
    is_native = device.type == "cpu" and torch.cpu.get_capabilities().get("avx512_bf16")
    return torch.bfloat16 if is_native else torch.float32


@contextmanager
def tuned_for(device: torch.device, threads: int | None) -> Iterator[None]:
    """Set torch's threads, and on a GPU its precision, and put them back afterwards."""
    usual_threads = torch.get_num_threads()
    if threads is None:
        threads = min(usual_threads, _MOST_THREADS)
    with ExitStack() as stack:
        stack.callback(torch.set_num_threads, usual_threads)
        # NumPy's idle threads spin, and would take the cores from torch's.
        stack.enter_context(threadpool_limits(1, user_api="blas"))
        torch.set_num_threads(whole_number("threads", threads, 1, 1024))
        if device.type == "cuda" and torch.backends.cuda.matmul.fp32_precision == "none":
            backends: Any = torch.backends
            for matmul in (backends.cuda.matmul, backends.mkldnn.matmul):
                stack.callback(setattr, matmul, "fp32_precision", matmul.fp32_precision)
            stack.callback(torch.set_float32_matmul_precision, "highest")
            torch.set_float32_matmul_precision("high")
        with needing_memory(device, "lower ppo.games, ppo.rollout or the network's size"):
            yield
