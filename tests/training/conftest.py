from functools import partial

import pytest

import kc_training
from kc_training.runs import run
from kc_training.runs.logs import draw_curves
from training_runs import TINY


@pytest.fixture
def tiny_flags():
    values = {**TINY, **{f"network.{key}": size for key, size in TINY["network"].items()}}
    del values["network"]
    return [f"--set={key}={value}" for key, value in values.items()]


@pytest.fixture(autouse=True)
def curves(monkeypatch):
    """Drawing the curves takes half of a tiny run's time. Call this to have them drawn."""
    monkeypatch.setattr(run, "draw_curves", lambda *_: None)
    return lambda: monkeypatch.setattr(run, "draw_curves", draw_curves)


def tiny_run(folder, name="run", recipe="selfplay", steps=600, overrides=(), **options):
    options = {"threads": 1, "progress": False, "device": "cpu"} | options
    overrides = {} if recipe is None else TINY | dict(overrides)
    return kc_training.train(recipe, out=folder / name, steps=steps, overrides=overrides, **options)


@pytest.fixture
def train(tmp_path):
    """Makes a run of a few rollouts."""
    return partial(tiny_run, tmp_path)


@pytest.fixture(scope="session")
def whole(tmp_path_factory):
    """The run that `train()` makes if nothing disturbs it. Do not change it."""
    return tiny_run(tmp_path_factory.mktemp("whole"))
