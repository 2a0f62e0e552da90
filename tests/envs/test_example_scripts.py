"""The scripts that users copy, on tiny budgets."""

import re
import runpy
import sys
from collections import Counter
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest

import kc_agents
import kc_env
import kc_eval
from kc_env.envs import aec

ROOT = Path(__file__).parents[2]


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    def run(path, *arguments):
        monkeypatch.chdir(tmp_path)
        monkeypatch.setattr(sys, "argv", [path, *map(str, arguments)])
        try:
            runpy.run_path(str(ROOT / path), run_name="__main__")
        except SystemExit as stop:
            assert not stop.code
        return capsys.readouterr().out

    return run


def test_the_heuristic_wins_the_pettingzoo_loop():
    env, heuristic, rng = aec.env(players=3), kc_agents.load("heuristic"), np.random.default_rng(0)
    wins = Counter()
    for seed in range(12):
        env.reset(seed=seed)
        for agent in env.agent_iter():
            observation, reward, terminated, _, _ = env.last()
            if terminated:
                wins[agent] += reward == 1
                env.step(None)
            elif agent == "player_0":
                env.step(env.move_to_action(heuristic.choose(env.view())))
            else:
                env.step(kc_env.sample_actions(observation["action_mask"], rng))
    assert len(wins) == 3 and wins["player_0"] > 6


class Eager:
    def choose(self, view):
        return next((move for move in view.legal_moves() if move.card), "end")


def test_an_own_agent_is_an_opponent_and_is_evaluated():
    env, rng, wins = gym.make("KingsCorner-v0", opponent=Eager()), np.random.default_rng(0), 0
    for seed in range(20):
        (_, info), terminated = env.reset(seed=seed), False
        while not terminated:
            action = kc_env.sample_actions(info["action_mask"], rng)
            _, reward, terminated, _, info = env.step(action)
        wins += reward == 1
    assert wins < 10
    assert 0 < kc_eval.evaluate(Eager(), "heuristic", deals=20).share < 0.5


@pytest.mark.slow
def test_the_plain_torch_loop_learns(run):
    output = run("training/scripts/plain_torch.py", 60)
    assert float(re.search(r"mean reward (\S+)", output)[1]) > -0.7  # random play gets -0.89


def test_the_speed_benchmark_runs_without_its_peers(run, monkeypatch):
    for peer in ("pgx", "pyspiel", "rlcard"):
        monkeypatch.setitem(sys.modules, peer, None)
    output = run("benchmarks/speed.py", "--only", "peers", "--seconds", 0.01)
    assert "Not installed: Pgx, OpenSpiel, RLCard" in output and "| CartPole" in output


@pytest.mark.slow
def test_the_speed_benchmark_times_every_form(run):
    output = run("benchmarks/speed.py", "--only", "forms", "--seconds", 0.01)
    assert len(re.findall(r"\| [1-9][\d,]+ \|", output)) == 15
