import copy
import pickle
import warnings

import gymnasium as gym
import numpy as np
import pytest
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.evaluation import evaluate_policy
from sb3_contrib.common.maskable.utils import get_action_masks, is_masking_supported
from stable_baselines3.common.env_checker import check_env
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.vec_env import DummyVecEnv, SubprocVecEnv, VecMonitor

import kc_env
from kc_env import OptionError
from kc_env.batch.stepper import Lineup, Stepper
from kc_env.cross.view import CrossRules
from kc_env.envs.sb3 import SB3VecEnv
from stepping import CROSS, IDS, SOLITAIRE, Echo, assert_same, choose


def transcript(env, steps):
    """Kept without copies, so that a reused buffer would show."""
    return [
        (*env.step(choose(get_action_masks(env), step)), list(env.reset_infos))
        for step in range(steps)
    ]


def train(env):
    """A masked-out action would raise, in every env that this is given."""
    model = MaskablePPO("MlpPolicy", env, n_steps=64, n_epochs=1, seed=0)
    before = model.policy.action_net.weight.detach().clone()
    model.learn(64)
    assert not model.policy.action_net.weight.equal(before)
    return model


@pytest.mark.parametrize("env_id", IDS)
def test_sb3s_checker_passes_with_no_warning_of_its_own(env_id):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        warnings.filterwarnings("ignore", ".*is masked out")
        check_env(gym.make(env_id))


@pytest.mark.parametrize(
    ("env_id", "options"),
    [
        (CROSS, {}),
        (CROSS, {"players": 4, "opponent": "random", "observation_key": "observation"}),
        (SOLITAIRE, {"max_episode_steps": 20, "encoding": "cards"}),
    ],
)
@pytest.mark.filterwarnings("ignore:.*is masked out")
def test_it_gives_what_dummy_vec_env_gives(env_id, options):
    given = []
    for env in (
        SB3VecEnv(env_id, 4, **options),
        DummyVecEnv([lambda: gym.make(env_id, **options)] * 4),
    ):
        env.seed(7)
        first = env.reset(), transcript(env, 70), env.step(get_action_masks(env).argmin(1))
        given.append((first, env.reset(), transcript(env, 5)))
    assert_same(*given)
    assert sum(dones.sum() for _, _, dones, _, _ in given[0][0][1]) >= 4


def test_a_seed_and_a_deck_serve_one_reset():
    env, game = SB3VecEnv(CROSS, 2, seat=0), kc_env.CrossGame(seed=30)
    env.seed(5)
    env.set_options([{}, {"deck": game.deck}])
    env.reset()
    assert env.env_method("view") == [kc_env.CrossGame(seed=5).view(), game.view()]
    env.reset()
    assert env.view(0) != kc_env.CrossGame(seed=5).view() and env.view(1) != game.view()


def test_attributes_and_methods_answer_as_sb3_expects():
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        env = SB3VecEnv(f"kc_env:{CROSS}", 2, render_mode="rgb_array")
    assert is_masking_supported(env) and env.get_attr("render_mode") == ["rgb_array"] * 2
    assert env.env_is_wrapped(Monitor) == [False] * 2 and not env.has_attr("colour")
    for call in (env.get_attr, env.env_method, lambda name: env.set_attr(name, 1)):
        with pytest.raises(AttributeError, match="colour"):
            call("colour")
    env.reset()
    assert_same(env.env_method("action_masks", indices=1), [env.action_masks()[1]])
    assert env.env_method("move_to_action", "end", indices=[0]) == [260]
    assert env.render().size == 2 * env.get_images()[0].size


@pytest.mark.parametrize("env_id", IDS)
def test_stock_maskable_ppo_trains_and_is_evaluated(env_id):
    train(gym.make(env_id, illegal="raise"))
    train(make_vec_env(env_id, 2, env_kwargs={"illegal": "raise"}))  # passes "rgb_array" unasked
    env = SB3VecEnv(env_id, 4, illegal="raise")
    for judged in (env, VecMonitor(env)):
        rewards, _ = evaluate_policy(
            train(judged), judged, 8, return_episode_rewards=True, warn=False
        )
        assert len(rewards) == 8 and set(rewards) <= {-1, 0, 1}


# A child that is not forked from us knows the id only through its "kc_env:" form.
@pytest.mark.parametrize(("env_id", "start", "count"), [(CROSS, None, 1), (SOLITAIRE, "fork", 2)])
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_stock_maskable_ppo_trains_under_subproc_vec_env(env_id, start, count):
    env = make_vec_env(
        f"kc_env:{env_id}",
        count,
        env_kwargs={"illegal": "raise"},
        vec_env_cls=SubprocVecEnv,
        vec_env_kwargs={"start_method": start},
    )
    try:
        train(env)
    finally:
        env.close()


def test_a_stepper_of_mixed_lineups_plays_each_as_its_own_env_would():
    lineups = [
        Lineup(CrossRules(2), [None, Echo()]),
        Lineup(CrossRules(3), [None, *["random"] * 2]),
    ]
    stepper = Stepper([(lineup, 1) for lineup in lineups])
    mixed = SB3VecEnv.from_stepper(stepper, illegal="raise")
    options = [{}, {"players": 3, "opponent": "random"}]
    apart = DummyVecEnv([lambda each=each: gym.make(CROSS, **each) for each in options])
    for env in (mixed, apart):
        env.seed(1)
        env.reset()
    assert mixed.stepper is stepper
    assert_same(transcript(mixed, 60), transcript(apart, 60))


def test_wrong_arguments_are_named():
    with pytest.raises(OptionError, match="env_id must be one of 'KingsCorner-v0'"):
        SB3VecEnv("CartPole-v1")
    with pytest.raises(OptionError, match="num_envs must be"):
        SB3VecEnv(CROSS, 0)
    with pytest.raises(OptionError, match="player 0"):
        SB3VecEnv.from_stepper(Stepper([(Lineup(CrossRules(), ["random"] * 2), 1)]))


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_made_in_mid_game_plays_on_alike_and_apart(clone):
    env = SB3VecEnv(CROSS, 3)
    env.seed(0)
    env.reset()
    transcript(env, 4)
    twin = clone(env)
    assert_same(transcript(env, 50), transcript(twin, 50))
    assert not np.shares_memory(env.stepper.states, twin.stepper.states)
