"""`KingsCornerMatch-v0` in each form, beside a naive match."""

import gymnasium as gym
import numpy as np
import pytest
from pettingzoo.test import api_test

import kc_env
import oracle
from kc_env import CrossGame, CrossMove, Encoding, Match
from kc_env.envs import aec
from kc_env.stepper import Lineup, Stepper
from stepping import CROSS, MATCH, Echo, assert_same, choose, started, transcript


def deck_of(env):
    return env._episodes.stepper.record(0).deck


def number(observation, encoding, field, place=0):
    """A total or the target, read back from an observation."""
    count = observation[encoding.slices[field]].reshape(-1, 14)[place]
    fifties = observation[encoding.slices["fifties"]][4 if field == "target" else place]
    return 50 * int(fifties) + 5 * count[:10].sum() + count[10:].sum()


def check_observation(observation, encoding, match, player):
    players = len(match.totals)
    totals = [match.totals[(player + place) % players] for place in range(players)]
    assert [number(observation, encoding, "totals", p) for p in range(4)] == [*totals, 0, 0][:4]
    assert number(observation, encoding, "target") == match.target
    first = np.flatnonzero(observation[encoding.slices["first"]])
    assert first.tolist() == [(match.order[0] - player) % players]


@pytest.mark.parametrize(
    ("players", "target", "rules"),
    [
        (2, 1, {}),
        (2, 60, {"plays": "forced"}),
        (3, 6, {"draw": "end"}),
        (4, 5, {"kings": "forced"}),
    ],
)
def test_every_seat_plays_the_naive_match(players, target, rules):
    options = {"opponent": "self", "encoding": "cards", "reward": "win", **rules}
    ties = 0
    for seed in range(2 if target > 25 else 30):
        env, info = started(MATCH, seed, players=players, target=target, **options)
        match, observation = oracle.Match(players, target), None
        while match.winner is None:
            game = oracle.Cross(deck_of(env), players, **rules)
            passes = players == 2 and target == 1 and match.ties < 2  # blocks, with equal hands
            while not game.over:
                assert info["seat"] == match.order[game.seat]
                assert info["scores"].tolist() == match.totals
                legal = [str(CrossMove(code)) for code in np.flatnonzero(info["action_mask"])]
                assert sorted(legal) == sorted(game.legal_moves())
                if observation is not None and not game.acted:
                    check_observation(observation, env.encoding, match, info["seat"])
                mover, move = info["seat"], "end" if passes else game.heuristic()
                game.play(move)
                observation, reward, terminated, _, info = env.step(CrossMove.parse(move).code)
                assert game.over or not (
                    terminated or info["points"].any() or info["rewards"].any()
                )
            assert info["points"].tolist() == match.score(game)
            assert terminated == (match.winner is not None)
            expected = [terminated * (1 if p == match.winner else -1) for p in range(players)]
            assert (info["rewards"].tolist(), reward) == (expected, expected[mover])
        assert info["scores"].tolist() == match.totals
        ties += match.ties
    assert ties or target > 25, "no match had a tie for lowest"


@pytest.mark.parametrize("players", [2, 3, 4])
def test_the_stepper_and_the_score_sheet_agree_with_the_naive_match(players):
    lineup = Lineup(CrossGame(players).rules, ["heuristic"] * players, seat=0, target=6)
    whole, paused = Stepper([(lineup, 60)]), Stepper([(lineup, 60)], keep_moves=True)
    paused.whole_matches = False
    for stepper in (whole, paused):
        stepper.deal(stepper.everywhere, range(60))
    naive, sheets = [oracle.Match(players, 6) for _ in range(60)], [Match(players, 6)] * 60
    playing = list(range(60))
    while playing:
        for i in playing:
            record = paused.record(i)
            game = oracle.Cross(record.deck, players)
            while not game.over:
                game.play(game.heuristic())
            assert (record.scores, record.seat) == (sheets[i].scores, sheets[i].seat_of(0))
            sheets[i] = sheets[i].after(record.replay())
            assert list(sheets[i].sheet[-1]) == naive[i].score(game)
            assert sheets[i].winner == naive[i].winner
        playing = [i for i in playing if naive[i].winner is None]
        paused.next_games(playing)
    assert players == 2 or sum(match.ties for match in naive)
    for stepper in (whole, paused):
        assert stepper.shares(range(60)).argmax(axis=1).tolist() == [m.winner for m in naive]


@pytest.mark.parametrize("opponent", ["heuristic", Echo()])
def test_against_opponents_the_points_add_up_to_the_scores(opponent):
    envs = gym.make_vec(MATCH, 16, players=3, opponent=opponent, target=8)
    _, info = envs.reset(seed=0)
    points, seats, matches = np.zeros((16, 3), int), info["seat"], 0
    done = np.zeros(16, bool)
    for step in range(200):
        _, rewards, terminated, _, info = envs.step(choose(info["action_mask"], step))
        points = np.where(done[:, None], 0, points + info["points"])
        assert (points == info["scores"])[~done].all() and (seats == info["seat"])[~done].all()
        is_lowest = info["scores"].argmin(axis=1) == info["seat"]
        assert (rewards == terminated * np.where(is_lowest, 1, -1)).all()
        seats, done, matches = info["seat"], terminated, matches + terminated.sum()
    assert matches > 16


@pytest.mark.parametrize("name", ["compact", "cards"])
def test_its_observation_begins_with_the_cross_envs(name):
    env, plain = gym.make(MATCH, encoding=name, plays="forced"), Encoding("cross", name)
    observation, _ = env.reset(seed=3)
    views = env.unwrapped.views()
    assert_same(observation[: plain.size], plain.observe(views)[0][0])
    assert_same(observation, Encoding("cross", name, match=True).observe(views)[0][0])
    assert observation[env.unwrapped.encoding.slices["plays"]] == 1
    assert gym.make(CROSS, encoding=name, plays="forced").observation_space.shape == (plain.size,)


def test_the_largest_totals_stay_inside_the_space():
    env = gym.make(MATCH, target=1000, opponent="self")
    observation, _ = env.reset(options={"game": CrossGame(scores=(9999, 9999), target=1000)})
    assert observation in env.observation_space
    assert number(observation, env.unwrapped.encoding, "target") == 1000


def test_a_forfeit_loses_the_whole_match():
    env, info = started(MATCH, seat=0)
    with pytest.warns(UserWarning, match="forfeits"):
        _, reward, terminated, _, info = env.step(9)
    assert (reward, terminated, info["rewards"].tolist()) == (-1, True, [-1, 1])


@pytest.mark.parametrize("reward", ["win", "points"])
def test_pettingzoos_match_is_the_self_play_envs(reward):
    options = {"players": 3, "target": 12, "reward": reward, "history": 2}
    env = aec.env(**options)
    twin = gym.make(MATCH, opponent="self", **options)
    env.reset(seed=1)
    observation, info = twin.reset(seed=1)
    paid, expected = np.zeros(3), np.zeros(3)
    for step, agent in enumerate(env.agent_iter()):
        seen, earned, terminated, _, own = env.last()
        paid[env.possible_agents.index(agent)] += earned
        assert_same((own["scores"], own["points"]), (info["scores"], info["points"]))
        if terminated:
            env.step(None)
            continue
        assert (agent, env.view()) == (f"player_{info['seat']}", twin.unwrapped.view())
        assert_same(seen["observation"], observation)
        assert_same(env.state()[:-3].reshape(3, -1)[info["seat"]], observation)
        env.step(action := choose(seen["action_mask"], step))
        observation, *_, info = twin.step(action)
        expected += info["rewards"]
    assert expected.any() and np.allclose(paid, expected)


@pytest.mark.filterwarnings("ignore::UserWarning")  # its advice on Dict spaces and empty masks
def test_pettingzoos_own_test_passes():
    api_test(aec.env(players=3, target=5, reward="shaped", illegal="raise"), num_cycles=300)


def test_an_agent_asked_from_python_plays_the_match_that_its_compiled_twin_does():
    ours, theirs = (started(MATCH, target=10, opponent=each) for each in (Echo(), "heuristic"))
    assert_same(transcript(*ours, 300), transcript(*theirs, 300))


def test_the_solitaire_has_no_match_encoding():
    with pytest.raises(kc_env.OptionError, match="has no matches"):
        Encoding("solitaire", match=True)
