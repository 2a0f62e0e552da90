"""The `quick` recipe on several seeds, beside stock MaskablePPO with its default settings.

A step of `quick` is a decision with two or more candidates. Forced moves are not counted, though
they are for the stock learner, so the ratio errs on the low side.

    python benchmarks/learner.py
"""

import argparse
import tempfile
import time

import gymnasium as gym
import torch
from sb3_contrib import MaskablePPO

import kc_eval
import kc_training


def stock_rate(threads: int, steps: int = 8192) -> float:
    torch.set_num_threads(threads)
    model = MaskablePPO("MlpPolicy", gym.make("KingsCorner-v0"), device="cpu").learn(1)
    start = time.perf_counter()
    model.learn(steps)
    return model.num_timesteps / (time.perf_counter() - start)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, help="for each seed [default: the recipe's]")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--threads", type=int, default=2)
    args = parser.parse_args()

    stock = max(stock_rate(threads) for threads in {1, args.threads})
    print(f"stock MaskablePPO: {stock:,.0f} steps/s")
    ppo = kc_training.Recipe.load("quick").ppo  # a run's first rollout is not on its clock
    for seed in range(args.seeds):
        with tempfile.TemporaryDirectory() as folder:
            run = kc_training.train(
                "quick",
                out=folder,
                minutes=args.minutes,
                seed=seed,
                device="cpu",
                threads=args.threads,
                progress=False,
            )
            rate = (run.steps - ppo.games * ppo.rollout) / (60 * run.minutes)
            share = kc_eval.evaluate(run, "heuristic", deals=50_000).share
            lost = kc_eval.evaluate("ppo", run, deals=2500).share
        print(
            f"quick, seed {seed}: {rate:,.0f} steps/s ({rate / stock:.0f}× stock) for "
            f"{run.minutes:.1f} minutes; {share:.1%} against the heuristic; ppo takes {lost:.1%}",
            flush=True,
        )


if __name__ == "__main__":
    main()
