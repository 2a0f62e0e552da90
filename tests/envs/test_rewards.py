"""`reward="points"` and `reward="shaped"`."""

import gymnasium as gym
import numpy as np
import pytest

import oracle
from kc_env import CrossGame
from stepping import CROSS, IDS, MATCH, SOLITAIRE, assert_same, choose, started


def leads(costs):
    """For each seat, the others' mean cost less its own."""
    return [(sum(costs) - own) / (len(costs) - 1) - own for own in costs]


@pytest.mark.parametrize("players", [2, 3, 4])
def test_points_are_the_others_mean_penalty_less_ones_own(players):
    for seed in range(5):
        env, info = started(CROSS, seed, players=players, opponent="self", reward="points")
        game = oracle.Cross(CrossGame(players, seed=seed).deck, players)
        while not game.over:
            assert not info["rewards"].any()
            mover, action = game.seat, choose(info["action_mask"], len(env.view().history))
            game.play(str(env.action_to_move(action)))
            _, reward, _, _, info = env.step(action)
        expected = leads([oracle.penalty(hand) for hand in game.hands])
        assert info["rewards"] == pytest.approx(expected) and reward == pytest.approx(
            expected[mover]
        )


def test_in_a_match_each_game_is_paid_as_it_ends_from_the_totals_it_began_with():
    env, paid = gym.make(MATCH, players=3, reward="points", target=40), []
    _, info = env.reset(seed=0, options={"game": CrossGame(3, seed=1, scores=(9, 0, 4), target=40)})
    terminated, points = False, np.zeros(3)
    while not terminated:
        _, reward, terminated, _, info = env.step(choose(info["action_mask"], len(paid)))
        assert reward == pytest.approx(leads(info["points"])[info["seat"]])
        paid.append(reward)
        points += info["points"]
    assert np.count_nonzero(paid) > 1 and (points == info["scores"] - (9, 0, 4)).all()


@pytest.mark.parametrize(("env_id", "cost"), [(CROSS, 88), (MATCH, 88 + 25)])
def test_a_forfeit_costs_more_points_than_playing_on(env_id, cost):
    env, _ = started(env_id, seat=0, reward="points")
    with pytest.warns(UserWarning, match="forfeits"):
        assert env.step(9)[1] == -cost


@pytest.mark.parametrize("env_id", IDS)
@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
def test_shaped_rewards_add_up_to_the_plain_one_and_change_nothing_else(env_id, mode):
    options = {} if env_id == SOLITAIRE else {"players": 3}
    plain = gym.make_vec(env_id, 16, autoreset_mode=mode, **options)
    shaped = gym.make_vec(env_id, 16, autoreset_mode=mode, reward="shaped", **options)
    (_, info), _ = plain.reset(seed=0), shaped.reset(seed=0)
    sums, episodes, paying = np.zeros(16), 0, 0
    for step in range(300):
        actions = choose(info["action_mask"], step)
        observations, outcomes, terminated, _, info = plain.step(actions)
        seen, rewards, ended, _, _ = shaped.step(actions)
        assert_same((seen, ended), (observations, terminated))
        sums += rewards
        assert sums[ended] == pytest.approx(outcomes[ended], abs=1e-5)
        sums[ended] = 0
        episodes, paying = episodes + ended.sum(), paying + np.count_nonzero(rewards)
    assert episodes > 16 and paying > 16 * 300 / 2


def cross_potential(view):
    costs = np.add(view.hand_sizes, view.scores or 0)
    return leads(costs)[view.seat] / max(25, view.target or 0)


def solitaire_potential(view):
    room = 1
    for face in "JQK":
        cards = [view.board[slot] for slot, mark in oracle.MARKS.items() if mark == face]
        to_place = 4 - sum(card is not None and card[0] == face for card in cards)
        room *= (cards.count(None) + 1) / (to_place + 1)
    return ((52 - view.stock_size) / 52 + room ** (1 / 3)) / 2


@pytest.mark.parametrize(
    ("env_id", "options", "potential"),
    [
        (CROSS, {"players": 4}, cross_potential),
        (MATCH, {"target": 40}, cross_potential),
        (SOLITAIRE, {}, solitaire_potential),
    ],
)
def test_the_sum_so_far_is_a_potential_of_the_view_alone(env_id, options, potential):
    (env, info), total = started(env_id, reward="shaped", **options), 0
    for step in range(150):
        _, reward, terminated, _, info = env.step(choose(info["action_mask"], step))
        total += reward
        if terminated:
            (_, info), total = env.reset(), 0
        else:
            assert total == pytest.approx(potential(env.view()), abs=1e-5)
