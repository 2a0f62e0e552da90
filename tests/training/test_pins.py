"""A run keeps the opponents that it began with."""

import json
import shutil
import signal

import gymnasium as gym
import pytest
from sb3_contrib import MaskablePPO

import kc_agents
import kc_training
from evaluating import write_run
from kc_env import AgentError, FormatError
from kc_training.runs.run import Run
from training_runs import TINY, same_weights, stop_after


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write_zip(path, seed):
    model = MaskablePPO("MlpPolicy", gym.make("KingsCorner-v0"), n_steps=64, seed=seed)
    model.save(path)


@pytest.mark.parametrize(
    ("write", "name"),
    [
        (write_run, "rival"),
        (write_zip, "rival"),
        (write_run, "rival:temperature=1"),
        pytest.param(write_run, "expert:count=1:policy=rival", marks=pytest.mark.slow),
    ],
)
def test_a_resumed_run_meets_the_weights_that_it_began_with(train, tmp_path, write, name):
    write(tmp_path / "rival", seed=1)
    overrides = {"opponents": {name: 1}, "evaluation.opponents": [name]}
    whole = train("whole", "quick", 600, overrides)
    assert train("parts", "quick", 600, overrides, callback=stop_after(2)).interrupted
    write(tmp_path / "rival", seed=2)
    (tmp_path / "parts").rename(tmp_path / "moved")
    assert same_weights(whole, train("moved", None, None, resume=True))


@pytest.mark.parametrize("later", [lambda path: write_run(path, seed=2), shutil.rmtree])
def test_a_resumed_exploit_reports_on_the_weights_that_it_met(tmp_path, monkeypatch, later):
    met = kc_agents.load(write_run(tmp_path / "t", seed=1)).sha256
    options = {"out": "x", "steps": 600, "deals": 4, "overrides": TINY, "threads": 1}
    with monkeypatch.context() as stopping:
        stopping.setattr(Run, "_on_rollout_end", lambda _: signal.raise_signal(signal.SIGTERM))
        assert kc_training.exploit("t", **options).evaluation is None
    later(tmp_path / "t")
    (opponent,) = kc_training.exploit("t", resume=True, **options).trained.opponents
    assert (opponent.name, opponent.source, opponent.sha256) == ("t", "t", met)


def test_a_run_does_not_resume_against_code_that_has_changed(train, tmp_path):
    (tmp_path / "rival.py").write_text("import habit\ndef bot(view): return habit.pick(view)")
    (habit := tmp_path / "habit.py").write_text(code := "pick = lambda view: view.legal_moves()[0]")
    train("run", "quick", 1, {"opponents": {"rival.py:bot": 1}})
    habit.write_text(code.replace("0", "-1"))
    with pytest.raises(AgentError, match=r"rival\.py:bot has changed since the training in"):
        train("run", None, 400, resume=True)
    habit.write_text(code)
    assert train("run", None, 400, resume=True).steps >= 400


def test_a_damaged_list_of_agents_is_named(train):
    file = train("run", "quick", 1, {"opponents": {"ppo-v1": 1}}).path / "agents.json"
    document = json.loads(file.read_text())
    assert document["sha256"] == {"ppo-v1": kc_agents.load("ppo-v1").sha256}
    file.write_text(json.dumps(document | {"sha256": {"ppo-v1": 3}}))
    with pytest.raises(FormatError, match=r"agents\.json is damaged"):
        train("run", None, 400, resume=True)
