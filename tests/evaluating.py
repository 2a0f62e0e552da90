"""Helpers for the tests of loading and evaluation."""

import numpy as np

from kc_agents.network import Network, Shape
from kc_agents.weights import save_network


def write_weights(path, game="cross", seed=0):
    """A small untrained network."""
    shape, random, tensors = Shape(width=16, depth=1), np.random.default_rng(seed), {}
    for layer, (outputs, inputs) in shape.layers(game).items():
        tensors[f"{layer}.weight"] = random.normal(0, 0.2, (outputs, inputs)).astype(np.float32)
        tensors[f"{layer}.bias"] = np.zeros(outputs, np.float32)
    save_network(path, Network(game, shape, tensors))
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
