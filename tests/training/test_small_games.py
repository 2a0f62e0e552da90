"""Training on the smaller games: recipes, weights that know their sizes, and exploitability."""

import json
import pickle
from functools import partial

import numpy as np
import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import kc_agents
import kc_eval
import kc_training
from kc_agents.policy import weights
from kc_agents.policy.sizes import Size
from kc_cli.main import app
from kc_env import AgentError, CrossGame, Encoding, FormatError, OptionError
from kc_eval.reports import plots
from kc_training import Recipe
from kc_training.learner.observed import views_of
from kc_training.recipes.recipe import features_for, rule_mix
from kc_training.runs import judging
from kc_training.runs import run as running
from training_runs import TINY, rows, same_weights, stop_after

SMALL = {"ranks": 4, "suits": 2, "hand_size": 2, "sides": 1}
UNMEASURED = {"evaluation.exploitability_limit": 0}


def train_in(folder, name="run", recipe=None, steps=600, overrides=(), **options):
    options = {"threads": 1, "progress": False, "device": "cpu"} | options
    overrides = TINY | dict(overrides)
    return kc_training.train(recipe, out=folder / name, steps=steps, overrides=overrides, **options)


@pytest.fixture
def train(tmp_path):
    return partial(train_in, tmp_path)


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    """A short run on `small`. Do not change it."""
    return train_in(tmp_path_factory.mktemp("small"), size="small", steps=1500)


def exploitabilities(run):
    table = rows(run.path / "evaluations.csv")
    return {int(r["steps"]): float(r["share"]) for r in table if r["opponent"] == "exploitability"}


def recipe_of(run):
    return Recipe.load(run.path / "recipe.toml")


@pytest.mark.parametrize(
    "rules", ['size = "small"', 'Size = "Small"', "ranks = 4\nsuits = 2\nhand_size = 2\nsides = 1"]
)
def test_a_recipe_takes_a_size_or_its_four_options(tmp_path, rules):
    (tmp_path / "mine.toml").write_text(f"steps = 5\n[rules]\n{rules}\n")
    assert [each.size for each, _ in rule_mix(Recipe.load(tmp_path / "mine.toml"))] == ["small"]


@pytest.mark.parametrize(
    ("size", "features"), [("large", "features-v1"), ("hidden", "features-v2")]
)
def test_a_size_with_forced_plays_gets_the_features_that_see_them(size, features):
    assert features_for(Recipe(steps=1, rules={"size": size})).name == features


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"rules": {"size": "small", "players": [2, 3]}}, "could run out .* players=3"),
        ({"rules": {"size": "small", "ranks": 5}}, "size 'small' has ranks=4, not 5"),
        ({"rules": {"size": {"small": 1, "smol": 0}}}, "size must be .* not 'smol'"),
        ({"rules": {"ranks": {13: 1, 14: 0}}}, "ranks must be .* not 14"),
        ({"rules": {key: list(range(1, 10)) for key in SMALL}}, "6,561 combinations"),
        ({"size": "small"}, r"did you mean rules\.size"),
    ],
)
def test_a_recipe_refuses_a_size_that_cannot_be_played(changes, message):
    with pytest.raises(OptionError, match=message):
        Recipe(steps=1).override(changes)


@pytest.mark.parametrize(
    ("flags", "recipe", "sizes"),
    [
        ("--size medium", "small", [Size(5, 2, 1)]),
        ("--ranks 8 --players 3", "small", [Size(8, 4, 4)]),
        ("--set rules.size=[tiny,small]", "small", [Size(3, 2, 1), Size(4, 2, 1)]),
        ("--recipe quick --size tiny", "quick", [Size(3, 2, 1)]),
        ("--init ppo --size small", "refine", [Size(4, 2, 1)]),
        ("--hand-size 5 --ranks 13", "starter", [Size()]),
    ],
)
def test_the_flags_choose_the_recipe_and_the_weights_sizes(
    tmp_path, tiny_flags, flags, recipe, sizes
):
    options = ["--steps=1", "--threads=1", "--set=evaluation.exploitability_limit=0", *tiny_flags]
    app(["train", f"--out={tmp_path}", *flags.split(), *options], standalone_mode=False)
    saved = Recipe.load(tmp_path / "recipe.toml")
    assert saved.opponents == Recipe.load(recipe).opponents
    assert list(kc_agents.load(tmp_path).network.sizes) == sizes


@pytest.mark.parametrize("changes", [{"opponents.ppo": 1}, {"evaluation.opponents": ["sharp"]}])
def test_an_opponent_that_cannot_play_the_size_is_refused_before_anything_is_written(
    train, tmp_path, changes
):
    with pytest.raises(AgentError, match="plays only the full-size game"):
        train(size="small", overrides=changes)
    assert not list(tmp_path.iterdir())


@pytest.mark.slow
def test_rules_that_leave_no_choice_are_refused_but_may_be_part_of_a_mix(train):
    rules = {"size": "tiny", "plays": "forced", "kings": "forced", "draw": "end"}
    with pytest.raises(OptionError, match="nothing to learn"):
        train(overrides={"rules": rules, "ppo.games": 256})
    mix = {"rules": rules | {"size": ["tiny", "medium"]}, "ppo.games": 256, **UNMEASURED}
    assert train("mix", steps=1, overrides=mix).steps > 0


def test_weights_play_the_size_that_they_learned_and_name_it_when_asked_for_another(small, capsys):
    app(["eval", str(small.path), "--size=small", "--deals=20", "--json"], standalone_mode=False)
    assert json.loads(capsys.readouterr().out)["rules"]["ranks"] == 4
    agent = pickle.loads(pickle.dumps(kc_agents.load(small)))
    assert agent.to_torch().export().sizes == (Size(4, 2, 1),)
    own = CrossGame(seed=0, **SMALL | {"hand_size": 1}).view()
    assert agent.choose(own) in own.legal_moves()
    only = r"plays only size small \(ranks=4, suits=2, sides=1\), not "
    for rules, named in [
        ({}, "the full-size game"),
        ({"size": "medium"}, "size medium"),
        (SMALL | {"sides": 2}, "the game with ranks=4, suits=2, sides=2"),
    ]:
        with pytest.raises(AgentError, match=only + named):
            kc_eval.evaluate(agent, deals=2, **rules)
        with pytest.raises(AgentError, match=only + named):
            agent.predict([own, CrossGame(seed=0, **rules).view()])


@pytest.mark.parametrize("sizes", [[], None, "small", [{"ranks": 4}], [SMALL | {"suits": 3}]])
def test_weights_with_damaged_sizes_are_refused(small, tmp_path, sizes):
    tensors, header = weights.read_tensors(small.path / "best.safetensors", weights.FORMAT, 1)
    weights.write_tensors(tmp_path / "w.safetensors", tensors, header | {"sizes": sizes})
    with pytest.raises(FormatError, match="is damaged: sizes must list"):
        kc_agents.load(tmp_path / "w.safetensors")


def test_a_stopped_run_resumes_to_the_same_weights_and_figures(train, small):
    assert train(size="small", steps=1500, callback=stop_after(20)).interrupted
    run = train(size="small", steps=1500, resume=True)
    assert same_weights(run, small) and exploitabilities(run) == exploitabilities(small)
    with pytest.raises(OptionError, match=r"rules\.size"):
        train(size="medium", resume=True)


@pytest.mark.parametrize("file", ["", "checkpoint.safetensors"])
def test_a_run_from_small_weights_plays_their_game(train, small, file):
    run = train(init=small.path / file, steps=1, overrides=UNMEASURED)
    assert [each.size for each, _ in rule_mix(recipe_of(run))] == ["small"]


def test_a_run_logs_its_exact_exploitability(small):
    logged = exploitabilities(small)
    exact = kc_eval.exploitability(small.path / "latest.safetensors", size="small").share
    assert min(logged) == 0 and logged[small.steps] == pytest.approx(exact, abs=1e-6)
    column = [row["eval/exploitability"] for row in rows(small.path / "progress.csv")]
    assert [float(cell) for cell in column if cell] == list(logged.values())
    events = EventAccumulator(str(small.path / "tensorboard")).Reload()
    curve = {event.step: event.value for event in events.Scalars("eval/exploitability")}
    assert curve == pytest.approx(logged, abs=1e-5)


def test_a_run_prints_and_draws_its_exploitability(train, capsys, curves, monkeypatch):
    drawn = []
    monkeypatch.setattr(plots, "scale_for_exploitability", drawn.append)
    curves()
    run = train(size="tiny", steps=1, progress=True)
    assert f"exploitability {exploitabilities(run)[run.steps]:.2%}" in capsys.readouterr().err
    assert drawn[-1].get_title() == "Exploitability"
    assert list(drawn[-1].lines[0].get_ydata()) == list(exploitabilities(run).values())


def test_the_least_exploitable_weights_are_the_best(train, monkeypatch):
    shares = iter([0.9, 0.7, 0.6, 0.65, *[0.8] * 20])
    monkeypatch.setattr(running, "exploitability", lambda *_: next(shares))
    run = train(size="small", steps=1500)
    logged, header = exploitabilities(run), weights.read_header(run.path / "best.safetensors")
    assert len(logged) > 4 and logged[header["training"]["steps"]] == 0.6


@pytest.mark.parametrize(
    "changes",
    [{"rules.size": "large"}, {"rules.size": "medium", "match": 5}, {"rules": {}}, UNMEASURED],
)
def test_exploitability_is_not_measured_in_a_large_game_or_a_match(small, changes):
    recipe = Recipe.load("small").override(changes)
    assert judging.exploitability(recipe, kc_agents.load(small).network) is None


def test_a_trained_response_takes_no_more_than_the_exact_one(small, tmp_path):
    options = {"threads": 1, "progress": False, "overrides": TINY, "size": "small"}
    found = kc_training.exploit(small.path, out=tmp_path, steps=600, deals=500, **options)
    assert found.trained.rules.size == "small" and not exploitabilities(found.training)
    assert found.trained.low <= kc_eval.exploitability(small, size="small").share


@pytest.mark.parametrize("rules", [{"size": "tiny"}, {"size": "large"}, {"ranks": 7, "sides": 3}])
def test_a_view_rebuilt_from_an_observation_keeps_its_size(rules):
    game, random, encoding = CrossGame(seed=3, **rules), kc_agents.load("random"), Encoding()
    while not game.outcome:
        observations, masks = encoding.observe(game.view().array)
        again = encoding.observe(views_of("cross", observations))
        assert np.array_equal(again[0], observations) and np.array_equal(again[1], masks)
        game.play(random.choose(game.view(), seed=len(game.moves)))


@pytest.mark.slow
def test_a_short_run_of_the_small_recipe_comes_near_the_equilibrium(tmp_path):
    run = kc_training.train(size="small", steps=300_000, out=tmp_path, threads=1, progress=False)
    assert exploitabilities(run)[0] > 0.55
    assert kc_eval.exploitability(run, size="small").share < 0.52
