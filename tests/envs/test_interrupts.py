"""Ctrl-C is raised as the compiled loop returns: the games have moved, and nobody has seen it."""

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.error import ResetNeeded

import kc_env

END = 260


def interrupt_next_step(env, monkeypatch):
    episodes = env.unwrapped._episodes
    run = episodes._step

    def interrupted(step):
        monkeypatch.undo()
        run(step)
        raise KeyboardInterrupt

    monkeypatch.setattr(episodes, "_step", interrupted)


@pytest.mark.parametrize("mode", [None, "NextStep", "SameStep", "Disabled"])
def test_an_interrupted_step_needs_a_reset(mode, monkeypatch):
    if mode is None:
        env, action = gym.make("KingsCorner-v0"), END
    else:
        env, action = gym.make_vec("KingsCorner-v0", 3, autoreset_mode=mode), np.full(3, END)
    env.reset(seed=1)
    expected = env.step(action)[0]
    env.reset(seed=1)
    interrupt_next_step(env, monkeypatch)
    with pytest.raises(KeyboardInterrupt):
        env.step(action)
    with pytest.raises(ResetNeeded, match="the last step did not finish"):
        env.step(action)
    env.reset(seed=1)
    np.testing.assert_array_equal(env.step(action)[0], expected)


def test_masks_that_numpy_cannot_read_are_refused_in_one_line():
    class OnAGpu:
        def __array__(self, *_, **__):
            raise TypeError("can't convert cuda:0 device type tensor to numpy")

    with pytest.raises(kc_env.OptionError, match="masks must be numbers"):
        kc_env.sample_actions(OnAGpu(), np.random.default_rng(0))
