"""A shipped network is the same player for good: its weights, and the features that they read."""

import hashlib
import re
from itertools import product
from pathlib import Path

import numpy as np
import pytest

import kc_agents
import kc_eval
from kc_agents.loading.names import NETWORKS, SHIPPED
from kc_agents.policy.choices import candidates, describe
from kc_agents.policy.features.cross import standings
from kc_agents.policy.features.versions import feature_set
from kc_agents.policy.weights import FORMAT, load_network, read_tensors
from kc_agents.search.cross.calibration import sharpness
from kc_env import CrossGame, Record
from kc_training import Recipe
from kc_training.runs.starting import fitted_to
from tables import CROSS_RULES, SOLITAIRE_RULES, live_views, walk

CARDS = Path(__file__).parents[2] / "docs" / "models"
each_game = pytest.mark.parametrize("game", ["cross", "solitaire"])


def weighted_sum(rows):
    """Each column has its own weight, so moving one shows as well as changing one."""
    return rows.sum(axis=0, dtype=np.float64) @ np.sqrt(1 + np.arange(rows.shape[1]))


@pytest.mark.parametrize("stem", [f"{game}-{name}" for game in NETWORKS for name in NETWORKS[game]])
def test_the_weights_are_those_of_their_card(stem):
    content = (SHIPPED / f"{stem}.safetensors").read_bytes()
    card = (CARDS / f"{stem}.md").read_text("utf-8")
    assert hashlib.sha256(content).hexdigest() in re.findall(r"\w{64}", card)
    assert len(content) <= 5_000_000


@pytest.mark.parametrize(
    ("stem", "name"),
    [("cross-ppo-v1", "selfplay"), ("cross-ppo-v2", "finish"), ("solitaire-ppo-v1", "solitaire")],
)
def test_the_weights_were_made_by_their_recipe(stem, name):
    file = SHIPPED / f"{stem}.safetensors"
    training = read_tensors(file, FORMAT, 1)[1]["training"]
    recipe = Recipe.validated(training["recipe"] | {"shipped": None}, "")
    packaged = Recipe.load(name), Recipe.load(name, cuda=True)
    if recipe.init:  # which gave it its shape
        packaged = [fitted_to(each, load_network(file)) for each in packaged]
    assert recipe in packaged
    assert training["steps"] >= recipe.steps


@pytest.mark.parametrize(
    ("game", "rules", "sums"),
    [
        ("cross", CROSS_RULES, (1945985.15, 610177.38)),
        ("solitaire", SOLITAIRE_RULES, (125395.48, 38778.56)),
    ],
)
def test_the_features_of_version_1_have_not_changed(game, rules, sums):
    views = live_views(rules, range(2))
    tables = describe(feature_set(game, "features-v1"), views, candidates(game, views))
    assert tuple(map(weighted_sum, tables)) == pytest.approx(sums, rel=1e-7)


def test_the_features_of_version_2_have_not_changed():
    views, ends = [], []
    for seed, (players, plays) in enumerate(product((2, 3, 4), ("optional", "forced"))):
        scores = (3, 20, 0, 14)[:players]
        game = CrossGame(players, plays=plays, seed=seed, scores=scores, target=25 * (1 + seed % 3))
        views += [game.view().array for _ in walk(game, seed) if not game.outcome]
        ends.append(game._state)
    views = np.concatenate(views)
    tables = describe(feature_set("cross", "features-v2"), views, candidates("cross", views))
    totals = standings.describe(np.concatenate(ends), after=True)[0].reshape(-1, standings.SIZE)
    sums = tuple(map(weighted_sum, (*tables, totals)))
    assert sums == pytest.approx((789933.70, 213207.06, 983.15611), rel=1e-7)


@each_game
def test_the_features_of_version_1_have_the_values_that_were_released(game):
    pinned = np.load(Path(__file__).parents[1] / "fixtures" / "features-v1.npz")
    games = [Record.from_json(str(text)).replay() for text in pinned[f"{game}_records"]]
    views = np.concatenate([each.view().array for each in games])
    choices = candidates(game, views)
    assert np.array_equal(choices.moves, pinned[f"{game}_codes"])
    assert np.array_equal(choices.counts, pinned[f"{game}_counts"])
    positions, moves = describe(feature_set(game, "features-v1"), views, choices)
    np.testing.assert_allclose(positions, pinned[f"{game}_positions"], atol=1e-6, strict=True)
    np.testing.assert_allclose(moves, pinned[f"{game}_moves"], atol=1e-6, strict=True)


@pytest.mark.parametrize(("players", "floor"), [(2, 0.94), (3, 0.70), (4, 0.48)])
def test_the_cross_policy_is_strong(players, floor):
    agent = kc_agents.load("ppo-v1")
    assert kc_eval.evaluate(agent, players=players, deals=300, workers=1).share >= floor


@pytest.mark.parametrize(("players", "floor"), [(2, 0.75), (3, 0.47), (4, 0.33)])
def test_ppo_takes_matches_from_the_first_network(players, floor):
    result = kc_eval.evaluate("ppo", "ppo-v1", match=25, players=players, deals=100, workers=1)
    assert result.share >= floor


@pytest.mark.parametrize(("name", "for_match"), [("ppo-v1", False), ("ppo", False), ("ppo", True)])
def test_the_search_has_fitted_factors_for_each_network(name, for_match):
    assert (sharpness(kc_agents.load(name), for_match, np.arange(2, 5)) != 1).any()
