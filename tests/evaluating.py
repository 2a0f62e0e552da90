"""Helpers for the tests of loading and evaluation."""

import os
import secrets
import subprocess
import sys
import tempfile
from importlib.util import find_spec

import numpy as np
import pytest

from kc_agents.policy.features.versions import feature_set
from kc_agents.policy.network import Network, Shape
from kc_agents.policy.weights import save_network

needs_ray = pytest.mark.skipif(not find_spec("ray"), reason="needs the ray extra")


def python_with_own_ray(*arguments, cwd=None):
    """What Python prints, in a process whose Ray keeps out of the user's files and clusters."""
    with tempfile.TemporaryDirectory() as short:  # the path of a socket has little room
        settings = {"RAY_TMPDIR": short, "RAY_AUTH_TOKEN": secrets.token_hex(32), "HOME": short}
        settings["RAY_worker_niceness"] = "0"  # or a busy machine starves them
        ran = subprocess.run(
            [sys.executable, *map(str, arguments)],
            cwd=cwd,
            env=os.environ | settings,
            capture_output=True,
            text=True,
            timeout=900,
        )
    assert ran.returncode == 0, ran.stderr
    return ran.stdout


def write_weights(path, game="cross", seed=0, features="features-v1"):
    """A small untrained network."""
    shape, random, tensors = Shape(width=16, depth=1), np.random.default_rng(seed), {}
    for layer, (outputs, inputs) in shape.layers(feature_set(game, features)).items():
        tensors[f"{layer}.weight"] = random.normal(0, 0.2, (outputs, inputs)).astype(np.float32)
        tensors[f"{layer}.bias"] = np.zeros(outputs, np.float32)
    save_network(path, Network(game, shape, tensors, features))
    return path


CURVES = """steps,minutes,opponent,players,share,low,high,games
1000,0.5,heuristic,2,0.25,0.2,0.3,400
2000,1.0,heuristic,2,0.5,0.45,0.55,400
2000,1.0,heuristic,3,0.375,0.33,0.42,600
"""


def write_run(path, game="cross", seed=0):
    write_weights(path / "best.safetensors", game, seed)
    (path / "evaluations.csv").write_text(CURVES)
    return path
