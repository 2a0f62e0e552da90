"""No public call lets a wrong array reach a kernel: each gives one of the product's errors."""

import os
import subprocess
import sys
from functools import cache

import gymnasium as gym
import numpy as np
import pytest

import kc_agents
import kc_env
from kc_agents.loading.names import built_in_names
from kc_env import KingsCornerError
from kc_env.catalog import spec
from kc_env.core.arrays import valid_views
from kc_env.stepper import Lineup, Stepper
from stepping import CROSS, SOLITAIRE
from tables import CROSS_RULES, FORCED_PLAYS, SOLITAIRE_RULES, live_views, new_game, walk

GAMES = ("cross", "solitaire")
RULES = {"cross": [*CROSS_RULES[::5], FORCED_PLAYS[0]], "solitaire": SOLITAIRE_RULES}
COUNT = 5
every_game = pytest.mark.parametrize("game", GAMES)
every_agent = pytest.mark.parametrize(
    ("game", "name"), [(game, name) for game in GAMES for name in built_in_names(game)]
)


@cache
def positions(game):
    return live_views(RULES[game], range(3))


@cache
def finished(game):
    played = new_game(RULES[game][0], seed=0)
    for _ in walk(played, 0):
        pass
    return played.view().array


def some(game, chance):
    return positions(game)[chance.integers(len(positions(game)), size=COUNT)]


def misshapen(good, same_length=True):
    """The wrong shape, type or length."""
    yield from (None, "views", 3, {}, good[0], good[None], good[:, None], [good, good[:1]])
    yield from (np.zeros(len(good), kind) for kind in (np.float64, bool, object, "U1", "i8,i8"))
    if same_length:
        yield from (good[:-1], good[:0], np.concatenate([good, good]))


def wrong_views(game, chance, to_move):
    good = some(game, chance)
    yield from misshapen(good, same_length=False)
    yield from (some(GAMES[game == "cross"], chance), np.zeros_like(good), np.arange(COUNT))
    yield np.frombuffer(chance.bytes(good.nbytes), good.dtype)
    for field in good.dtype.names:
        for value in (-2, 127) if good[field].dtype == np.int8 else (-1,):
            forged = good.copy()
            forged[field][chance.integers(COUNT)] = np.array(value).astype(good[field].dtype)
            yield forged
    if to_move:
        yield np.concatenate([good[1:], finished(game)])
    if to_move and game == "cross":
        yield np.concatenate([good[1:], kc_env.CrossGame(seed=0).view(1).array])


def wrong_seeds():
    yield from misshapen(np.arange(COUNT))
    yield from ([-1] * COUNT, [2**64] * COUNT)


def wrong_numbers(limit):
    yield from misshapen(np.arange(COUNT))
    yield from (np.full(COUNT, value) for value in (-7, limit, 2**62))
    yield np.full(COUNT, 2**64 - 1, np.uint64)


def refuses(call, values):
    for value in values:
        with pytest.raises(KingsCornerError) as raised:
            call(value)
        assert "\n" not in str(raised.value)


@every_agent
def test_an_agent_refuses_wrong_views_and_seeds(game, name):
    agent, chance = kc_agents.load(name, game), np.random.default_rng(0)
    refuses(
        lambda views: agent.choose_batch(views, np.arange(COUNT)), wrong_views(game, chance, True)
    )
    refuses(lambda seeds: agent.choose_batch(some(game, chance), seeds), wrong_seeds())


@every_game
def test_features_and_predictions_refuse_wrong_views(game):
    refuses(kc_agents.load("ppo", game).predict, wrong_views(game, np.random.default_rng(0), True))
    forged = [
        views
        for views in wrong_views(game, np.random.default_rng(1), True)
        if getattr(views, "dtype", None) != spec(GAMES[game == "cross"]).kernels.VIEW
    ]
    refuses(kc_agents.features, forged)


@every_game
def test_an_encoding_and_a_view_refuse_wrong_arrays(game):
    encoding, chance = kc_env.Encoding(game), np.random.default_rng(0)
    views, numbers = some(game, chance), np.zeros(COUNT, int)
    refuses(encoding.observe, wrong_views(game, chance, False))
    refuses(lambda views: encoding.decode(views, numbers), wrong_views(game, chance, False))
    refuses(lambda views: encoding.encode(views, numbers), wrong_views(game, chance, True))
    refuses(lambda actions: encoding.decode(views, actions), misshapen(numbers))
    refuses(lambda moves: encoding.encode(views, moves), wrong_numbers(spec(game).kernels.MOVES))
    refuses(spec(game).view, [views, views[:0], np.zeros_like(views[:1]), *misshapen(views[:1])])


def test_the_sampler_refuses_wrong_masks():
    masks = [
        None,
        "masks",
        1,
        np.ones((2, 2, 2)),
        [[1], [1, 0]],
        np.array(["1"]),
        some("cross", np.random.default_rng(0)),
    ]
    refuses(lambda mask: kc_env.sample_actions(mask, np.random.default_rng(0)), masks)


@every_game
def test_a_stepper_and_an_env_refuse_wrong_arrays(game):
    rules, moves = RULES[game][0], spec(game).kernels.MOVES
    stepper, games = Stepper([(Lineup(rules, [None] * rules.seats), COUNT)]), np.arange(COUNT)
    stepper.deal(games, games)
    for call in (stepper.deal, stepper.deal_live, stepper.next_games, stepper.shares):
        refuses(call, [*misshapen(games, same_length=False), [COUNT], [-1], [0, 2**62]])
    refuses(stepper.ask_agents, [[COUNT], [0, 0], "all"])
    refuses(lambda seeds: stepper.deal(games, seeds), [s for s in wrong_seeds() if s is not None])
    decks = np.tile(np.arange(52), (COUNT, 1))
    refuses(
        lambda each: stepper.deal(games, games, each),
        [decks[1:], decks[:, 1:], decks + 1, decks / 1],
    )
    refuses(lambda codes: stepper.play(games, codes), wrong_numbers(moves))
    refuses(lambda each: stepper.play(each, games), wrong_numbers(COUNT))
    envs = gym.make_vec(CROSS if game == "cross" else SOLITAIRE, COUNT)
    envs.reset(seed=0)
    refuses(envs.step, wrong_numbers(envs.single_action_space.n))
    masks = [[True], games, [[True], [True, False]], np.ones((COUNT, 1), bool)]
    refuses(lambda mask: envs.reset(options={"reset_mask": mask}), masks)


def garbled(game, chance, count):
    """Views with a bit flipped, and the few of them that are still those of some position."""
    for _ in range(count):
        array = some(game, chance)[:1].copy()
        array.view(np.uint8)[chance.integers(array.itemsize)] ^= 1 << chance.integers(8)
        try:
            yield valid_views(game, array, to_move=True)
        except KingsCornerError:
            continue


@every_game
def test_whatever_view_is_let_through_can_be_played(game):
    encoding, kind = kc_env.Encoding(game, match=game == "cross"), spec(game).view
    bots = [kc_agents.load(name, game) for name in ("random", *spec(game).bots.NAMES)]
    passed = np.concatenate(list(garbled(game, np.random.default_rng(0), 2000)))
    assert 20 < len(passed) < 600
    observations, masks = encoding.observe(passed)
    assert (observations >= 0).all() and (observations <= encoding.high).all()
    for bot in bots:
        actions = encoding.encode(passed, bot.choose_batch(passed, np.arange(len(passed))))
        assert masks[np.arange(len(passed)), actions].all()
    for seed in range(len(passed)):
        sample = kind(passed[seed : seed + 1]).sample(seed)
        while not sample.outcome:
            sample.play(sample.legal_moves()[0])


@every_game
def test_arrays_that_are_only_laid_out_oddly_are_taken(game):
    views, bot = some(game, np.random.default_rng(0)), kc_agents.load("random", game)
    expected = bot.choose_batch(views, np.arange(COUNT, dtype=np.uint64))
    frozen = np.frombuffer(views.tobytes(), views.dtype)
    for odd in (views.repeat(2)[::2], views[::-1].copy()[::-1], frozen, views.view(np.recarray)):
        for seeds in (list(range(COUNT)), np.arange(COUNT, dtype=">i2")):
            assert (bot.choose_batch(odd, seeds) == expected).all()
    assert bot.choose_batch(views[:0], []).shape == (0,)
    assert bot.choose_batch(views[:2], [0, 2**64 - 1])[0] == expected[0]


@pytest.mark.skipif("NUMBA_BOUNDSCHECK" in os.environ, reason="this is that run")
@pytest.mark.slow
def test_all_of_this_holds_with_bounds_checking_compiled_in():
    command = [sys.executable, "-m", "pytest", "-q", "-x", "-p", "no:cacheprovider", __file__]
    environment = os.environ | {"NUMBA_BOUNDSCHECK": "1"}
    run = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout[-3000:]
