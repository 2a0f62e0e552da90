"""Steps a second beside other card-game environments, then across forms, batch sizes and threads.

    pip install ".[bench]"
    python benchmarks/speed.py
    python benchmarks/speed.py --only forms --against PATH

Every contender plays uniformly random legal moves and produces an observation and a mask at each
step. They are different games, so this compares what a learner waits for, not implementations of
one set of rules. The contenders take turns on one core, and are timed by the CPU time they use.
"""

import importlib
import multiprocessing
import os
import random
import statistics
import sys
import time
import tracemalloc
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from functools import cache, partial
from importlib.util import find_spec
from itertools import islice
from pathlib import Path
from typing import Any, Literal

import gymnasium as gym
import numpy as np
from gymnasium.vector import AutoresetMode

import kc_env
from harness import ROUNDS, Contender, one_core, race, run, table
from kc_env.envs import aec

BATCH = 1024
SIZES = (BATCH, 10_000, 100_000)
CROSS, MATCH, SOLITAIRE = "KingsCorner-v0", "KingsCornerMatch-v0", "KingsCornerSolitaire-v0"


def vector(env_id: str, games: int = BATCH, threads: int = 1, **options: Any) -> Contender:
    envs = gym.make_vec(env_id, games, threads=threads, **options)
    rng = np.random.default_rng(0)
    _, info = envs.reset(seed=0)
    restarts, deals_apart = 0, envs.metadata["autoreset_mode"] is AutoresetMode.NEXT_STEP
    while True:
        actions = kc_env.sample_actions(info["action_mask"], rng, threads=threads)
        _, _, terminated, _, info = envs.step(actions)
        yield games - restarts  # a game that is only being dealt again makes no step
        restarts = int(np.count_nonzero(terminated)) if deals_apart else 0


def single(env_id: str) -> Contender:
    env = gym.make(env_id)
    rng = np.random.default_rng(0)
    _, info = env.reset(seed=0)
    while True:
        for _ in range(100):
            _, _, terminated, _, info = env.step(kc_env.sample_actions(info["action_mask"], rng))
            if terminated:
                _, info = env.reset()
        yield 100


def sb3() -> Contender:
    from kc_env.envs.sb3 import SB3VecEnv  # imports torch, which the other tables do without

    envs, rng = SB3VecEnv(CROSS, BATCH), np.random.default_rng(0)
    envs.seed(0)
    envs.reset()
    while True:
        envs.step(kc_env.sample_actions(envs.action_masks(), rng))
        yield BATCH


def pettingzoo(env: Any) -> Contender:
    rng = np.random.default_rng(0)
    env.reset(seed=0)
    while True:
        steps = 0
        for _ in env.agent_iter():
            _, _, terminated, _, info = env.last()
            env.step(None if terminated else kc_env.sample_actions(info["action_mask"], rng))
            steps += not terminated
        env.reset()
        yield steps


def tensors() -> Contender:
    envs, rng = gym.make_vec(CROSS, BATCH, device="cpu"), np.random.default_rng(0)
    _, info = envs.reset(seed=0)
    while True:
        *_, info = envs.step(kc_env.sample_actions(info["action_mask"].numpy(), rng))
        yield BATCH


def cartpole() -> Contender:
    env = gym.make("CartPole-v1")
    env.reset(seed=0)
    while True:
        for _ in range(100):
            _, _, terminated, truncated, _ = env.step(random.getrandbits(1))
            if terminated or truncated:
                env.reset()
        yield 100


def pgx_leduc(games: int = BATCH) -> Contender:
    jax, pgx, tools = map(importlib.import_module, ("jax", "pgx", "pgx.experimental"))
    env = pgx.make("leduc_holdem")
    step = jax.vmap(tools.auto_reset(env.step, env.init))

    def advance(state: Any, key: Any) -> Any:
        key, choice, chance = jax.random.split(key, 3)
        actions = tools.act_randomly(choice, state.legal_action_mask)
        return step(state, actions, jax.random.split(chance, games)), key

    compiled, key = jax.jit(advance), jax.random.PRNGKey(0)
    state = jax.jit(jax.vmap(env.init))(jax.random.split(key, games))
    while True:
        for _ in range(10):
            state, key = compiled(state, key)
        state.observation.block_until_ready()
        yield 10 * games


def openspiel_eights() -> Contender:
    game = importlib.import_module("pyspiel").load_game("crazy_eights")
    observation = importlib.import_module("open_spiel.python.observation").make_observation(game)
    while True:
        state, steps = game.new_initial_state(), 0
        while not state.is_terminal():
            if not state.is_chance_node():  # cards are dealt uniformly, and dealing is no step
                observation.set_from(state, state.current_player())
                state.legal_actions_mask()
                steps += 1
            state.apply_action(random.choice(state.legal_actions()))
        yield steps


def rlcard_uno() -> Contender:
    env = importlib.import_module("rlcard").make("uno", config={"seed": 0})
    while True:
        (state, _), steps = env.reset(), 0
        while not env.is_over():
            state, _ = env.step(random.choice(list(state["legal_actions"])))
            steps += 1
        yield steps


PEERS = {
    "Pgx": ("pgx", "leduc_holdem, jitted, 1,024 games", pgx_leduc),
    "OpenSpiel": ("pyspiel", "crazy_eights", openspiel_eights),
    "RLCard": ("rlcard", "uno", rlcard_uno),
    "CartPole": ("gymnasium", "through gym.make", cartpole),
}


def beside_peers(seconds: float) -> None:
    ours = {
        "Cross game, 1,024 games": vector(CROSS),
        "Solitaire, 1,024 games": vector(SOLITAIRE),
        'Cross game, 1,024 games, `encoding="cards"`': vector(CROSS, encoding="cards"),
        "Cross game, through gym.make": single(CROSS),
        "Solitaire, through gym.make": single(SOLITAIRE),
    }
    peers = {name: peer for name, peer in PEERS.items() if find_spec(peer[0])}
    if missing := [name for name in PEERS if name not in peers]:
        print(f"Not installed: {', '.join(missing)}. They come with the bench extra.\n")
    rates = race(ours | {name: make() for name, (_, _, make) in peers.items()}, seconds)
    table(
        ["Environment", "Steps a second", *(f"× {peer}" for peer in peers)],
        (
            [
                f"{name}, {peers[name][1]}" if name in peers else name,
                f"{round(rate, -2):,.0f}",
                *(f"{rate / rates[peer]:.2f}" if name in ours else "" for peer in peers),
            ]
            for name, rate in rates.items()
        ),
    )


FORMS: dict[str, Callable[[], Contender]] = {
    "The default": partial(vector, CROSS),
    "`players=4`": partial(vector, CROSS, players=4),
    '`opponent="self"`': partial(vector, CROSS, opponent="self"),
    '`reward="shaped"`': partial(vector, CROSS, reward="shaped"),
    "`history=16`": partial(vector, CROSS, history=16),
    '`encoding="cards"`': partial(vector, CROSS, encoding="cards"),
    '`autoreset_mode="SameStep"`': partial(vector, CROSS, autoreset_mode="SameStep"),
    '`device="cpu"`': tensors,
    "64 games": partial(vector, CROSS, 64),
    "`KingsCornerMatch-v0`": partial(vector, MATCH),
    "`KingsCornerSolitaire-v0`": partial(vector, SOLITAIRE),
    "`SB3VecEnv`": sb3,
    "One game, through `gym.make`": partial(single, CROSS),
    "One solitaire, through `gym.make`": partial(single, SOLITAIRE),
    "One game, through `aec.env()`": lambda: pettingzoo(aec.env()),
}


def across_forms(seconds: float) -> None:
    rates = race({name: make() for name, make in FORMS.items()}, seconds, rounds=3 * ROUNDS)
    usual = rates["The default"]
    table(
        ["Form", "Steps a second", "× the default"],
        ([name, f"{round(rate, -2):,.0f}", f"{rate / usual:.2f}"] for name, rate in rates.items()),
    )


@cache
def started(form: str) -> Contender:
    return FORMS[form]()


def rate_of(form: str, seconds: float) -> float:
    return race({form: started(form)}, seconds, rounds=1)[form]


def beside_checkout(root: Path, seconds: float) -> None:
    """Each form here and in a process that imports another checkout's `kc_env`, by turns."""
    if not (root / "kc_env").is_dir():
        sys.exit(f"{root} holds no kc_env")
    sys.path.insert(0, str(root.resolve()))  # for the new process: this one has imported ours
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as other:

        def row(form: str) -> list[str]:
            turn = form, seconds / (3 * ROUNDS)
            pairs = [
                (rate_of(*turn), other.submit(rate_of, *turn).result()) for _ in range(3 * ROUNDS)
            ]
            rates = (
                f"{round(statistics.median(each), -2):,.0f}" for each in zip(*pairs, strict=True)
            )
            return [
                form,
                *rates,
                f"{statistics.median(ours / theirs for ours, theirs in pairs):.2f}",
            ]

        table(["Form", "This checkout", "The other", "Ratio"], map(row, FORMS))


def bytes_per_game(env_id: str, games: int) -> float:
    """The peak, with the arrays that a step returns."""
    tracemalloc.start()
    contender = vector(env_id, games)
    for _ in range(5):
        next(contender)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / games


def across_sizes(seconds: float) -> None:
    cases = [(env_id, games) for env_id in (CROSS, SOLITAIRE) for games in SIZES]
    rates = race({case: vector(*case) for case in cases}, seconds)
    table(
        ["Environment", "Games", "ns a step", "Bytes a game"],
        (
            [env_id, f"{games:,}", f"{1e9 / rate:.0f}", f"{bytes_per_game(env_id, games):,.0f}"]
            for (env_id, games), rate in rates.items()
        ),
    )


def apart(env_id: str, games: int) -> Contender:
    """Two halves of a batch that seldom wait for each other: what the machine's two cores allow."""
    halves = [vector(env_id, games // 2) for _ in range(2)]
    with ThreadPoolExecutor(2) as pool:
        while True:
            yield sum(pool.map(lambda half: sum(islice(half, 8)), halves))


def across_threads(seconds: float) -> None:
    """By the wall clock, so it needs two idle cores, and many rounds to even out other load."""
    rows = [["Environment", "Games", "One thread", "Two threads", "Gain", "Two batches' gain"]]
    for env_id in (CROSS, SOLITAIRE):
        contenders = {threads: vector(env_id, SIZES[-1], threads) for threads in (1, 2)}
        contenders[0] = apart(env_id, SIZES[-1])
        one, two, most = race(contenders, 3 * seconds, time.perf_counter, 5 * ROUNDS).values()
        rates = [f"{round(rate, -3):,.0f}" for rate in (one, two)]
        rows.append([env_id, f"{SIZES[-1]:,}", *rates, f"{two / one:.2f}", f"{most / one:.2f}"])
    table(rows[0], rows[1:])


def main(
    only: Literal["peers", "forms", "sizes", "threads"] | None = None,
    seconds: float = 3,
    against: Path | None = None,
) -> None:
    """Each row is timed for `--seconds`. `--against` is the root of another checkout."""
    os.environ["JAX_PLATFORMS"] = "cpu"
    forms = partial(beside_checkout, against) if against else across_forms
    parts = {"peers": beside_peers, "forms": forms, "sizes": across_sizes}
    with one_core():
        for name, measure in parts.items():
            if only in (None, name):
                measure(seconds)
    if only in (None, "threads"):
        across_threads(seconds)


if __name__ == "__main__":
    run(main)
