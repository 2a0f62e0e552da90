import runpy
from functools import partial
from pathlib import Path

import pytest

import kc_training

SCRIPTS = Path(__file__).parents[2] / "training" / "scripts"


@pytest.mark.parametrize("recipe", ["quick", "selfplay", "solitaire"])
def test_a_recipes_script_trains_and_evaluates(recipe, tmp_path, capsys, monkeypatch):
    def smaller(train, name, overrides=(), **options):
        sizes = {"ppo.games": 32, "ppo.rollout": 4, "evaluation.deals": 4}
        return train(name, overrides=dict(overrides) | sizes, threads=1, **options)

    monkeypatch.setattr(kc_training, "train", partial(smaller, kc_training.train))
    runpy.run_path(str(SCRIPTS / f"train_{recipe}.py"))["main"](str(tmp_path), 300, 10)
    assert "%" in capsys.readouterr().out
    assert kc_training.Recipe.load(tmp_path / "recipe.toml").steps == 300
