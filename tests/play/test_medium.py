import numpy as np

import kc_agents
from kc_agents.policy.blend import Blend
from kc_env import CrossGame
from kc_env.kernels import streams
from kc_eval import evaluate


def test_a_blend_lapses_as_often_as_it_is_told_to_however_it_is_batched():
    strong, weak = kc_agents.load("patient"), kc_agents.load("heuristic")
    views = (CrossGame(seed=seed).view() for seed in range(100))
    view = next(view for view in views if strong.choose(view) != weak.choose(view))
    blend, seeds = Blend(strong, weak, 0.25, "blend"), streams.spawn(0, 4000)
    moves = blend.choose_batch(view.array.repeat(len(seeds)), seeds)
    assert set(moves) == {strong.choose(view).code, weak.choose(view).code}
    assert abs(np.mean(moves == weak.choose(view).code) - 0.25) < 0.02
    assert [blend.choose_batch(view.array, seeds[i : i + 1])[0] for i in range(20)] == [*moves[:20]]


def test_medium_lies_well_between_easy_and_hard():
    assert evaluate("medium", "heuristic", deals=200, workers=1).low > 0.65
    assert evaluate("medium", "ppo", deals=200, workers=1).high < 0.35
