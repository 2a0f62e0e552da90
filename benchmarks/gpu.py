"""Checks the CUDA path and measures it: the tests that need a GPU, the games, and training.

    pip install '.[cuda,dev]'
    python benchmarks/gpu.py

With Pgx and a JAX for CUDA installed, leduc_holdem runs on the same card. `--device cpu` runs all
the rest on a machine that has none.
"""

import os
import subprocess
import sys
import time
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Literal

import gymnasium as gym
import numpy as np
import torch
from torch import Tensor

import kc_env
import kc_eval
from harness import run
from kc_env.device.choosing import valid_device
from learner import trained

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


def random_actions(masks: Tensor) -> Tensor:
    keys = torch.randint(1, 2**15, masks.shape, dtype=torch.int16, device=masks.device)
    return (keys * masks).argmax(1)


def our_rate(env_id: str, device: str, games: int) -> float:
    envs = gym.make_vec(env_id, games, device=device)
    info = envs.step(random_actions(envs.reset(seed=0)[1]["action_mask"]))[4]  # which compiles
    steps, start = 0, time.perf_counter()
    while time.perf_counter() - start < SECONDS:
        for _ in range(10):
            info = envs.step(random_actions(info["action_mask"]))[4]
        info["illegal"].cpu()[0].item()  # waits for the device
        steps += 10 * games
    return steps / (time.perf_counter() - start)


def pgx_rate(games: int) -> float:
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    jax, pgx, helpers = map(import_module, ("jax", "pgx", "pgx.experimental"))
    env = pgx.make("leduc_holdem")

    def advance(state: Any, key: Any) -> Any:
        key, acting, stepping = jax.random.split(key, 3)
        actions = helpers.act_randomly(acting, state.legal_action_mask)
        step = jax.vmap(helpers.auto_reset(env.step, env.init))
        return step(state, actions, jax.random.split(stepping, games)), key

    key, advance = jax.random.key(0), jax.jit(advance)
    state, key = advance(jax.vmap(env.init)(jax.random.split(key, games)), key)
    jax.block_until_ready(state)
    steps, start = 0, time.perf_counter()
    while time.perf_counter() - start < SECONDS:
        for _ in range(10):
            state, key = advance(state, key)
        jax.block_until_ready(state)
        steps += 10 * games
    print(f"Pgx runs on {jax.devices()[0]}")
    return steps / (time.perf_counter() - start)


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
    for size in games:
        for env_id in IDS:
            print(f"{env_id}, {size:,} games: {our_rate(env_id, device, size):,.0f} steps/s")
        if find_spec("pgx"):
            print(f"Pgx leduc_holdem, {size:,} games: {pgx_rate(size):,.0f} steps/s", flush=True)
    if minutes:
        with trained("selfplay", minutes=minutes, device=device) as (training, rate):
            share = kc_eval.evaluate(training, deals=2000).share
        print(f"selfplay: {rate:,.0f} steps/s, and then {share:.1%} against the heuristic")
    if tests:
        sys.exit(subprocess.call([sys.executable, "-m", "pytest", "-m", "gpu", str(TESTS)]))


if __name__ == "__main__":
    run(main)
