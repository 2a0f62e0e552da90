"""`history=N`, and the histories of the views that environments give."""

import gymnasium as gym
import numpy as np
import pytest

import oracle
from kc_env import CrossGame, CrossView, Encoding, KingsCornerError, OptionError, parse_position
from kc_env.batch.players import as_agent
from kc_env.envs import aec
from stepping import CROSS, IDS, SOLITAIRE, assert_same, choose, started


def cross_row(mover, move):
    source, _, target = move.partition(" ")
    is_card = source in oracle.DECK
    return [
        *(mover == seat for seat in range(4)),
        *(is_card and source[:-1] == rank for rank in oracle.RANKS),
        *(is_card and source[-1] == suit for suit in oracle.SUITS),
        *(source == side for side in oracle.SIDES),
        *(target == pile for pile in oracle.CORNERS + oracle.SIDES),
        move == "end",
    ]


def solitaire_row(mover, move):
    words = move.split()
    return [True, *(slot in words for slot in oracle.SLOTS), "remove" in words, move == "end"]


def expected_entries(view, count):
    row, players = cross_row if view.game == "cross" else solitaire_row, view.rules.seats
    rows = [row((seat - view.seat) % players, str(move)) for seat, move in view.history[::-1]]
    blank = [False] * len(row(0, "end"))
    return np.ravel((rows + [blank] * count)[:count])


@pytest.mark.parametrize("env_id", IDS)
def test_the_last_moves_follow_the_plain_observation(env_id):
    options = {"removal": "optional"} if env_id == SOLITAIRE else {"players": 3}
    env, plain = gym.make(env_id, history=7, **options), gym.make(env_id, **options)
    (observation, info), (first, _) = env.reset(seed=1), plain.reset(seed=1)
    terminated = False
    for step in range(120):
        view = env.unwrapped.view()
        assert observation in env.observation_space
        assert_same(observation, np.append(first, expected_entries(view, 7)))
        assert_same(observation[len(first) :], env.unwrapped.encoding.observe_history(view, 7))
        if terminated:
            (observation, info), (first, _), terminated = env.reset(), plain.reset(), False
        else:
            action = choose(info["action_mask"], step)
            first = plain.step(action)[0]
            observation, _, terminated, _, info = env.step(action)


def test_every_agent_sees_the_moves_from_its_own_seat_to_the_end_of_a_blocked_game():
    env, game = aec.env(players=3, history=4), CrossGame(3, seed=0)
    env.reset(seed=0)
    while not game.outcome:
        env.step(env.move_to_action(game.play("end")))
        for seat, agent in enumerate(env.possible_agents):
            assert_same(
                env.observe(agent)["observation"][265:], expected_entries(game.view(seat), 4)
            )
    assert game.outcome.reason == "blocked"


class Historian:
    def __init__(self):
        self.seen = []

    def choose(self, view):
        self.seen.append(view.history)
        return "end"


def test_a_users_opponent_is_given_the_history():
    opponent = Historian()
    envs = gym.make_vec(CROSS, 300, opponent=opponent, seat=0)
    envs.reset(seed=0)
    envs.step(np.full(300, 260))
    assert {(seat, str(move)) for ((seat, move),) in opponent.seen} == {(0, "end")}


def test_a_large_batch_keeps_its_moves_only_if_asked():
    small, large, asked = (
        gym.make_vec(CROSS, count, seat=1, history=moves)
        for count, moves in ((256, 0), (257, 0), (257, 1))
    )
    for envs in (small, large, asked):
        envs.reset(seed=0)
    assert (
        small.view(0).history == asked.view(0).history == started(CROSS, seat=1)[0].view().history
    )
    assert small.view(0).history[-1][0] == 0
    with pytest.raises(OptionError, match="keeps no moves: make the env with history=1"):
        _ = large.view(0).history


def test_a_view_whose_moves_are_unknown_gives_no_entries():
    game, encoding = CrossGame(seed=0), Encoding()
    game.play("end")
    assert encoding.observe_history(game.view(), 2).any()
    for view in (CrossView(game.view().array), parse_position(str(game.view()))):
        with pytest.raises(OptionError, match="its moves are unknown"):
            encoding.observe_history(view, 2)


def test_nor_does_it_on_its_way_to_a_users_agent():
    class Reader:
        def choose(self, view):
            return Encoding().observe_history(view, 2)

    view = CrossGame(seed=0).view()
    for ask in (
        lambda agent: agent.choose_batch(view.array, [0]),
        lambda agent: agent.choose(CrossView(view.array)),
    ):
        with pytest.raises(KingsCornerError, match="its moves are unknown"):
            ask(as_agent(Reader(), "cross"))
