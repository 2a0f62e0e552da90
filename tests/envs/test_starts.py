"""Resets from games and decks, and the seeds that the environments report."""

import gymnasium as gym
import numpy as np
import pytest

import kc_agents
from kc_env import CrossGame, KingsCornerError, OptionError, SolitaireGame
from kc_env.envs import aec
from stepping import (
    CROSS,
    IDS,
    MATCH,
    SOLITAIRE,
    assert_same,
    batch_transcript,
    choose,
    early_loss,
    started,
    transcript,
)


def played(game, moves):
    while moves and not game.outcome:
        game.play(game.legal_moves()[0])
        moves -= 1
    return game


@pytest.mark.parametrize(
    ("env_id", "options", "game"),
    [
        (CROSS, {"players": 3, "opponent": "self"}, played(CrossGame(3, seed=1), 12)),
        (CROSS, {"opponent": "self"}, played(CrossGame(seed=2), 9).view().sample(0)),
        (SOLITAIRE, {"win": "faces"}, played(SolitaireGame(seed=3, win="faces"), 2)),
        (SOLITAIRE, {}, SolitaireGame(seed=3).view().sample(0)),
    ],
)
def test_an_env_goes_on_from_a_copy_of_a_game(env_id, options, game):
    env, before, twin = gym.make(env_id, **options).unwrapped, game.view(), game.copy()
    _, info = env.reset(options={"game": game})
    while not twin.outcome:
        assert env.view() == twin.view() and env.view().history == twin.view().history
        action = choose(info["action_mask"], len(twin.moves))
        twin.play(env.action_to_move(action))
        *_, terminated, _, info = env.step(action)
    assert terminated and game.view() == before
    env.reset()
    assert env.view().history == ()


def test_the_learner_takes_the_seat_to_move_unless_its_own_is_fixed():
    game = CrossGame(3, seed=1)
    game.play("end")
    env = gym.make(CROSS, players=3).unwrapped
    for seed in range(4):
        env.reset(seed=seed, options={"game": game})
        assert env.view() == game.view()
    env = gym.make(CROSS, players=3, seat=0).unwrapped
    env.reset(options={"game": game})
    while game.seat:
        game.play(kc_agents.load("heuristic").choose(game.view()))
    assert env.view() == game.view()


def test_a_match_starts_from_its_game_or_from_a_single_one():
    env = gym.make(MATCH, target=30, seat=0)
    _, info = env.reset(options={"game": CrossGame(scores=(3, 20), target=30)})
    assert info["scores"].tolist() == [3, 20]
    env.reset(options={"game": CrossGame()})
    assert (env.unwrapped.view().scores, env.unwrapped.view().target) == ((0, 0), 30)


def test_pettingzoo_starts_from_a_game():
    env, game = aec.env(), CrossGame(seed=1)
    game.play("end")
    env.reset(options={"game": game})
    assert (env.agent_selection, env.view()) == ("player_1", game.view())


def test_each_slot_gets_its_own_game_or_deck_or_a_shuffle():
    envs = gym.make_vec(CROSS, 3, opponent="self")
    games = [played(CrossGame(seed=7), 8), None, CrossGame(seed=9)]

    def shown():
        return list(envs.unwrapped.call("view"))

    envs.reset(seed=20, options={"games": games})
    assert shown() == [games[0].view(), CrossGame(seed=21).view(), games[2].view()]
    envs.reset(options={"decks": np.array([CrossGame(seed=seed).deck for seed in range(3)])})
    dealt = [CrossGame(seed=seed).view() for seed in range(3)]
    assert shown() == dealt
    envs.reset(options={"games": games, "reset_mask": np.array([False, False, True])})
    assert shown() == [*dealt[:2], games[2].view()]
    envs.reset(options={"game": games[0]})
    assert shown() == [games[0].view()] * 3


GOOD = CrossGame(seed=1)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"game": played(CrossGame(seed=1), 999)}, "this game is over"),
        ({"games": [GOOD, played(CrossGame(seed=1), 999)]}, r"games\[1\]: this game is over"),
        (
            {"games": [GOOD, CrossGame(3)]},
            "slot 1 has other rules: players=3, and the env players=2",
        ),
        ({"game": CrossGame(plays="forced")}, "other rules: plays='forced'"),
        ({"game": CrossGame(target=25)}, "part of a match .* use KingsCornerMatch-v0"),
        ({"game": SolitaireGame()}, "is of the solitaire game"),
        ({"game": GOOD.view()}, r"give view.sample\(seed\)"),
        ({"game": "QS NW"}, "must be a CrossGame or a SolitaireGame"),
        ({"games": [GOOD]}, "one for each of 2 slots, not 1"),
        ({"games": GOOD}, "games must be a list of 2"),
        ({"decks": GOOD.deck}, "one for each of 2 slots, not 52"),
        ({"decks": [GOOD.deck, ["AS"]]}, r"decks\[1\]: .*has 1 and lacks"),
        ({"game": GOOD, "decks": [None, None]}, "'game' or 'decks', not both"),
        (
            lambda: {"games": [GOOD, CrossGame(seed=early_loss())]},
            "ends before seat 1's first turn",
        ),
    ],
)
def test_a_refused_start_names_its_cause_and_changes_nothing(options, message):
    envs, twin = (gym.make_vec(CROSS, 2, seat=1, reward="shaped", history=2) for _ in range(2))
    for each in (envs, twin):
        info = batch_transcript(each, each.reset(seed=0)[1], 3)[-1][-1]
    with pytest.raises(KingsCornerError, match=message):
        envs.reset(seed=5, options=options() if callable(options) else options)
    assert_same(batch_transcript(envs, info, 60), batch_transcript(twin, info, 60))


def test_a_match_to_another_target_is_refused():
    with pytest.raises(OptionError, match="target 30, and the env plays to 25"):
        gym.make(MATCH).reset(options={"game": CrossGame(target=30)})


def episode(env, first):
    given = [first]
    while len(given) == 1 or not given[-1][2]:
        given.append(env.step(choose(given[-1][-1]["action_mask"], len(given))))
    return given


@pytest.mark.parametrize("env_id", IDS)
def test_the_seed_that_an_env_reports_replays_its_episode(env_id):
    options = {} if env_id == SOLITAIRE else {"opponent": "random"}
    env, twin = (gym.make(env_id, **options).unwrapped for _ in range(2))
    seeds = [env.np_random_seed]  # asked before the first reset, it is that reset's
    for _ in range(3):
        given = episode(env, env.reset())
        seeds.append(env.np_random_seed)
        assert_same(episode(twin, twin.reset(seed=seeds[-1])), given)
        assert twin.np_random_seed == seeds[-1]
    assert seeds[0] == seeds[1] and len(set(seeds)) == 3


def test_a_seed_that_is_passed_over_is_still_the_one_reported():
    env, info = started(CROSS, early_loss(), seat=1)
    assert env.np_random_seed == early_loss()
    transcript(env, info, 100)
    assert env.np_random_seed != early_loss()


def test_the_seeds_that_a_vector_env_reports_replay_its_episodes():
    envs, twin = gym.make_vec(CROSS, 3), gym.make_vec(CROSS, 3)
    for _ in range(2):
        first = envs.reset()
        assert_same(twin.reset(seed=envs.np_random_seed), first)
    envs.reset(seed=4)
    assert (envs.np_random_seed, envs.get_attr("np_random_seed")) == (4, (4, 5, 6))
