"""Helpers for the tests of training runs."""

import csv
import signal
from pathlib import Path

import numpy as np
from stable_baselines3.common.callbacks import BaseCallback

from kc_agents.policy.weights import load_network

TINY = {
    "ppo.games": 48,
    "ppo.rollout": 6,
    "ppo.warmup": 2,
    "ppo.critic_warmup": 6,
    "network": {"width": 16, "depth": 1, "move_width": 8},
    "evaluation.deals": 4,
    "snapshots.every": 300,
}


class After(BaseCallback):
    def __init__(self, calls, action):
        super().__init__()
        self.calls, self.action = calls, action

    def _on_step(self):
        if self.n_calls == self.calls:
            self.action()
        return True


def stop_after(calls):
    return After(calls, lambda: signal.raise_signal(signal.SIGTERM))


def rows(path):
    return list(csv.DictReader(path.read_text().splitlines()))


def same_weights(one, other):
    a, b = (load_network(Path(run) / "latest.safetensors").tensors for run in (one, other))
    return all(np.array_equal(a[name], b[name]) for name in a)
