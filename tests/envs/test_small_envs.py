"""Smaller games in every form of environment, and in evaluations."""

import json
import sys

import gymnasium as gym
import numpy as np
import pytest

import kc_eval
from kc_cli.main import main
from kc_env import AgentError, CrossGame, Encoding, OptionError, sample_actions
from kc_env.envs import aec
from kc_env.envs.sb3 import SB3VecEnv

SMALL = CrossGame(size="small", seed=3)
every_id = pytest.mark.parametrize("env_id", ["KingsCorner-v0", "KingsCornerMatch-v0"])


@every_id
@pytest.mark.parametrize("encoding", ["compact", "cards"])
def test_a_single_env_plays_small_games_to_their_end(env_id, encoding):
    env = gym.make(env_id, size="medium", encoding=encoding, illegal="raise", history=2)
    for seed in range(5):
        observation, info = env.reset(seed=seed)
        is_over = False
        while not is_over:
            view = env.unwrapped.view()
            assert view.rules.size == "medium" and env.observation_space.contains(observation)
            legal = np.flatnonzero(info["action_mask"])
            assert len(legal) <= len(view.legal_moves())
            observation, _, is_over, _, info = env.step(legal[seed % len(legal)])


@every_id
@pytest.mark.parametrize("device", [None, "cpu"])
def test_a_vector_env_deals_small_games_again_and_again(env_id, device):
    options = {"ranks": 6, "suits": 2, "hand_size": 2, "sides": 2, "players": 3}
    env = gym.make_vec(env_id, 16, device=device, illegal="raise", **options)
    info, chance, ended = env.reset(seed=0)[1], np.random.default_rng(0), 0
    for _ in range(150):
        actions = sample_actions(np.asarray(info["action_mask"]), chance)
        _, _, terminated, _, info = env.step(actions)
        ended += int(terminated.sum())
        if device is None:
            Encoding().observe(env.unwrapped.views())  # refuses a view whose cards do not add up
    assert ended > 16


def test_every_env_starts_from_a_small_deck_and_refuses_a_full_one():
    def in_sb3(deck):
        env = SB3VecEnv("KingsCorner-v0", 2, size="small", seat=0)
        env.set_options({"deck": deck})
        return env.reset()[1]

    def in_pettingzoo(deck):
        env = aec.env(size="small")
        env.reset(options={"deck": deck})
        return env.last()[0]["observation"]

    single, vector = (
        gym.make("KingsCorner-v0", size="small", seat=0),
        gym.make_vec("KingsCorner-v0", 2, size="small", seat=0),
    )
    for start in (
        lambda deck: single.reset(options={"deck": deck})[0],
        lambda deck: vector.reset(options={"deck": deck})[0][1],
        lambda deck: vector.reset(options={"decks": [None, deck]})[0][1],
        in_sb3,
        in_pettingzoo,
    ):
        assert np.array_equal(start(SMALL.deck), Encoding().observe(SMALL.view().array)[0][0])
        with pytest.raises(OptionError, match="a deck has 8 different cards, but this one has 52"):
            start(CrossGame().deck)
    with pytest.raises(OptionError, match="has other rules: ranks=13, and the env ranks=4"):
        single.reset(options={"game": CrossGame()})


def test_an_env_refuses_an_opponent_that_cannot_play_its_size():
    with pytest.raises(AgentError, match="ppo"):
        gym.make("KingsCorner-v0", size="small", opponent="ppo")


def test_an_env_hands_the_solved_agent_the_history_that_it_needs():
    env = gym.make_vec("KingsCorner-v0", 8, size="small", opponent="solved")
    info, chance = env.reset(seed=0)[1], np.random.default_rng(0)
    ended = 0
    for _ in range(20):
        *_, terminated, _, info = env.step(sample_actions(info["action_mask"], chance))
        ended += terminated.sum()
    assert ended > 8


def test_evaluations_and_tournaments_keep_the_size(monkeypatch, capsys):
    result = kc_eval.evaluate(
        "patient", ["random", "heuristic"], deals=5, keep="all", ranks=6, hand_size=3
    )
    assert result.records[0].replay().rules == CrossGame(3, ranks=6, hand_size=3).rules
    command = "kc tournament random heuristic solved --size small --deals 50 --json"
    monkeypatch.setattr(sys, "argv", command.split())
    with pytest.raises(SystemExit, match="0"):
        main()
    assert CrossGame(**json.loads(capsys.readouterr().out)["rules"]).rules == SMALL.rules
