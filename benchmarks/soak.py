"""Random steps under every set of house rules with bounds checking compiled in, checked as they go.

It exits 1 at the first broken invariant, or if the process has grown since its first tenth.
"""

import os

os.environ["NUMBA_BOUNDSCHECK"] = "1"  # numba reads this once, as it is imported

import gc
import sys
import time
from collections.abc import Iterator
from itertools import cycle, product
from typing import Any

import gymnasium as gym
import numpy as np

import kc_env
from harness import peak_kib, run, table
from kc_env.kernels.jit import Array, kernel

GAMES = 512
ALLOWED_KIB, ALLOWED_OBJECTS = 1024, 1000  # the allocators' own drift


def checked_steps(game: str, encoding: str, seed: int, **options: Any) -> Iterator[Array]:
    """Steps one vector environment, and yields the steps made and the games finished."""
    env_id = "KingsCorner-v0" if game == "cross" else "KingsCornerSolitaire-v0"
    envs: Any = gym.make_vec(env_id, GAMES, encoding=encoding, illegal="raise", **options)
    codec, high = kc_env.Encoding(game, encoding), envs.single_observation_space.high
    masks, rng = envs.reset(seed=seed * GAMES)[1]["action_mask"], np.random.default_rng(seed)
    restarts = 0
    while True:
        observations, rewards, ended, _, info = envs.step(kc_env.sample_actions(masks, rng))
        masks = info["action_mask"]
        expected = codec.observe(envs.views())  # raises if a view's cards or counts are wrong
        assert all(map(np.array_equal, (observations, masks), expected)), options
        assert (observations.min(0) >= 0).all() and (observations.max(0) <= high).all(), options
        assert (masks.any(1) == ~ended).all(), options
        assert not rewards[~ended].any() and np.isin(rewards[ended], (-1, 0, 1)).all(), options
        yield np.array([GAMES - restarts, ended.sum()])  # dealing a game again is not a step
        restarts = ended.sum()


def every_case() -> Iterator[tuple[str, dict[str, Any]]]:
    opponents = cycle(("random", "heuristic", "patient"))
    forced: tuple[dict[str, str], ...] = ({}, {"kings": "forced"}, {"plays": "forced"})
    for rule, players, draw in product(forced, (2, 3, 4), ("start", "end")):
        yield "cross", {"players": players, "draw": draw, "opponent": next(opponents), **rule}
    for win, removal in product(("clear", "faces"), ("all", "optional")):
        yield "solitaire", {"win": win, "removal": removal}


@kernel
def read_past_the_end(values: Array) -> Any:
    return values[len(values)]


def main(steps: int = 100_000_000) -> None:
    try:
        read_past_the_end(np.zeros(2)[:1])
        sys.exit("bounds checking is not compiled in")
    except IndexError:
        pass
    cases = enumerate(product(every_case(), ("compact", "cards")))
    envs = [checked_steps(game, code, seed, **rules) for seed, ((game, rules), code) in cases]
    totals, sizes = sum(map(next, envs), np.zeros(2, int)), []
    start = time.process_time()  # after compiling
    for goal in (steps // 10, steps):
        while totals[0] < goal:
            totals += sum(map(next, envs))
        gc.collect()
        sizes.append((peak_kib(), sys.getallocatedblocks()))
    kib, objects = np.subtract(sizes[1], sizes[0]).tolist()
    cells = *(f"{total:,}" for total in totals), f"{time.process_time() - start:.0f} s"
    growth = f"{kib} KiB, {objects} Python objects"
    table(["Steps", "Games", "CPU time", "Growth after the first tenth"], [[*cells, growth]])
    sys.exit(kib > ALLOWED_KIB or objects > ALLOWED_OBJECTS)


if __name__ == "__main__":
    run(main)
