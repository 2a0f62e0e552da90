"""The speed of training, and what it reaches."""

import csv
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import gymnasium as gym
import torch
from sb3_contrib import MaskablePPO

import kc_eval
import kc_training
from harness import run, seconds_for, table
from kc_training.learner.hardware import fastest_precision


@contextmanager
def trained(name: str, **options: Any) -> Iterator[tuple[kc_training.Training, float]]:
    """A run in a temporary folder, and its steps a second."""
    with tempfile.TemporaryDirectory() as folder:
        training = kc_training.train(name, out=folder, progress=False, **options)
        if training.interrupted:
            sys.exit(130)
        with (training.path / "progress.csv").open(newline="") as log:
            untimed = int(next(csv.DictReader(log))["time/total_timesteps"])  # the first rollout
        yield training, (training.steps - untimed) / (60 * training.minutes)


def stock_rate(threads: int, steps: int = 8192) -> float:
    torch.set_num_threads(threads)
    model = MaskablePPO("MlpPolicy", gym.make("KingsCorner-v0"), device="cpu").learn(1)
    return steps / seconds_for(lambda: model.learn(steps))


def recipe(name: str = "starter", minutes: float = 3, seeds: int = 3, threads: int = 2) -> None:
    """A recipe on several seeds, beside stock MaskablePPO with its default settings.

    A recipe's step is a decision with two or more candidates. Forced moves are not counted,
    though they are for the stock learner, so the ratio errs on the low side.
    """
    stock = max(map(stock_rate, {1, threads}))
    print(f"Stock MaskablePPO makes {stock:,.0f} steps a second.\n")

    def row(seed: int) -> list[object]:
        with trained(name, minutes=minutes, seed=seed, device="cpu", threads=threads) as result:
            training, rate = result
            heuristic = kc_eval.evaluate(training, "heuristic", deals=20_000).share
            ppo = kc_eval.evaluate(training, "ppo", deals=10_000).share
        return [seed, f"{rate:,.0f}", f"{rate / stock:.0f}", f"{heuristic:.1%}", f"{ppo:.1%}"]

    header = ["Seed", "Steps a second", "× stock", "Against the heuristic", "Against `ppo`"]
    table(header, map(row, range(seeds)))


def precision(minutes: float = 1, rounds: int = 3, threads: int = 2) -> None:
    """The `selfplay` recipe in float32 and in mixed precision, by turns."""
    if fastest_precision(torch.device("cpu")) == torch.float32:
        sys.exit("torch finds no AVX-512 BF16 on this CPU, so both runs would be in float32")

    def rate(precision: str) -> float:
        overrides = {"ppo.precision": precision, "evaluation.deals": 2}
        options = {"minutes": minutes, "device": "cpu", "threads": threads}
        with trained("selfplay", overrides=overrides, **options) as (_, steps):
            return steps

    pairs = ((rate("float32"), rate("mixed")) for _ in range(rounds))
    rows = ([f"{full:,.0f}", f"{mixed:,.0f}", f"{mixed / full:.2f}"] for full, mixed in pairs)
    table(["Steps a second in float32", "In mixed precision", "Ratio"], rows)


if __name__ == "__main__":
    run(recipe, precision)
