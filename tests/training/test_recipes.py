import codecs
import re
from collections import Counter
from itertools import zip_longest
from pathlib import Path

import pytest

from kc_env import FormatError, KingsCornerError, OptionError
from kc_env.batch.players import Bot
from kc_training import Recipe
from kc_training.learner.lineups import lineups, load_agents
from kc_training.recipes.documents import parse_override
from kc_training.recipes.recipe import Section

TEXT = """\
steps = 1000
[ppo]
games = 64
[opponents]
heuristic = 1
[rules]
players = [2, 3]
draw = "end"
"""


@pytest.mark.parametrize(
    "name",
    [
        "starter",
        "quick",
        "selfplay",
        "matches",
        "finish",
        "refine",
        "small",
        "solitaire",
        "exploit",
    ],
)
def test_a_built_in_recipe_survives_saving(name, tmp_path):
    recipe = Recipe.load(name)
    (tmp_path / "saved.toml").write_text(recipe.to_toml())
    assert Recipe.load(tmp_path / "saved.toml") == recipe


@pytest.mark.parametrize(
    "data",
    [
        TEXT.encode(),
        codecs.BOM_UTF8 + TEXT.replace("\n", "\r\n").encode(),
        TEXT.encode("utf-16"),
        TEXT.upper().encode(),
        f"My recipe, 27 December 2026\n\n# a note\nExported: 2026-12-27\n\n{TEXT}\n\n".encode(),
        f"```toml\n{TEXT}```\n".replace("\n", "\r").encode(),
        TEXT.replace('"end"', "“end”").replace(" = ", "\u00a0= ").encode(),
    ],
)
def test_a_recipe_reads_alike_however_it_was_saved(data, tmp_path):
    (tmp_path / "r.toml").write_bytes(data)
    recipe = Recipe.load(tmp_path / "r.toml")
    assert (recipe.steps, recipe.ppo.games) == (1000, 64)
    assert recipe.rules == {"players": {"2": 1, "3": 1}, "draw": {"end": 1}}
    assert [name.lower() for name in recipe.opponents] == ["heuristic"]


def test_a_saved_recipe_keeps_a_path_with_typography_in_it(tmp_path):
    recipe = Recipe.load("quick").override({"init": "runs/“lr−3”\u00a0b"})
    (tmp_path / "r.toml").write_text(recipe.to_toml(), "utf-8")
    assert Recipe.load(tmp_path / "r.toml") == recipe


def test_only_the_names_of_agents_keep_their_case(tmp_path):
    (tmp_path / "r.toml").write_text(
        'Steps = 1\nINIT = "Runs/A"\nOpponents = { SELF = 1, "Runs/B.v2" = 1 }\n'
        'Evaluation.Opponents = ["Runs/C", "Best"]\nPPO.Precision = "Mixed"'
    )
    recipe = Recipe.load(tmp_path / "r.toml")
    assert (recipe.init, recipe.opponents) == ("Runs/A", {"self": 1, "Runs/B.v2": 1})
    assert (recipe.evaluation.opponents, recipe.ppo.precision) == (["Runs/C", "best"], "mixed")


@pytest.mark.parametrize(
    "line",
    [
        "seed 3",
        "Learning rate: 0.1",
        "game solitaire",
        "use entropy 0.1",
        "kings forced",
        "sede: 3",
        "gamma 0.99",
        "use 4 players",
        "Stop after 500 steps",
    ],
)
def test_a_mistyped_setting_is_never_taken_for_a_title(line, tmp_path):
    (tmp_path / "r.toml").write_text(f"My recipe\n{line}\n{TEXT}")
    with pytest.raises(FormatError, match="line 2"):
        Recipe.load(tmp_path / "r.toml")


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (
            {"ppo.learning_rat": 1},
            "ppo: there is no key 'learning_rat'; did you mean learning_rate",
        ),
        ({"entropy": 0.1}, r"did you mean ppo\.entropy"),
        ({"lr": 0.1}, r"did you mean ppo\.learning_rate"),
        ({"gpu.steps": 1}, r"did you mean the table \[cuda\]"),
        ({"cuda.steps": 1}, "holds on every device"),
        ({"ppo": 3}, "ppo: must be a table"),
        ({"netwrok.width": 8}, "did you mean network"),
        ({"ppo.games": 0}, r"ppo\.games: must be greater than or equal to 2, not 0"),
        ({"ppo.games": "many"}, r"ppo\.games: must be a valid integer.*'many'"),
        ({"ppo.games": True}, "games cannot be true or false"),
        ({"ppo.clip": float("nan")}, r"ppo\.clip"),
        ({"rules.players": 5}, "players must be 2, 3 or 4, not 5"),
        ({"rules.player": 3}, "no rule 'player': it has players, draw, kings"),
        ({"opponents": {"self": 0}}, "opponents needs at least one weight above 0"),
        ({"steps": 5, "minutes": 5}, "steps or in minutes, and not both"),
        ({"ppo.gamma": 0.99}, "gamma cannot be set: returns are not discounted"),
        ({"batch_size": 64}, r"ppo\.games sets its size"),
        ({"match": 5000}, "a match's target must be a whole number from 1 to 1,000, not 5000"),
        ({"match": "yes"}, "a match's target must be"),
        ({"match": {0: 0}}, "match needs at least one weight"),
        ({"network.features": "features-v9"}, "features must be one of 'features-v1'"),
        ({"seed.low": 1}, "seed is a value, not a section"),
        ({"ppo.games": 262_144, "ppo.rollout": 1024}, "rollout is over the limit"),
    ],
)
def test_a_bad_value_is_named(change, cause):
    with pytest.raises(OptionError, match=cause):
        Recipe.load("quick").override(change)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("steps = ", "not valid TOML.*line 1|end of document"),
        pytest.param("steps = " + "9" * 5000, "a number of more than 256 bits", id="digits"),
        pytest.param("ppo = [0x" + "f" * 9000 + "]", "a number of more than 256 bits", id="hex"),
        pytest.param("a." * 40_000 + "a = 1", "more than 16 deep", id="dotted"),
        pytest.param("[" + '"\\"" . ' * 9000 + "a]", "more than 16 deep", id="quoted"),
        pytest.param("a = " + "[" * 9000 + "]" * 9000, "more than 16 deep", id="lists"),
        pytest.param("a = " + "{a=" * 99 + "1" + "}" * 99, "more than 16 deep", id="tables"),
        ("steps = 1\nSTEPS = 2", "gives 'steps' twice"),
        ("version = 2", "format version 2"),
        ('version = "1"', "version must be a whole number"),
    ],
)
def test_a_bad_file_is_named(text, cause, tmp_path):
    (tmp_path / "r.toml").write_text(text)
    with pytest.raises(FormatError, match=cause):
        Recipe.load(tmp_path / "r.toml")


@pytest.mark.parametrize("value", ["9" * 5000, "[" * 9000 + "]" * 9000], ids=["digits", "lists"])
def test_an_override_past_the_limits_is_refused(value):
    with pytest.raises(FormatError, match="the value of 'steps' cannot be read"):
        parse_override(f"steps={value}")


def test_an_unknown_recipe_lists_the_known():
    with pytest.raises(
        KingsCornerError, match=r"'qiuck'.*quick, refine, selfplay, small, solitaire"
    ):
        Recipe.load("qiuck")


def test_overrides_are_toml_or_plain_text():
    texts = ["steps=1e6", "rules.draw=end", "rules.players={2=1, 4=3}", "opponents.runs/v1.2=0.5"]
    recipe = Recipe.load("quick").override(dict(map(parse_override, texts)))
    assert (recipe.steps, recipe.minutes) == (10**6, None)
    assert recipe.rules == {"players": {"2": 1, "4": 3}, "draw": {"end": 1}}
    assert recipe.opponents == {"heuristic": 1, "runs/v1.2": 0.5}


@pytest.mark.parametrize(
    ("text", "names"),
    [('["ppo", "best"]', ["ppo", "best"]), ("[ppo,best]", ["ppo", "best"]), ("ppo", ["ppo"])],
)
def test_a_list_needs_no_quotes_since_the_shell_takes_them(text, names):
    change = dict([parse_override(f"evaluation.opponents={text}")])
    assert Recipe.load("quick").override(change).evaluation.opponents == names


def test_an_opponents_name_may_hold_an_equals_sign():
    assert parse_override("opponents.runs/lr=3=0.5") == ("opponents.runs/lr=3", 0.5)


def test_overriding_leaves_the_callers_tables_alone():
    changes = {"network": {"width": 16}, "network.depth": 1}
    assert Recipe.load("quick").override(changes).network.depth == 1
    assert changes["network"] == {"width": 16}


def test_games_are_shared_out_by_weight():
    recipe = Recipe.load("quick").override(
        {
            "ppo.games": 160,
            "opponents": {"self": 2, "snapshots": 1, "patient": 1, "heuristic": 0},
            "rules.players": {2: 3, 4: 1},
        }
    )
    games = Counter()
    for lineup, count in lineups(recipe, load_agents(recipe), [Bot("random")], "cpu"):
        games[len(lineup.players), getattr(lineup.players[-1], "name", "self")] += count
    assert games == {
        (2, "self"): 60,
        (4, "self"): 20,
        (2, "random"): 30,
        (4, "random"): 10,
        (2, "patient"): 30,
        (4, "patient"): 10,
    }


def test_the_docs_list_every_key_with_its_default():
    page = (Path(__file__).parents[2] / "docs" / "training.md").read_text()
    table = page[page.index("| Key |") :].partition("\n\n")[0]
    documented = {}
    for line in table.strip().splitlines()[2:]:
        keys, defaults = line.split("|")[1:3]
        documented |= zip_longest(re.findall("`(.+?)`", keys), defaults.strip().split(", "))
    actual = {}
    for key, field in Recipe.model_fields.items():
        inner = field.default.model_dump() if isinstance(field.default, Section) else None
        actual |= {f"{key}.{k}": v for k, v in inner.items()} if inner else {key: field.default}
    assert documented.keys() == actual.keys()
    for key, default in actual.items():
        if isinstance(default, int | float):
            assert float(documented[key]) == default, key


def test_the_cuda_table_applies_only_on_a_gpu(tmp_path):
    (tmp_path / "r.toml").write_text(TEXT + "[cuda]\nminutes = 5\nppo.epochs = 3\n")
    plain, on_cuda = (Recipe.load(tmp_path / "r.toml", cuda=cuda) for cuda in (False, True))
    assert (plain.steps, plain.ppo.epochs) == (1000, 1)
    assert on_cuda == plain.override({"minutes": 5, "ppo.epochs": 3})


def test_a_mistake_in_the_cuda_table_shows_without_a_gpu(tmp_path):
    (tmp_path / "r.toml").write_text(TEXT + "[cuda]\nppo.gmaes = 3\n")
    with pytest.raises(OptionError, match=r"in \[cuda\], ppo: .*did you mean games"):
        Recipe.load(tmp_path / "r.toml")
