import base64
import io
import json
import pickle
import zipfile
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
import torch
from sb3_contrib import MaskablePPO

import kc_agents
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
        *({"activation_fn": getattr(torch.nn, name)} for name in stock._ACTIVATIONS),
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
