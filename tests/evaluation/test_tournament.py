from dataclasses import astuple

import pytest

from evaluating import write_run
from kc_env import OptionError
from kc_eval import evaluate, tournament

AGENTS = ["heuristic", "random", "patient"]


@pytest.mark.parametrize("players", [2, 3])
def test_each_cell_is_the_evaluation_of_its_row_against_its_column(players):
    result = tournament(AGENTS, deals=1500, seed=4, players=players)
    for row, agent in enumerate(AGENTS):
        for column, opponent in enumerate(AGENTS):
            if row == column:
                assert result.table[row][column] is None
                continue
            alone = evaluate(agent, opponent, deals=1500, seed=4, players=players)
            expected = alone.share, alone.low, alone.high
            assert astuple(result.table[row][column]) == pytest.approx(expected)
    heuristic, random, patient = result.ratings
    assert random.high < heuristic.low < heuristic.high < patient.low
    assert sum(rating.value for rating in result.ratings) == pytest.approx(0, abs=1e-6)
    assert result.games == {2: 3 * 2, 3: 6 * 3}[players] * 1500


@pytest.mark.parametrize("game", ["cross", "solitaire"])
def test_two_agents_ratings_say_what_their_one_share_says(game):
    result = tournament(["heuristic", "random"], game=game, deals=5000)
    implied = [1 / (1 + 10 ** (-2 * rating / 400)) for rating in astuple(result.ratings[0])]
    assert implied == pytest.approx(astuple(result.table[0][1]), abs=6e-4)
    assert result == tournament(["heuristic", "random"], game=game, deals=5000)


def test_runs_of_one_name_are_told_apart_by_their_paths(tmp_path):
    runs = [write_run(tmp_path / parent / "run", seed=n) for n, parent in enumerate("ab")]
    first, second = tournament(runs, deals=2).agents
    assert [first.name, second.name] == list(map(str, runs))
    assert first.sha256 != second.sha256


@pytest.mark.parametrize(
    ("agents", "cause"),
    [
        (["random"], "from 2 to 64, not 1"),
        (["random"] * 65, "from 2 to 64, not 65"),
        (["random", "patient", "random"], "random is entered twice"),
        ("random", "a list of agents"),
    ],
)
def test_a_wrong_field_is_refused(agents, cause):
    with pytest.raises(OptionError, match=cause):
        tournament(agents)
