"""`ppo-v1` is the same player for good: its weights, and the features that they read."""

import hashlib
import re
from pathlib import Path

import numpy as np
import pytest

import kc_agents
import kc_eval
from kc_agents.loading.names import SHIPPED
from kc_agents.policy.choices import candidates, describe
from kc_agents.policy.features.versions import feature_set
from kc_agents.policy.weights import FORMAT, read_tensors
from kc_env import Record
from kc_training import Recipe
from tables import CROSS_RULES, SOLITAIRE_RULES, live_views

CARDS = Path(__file__).parents[2] / "docs" / "models"
each_game = pytest.mark.parametrize("game", ["cross", "solitaire"])


@each_game
def test_the_weights_are_those_of_their_card(game):
    digest = hashlib.sha256((SHIPPED / f"{game}-ppo-v1.safetensors").read_bytes()).hexdigest()
    assert digest in re.findall(r"\w{64}", (CARDS / f"{game}-ppo-v1.md").read_text("utf-8"))


@pytest.mark.parametrize(("game", "name"), [("cross", "selfplay"), ("solitaire", "solitaire")])
def test_the_weights_were_made_by_their_recipe(game, name):
    training = read_tensors(SHIPPED / f"{game}-ppo-v1.safetensors", FORMAT, 1)[1]["training"]
    recipe = Recipe.validated(training["recipe"], "")
    assert recipe in (Recipe.load(name), Recipe.load(name, cuda=True))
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
    for rows, pinned in zip(
        describe(feature_set(game), views, candidates(game, views)), sums, strict=True
    ):
        # Each column has its own weight, so moving one shows as well as changing one.
        weighted = rows.sum(axis=0, dtype=np.float64) @ np.sqrt(1 + np.arange(rows.shape[1]))
        assert weighted == pytest.approx(pinned, rel=1e-7)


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
