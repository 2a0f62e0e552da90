"""The public stepper: its refusals, threads and memory."""

import pickle
import sys
from concurrent.futures import ThreadPoolExecutor

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.error import ResetNeeded

from kc_env import CrossGame, CrossView, KingsCornerError, OptionError, SolitaireGame
from kc_env.batch.table import REDEAL
from kc_env.stepper import Lineup, Stepper
from stepping import CROSS, SOLITAIRE, Echo, assert_same

RULES, END = CrossGame().rules, 448


def dealt(players=(None, "heuristic"), seat=0, count=3, **options):
    stepper = Stepper([(Lineup(RULES, players, seat), count)], **options)
    stepper.deal(stepper.everywhere, range(count), wait=False)
    return stepper


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda s: s.play([0, 1], [END, 7]), "in game 1, AS W is illegal: "),
        (lambda s: s.play([0], [449]), "code must be a whole number from 0 to 448, not 449"),
        (lambda s: s.play([0], [-9]), "not -9"),
        (lambda s: s.play([0], [-1]), "not -1"),  # what `decode` gives for a masked-out action
        (lambda s: s.play([0], [-2]), "not -2"),
        (lambda s: s.play([1, 0, 1], [END] * 3), "games must differ, and 1 is there twice"),
        (lambda s: s.play([3], [END]), "games must be from 0 to 2, not 3"),
        (lambda s: s.play(s.over, [END] * 3), "games must be whole numbers"),
        (lambda s: s.deal([0, 1], [5]), r"seeds must be whole numbers of shape \(2,\)"),
        (lambda s: s.deal([0], decks=[[0] * 52]), "each with the numbers 0 to 51 once"),
        (lambda s: s.view(0, seat=2), "seat must be 0 or 1"),
        (lambda s: s.record(0), "keep_moves=True"),
        (lambda s: s.restore(dealt(count=4).snapshot()), "a stepper of these lineups"),
    ],
)
def test_a_refusal_names_its_cause_and_changes_nothing(call, message):
    stepper = dealt()
    with pytest.raises(KingsCornerError, match=message):
        call(stepper)
    assert_same(stepper.snapshot(), dealt().snapshot())


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Lineup({"players": 2}, [None, None]), r"CrossGame\(\).rules"),
        (lambda: Lineup(RULES, "ab"), "players must be a list of 2"),
        (lambda: Lineup(RULES, [None]), "a table of 2 needs 2 players, not 1"),
        (lambda: Lineup(SolitaireGame().rules, [None], target=25), "has no matches"),
        (lambda: Stepper([]), r"a list of \(Lineup, count\)"),
        (lambda: Stepper([Lineup(RULES, [None, None])]), r"a list of \(Lineup, count\)"),
        (lambda: Stepper([(Lineup(RULES, [None, None]), -1)]), "the number of games"),
        (
            lambda: Stepper(
                [(Lineup(RULES, [None] * 2), 1), (Lineup(SolitaireGame().rules, [None]), 1)]
            ),
            "one game",
        ),
        (lambda: Stepper([(Lineup(RULES, [None, Echo()]), 1) for _ in range(128)]), "at most 127"),
        (lambda: Stepper([(Lineup(RULES, [None] * 2), 1)]).play([0], [END]), "has not been dealt"),
        (lambda: Stepper([(Lineup(RULES, [None] * 2), 1)]).next_games([0]), "has not been dealt"),
        (lambda: dealt([None, Echo()], seat=1).play([0], [END]), "waits for an agent"),
        (lambda: dealt(["random"] * 2).deal_live([0]), "needs the caller to play"),
        (lambda: dealt(["random"] * 2).play([0], [REDEAL]), "not -3"),
    ],
)
def test_what_could_never_be_played_is_refused(call, message):
    with pytest.raises(KingsCornerError, match=message):
        call()


def test_agents_move_when_asked_and_the_caller_is_told_where_to_move():
    stepper = dealt([None, Echo()], seat=1, keep_moves=True)
    assert not stepper.to_move.any()
    while stepper.ask_agents([2]):
        pass
    assert stepper.to_move.tolist() == [False, False, True]
    assert pickle.loads(pickle.dumps(stepper)).record(2).replay().view() == stepper.view(2)


def test_tables_dealt_without_seeds_get_games_of_their_own():
    stepper = Stepper([(Lineup(RULES, [None, None]), 8)])
    stepper.deal(stepper.everywhere)
    assert len({stepper.view(game) for game in range(8)}) == 8


@pytest.fixture
def eager_threads():
    before = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    yield
    sys.setswitchinterval(before)


def test_two_threads_step_one_vector_env_one_after_the_other(eager_threads):
    envs, twin = (gym.make_vec(CROSS, 2000, illegal="raise") for _ in range(2))
    ends = np.full(2000, 260)
    for each in (envs, twin):
        each.reset(seed=0)
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(envs.step, [ends] * 100))
    for _ in range(100):
        twin.step(ends)
    assert_same(envs.views(), twin.views())


def test_two_threads_on_one_single_env_never_see_the_opponents_cards(eager_threads):
    env = gym.make(CROSS, opponent=Echo(), seat=1).unwrapped
    env.reset(seed=0)

    def play(_):
        try:
            env.step(260)
        except ResetNeeded as error:
            assert "the game is over" in str(error)
            env.reset()
        return CrossView(env.views()).seat

    with ThreadPoolExecutor(2) as pool:
        assert set(pool.map(play, range(100))) == {1}


@pytest.mark.parametrize("env_id", [CROSS, SOLITAIRE])
def test_a_batch_too_large_for_memory_is_refused_at_once(env_id):
    with pytest.raises(
        OptionError, match=r"num_envs is too large: 10,000,000 games need about .* GB"
    ):
        gym.make_vec(env_id, 10_000_000, encoding="cards", history=500)
