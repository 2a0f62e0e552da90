"""Games, views and agents that earlier releases pickled still load, and play as they did."""

import pickle
from pathlib import Path

import pytest

import kc_env

PICKLES = Path(__file__).parent / "fixtures" / "pickles-v1.pickle"


@pytest.fixture(scope="module")
def stored():
    return pickle.loads(PICKLES.read_bytes())


@pytest.mark.parametrize("name", ["cross", "solitaire"])
def test_a_game_goes_on_as_its_record_does(stored, name):
    game = stored[name].copy()
    twin = game.record().replay()
    assert stored[f"{name}_view"] == game.view() == twin.view()
    while not game.outcome:
        twin.play(game.play(game.legal_moves()[0]))
    assert (game.outcome, game.view()) == (twin.outcome, twin.view())


def test_an_array_of_the_first_releases_views_is_still_a_batch(stored, monkeypatch):
    monkeypatch.delattr(kc_env.core.position.View, "__setstate__")
    array = pickle.loads(PICKLES.read_bytes())["cross_view"].array
    assert "scores" not in array.dtype.names
    assert kc_env.CrossView(array) == stored["cross_view"]
    assert stored["bot"].choose_batch(array, [0]).tolist() == [kc_env.CrossMove.parse("JC NW").code]


def test_the_agents_make_the_moves_that_they_made(stored):
    moves = {"bot": "JC NW", "policy": "JC NW", "medium": "JC NW", "expert": "end"}
    assert {name: str(stored[name].choose(stored["cross_view"], 0)) for name in moves} == moves


def test_the_small_things_are_whole(stored):
    assert stored["record"] == stored["cross"].record()
    assert stored["outcome"] == kc_env.Outcome((0,), "went out")
    assert stored["move"] == kc_env.CrossMove.parse("JD S")
    assert (stored["encoding"].name, stored["encoding"].version) == ("cards", 0)
    assert isinstance(stored["error"], kc_env.OptionError)
    assert stored["match"].totals == (0, 3)


def test_what_the_second_release_pickled_has_the_full_deck():
    stored = pickle.loads(PICKLES.with_name("pickles-v2.pickle").read_bytes())
    game, twin = stored["game"], stored["record"].replay()
    assert "ranks_removed" not in stored["array"].dtype.names
    assert game.rules == kc_env.CrossGame(3, draw="end", plays="forced").rules
    assert game.view().information_state == twin.view().information_state
    for view in (stored["view"], stored["sample"].view(), kc_env.CrossView(stored["array"])):
        assert view == twin.view()
