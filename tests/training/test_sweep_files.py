from pathlib import Path

import pytest

import kc_training
from kc_env import FormatError, OptionError
from kc_training.sweeps.plan import Plan

SAMPLE = Path(__file__).parents[1] / "fixtures" / "sweep-v1.toml"


@pytest.fixture
def load(tmp_path):
    def read(table, top="steps = 1000", **overrides):
        (tmp_path / "sweep.toml").write_text(f"{top}\n[sweep]\n{table}", "utf-8")
        return Plan.load(tmp_path / "sweep.toml", overrides)

    return read


def test_the_version_1_sample_loads():
    plan = Plan.load(SAMPLE, {})
    assert plan.axes == {"ppo.learning_rate": [1e-6, 1e-2], "network.width": [8, 16]}
    assert (plan.seeds, plan.rounds, plan.deals, plan.recipe.steps) == ([1, 2], [0.5, 1], 200, 4000)


@pytest.mark.parametrize(
    ("line", "values"),
    [
        ("ppo.clip = [0.1, 0.3]", [0.1, 0.3]),
        ('"ppo.clip" = [0.1, 0.3]', [0.1, 0.3]),
        ("[sweep.ppo]\nclip = [0.1, 0.3]", [0.1, 0.3]),
        ("ppo.clip = { from = 0, to = 1, count = 3 }", [0, 0.5, 1]),
        ("ppo.clip = { from = 1e-3, to = 0.1, count = 3, log = true }", [0.001, 0.01, 0.1]),
        ("network.width = { from = 10, to = 100, count = 3, log = true }", [10, 32, 100]),
        ("steps = { from = 1e3, to = 2e3, count = 4 }", [1000, 1333, 1667, 2000]),
        ("rules.players = [2, [3, 4]]", [2, [3, 4]]),
    ],
)
def test_lists_and_ranges(load, line, values):
    assert list(load(line).axes.values()) == [values]


def test_a_network_that_grows_from_its_init_may_be_varied():
    assert len(list(Plan.load("matches", {"sweep.network.width": [320, 384]}).settings())) == 2
    with pytest.raises(OptionError, match="name the networks themselves"):
        Plan.load("matches", {"sweep.shipped": ["ppo-v1", "ppo-v2"]})


def test_a_saved_plan_reads_back_in_the_same_order(load, tmp_path):
    plan = load('opponents = [{ self = 1 }, { "a.b/c" = 1 }]\nppo.clip = [0.1, 0.2]\nseeds = 2')
    (tmp_path / "saved.toml").write_text(plan.to_toml())
    again = Plan.load(tmp_path / "saved.toml", {})
    assert (again, again.settings()) == (plan, plan.settings())


def test_seeds_count_on_from_the_recipes(load):
    assert load("", "steps = 1\nseed = 7").seeds == [7, 8, 9]


def test_the_budget_may_be_left_to_a_flag(load):
    assert load("", "", minutes=2).recipe.minutes == 2
    with pytest.raises(OptionError, match="give a budget"):
        load("", "")


@pytest.mark.parametrize("name", ["quick", "selfplay", "solitaire"])
def test_a_built_in_recipe_is_swept_without_its_cuda_table(name):
    assert Plan.load(name, {}).recipe == kc_training.Recipe.load(name)


def test_overrides_add_an_axis_or_pin_one(load):
    plan = load("ppo.clip = [0.1, 0.2]", **{"ppo.clip": 0.3, "sweep.ppo.epochs": [1, 2]})
    assert (plan.axes, plan.recipe.ppo.clip) == ({"ppo.epochs": [1, 2]}, 0.3)


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("ppo.learnig_rate = [0.1]", "no key 'learnig_rate'; did you mean learning_rate"),
        ("clip = [0.1]", "did you mean ppo.clip"),
        ("repeats = 3", "own keys are seeds, halve_at, deals"),
        ("halve = [0.5]", "did you mean halve_at"),
        ("ppo.clip = [0.1, 7]", "ppo.clip=7: .* less than or equal to 1"),
        ("ppo.clip = 0.1", "must be a list"),
        ("ppo.clip = []", "must be a list"),
        ("ppo.clip = { min = 0, max = 1 }", "or a range such as"),
        ("ppo.clip = { form = 0, to = 1, count = 2 }", "no 'form'"),
        ("ppo.clip = { from = 0, to = 1 }", "count must be"),
        ("ppo.clip = { from = 0, to = nan, count = 2 }", "needs a number"),
        ("ppo.clip = { from = 0, to = 1, count = 2, log = true }", "above 0"),
        ("ppo.clip = [0.1, 0.10]", "twice"),
        ('ppo.clip = [0.1]\n"ppo.clip" = [0.2]', "twice"),
        ("seed = [1, 2]", "give seeds"),
        ('init = ["ppo"]\nnetwork.width = [8, 16]', "takes its shape from init"),
        ("seeds = [1, 1]", "twice"),
        ("seeds = 0", "seeds must be"),
        ("halve_at = [25, 50]", "between 0 and 1"),
        ("ppo.clip = { from = 0, to = 1, count = 334 }", "1,002 trials, and the limit is 1,000"),
    ],
)
def test_a_mistake_is_named(load, table, cause):
    with pytest.raises(OptionError, match=rf"sweep.toml: \[sweep\] .*{cause}"):
        load(table)


def test_a_list_in_the_recipe_itself_is_pointed_to_the_table(load):
    with pytest.raises(OptionError, match=r"ppo.clip.*go under \[sweep\]"):
        load("", "steps = 1\nppo.clip = [0.1, 0.2]")


def test_a_later_version_is_refused(load):
    with pytest.raises(FormatError, match="version 2"):
        load("", "version = 2")


def test_train_points_a_sweep_file_to_kc_sweep():
    with pytest.raises(OptionError, match="kc sweep"):
        kc_training.Recipe.load(SAMPLE)
