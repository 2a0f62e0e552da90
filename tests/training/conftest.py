import pytest

import kc_training

TINY = {
    "ppo.games": 48,
    "ppo.rollout": 6,
    "ppo.warmup": 2,
    "ppo.critic_warmup": 6,
    "network": {"width": 16, "depth": 1, "move_width": 8},
    "evaluation.deals": 4,
    "snapshots.every": 300,
}


@pytest.fixture
def tiny_flags():
    values = {**TINY, **{f"network.{key}": size for key, size in TINY["network"].items()}}
    del values["network"]
    return [f"--set={key}={value}" for key, value in values.items()]


@pytest.fixture
def train(tmp_path):
    """A run of a few rollouts."""

    def run(name="run", recipe="selfplay", steps=600, overrides=(), **options):
        options = {"threads": 1, "progress": False, "device": "cpu"} | options
        overrides = {} if recipe is None else TINY | dict(overrides)
        return kc_training.train(
            recipe, out=tmp_path / name, steps=steps, overrides=overrides, **options
        )

    return run
