"""The speed of the `selfplay` recipe in mixed precision, beside float32.

The two take turns, so that a change in the machine's load falls on both.

    python benchmarks/precision.py
"""

import argparse
import csv
import sys
import tempfile

import torch

import kc_training
from kc_training.learner.hardware import fastest_precision


def rate(precision: str, minutes: float, threads: int) -> float:
    with tempfile.TemporaryDirectory() as folder:
        run = kc_training.train(
            "selfplay",
            out=folder,
            minutes=minutes,
            overrides={"ppo.precision": precision, "evaluation.deals": 2},
            device="cpu",
            threads=threads,
            progress=False,
        )
        if run.interrupted:
            sys.exit(130)
        with (run.path / "progress.csv").open(newline="") as file:
            first = next(csv.DictReader(file))  # a run's first rollout is not on its clock
        return (run.steps - int(first["time/total_timesteps"])) / (60 * run.minutes)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=1, help="for each run")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--threads", type=int, default=2)
    args = parser.parse_args()
    if fastest_precision(torch.device("cpu")) == torch.float32:
        sys.exit("torch finds no AVX-512 BF16 on this CPU, so both runs would be in float32")

    for _ in range(args.rounds):
        full, mixed = (rate(name, args.minutes, args.threads) for name in ("float32", "mixed"))
        print(
            f"float32: {full:,.0f} steps/s; mixed: {mixed:,.0f} ({mixed / full:.2f}×)", flush=True
        )


if __name__ == "__main__":
    main()
