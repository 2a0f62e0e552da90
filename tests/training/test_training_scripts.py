"""What a user's script does with a recipe: train, and then evaluate the run."""

import re

import pytest

import kc_eval
import kc_training

SMALL = {"ppo.games": 32, "ppo.rollout": 4, "evaluation.deals": 4}


@pytest.mark.parametrize(
    ("recipe", "init", "rules", "opponent"),
    [
        ("quick", None, {}, "heuristic"),
        ("selfplay", "ppo", {"players": 3}, "ppo"),
        ("solitaire", None, {}, "counter"),
    ],
)
def test_a_recipe_trains_and_its_run_is_evaluated(recipe, init, rules, opponent, tmp_path):
    overrides = SMALL | ({"rules": rules} if rules else {})
    run = kc_training.train(
        recipe, out=tmp_path, steps=300, init=init, overrides=overrides, threads=1
    )
    assert 0 <= kc_eval.evaluate(run, opponent, deals=10, **rules).share <= 1
    assert kc_training.Recipe.load(tmp_path / "recipe.toml").steps == 300


def test_the_default_run_plays_itself_and_reports_against_ppo(tmp_path, capsys):
    kc_training.train(out=tmp_path, steps=300, overrides=SMALL, threads=1)
    opponents = kc_training.Recipe.load(tmp_path / "recipe.toml").opponents
    assert max(opponents, key=opponents.get) == "self"
    assert re.search(r"% against heuristic, [\d.]+% against ppo", capsys.readouterr().err)
