"""With a device, a vector env gives in tensors what it gives in NumPy without one."""

import pickle

import gymnasium as gym
import numpy as np
import pytest
import torch
from gymnasium.error import ResetNeeded
from gymnasium.wrappers.vector import NormalizeObservation, NormalizeReward, RecordEpisodeStatistics

from devices import ARRANGEMENTS, CROSS, MATCH
from kc_env import IllegalMoveError, OptionError
from kc_env.device import choosing
from kc_env.device.launcher import DeviceLauncher
from stepping import choose

GAMES = 24


def assert_same(tensors, arrays, device, where=slice(None)):
    if isinstance(arrays, dict):
        assert tensors.keys() == arrays.keys()
        tensors, arrays = [tensors[key] for key in arrays], list(arrays.values())
    if isinstance(arrays, list | tuple):
        for tensor, array in zip(tensors, arrays, strict=True):
            assert_same(tensor, array, device, where)
    else:
        assert tensors.device.type == device
        np.testing.assert_array_equal(tensors.cpu().numpy()[where], arrays[where], strict=True)


def both(device, env_id=CROSS, **options):
    host, other = (
        gym.make_vec(env_id, GAMES, **options, **more) for more in ({}, {"device": device})
    )
    first = host.reset(seed=5)
    assert_same(other.reset(seed=5), first, device)
    return host, other, first[1]


def compare_final(ours, theirs, device):
    """NumPy has objects, and only when a game has ended. The tensors have a row for every game."""
    done = ours.pop("_final_obs").cpu().numpy()
    observations, infos, _ = (ours.pop(key) for key in ("final_obs", "final_info", "_final_info"))
    assert done.any() == ("final_obs" in theirs)
    if done.any():
        assert np.array_equal(done, theirs.pop("_final_obs") & theirs.pop("_final_info"))
        assert np.array_equal(observations.cpu()[done], np.stack(theirs.pop("final_obs")[done]))
        assert_same(infos, theirs.pop("final_info"), device, done)


@pytest.mark.filterwarnings("ignore:.*forfeits the game")
@pytest.mark.parametrize("mode", ["NextStep", "SameStep", "Disabled"])
@pytest.mark.parametrize(("env_id", "options"), [*ARRANGEMENTS, (CROSS, {"opponent": "ppo"})])
def test_the_same_seed_gives_the_same_games(device, env_id, options, mode):
    host, other, info = both(device, env_id, autoreset_mode=mode, **options)
    endings = 0
    for step in range(120):
        actions = choose(info["action_mask"], step)
        if step % 25 == 3:
            actions[step % GAMES] = info["action_mask"][step % GAMES].argmin()
        theirs, ours = host.step(actions), other.step(torch.tensor(actions, device=device))
        if mode == "SameStep":
            compare_final(ours[4], theirs[4], device)
        assert_same(ours, theirs, device)
        done, info = theirs[2] | theirs[3], theirs[4]
        endings += done.sum()
        if mode == "Disabled" and done.any():
            again = host.reset(options={"reset_mask": done})
            assert_same(other.reset(options={"reset_mask": ours[2] | ours[3]}), again, device)
            info = again[1]
    assert endings > 10
    assert other.unwrapped.view(3) == host.unwrapped.view(3)
    assert np.array_equal(other.unwrapped.views(), host.unwrapped.views())


@pytest.mark.parametrize("key", ["obs", "observation"])
def test_observations_may_hold_their_masks(device, key):
    host, other, info = both(device, observation_key=key)
    actions = choose(info["action_mask"], 0)
    assert_same(other.step(actions), host.step(actions), device)


def test_a_copy_goes_on_alike(device):
    host, other, info = both(device, reward="shaped")
    for step in range(20):
        other, actions = pickle.loads(pickle.dumps(other)), choose(info["action_mask"], step)
        theirs = host.step(actions)
        assert_same(other.step(actions), theirs, device)
        info = theirs[4]
    assert_same(other.reset(), host.reset(), device)


def started_match(device):
    envs = gym.make_vec(MATCH, 4, device=device, autoreset_mode="SameStep", max_episode_steps=9)
    return envs, envs.reset(seed=0)[1]["action_mask"].argmax(1)


@pytest.fixture
def capturing(monkeypatch):
    """As while a CUDA graph is being captured."""
    monkeypatch.setattr(DeviceLauncher, "can_wait", False)


def test_between_its_launches_a_captured_step_reads_no_tensor(monkeypatch, capturing):
    envs, actions = started_match("cpu")
    monkeypatch.setattr(DeviceLauncher, "__call__", lambda *_: torch.zeros(1))
    for name in ("cpu", "numpy", "item", "tolist", "nonzero", "__bool__", "__int__"):
        monkeypatch.setattr(torch.Tensor, name, None)
    assert envs.step(actions)[0].shape == envs.observation_space.shape


def test_replaying_the_launches_of_one_step_plays_on_as_stepping_does(device, monkeypatch):
    """A CUDA graph does just that, so all that a step carries over must change in place."""
    host, other, info = both(device, max_episode_steps=7, reward="shaped")
    launches, launch = [], DeviceLauncher.__call__
    monkeypatch.setattr(
        DeviceLauncher, "__call__", lambda *call: (launches.append(call), launch(*call))[1]
    )
    actions = torch.tensor(choose(info["action_mask"], 0), device=device)
    ours, theirs = other.step(actions), host.step(actions.cpu().numpy())
    graph = launches.copy()
    for step in range(30):
        info = theirs[4]
        if step == 10:
            info = host.reset(seed=1)[1]
            other.reset(seed=1)
        actions.copy_(torch.tensor(choose(info["action_mask"], step)))
        for call in graph:
            launch(*call)
        assert_same(ours, theirs := host.step(actions.cpu().numpy()), device)


@pytest.mark.gpu
def test_a_captured_step_never_waits_for_the_gpu():
    (envs, actions), (twin, _) = started_match("cuda"), started_match("cuda")
    twin.step(actions)  # the first step compiles, which cannot be captured
    actions = envs.step(actions)[4]["action_mask"].argmax(1)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        observations, *_, info = envs.step(actions)
    for _ in range(20):
        graph.replay()
        assert torch.equal(observations, twin.step(actions)[0])
        actions.copy_(info["action_mask"].argmax(1))


def test_in_a_captured_step_a_bad_action_forfeits_and_a_finished_game_pays_once(device, capturing):
    envs = gym.make_vec(CROSS, 2, device=device, autoreset_mode="Disabled")
    envs.reset(seed=0)
    first, second = (envs.step(torch.tensor([-1, 10**12])) for _ in range(2))
    assert (first[1].tolist(), first[4]["illegal"].tolist()) == ([-1, -1], [True, True])
    assert (second[1].tolist(), second[2].tolist()) == ([0, 0], [True, True])
    assert torch.equal(first[0], second[0])


def test_it_refuses_and_warns_as_numpy_does(device):
    host, other, info = both(device, autoreset_mode="Disabled")
    for envs in (host, other):
        with pytest.raises(OptionError, match=r"action in game 0 .* 0 to 260, not -1"):
            envs.step([-1] * GAMES)
        with pytest.warns(UserWarning, match=r"in game 0, action . is masked out"):
            assert envs.step(info["action_mask"].argmin(1))[2].all()
        with pytest.raises(ResetNeeded, match="game 0 is over and autoreset is disabled"):
            envs.step([260] * GAMES)


@pytest.mark.parametrize(
    "wrapper", [RecordEpisodeStatistics, NormalizeObservation, NormalizeReward]
)
def test_a_wrapper_for_numpy_names_the_way_that_works(wrapper):
    with pytest.raises(OptionError, match=f"{wrapper.__name__} cannot take .*NumpyToTorch"):
        wrapper(gym.make_vec(CROSS, 2, device="cpu")).reset(seed=0)
    envs = gym.wrappers.vector.NumpyToTorch(wrapper(gym.make_vec(CROSS, 2)))
    info = envs.reset(seed=0)[1]
    for _ in range(60):
        observations, *_, info = envs.step(info["action_mask"].argmax(1))
    assert isinstance(observations, torch.Tensor)


def test_a_spec_with_a_torch_device_is_json():
    spec = gym.make_vec(CROSS, 2, device=torch.device("cpu")).spec
    again = gym.make_vec(gym.envs.registration.EnvSpec.from_json(spec.to_json()))
    assert again.reset(seed=0)[0].device == torch.device("cpu")


def test_bad_actions_are_refused_and_change_nothing(device):
    with pytest.raises(ResetNeeded):
        gym.make_vec(CROSS, 1, device=device).step([0])
    host, other, info = both(device, illegal="raise")
    actions = torch.tensor(choose(info["action_mask"], 0), device=device)
    for wrong in (actions[1:], actions[:, None], actions.float(), actions > 0, "end"):
        with pytest.raises(OptionError, match="actions must be"):
            other.step(wrong)
    with pytest.raises(IllegalMoveError, match="masked out"):
        other.step(info["action_mask"].argmin(1))
    assert_same(other.step(actions.to(torch.int16)), host.step(actions.cpu().numpy()), device)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"device": "tpu"}, "device must be 'cpu', 'cuda' or 'cuda:N', not 'tpu'"),
        ({"device": "cuda"}, "device is 'cuda', but no GPU today"),
    ],
)
def test_what_a_device_cannot_do_is_named(options, cause, monkeypatch):
    monkeypatch.setattr(choosing, "missing_for_cuda", lambda: "no GPU today")
    with pytest.raises(OptionError, match=cause):
        gym.make_vec(CROSS, 2, **options)


def test_a_batch_too_large_for_the_device_says_so(monkeypatch):
    def exhausted(*_, **__):
        raise torch.OutOfMemoryError

    monkeypatch.setattr(DeviceLauncher, "empty", exhausted)
    with pytest.raises(OptionError, match="too little memory: the games do not fit"):
        gym.make_vec(CROSS, 2, device="cpu")
