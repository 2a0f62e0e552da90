"""Checks the CUDA path and measures it: the tests that need a GPU, the games, and training.

    pip install ".[cuda,dev]"
    python benchmarks/gpu.py

With Pgx and a JAX for CUDA installed, leduc_holdem runs on the same card. `--device cpu` runs all
the rest on a machine that has none.
"""

import os
import subprocess
import sys
import time
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Literal

import gymnasium as gym
import numpy as np
import torch

import kc_env
import kc_eval
from harness import Contender, race, run
from kc_env.device.choosing import valid_device
from learner import trained
from speed import pgx_leduc

IDS = ("KingsCorner-v0", "KingsCornerSolitaire-v0")
TESTS = Path(__file__).parents[1] / "tests" / "device"
SECONDS = 3


def agrees(env_id: str, device: str, games: int, steps: int) -> bool:
    host, other = gym.make_vec(env_id, games), gym.make_vec(env_id, games, device=device)
    mask, rng = host.reset(seed=0)[1]["action_mask"], np.random.default_rng(0)
    other.reset(seed=0)
    for _ in range(-(-steps // games)):
        actions = kc_env.sample_actions(mask, rng)
        (*theirs, info), (*ours, our_info) = host.step(actions), other.step(actions)
        mask = info["action_mask"]
        pairs: Any = zip([*ours, our_info["action_mask"]], [*theirs, mask], strict=True)
        if not all(np.array_equal(tensor.cpu(), array) for tensor, array in pairs):
            return False
    return True


def on_device(env_id: str, device: str, games: int) -> Contender:
    envs = gym.make_vec(env_id, games, device=device)
    masks = envs.reset(seed=0)[1]["action_mask"]
    while True:
        keys = torch.randint(1, 2**15, masks.shape, dtype=torch.int16, device=device)
        masks = envs.step((keys * masks).argmax(1))[4]["action_mask"]
        yield games


def main(
    device: Literal["cuda", "cpu"] = "cuda",
    games: list[int] = [65_536, 1_048_576],  # noqa: B006
    steps: int = 10**7,
    minutes: float = 1,
    tests: bool = True,
) -> None:
    """`--steps` are compared with the CPU's, and `--minutes` of training follow; 0 for none."""
    try:
        valid_device(device)
    except kc_env.OptionError as error:
        sys.exit(str(error))

    for env_id in IDS:
        if not agrees(env_id, device, games[0], steps):
            sys.exit(f"{env_id} on {device} departs from the CPU's trajectories")
        print(f"{env_id}: {steps:,} steps are the same as the CPU's", flush=True)
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    for size in games:
        contenders = {env_id: on_device(env_id, device, size) for env_id in IDS}
        if find_spec("pgx"):
            contenders["Pgx leduc_holdem"] = pgx_leduc(size)
        for name, rate in race(contenders, SECONDS, time.perf_counter).items():
            print(f"{name}, {size:,} games: {rate:,.0f} steps/s", flush=True)
    if minutes:
        with trained("selfplay", minutes=minutes, device=device) as (training, rate):
            share = kc_eval.evaluate(training, deals=2000).share
        print(f"selfplay: {rate:,.0f} steps/s, and then {share:.1%} against the heuristic")
    if tests:
        sys.exit(subprocess.call([sys.executable, "-m", "pytest", "-m", "gpu", str(TESTS)]))


if __name__ == "__main__":
    run(main)
