import copy
import pickle

import numpy as np
import pytest
from pettingzoo.test import api_test, render_test, seed_test
from pettingzoo.test.state_test import test_state as check_state
from pettingzoo.test.state_test import test_state_space as check_state_space

import kc_env
from kc_env import KingsCornerError
from kc_env.envs import aec
from stepping import assert_same, choose

every_table = pytest.mark.parametrize("players", [2, 3, 4])


def started(seed=0, **options):
    env = aec.env(**options)
    env.reset(seed=seed)
    return env


def play_out(env, policy=choose):
    given = []
    for step, agent in enumerate(env.agent_iter()):
        observation, reward, terminated, _, info = env.last()
        given.append((agent, observation, reward, terminated, info))
        env.step(None if terminated else policy(observation["action_mask"], step))
    return given


def rewards(given):
    return {agent: reward for agent, _, reward, terminated, _ in given if terminated}


@every_table
@pytest.mark.filterwarnings("ignore::UserWarning")  # its advice on Dict spaces and empty masks
def test_pettingzoos_own_tests_pass(players):
    api_test(aec.env(players=players, illegal="raise"), num_cycles=200)
    seed_test(lambda: aec.env(players=players, illegal="raise"), num_cycles=50)


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_pettingzoos_tests_pass_on_the_other_options():
    api_test(aec.env(encoding="cards", observation_key=None, draw="end", kings="forced"), 100)
    render_test(aec.env)
    check_state(aec.env(), 10)
    check_state_space(aec.env())


@every_table
def test_it_plays_the_game_classs_game_and_shows_each_seat_its_own_view(players):
    env, game = started(12, players=players), kc_env.CrossGame(players, seed=12)
    while not game.outcome:
        assert env.agent_selection == f"player_{game.seat}"
        views = np.concatenate([game.view(seat).array for seat in range(players)])
        observations, masks = kc_env.Encoding().observe(views)
        assert np.flatnonzero(masks.any(1)).tolist() == [game.seat]
        for agent, observation, mask in zip(env.agents, observations, masks, strict=True):
            assert_same(env.observe(agent), {"observation": observation, "action_mask": mask})
            assert_same(env.infos[agent]["action_mask"], mask)
        assert_same(env.state(), np.append(observations, np.arange(players) == game.seat))
        assert env.state() in env.state_space
        action = choose(masks[game.seat], len(game.moves))
        game.play(env.action_to_move(action))
        env.step(action)
    last = kc_env.Encoding().observe(game.view(game.seat).array)[0][0]
    assert_same(env.last()[0]["observation"], last)
    (winner,) = game.outcome.winners
    expected = {f"player_{seat}": 1 if seat == winner else -1 for seat in range(players)}
    assert rewards(play_out(env)) == expected and not env.agents


def test_seats_that_tie_for_fewest_cards_draw():
    """Two kings turned up leave 18 cards to draw, so the last two seats draw one fewer."""
    env, lows = aec.env(players=4), list(kc_env.core.cards.CARD_NAMES[:-2])
    env.reset(options={"deck": [*lows[:28], "KH", "KD", *lows[28:]]})
    given = play_out(env, lambda mask, step: 260)
    assert rewards(given) == {"player_0": -1, "player_1": -1, "player_2": 0, "player_3": 0}


@pytest.mark.parametrize(("players", "others"), [(2, 1), (3, 0)])
def test_a_masked_out_action_forfeits_for_its_seat_alone(players, others):
    env = started(players=players)
    env.step(260)
    with pytest.warns(UserWarning, match="forfeits"):
        env.step(9)
    assert [agent for agent in env.agents if env.infos[agent]["illegal"]] == ["player_1"]
    assert rewards(play_out(env)) == dict.fromkeys(env.possible_agents, others) | {"player_1": -1}


def test_a_given_deck_is_dealt():
    env, game = aec.env(render_mode="ansi"), kc_env.CrossGame(seed=3)
    env.reset(options={"deck": game.deck})
    assert env.view() == game.view() and env.render() == str(game)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda env: env.step(-1), "from 0 to 260, not -1"),
        (lambda env: env.step(None), "not None"),
        (lambda env: env.step(9), "masked out"),
        (lambda env: env.observe("player_2"), "'player_0', 'player_1', not 'player_2'"),
        (lambda env: env.reset(options={"deck": ["AS"]}), "has 1 and lacks"),
        (lambda env: aec.env(opponent="random"), "no option 'opponent'"),
        (lambda env: aec.env(players=1), "2, 3 or 4"),
    ],
)
def test_a_refusal_names_its_cause_and_changes_nothing(call, message):
    env = started(illegal="raise")
    with pytest.raises(KingsCornerError, match=message):
        call(env)
    assert_same(play_out(env), play_out(started()))


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_made_in_mid_game_plays_on_alike_and_apart(clone):
    env = started(players=3)
    env.step(260)
    twin = clone(env)
    assert_same(play_out(env), play_out(twin))
