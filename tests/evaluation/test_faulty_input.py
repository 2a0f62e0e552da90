"""Weights in odd types, files that cannot be read, and arrays that are not what an agent takes."""

import os
import subprocess
import sys

import gymnasium as gym
import numpy as np
import pytest
import torch
from safetensors import safe_open
from safetensors.torch import load_file, save_file
from sb3_contrib import MaskablePPO

import kc_agents
from evaluating import write_run, write_weights
from kc_env import CrossGame, KingsCornerError, SolitaireGame


def converted(path, change):
    """Write small weights with `change` applied to each tensor, and give the changed tensors."""
    with safe_open(write_weights(path), "pt") as file:
        metadata = file.metadata()
    tensors = {name: change(tensor).clone() for name, tensor in load_file(path).items()}
    save_file(tensors, path, metadata)
    return tensors


@pytest.mark.parametrize(
    "dtype", [torch.bfloat16, torch.float8_e4m3fn, torch.float8_e5m2, torch.half, torch.double]
)
def test_weights_are_read_in_any_floating_type(folder, dtype):
    stored = converted(folder / "net", lambda tensor: tensor.to(dtype))
    agent = kc_agents.load("net")
    for name, tensor in agent.network.tensors.items():
        assert tensor.dtype == np.float32
        assert np.array_equal(tensor, stored[name].float())
    assert agent.choose(CrossGame(seed=1).view())


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda tensor: tensor.double() * 1e300, "values that overflow float32"),
        (lambda tensor: tensor * 1e30, "sums overflow float32"),
        (lambda tensor: tensor.to(torch.int8), "holds int8"),
        (lambda tensor: (tensor / 0).bfloat16(), "not finite"),
    ],
)
def test_weights_that_cannot_play_get_their_true_cause(kc, folder, change, cause):
    converted(folder / "net", change)
    assert cause in kc("eval", "net", "--deals", 2).refusal


@pytest.mark.parametrize("file", ["net.zip", "net.bin", "net"])
def test_weights_are_known_by_their_content(folder, file):
    assert kc_agents.load(write_weights(folder / file)).name == "net"


# Root may read anything, so the child gives that up once it has imported what it needs.
AS_NOBODY = """
import os, sys, kc_agents
if os.getuid() == 0:
    os.setuid(65534)
for name in sys.argv[1:]:
    try:
        kc_agents.load(name)
    except ValueError as error:
        print(error)
"""


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions")
def test_what_may_not_be_read_is_refused_as_that(folder):
    folder.chmod(0o755)
    (folder / "model.zip").write_bytes(b"PK\3\4")
    closed = [write_weights(folder / "net"), folder / "model.zip", write_run(folder / "run")]
    for path in closed:
        path.chmod(0)
    names = ["net", "model.zip", "model", "run", "run/best.safetensors"]
    try:
        printed = subprocess.check_output([sys.executable, "-c", AS_NOBODY, *names], text=True)
    finally:
        closed[-1].chmod(0o755)
    assert [line.rpartition(": ")[2] for line in printed.splitlines()] == ["Permission denied"] * 5


@pytest.fixture(params=["ppo", "sharp", "medium", "model.zip", "bot.py:bot"])
def agent(request, folder):
    if request.param == "model.zip":
        MaskablePPO("MlpPolicy", gym.make("KingsCorner-v0"), n_steps=64, device="cpu").save("model")
    (folder / "bot.py").write_text("def bot(view): return view.legal_moves()[0]")
    return kc_agents.load(request.param)


def test_an_agent_refuses_arrays_that_are_not_live_views_with_their_seeds(agent):
    game = CrossGame(seed=1)
    views, waiting, seeds = game.view().array, game.view(1).array, np.zeros(1, np.uint64)
    garbled = views.copy()
    garbled["players"] = 100
    while not game.outcome:
        game.play(game.legal_moves()[0])
    calls = [lambda views: agent.choose_batch(views, seeds), kc_agents.features]
    calls += [agent.predict] if hasattr(agent, "predict") else []
    for call in calls:
        for bad, cause in (
            (game.view().array, "the game is over"),
            (waiting, "another's turn"),
            (garbled, "do not agree"),
            (views[None], "views must be"),
            (np.zeros(1), "views must be"),
            (None, "views must be"),
        ):
            with pytest.raises(KingsCornerError, match=cause):
                call(bad)
    with pytest.raises(KingsCornerError, match="views must be"):
        agent.choose_batch(SolitaireGame(seed=1).view().array, seeds)
    with pytest.raises(KingsCornerError, match="seeds must be"):
        agent.choose_batch(views.repeat(3), seeds)
    assert agent.choose_batch(views[:0], seeds[:0]).shape == (0,)
