"""What a Stable-Baselines3 callback sets takes effect or is refused, and what it reads is true."""

import csv

import numpy as np
import pytest
import torch
from stable_baselines3.common.callbacks import BaseCallback
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import kc_agents
from kc_env import OptionError


def logged(run, metric):
    with (run.path / "progress.csv").open() as log:
        return [float(row[metric]) for row in csv.DictReader(log) if row[metric]]


def weights(run):
    return kc_agents.load(run.path / "latest.safetensors", None).network.tensors["move.weight"]


def setting(name, value):
    return lambda locals_, _: setattr(locals_["self"], name, value) or True


def on_the_optimiser(locals_, _):
    locals_["self"].policy.optimizer.param_groups[0]["lr"] = 0.0125
    return True


@pytest.mark.parametrize(
    "callback",
    [setting("learning_rate", 0.0125), setting("lr_schedule", lambda _: 0.0125), on_the_optimiser],
)
def test_a_callback_sets_the_learning_rate(train, callback):
    assert set(logged(train(recipe="quick", callback=callback), "train/learning_rate")) == {0.0125}


@pytest.mark.parametrize(
    ("name", "key", "value"),
    [("ent_coef", "entropy", 0.5), ("vf_coef", "value", 9), ("clip_range", "clip", 0.001)],
)
def test_a_callbacks_setting_trains_as_the_recipes_would(train, name, key, value):
    same = {f"ppo.{key}": value} | ({"ppo.final_entropy": value} if key == "entropy" else {})
    steered = weights(train("steered", "quick", callback=setting(name, value)))
    assert np.array_equal(steered, weights(train("told", "quick", overrides=same)))
    assert not np.array_equal(steered, weights(train("plain", "quick")))


@pytest.mark.parametrize("name", ["gamma", "batch_size", "target_kl", "max_grad_norm"])
def test_a_setting_that_the_learner_lacks_is_refused_by_name(train, name):
    with pytest.raises(OptionError, match=f"a callback cannot set {name}: "):
        train(recipe="quick", callback=setting(name, 0.9))


def test_with_a_budget_in_minutes_the_total_is_an_estimate_that_gives_the_progress(train):
    class Reader(BaseCallback):
        def _on_rollout_start(self):
            run, steps = self.locals["run"], self.model.num_timesteps
            if steps and run.progress() < 1:
                seen.append((steps / self.locals["total_timesteps"], run.progress()))
            run.so_far.seconds += 1e5  # so that the machine's speed does not count

        def _on_step(self):
            return True

    seen = []
    train(recipe="quick", steps=None, minutes=4e5 / 60, callback=Reader())
    assert len(seen) == 3
    for estimated, true in seen:
        assert estimated == pytest.approx(true, abs=0.01)


def test_a_total_that_is_not_known_yet_is_refused_by_name(train):
    class Planner(BaseCallback):
        def _on_training_start(self):
            self.half = self.locals["total_timesteps"] // 2

        def _on_step(self):
            return True

    with pytest.raises(OptionError, match=r"total_timesteps .* budget in minutes"):
        train(recipe="quick", steps=None, minutes=1, callback=Planner())


@pytest.mark.parametrize("recipe", ["quick", "solitaire"])
def test_training_neither_minds_nor_changes_the_callers_torch_settings(train, recipe):
    def settings():
        return torch.get_float32_matmul_precision(), torch.get_default_dtype()

    usual, seen = weights(train("usual", recipe)), set()
    torch.set_default_dtype(torch.float64)
    try:
        with torch.no_grad():
            run = train("other", recipe, callback=lambda *_: seen.add(settings()) or True)
    finally:
        torch.set_default_dtype(torch.float32)
    assert seen == {("highest", torch.float64)}
    assert np.array_equal(weights(run), usual)


def test_tensorboard_reads_the_metrics(train):
    run = train(recipe="quick")
    events = EventAccumulator(str(run.path / "tensorboard")).Reload().Scalars("train/entropy")
    assert [event.value for event in events] == pytest.approx(logged(run, "train/entropy"), 1e-4)
