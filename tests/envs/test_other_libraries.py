"""TorchRL and Tianshou, used as their own manuals have it. Every action must obey the mask."""

import copy

import gymnasium as gym
import numpy as np
import pytest
import torch
from tianshou.data import Collector, VectorReplayBuffer
from tianshou.env import DummyVectorEnv, PettingZooEnv
from tianshou.policy import DQNPolicy, MultiAgentPolicyManager, RandomPolicy
from tianshou.utils.net.common import Net
from torchrl.envs import ActionMask, GymEnv, PettingZooWrapper, TransformedEnv

from kc_env import OptionError
from kc_env.envs import aec
from stepping import CROSS, IDS, assert_same

pytestmark = pytest.mark.filterwarnings("ignore:PettingZoo in TorchRL is tested")


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)
    np.random.seed(0)


def test_an_unknown_option_is_the_type_error_that_torchrl_looks_for():
    with pytest.raises(TypeError, match="unexpected keyword argument 'frameskip'") as raised:
        gym.make(CROSS, frameskip=1)
    assert isinstance(raised.value, OptionError)
    assert GymEnv(f"kc_env:{CROSS}").reset()["observation"].shape == (265,)


@pytest.mark.parametrize("env_id", IDS)
def test_torchrls_gym_env_plays_whole_episodes(env_id):
    options = {"observation_key": "observation", "illegal": "raise"}
    options |= {"target": 3} if "Match" in env_id else {}
    env = GymEnv(f"kc_env:{env_id}", categorical_action_encoding=True, **options)
    env = TransformedEnv(env, ActionMask())
    env.set_seed(0)
    steps = env.rollout(120, break_when_any_done=False)
    assert steps["action_mask"].gather(1, steps["action"][:, None]).all()
    assert steps["next", "terminated"].any()


@pytest.mark.parametrize("options", [{"players": 3}, {"target": 3}])
def test_torchrls_pettingzoo_wrapper_plays_whole_episodes(options):
    env = PettingZooWrapper(aec.env(illegal="raise", **options), use_mask=True, seed=0)
    last = env.rollout(2000)["next"][-1]
    rewards = sorted(last[agent, "reward"].item() for agent in env.possible_agents)
    assert last["terminated"] and rewards == [-1] * (len(rewards) - 1) + [1]


def test_a_deep_copy_of_the_infos_still_has_the_masks():
    env = aec.env()
    env.reset(seed=0)
    mask = env.infos["player_0"]["action_mask"]
    assert_same(copy.deepcopy(env.infos)["player_0"]["action_mask"], mask)
    assert_same(copy.deepcopy(env.last()[4]), {"action_mask": mask, "illegal": False})


@pytest.mark.parametrize("env_id", IDS)
def test_tianshous_collector_explores_and_learns_within_the_mask(env_id):
    envs = DummyVectorEnv([lambda: gym.make(env_id, observation_key="obs", illegal="raise")] * 2)
    envs.seed(0)
    net = Net(envs.observation_space[0]["obs"].shape, envs.action_space[0].n, [16])
    policy = DQNPolicy(net, torch.optim.Adam(net.parameters()))
    policy.set_eps(0.5)
    buffer = VectorReplayBuffer(2000, 2)
    assert Collector(policy, envs, buffer, exploration_noise=True).collect(n_episode=2)["n/ep"] == 2
    assert np.isfinite(policy.update(16, buffer)["loss"])
    assert Collector(RandomPolicy(), envs).collect(n_episode=2)["n/ep"] == 2


def test_tianshous_pettingzoo_wrapper_plays_whole_episodes():
    env = PettingZooEnv(aec.env(illegal="raise"))
    policy = MultiAgentPolicyManager([RandomPolicy(), RandomPolicy()], env)
    result = Collector(policy, DummyVectorEnv([lambda: env])).collect(n_episode=2)
    assert result["n/ep"] == 2 and not result["rews"].sum()
