"""What the environment tests share: the ids, a repeatable policy, and opponents of our own."""

from functools import cache

import gymnasium as gym
import numpy as np

import kc_env
from kc_env.batch.stepper import Lineup, Stepper
from kc_env.cross.view import CrossRules

CROSS, SOLITAIRE, MATCH = IDS = ("KingsCorner-v0", "KingsCornerSolitaire-v0", "KingsCornerMatch-v0")


def choose(masks, step):
    """A legal action for each mask, which depends on that mask and on `step` alone."""
    weights = np.random.default_rng(step).random(np.shape(masks)[-1]) + 0.1
    return (masks * weights).argmax(-1)


def transcript(env, info, steps):
    """All that a single env gives from here on, with a reset after each ending."""
    given = []
    for step in range(steps):
        given.append(env.step(choose(info["action_mask"], step)))
        if given[-1][2]:
            given.append(env.reset())
        info = given[-1][-1]
    return given


def batch_transcript(envs, info, steps):
    given = []
    for step in range(steps):
        given.append(envs.step(choose(info["action_mask"], step)))
        info = given[-1][-1]
    return given


def assert_same(ours, theirs):
    """Equal throughout, the arrays of objects in `final_obs` included."""
    if isinstance(theirs, dict):
        assert ours.keys() == theirs.keys()
        ours, theirs = [ours[key] for key in theirs], list(theirs.values())
    if isinstance(theirs, list | tuple) or getattr(theirs, "dtype", None) == np.dtype(object):
        for one, other in zip(ours, theirs, strict=True):
            assert_same(one, other)
    else:
        assert np.array_equal(ours, theirs), (ours, theirs)


def started(env_id, seed=0, **options):
    env = gym.make(env_id, **options).unwrapped
    return env, env.reset(seed=seed)[1]


class Echo:
    """The heuristic as a user's agent, which the stepper has to ask from Python."""

    def __init__(self):
        self.fails = False

    def choose(self, view):
        if self.fails:
            raise RuntimeError("out of ideas")
        return kc_env.batch.players.Bot("heuristic").choose(view, 0)


@cache
def early_loss():
    """A seed whose seat 0 goes out in its first turn, so that seat 1 never moves."""
    stepper = Stepper([(Lineup(CrossRules(), [None, "heuristic"], seat=1), 2000)])
    stepper.deal(stepper.everywhere, np.arange(2000, dtype=np.uint64))
    return int(np.flatnonzero(stepper.over)[0])
