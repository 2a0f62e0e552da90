import csv
import errno
import json
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from stable_baselines3.common.callbacks import BaseCallback

import kc_agents
import kc_training
from kc_agents.weights import load_network
from kc_cli.main import app
from kc_env import AgentError, CrossGame, FormatError, OptionError
from kc_training.folder import RunFolder


class After(BaseCallback):
    def __init__(self, calls, action):
        super().__init__()
        self.calls, self.action = calls, action

    def _on_step(self):
        if self.n_calls == self.calls:
            self.action()
        return True


def rows(path):
    return list(csv.DictReader(path.read_text().splitlines()))


def same_weights(one, other):
    a, b = (load_network(Path(run) / "latest.safetensors").tensors for run in (one, other))
    return all(np.array_equal(a[name], b[name]) for name in a)


def test_a_run_folder_holds_the_run_and_loads_as_an_agent(train):
    run = train(overrides={"evaluation.every": 300})
    assert {path.name for path in run.path.iterdir()} >= {
        *("recipe.toml", "checkpoint.safetensors", "best.safetensors", "latest.safetensors"),
        *("progress.csv", "evaluations.csv", "curves.png", "tensorboard"),
    }
    assert run.steps >= 600
    assert not run.interrupted
    scores = {(row["opponent"], row["players"]) for row in rows(run.path / "evaluations.csv")}
    assert scores == {(name, size) for name in ("heuristic", "best") for size in "234"}
    assert float(rows(run.path / "progress.csv")[-1]["train/entropy"]) > 0
    game = CrossGame(players=3, seed=1)
    assert kc_agents.load(run).choose(game.view()) in game.legal_moves()


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_stopped_and_resumed_run_ends_as_one_left_alone(train, number):
    steps = 2000  # past the first change of the optimiser's basis, and several snapshots
    whole = train("whole", steps=steps)
    stopped = train("parts", steps=steps, callback=After(38, lambda: signal.raise_signal(number)))
    assert stopped.interrupted
    assert 0 < stopped.steps < steps
    assert not same_weights(whole, stopped)
    resumed = train("parts", recipe=None, steps=None, resume=True)
    assert resumed.steps == whole.steps
    assert same_weights(whole, resumed)
    logged = [int(row["time/total_timesteps"]) for row in rows(resumed.path / "progress.csv")]
    assert logged == sorted(logged)


def test_kill_9_leaves_a_checkpoint_that_resumes_exactly(train, tiny_flags, tmp_path):
    out = tmp_path / "killed"
    command = [sys.executable, "-m", "kc_cli", "train", "--recipe=selfplay", f"--out={out}"]
    flags = ["--steps=2500", "--threads=1", "--device=cpu", "--set=checkpoint_seconds=0"]
    with subprocess.Popen([*command, *flags, *tiny_flags]) as process:
        while not (out / "latest.safetensors").exists():
            assert process.poll() is None
            time.sleep(0.005)
        process.kill()
    assert process.returncode == -signal.SIGKILL
    resumed = train("killed", recipe=None, steps=None, resume=True)
    assert same_weights(resumed, train("whole", steps=2500))


def test_a_full_disk_keeps_the_last_checkpoint(train, tmp_path, monkeypatch):
    def no_space(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    fill = After(15, lambda: monkeypatch.setattr(os, "fsync", no_space))
    with pytest.raises(FormatError, match="No space left"):
        train(steps=1000, overrides={"checkpoint_seconds": 0}, callback=fill)
    monkeypatch.undo()
    assert not list((tmp_path / "run").glob("*.tmp"))
    assert same_weights(train(recipe=None, steps=None, resume=True), train("whole", steps=1000))


def test_a_run_is_never_overwritten(train, tmp_path):
    run = train(steps=100)
    before = {path: path.read_bytes() for path in run.path.glob("*.*")}
    with pytest.raises(OptionError, match="already holds a run"):
        train(steps=100)
    with pytest.raises(OptionError, match="another value for seed"):
        train(steps=100, seed=1, resume=True)
    with RunFolder(run.path).held(), pytest.raises(OptionError, match="another process"):
        train(steps=500, resume=True)
    assert {path: path.read_bytes() for path in run.path.glob("*.*")} == before
    with pytest.raises(OptionError, match="not an empty folder"):
        kc_training.train(out=tmp_path)
    assert train(steps=500, resume=True).steps >= 500


@pytest.mark.parametrize(
    ("options", "error", "cause"),
    [
        ({"device": "tpu"}, OptionError, "'auto', 'cpu', 'cuda'"),
        ({"init": "heuristic"}, OptionError, "init must be"),
        ({"overrides": {"opponents.heuristc": 1}}, AgentError, "did you mean heuristic"),
        ({"game": "solitaire"}, OptionError, "for the cross game"),
        ({"resume": True}, OptionError, "no run to resume"),
    ],
)
def test_a_refused_run_leaves_no_folder(train, tmp_path, options, error, cause):
    with pytest.raises(error, match=cause):
        train(**options)
    assert not (tmp_path / "run").exists()


def test_a_damaged_checkpoint_is_named(train):
    run = train(steps=100)
    file = run.path / "checkpoint.safetensors"
    file.write_bytes(file.read_bytes()[:5000])
    with pytest.raises(FormatError, match=r"checkpoint\.safetensors is cut short"):
        train(steps=500, resume=True)


def test_init_keeps_the_weights_while_the_critic_warms_up(train):
    shipped = kc_agents.load("ppo").network
    run = train(init="ppo", steps=1)
    kept = load_network(run.path / "latest.safetensors")
    assert all(np.array_equal(kept.tensors[name], t) for name, t in shipped.tensors.items())
    train(recipe=None, steps=1000, resume=True)
    moved = load_network(run.path / "latest.safetensors")
    assert not np.array_equal(moved.tensors["logit.weight"], shipped.tensors["logit.weight"])


def test_exploit_reports_a_share_and_its_budget(tiny_flags, tmp_path, capsys):
    flags = ["--steps=500", "--deals=20", "--players=3", f"--out={tmp_path / 'x'}", "--json"]
    app(["exploit", "ppo", *flags, *tiny_flags], standalone_mode=False)
    result = json.loads(capsys.readouterr().out)
    assert result["games"] == 60
    assert result["steps"] >= 500
    assert result["low"] <= 1 / 3 <= result["high"]  # it has barely moved from the agent itself
    assert kc_training.Recipe.load(tmp_path / "x" / "recipe.toml").init == "ppo"


def test_a_version_1_run_folder_still_resumes(tmp_path):
    shutil.copytree(Path(__file__).parents[1] / "fixtures" / "run-v1", tmp_path / "run")
    before = rows(tmp_path / "run" / "evaluations.csv")
    assert kc_agents.load(tmp_path / "run").game == "cross"
    run = kc_training.train(out=tmp_path / "run", resume=True, steps=900, progress=False)
    after = rows(run.path / "evaluations.csv")
    assert after[: len(before)] == before
    assert int(after[-1]["steps"]) == run.steps >= 900
