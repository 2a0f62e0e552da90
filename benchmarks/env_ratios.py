"""What self-play, matches and the other options cost, and this checkout's speed beside another's.

    python benchmarks/env_ratios.py
    python benchmarks/env_ratios.py --against PATH

The contenders are those of speed.py. They take turns on one core, each checkout in a process of
its own, and are timed by the CPU time that they use.
"""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from functools import cache
from itertools import count
from pathlib import Path

import kc_env
from harness import Contender, one_core, race, run, table
from kc_env.envs import aec
from speed import CROSS, SOLITAIRE, cartpole, pettingzoo, sb3, single, vector

MATCH = "KingsCornerMatch-v0"
ROUNDS = 21

SHARED: dict[str, Callable[[], Contender]] = {
    "Cross game, 1,024 games": lambda: vector(CROSS),
    "Solitaire, 1,024 games": lambda: vector(SOLITAIRE),
    'Cross game, `encoding="cards"`': lambda: vector(CROSS, encoding="cards"),
    'Cross game, `autoreset_mode="SameStep"`': lambda: vector(CROSS, autoreset_mode="SameStep"),
    "Cross game, 64 games": lambda: vector(CROSS, 64),
    "`SB3VecEnv`": sb3,
    "Cross game, through gym.make": lambda: single(CROSS),
    "Solitaire, through gym.make": lambda: single(SOLITAIRE),
    "`aec.env()`": lambda: pettingzoo(aec.env()),
    "CartPole, through gym.make": cartpole,
}


def samples(view: kc_env.CrossView | kc_env.SolitaireView) -> Contender:
    for first in count(0, 100):
        for seed in range(first, first + 100):
            view.sample(seed)
        yield 100


def options(seconds: float) -> None:
    contenders = {
        '`opponent="heuristic"`': vector(CROSS),
        '`opponent="self"`': vector(CROSS, opponent="self"),
        "`KingsCornerMatch-v0`": vector(MATCH),
        '`KingsCornerMatch-v0`, `opponent="self"`': vector(MATCH, opponent="self"),
        '`reward="shaped"`': vector(CROSS, reward="shaped"),
        "`history=16`": vector(CROSS, history=16),
    }
    rates = race(contenders, seconds, rounds=ROUNDS)
    plain = next(iter(rates.values()))
    table(
        ["1,024 cross games", "Steps a second", "× the first"],
        ([name, f"{round(rate, -2):,.0f}", f"{rate / plain:.2f}"] for name, rate in rates.items()),
    )
    games = kc_env.CrossGame(seed=0), kc_env.SolitaireGame(seed=0)
    rates = race({game.name: samples(game.view()) for game in games}, seconds)
    table(
        ["`view.sample`", "Samples a second"],
        ([name, f"{round(rate, -2):,.0f}"] for name, rate in rates.items()),
    )


def serve() -> None:
    """Say which package this is, and then answer each line of seconds and a name with a rate."""

    @cache
    def warmed(name: str) -> Contender:
        contender = SHARED[name]()
        for _ in range(40):
            next(contender)
        return contender

    print(kc_env.__file__, flush=True)
    for line in sys.stdin:
        seconds, name = line.strip().split(" ", 1)
        contender, steps = warmed(name), 0
        start = time.process_time()
        while (spent := time.process_time() - start) < float(seconds):
            steps += next(contender)
        print(steps / spent, flush=True)


class Checkout:
    """A process that runs the contenders on one checkout's `kc_env`."""

    def __init__(self, root: Path) -> None:
        self.process = subprocess.Popen(
            [sys.executable, __file__, "--worker"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            env=os.environ | {"PYTHONPATH": os.pathsep.join([str(root), *sys.path[1:]])},
        )
        if not Path(self._answer()).is_relative_to(root):
            sys.exit(f"{root} holds no kc_env")

    def rate(self, name: str, seconds: float) -> float:
        print(seconds, name, file=self.process.stdin, flush=True)
        return float(self._answer())

    def _answer(self) -> str:
        assert self.process.stdout is not None
        return str(self.process.stdout.readline().strip() or sys.exit("a checkout has failed"))


def compare(other: Path, seconds: float) -> None:
    ours, theirs = Checkout(Path(kc_env.__file__).parents[1]), Checkout(other.resolve())
    rows = [["Environment", "This checkout", "The other", "Ratio"]]
    with ours.process, theirs.process:
        for name in SHARED:
            spell = seconds / ROUNDS
            pairs = [(ours.rate(name, spell), theirs.rate(name, spell)) for _ in range(ROUNDS)]
            rates = (statistics.median(each) for each in zip(*pairs, strict=True))
            ratio = statistics.median(one / another for one, another in pairs)
            rows.append([name, *(f"{round(rate, -2):,.0f}" for rate in rates), f"{ratio:.2f}"])
    table(rows[0], rows[1:])


def main(against: Path | None = None, seconds: float = 3, worker: bool = False) -> None:
    """Each row is timed for `--seconds`. `--against` is the root of another checkout."""
    with one_core():
        if worker:
            serve()
        elif against:
            compare(against, seconds)
        else:
            options(seconds)


if __name__ == "__main__":
    run(main)
