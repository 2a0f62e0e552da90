import numpy as np
import pytest
import torch
from stable_baselines3.common.callbacks import BaseCallback

from kc_agents.policy.agent import PolicyAgent
from kc_env.batch.stepper import Lineup, Stepper
from kc_env.core.errors import OptionError
from kc_env.kernels import streams
from kc_env.solitaire.view import SolitaireRules
from kc_training.recipes.recipe import Recipe
from kc_training.runs.training import train

SMALL = {
    "network": {"width": 32, "depth": 1, "move_width": 16},
    "ppo.games": 32,
    "ppo.rollout": 4,
    "evaluation.deals": 2,
}


def run(out, steps, overrides=SMALL, **options):
    options |= {"device": "cpu", "threads": 1, "progress": False}
    return train("solitaire", out=out, steps=steps, overrides=overrides, **options)


class Interrupt(BaseCallback):
    """Acts as Ctrl-C does once the run has made so many steps."""

    def __init__(self, steps):
        super().__init__()
        self.steps = steps

    def _on_step(self):
        self.locals["callback"].callbacks[0].interrupted |= self.num_timesteps >= self.steps
        return True


class CriticAgainstChance(BaseCallback):
    def _on_step(self):
        if "step" in self.locals and not hasattr(self, "gap"):
            step, actor = self.locals["step"], self.model.policy.actor
            with torch.no_grad():
                chances = actor.chance_logits(actor.summarise(step.decisions.positions)).sigmoid()
            self.gap = (step.values[:, 0] - chances).abs().max()
        return True


@pytest.mark.slow
def test_a_run_stopped_in_each_phase_ends_with_the_same_weights(tmp_path):
    critic = CriticAgainstChance()
    whole = run(tmp_path / "whole", 2560, callback=critic)
    assert critic.gap < 1e-5
    parts = run(tmp_path / "parts", 2560, callback=Interrupt(600))
    assert parts.interrupted and parts.steps == 640
    for steps in (2048, 2200):
        assert run(parts.path, 2560, resume=True, callback=Interrupt(steps)).interrupted
    assert not run(parts.path, 2560, resume=True).interrupted
    first, second = ((done.path / "latest.safetensors").read_bytes() for done in (whole, parts))
    assert first == second


@pytest.mark.slow
def test_a_short_warm_start_learns_to_play(tmp_path):
    settings = {"ppo.games": 128, "warm_start.share": 0.99, "warm_start.learning_rate": 0.01}
    done = run(tmp_path / "run", 25_000, SMALL | settings)
    agent = PolicyAgent.load(done.path / "latest.safetensors")
    stepper = Stepper([(Lineup(SolitaireRules(), [agent]), 2000)])
    stepper.deal(stepper.everywhere, streams.evaluation_seeds(0, 2000))
    assert np.mean(stepper.rewards) > 0.03  # random play wins 0.002


def test_the_cross_game_has_no_warm_start():
    with pytest.raises(OptionError, match="only the solitaire has a warm start"):
        Recipe.load("quick").override({"warm_start.share": 0.5})
