import io
import sys

import numpy as np
import pytest

import kc_agents
from evaluating import write_weights
from kc_agents.policy.features.versions import feature_set
from kc_agents.policy.network import Network, Shape
from kc_agents.policy.weights import save_network
from kc_cli.main import main


@pytest.fixture(scope="session")
def untrained(tmp_path_factory):
    """A small network that knows nothing: whatever an expert gets right with it is the search's."""
    return kc_agents.load(write_weights(tmp_path_factory.mktemp("weights") / "a.safetensors"))


@pytest.fixture(scope="session")
def match_weights(tmp_path_factory):
    """A small network that sees the scores. Between games it takes the lower total to be better."""
    shape, random, tensors = Shape(width=16, depth=1), np.random.default_rng(0), {}
    for layer, size in shape.layers(feature_set("cross", "features-v2")).items():
        spread = 0 if layer == "standing_logit" else 0.1
        tensors[f"{layer}.weight"] = random.normal(0, spread, size).astype(np.float32)
        tensors[f"{layer}.bias"] = np.zeros(size[0], np.float32)
    path = tmp_path_factory.mktemp("weights") / "match.safetensors"
    save_network(path, Network("cross", shape, tensors, "features-v2"))
    return path


@pytest.fixture(scope="session")
def sees_scores(match_weights):
    return kc_agents.load(match_weights)


@pytest.fixture
def kc(monkeypatch, capsys):
    """Runs a command in process, and gives its exit status, stdout and stderr."""

    def run(*arguments, stdin=b""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        monkeypatch.setattr(sys, "argv", ["kc", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, *capsys.readouterr()

    return run
