import base64
import io
import json
import pickle
import random
import sys
import zipfile
from functools import partial
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.vec_env import DummyVecEnv, VecFrameStack, VecNormalize

import kc_agents
import kc_env
import kc_eval
from kc_agents.loading import zips as stock

CROSS, SOLITAIRE = "KingsCorner-v0", "KingsCornerSolitaire-v0"
CUSTOM = """
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.torch_layers import FlattenExtractor

class Halved(FlattenExtractor):
    def forward(self, observations):
        return super().forward(observations) / 2 - 1

class Contrary(MaskableActorCriticPolicy):
    def extract_features(self, *arguments):
        return -super().extract_features(*arguments)
"""


def save(path, env=CROSS, encoding="compact", policy="MlpPolicy", **settings):
    made = gym.make(env, encoding=encoding) if env in (CROSS, SOLITAIRE) else gym.make(env)
    settings = {"net_arch": [16, 8], "ortho_init": False} | settings
    model = MaskablePPO(policy, made, n_steps=64, policy_kwargs=settings, seed=0, device="cpu")
    model.save(path)
    return model, made


def assert_plays_as(agent, model, env):
    observation, info = env.reset(seed=0)
    for _ in range(25):
        action = int(
            model.predict(observation, action_masks=info["action_mask"], deterministic=True)[0]
        )
        assert agent.choose(env.unwrapped.view()) == env.unwrapped.action_to_move(action)
        observation, _, over, _, info = env.step(action)
        if over:
            observation, info = env.reset()


def rewrite(path, member, change):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    members[member] = change(members[member])
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)


@pytest.mark.parametrize(("env", "game"), [(CROSS, "cross"), (SOLITAIRE, "solitaire")])
@pytest.mark.parametrize("encoding", ["compact", "cards"])
def test_a_stock_zip_plays_as_its_model_does(folder, env, game, encoding):
    model, made = save("model", env, encoding)
    agent = pickle.loads(pickle.dumps(kc_agents.load("model.zip", None)))
    assert (agent.name, agent.game) == ("model", game)
    assert_plays_as(agent, model, made)


@pytest.mark.parametrize(
    "settings",
    [
        *({"activation_fn": getattr(torch.nn, name)} for name in stock.ACTIVATIONS),
        {"net_arch": []},
        {"net_arch": {"pi": [8] * 7, "vf": [4]}, "share_features_extractor": False},
    ],
)
def test_the_logits_are_torchs(folder, settings):
    model, env = save("model", **settings)
    observations = np.stack([env.reset(seed=seed)[0] for seed in range(4)])
    with torch.no_grad():
        hidden = model.policy.mlp_extractor.forward_actor(torch.tensor(observations).float())
        expected = model.policy.action_net(hidden).numpy()
    np.testing.assert_allclose(kc_agents.load("model").logits(observations), expected, atol=1e-5)


class LeavesAMark:
    def __reduce__(self):
        return Path.touch, (Path("mark"),)


@pytest.mark.filterwarnings("ignore:.*cannot be read")
def test_a_zips_pickles_are_not_run(kc, folder):
    def plant(data):
        data = json.loads(data)
        for value in data.values():
            if isinstance(value, dict) and ":serialized:" in value:
                value[":serialized:"] = base64.b64encode(pickle.dumps(LeavesAMark())).decode()
        return json.dumps(data)

    save("model")
    rewrite("model.zip", "data", plant)
    assert kc("eval", "model.zip", "--deals", 2).status == 0
    torch.save({"action_net.weight": LeavesAMark()}, weights := io.BytesIO())
    rewrite("model.zip", "policy.pth", lambda _: weights.getvalue())
    assert "holds more than tensors" in kc("eval", "model.zip").refusal
    assert not (folder / "mark").exists()
    torch.load(io.BytesIO(weights.getvalue()), weights_only=False)
    assert (folder / "mark").exists()  # so the pickle would have worked


@pytest.mark.parametrize("part", ["class", "features_extractor_class", "activation"])
def test_a_custom_policy_needs_trust(kc, folder, monkeypatch, part):
    (folder / "custom.py").write_text(CUSTOM)
    monkeypatch.syspath_prepend(folder)
    import custom

    settings = {
        "class": {"policy": custom.Contrary},
        "features_extractor_class": {"features_extractor_class": custom.Halved},
        "activation": {"activation_fn": torch.nn.Softsign},
    }
    model, env = save("model", **settings[part])
    refusal = kc("eval", "model.zip").refusal
    assert all(words in refusal for words in ("model.zip", "custom", part, "--trust"))
    assert kc("eval", "model.zip", "--trust", "--deals", 1).status == 0
    agent = pickle.loads(pickle.dumps(kc_agents.load("model.zip", trust=True)))
    assert_plays_as(agent, model, env)


def test_a_faulty_zip_is_named_with_its_fault(kc, folder, monkeypatch):
    save("pole", "CartPole-v1")
    save("other", SOLITAIRE)
    model, _ = save("garbled")
    whole = Path("garbled.zip").read_bytes()
    Path("cut.zip").write_bytes(whole[: len(whole) // 2])
    rewrite("garbled.zip", "data", lambda data: data[:50])
    model.policy.action_net.bias.data[0] = torch.nan
    model.save("diverged")
    with zipfile.ZipFile("photos.zip", "w") as archive:
        archive.writestr("cat.jpg", "")
    for file, cause in {
        "pole.zip": "4 inputs and 2 actions",
        "other.zip": "plays the solitaire game",
        "cut.zip": "cut short",
        "garbled.zip": "JSONDecodeError",
        "diverged.zip": "not all finite",
        "photos.zip": "not saved by MaskablePPO",
    }.items():
        refusal = kc("eval", file, "--game", "cross").refusal
        assert file in refusal
        assert cause in refusal
    monkeypatch.setattr(stock, "MAX_UNPACKED_BYTES", 1000)
    assert "the limit is 1,000 bytes" in kc("eval", "other.zip").refusal


@pytest.mark.parametrize("file", ["ppo_lr0.001", "net.safetensors", "MODEL.ZIP"])
def test_a_zip_is_known_by_its_content(folder, file):
    model, env = save(file)
    agent = kc_agents.load(file)
    assert agent.name == {"net.safetensors": "net", "MODEL.ZIP": "MODEL"}.get(file, file)
    assert_plays_as(agent, model, env)


def train_under(
    wrapper,
    env_wrapper=lambda env: env,
    policy="MlpPolicy",
    env_id=CROSS,
    activation=torch.nn.Tanh,
    **settings,
):
    """Save model.zip after one short rollout, and give the model and its wrapped environment."""
    envs = wrapper(DummyVecEnv([lambda: env_wrapper(gym.make(env_id, **settings))] * 2))
    options = {"n_steps": 32, "n_epochs": 1, "seed": 0, "device": "cpu"}
    model = MaskablePPO(
        policy, envs, policy_kwargs={"net_arch": [16], "activation_fn": activation}, **options
    ).learn(64)
    model.save("model")
    return model, envs


@pytest.mark.parametrize("protocol", [4, 5])
def test_a_model_trained_under_vecnormalize_needs_its_statistics(kc, folder, protocol):
    model, envs = train_under(lambda envs: VecNormalize(envs, clip_obs=np.float32(2)))
    Path("stats.pkl").write_bytes(pickle.dumps(envs, protocol))
    assert "model.zip:normalize=vecnormalize.pkl" in kc("eval", "model.zip").refusal

    class Normalized:
        def predict(self, observation, **options):
            return model.predict(envs.normalize_obs(observation), **options)

    agent = pickle.loads(pickle.dumps(kc_agents.load("model:normalize=stats.pkl")))
    assert_plays_as(agent, Normalized(), gym.make(CROSS))
    result = json.loads(kc("eval", "model.zip:normalize=stats.pkl", "--deals", 2, "--json").out)
    assert result["agent"]["name"] == "model"
    assert result["agent"]["sha256"]

    MaskablePPO.load("model", envs).save("resaved")  # which drops the last observations
    assert "VecNormalize" in kc("eval", "resaved.zip").refusal


def test_statistics_that_do_not_fit_are_refused_and_their_pickle_is_not_run(kc, folder):
    save("plain")[0].learn(64).save("plain")
    train_under(VecNormalize)[1].save("stats.pkl")
    VecNormalize(DummyVecEnv([lambda: gym.make(SOLITAIRE)])).save("other.pkl")
    VecNormalize(DummyVecEnv([lambda: gym.make(CROSS)]), norm_obs=False).save("rewards.pkl")
    Path("cut.pkl").write_bytes(Path("stats.pkl").read_bytes()[:500])
    Path("planted.pkl").write_bytes(pickle.dumps(LeavesAMark()))
    for agent, cause in {
        "plain:normalize=stats.pkl": "trained on plain observations",
        "model:normalize=other.pkl": "inputs, and the model has",
        "model:normalize=rewards.pkl": "changed, but not by rewards.pkl",
        "model:normalize=cut.pkl": "cut short",
        "model:normalize=planted.pkl": "not saved by VecNormalize",
        "model:normalize=absent.pkl": "cannot read absent.pkl",
    }.items():
        assert cause in kc("eval", agent).refusal
    assert not (folder / "mark").exists()


@pytest.mark.filterwarnings("error:.*bounds")
def test_wrappers_that_leave_the_observations_alone_are_no_obstacle(folder):
    as_floats = partial(gym.wrappers.DtypeObservation, dtype=np.float32)
    model, _ = train_under(partial(VecNormalize, norm_obs=False), as_floats)
    assert_plays_as(kc_agents.load("model"), model, gym.make(CROSS))
    for key in ("observation", "obs"):
        model, _ = train_under(lambda envs: envs, policy="MultiInputPolicy", observation_key=key)
        env = gym.make(CROSS, observation_key=key)
        assert_plays_as(kc_agents.load("model", trust=True), model, env)


@pytest.mark.parametrize("activation", [torch.nn.Tanh, torch.nn.Softsign], ids=["stock", "trusted"])
def test_a_model_trained_with_history_is_given_it(folder, activation):
    model, _ = train_under(lambda envs: envs, history=3, activation=activation)
    agent = pickle.loads(pickle.dumps(kc_agents.load("model", trust=True)))
    assert_plays_as(agent, model, gym.make(CROSS, history=3))
    for record in kc_eval.evaluate(agent, deals=1, keep="all").records:
        game = record.replay(0)
        for move in record.moves:
            assert game.seat != record.seat or str(agent.choose(game.view())) == move
            game.play(move)
    with pytest.raises(kc_env.AgentError, match="history=3, which an array of views lacks"):
        agent.choose_batch(record.replay(0).view().array, [0])


@pytest.mark.parametrize("history", [0, 2])
@pytest.mark.parametrize("activation", [torch.nn.Tanh, torch.nn.Softsign], ids=["stock", "trusted"])
def test_a_zip_samples_as_its_model_would(folder, activation, history):
    model, _ = train_under(lambda envs: envs, history=history, activation=activation)
    model.policy.action_net.weight.data *= 300
    model.save("model")
    observation, info = (env := gym.make(CROSS, history=history)).reset(seed=1)
    inputs, _ = model.policy.obs_to_tensor(observation)
    chances = model.policy.get_distribution(inputs, info["action_mask"]).distribution.probs[0]
    agent, view = kc_agents.load("model.zip:temperature=1", trust=True), env.unwrapped.view()
    np.random.seed(0)
    moves = [agent.choose(view, seed) for seed in range(300)]
    assert len(set(moves)) > 1
    for action in np.flatnonzero(info["action_mask"]):
        seen = moves.count(env.unwrapped.action_to_move(action)) / len(moves)
        assert seen == pytest.approx(chances[action].item(), abs=0.1)


def test_a_model_trained_on_matches_takes_a_single_game_for_the_first_of_one(folder):
    model, _ = train_under(lambda envs: envs, env_id="KingsCornerMatch-v0")
    assert_plays_as(kc_agents.load("model"), model, gym.make("KingsCornerMatch-v0"))
    agent = kc_agents.load("model")
    single, first = (kc_env.CrossGame(seed=3, **match).view() for match in ({}, {"target": 25}))
    assert np.array_equal(agent.move_logits(single), agent.move_logits(first))
    assert single.target is None
    assert kc_eval.evaluate("model", deals=1).games == 2


def scaled(env):
    space = gym.spaces.Box(0, 1, env.observation_space.shape)
    return gym.wrappers.TransformObservation(env, lambda x: x / env.observation_space.high, space)


@pytest.mark.parametrize(
    ("wrappers", "cause"),
    [
        ((lambda envs: envs, gym.wrappers.NormalizeObservation), "a wrapper had changed"),
        ((lambda envs: envs, scaled), "a wrapper had changed"),
        ((partial(VecFrameStack, n_stack=2),), "stacked frames"),
    ],
)
def test_a_model_trained_under_another_wrapper_is_refused(kc, folder, wrappers, cause):
    train_under(*wrappers)
    assert cause in kc("eval", "model.zip").refusal


@pytest.mark.parametrize(
    ("frames", "settings"),
    [
        (3, {"encoding": "cards"}),  # as many inputs as a match with history=39
        (3, {"encoding": "cards", "history": 1}),
        (20, {"env_id": SOLITAIRE}),  # as many as history=85
    ],
)
def test_stacked_frames_are_not_taken_for_a_history(kc, folder, frames, settings):
    train_under(partial(VecFrameStack, n_stack=frames), **settings)
    assert f"{frames} stacked frames" in kc("eval", "model.zip").refusal


def test_narrower_bounds_are_refused_and_wider_ones_are_harmless(kc, folder):
    def within(low, high):
        def wrap(env):
            space = gym.spaces.Box(low, high, env.observation_space.shape)
            return gym.wrappers.TransformObservation(env, lambda x: x.clip(0, min(high, 9)), space)

        return wrap

    train_under(lambda envs: envs, within(0, 1))
    assert "changed the bounds" in kc("eval", "model.zip").refusal
    model, envs = train_under(lambda envs: envs, within(-np.inf, np.inf))
    assert_plays_as(kc_agents.load("model"), model, gym.make(CROSS))
    MaskablePPO.load("model", envs).save("resaved")  # which drops the last observations
    assert "changed the bounds" in kc("eval", "resaved.zip").refusal


def test_loading_and_evaluating_leave_the_process_as_it_was(folder, request):
    def process():
        generators = torch.get_rng_state().tolist(), np.random.get_state()[1].tolist()
        settings = torch.get_num_threads(), torch.get_default_dtype(), torch.is_grad_enabled()
        return generators, random.getstate(), settings, np.geterr(), sys.path.copy()

    save("stock")
    save("custom", activation_fn=torch.nn.Softsign)
    expected = kc_eval.evaluate("custom", "stock", trust=True, deals=2, keep="all")
    request.addfinalizer(partial(torch.set_default_dtype, torch.get_default_dtype()))
    request.addfinalizer(partial(torch.set_num_threads, torch.get_num_threads()))
    torch.set_default_dtype(torch.float64)
    torch.set_num_threads(2)
    before = process()
    assert kc_eval.evaluate("custom", "stock", trust=True, deals=2, keep="all") == expected
    assert process() == before
