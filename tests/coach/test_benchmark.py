"""`kc benchmark`."""

import json

import pytest

import kc_eval
from kc_env import AgentError, BatchAgent
from kc_eval import benchmarking, endings


@pytest.fixture
def short_protocol(monkeypatch):
    some = kc_eval.solved_endings()[:40]
    monkeypatch.setattr(endings, "solved_endings", lambda: some)
    for name, value in {"GAMES": 24, "MATCHES": 12, "SIZES": ("tiny",)}.items():
        monkeypatch.setattr(benchmarking, name, value)


def test_version_1_of_the_protocol_is_fixed():
    names = ["PROTOCOL", "OPPONENT", "SEED", "TARGET", "GAMES", "MATCHES", "PLAYERS"]
    values = [1, "ppo-v2", 2652, 25, 12_000, 1_800, (2, 3, 4)]
    assert [getattr(benchmarking, name) for name in names] == values


def test_a_benchmark_is_made_of_results_that_can_be_had_one_by_one(kc, short_protocol):
    status, out, _ = kc("benchmark", "random", "--json", "--workers", 1)
    found = json.loads(out)
    assert (status, found["format"], found["protocol"]) == (0, "kings-corner-benchmark", 1)
    assert found["opponent"]["sha256"].startswith("564be876")
    assert found["exploitability"] == {"tiny": kc_eval.exploitability("random", size="tiny").share}
    assert found["endings"]["overall"]["value"] == kc_eval.ending_score("random").overall.value
    for key, options in (("games", {"deals": 8}), ("matches", {"deals": 4, "match": 25})):
        alone = kc_eval.evaluate("random", "ppo-v2", players=3, seed=2652, workers=1, **options)
        assert found[key]["3"] == {"value": alone.share, "low": alone.low, "high": alone.high}


def test_a_network_is_even_with_itself_and_has_no_exploitability(kc, short_protocol):
    status, out, _ = kc("benchmark", "ppo-v2", "--workers", 1)
    assert status == 0 and "plays only the full-size game" in out
    assert "25.0%" in out.partition("Matches of 4 against ppo-v2")[2].splitlines()[0]


def test_an_agent_of_the_small_games_gets_only_its_exploitability(kc, short_protocol):
    found = json.loads(kc("benchmark", "solved", "--json")[1])
    assert found["exploitability"] == {"tiny": pytest.approx(0.5)}
    assert (found["games"], found["matches"], found["endings"]) == ({}, {}, None)
    status, out, _ = kc("benchmark", "solved")
    assert status == 0 and "50.00%" in out and "Not measured (full): agent solved cannot" in out


def test_an_agent_that_plays_none_of_the_games_is_refused():
    class Choosy(BatchAgent):
        def check_rules(self, rules):
            raise AgentError("it plays only with three suits")

    with pytest.raises(AgentError, match="no part of the benchmark can be measured: it plays only"):
        kc_eval.benchmark(Choosy())


def test_an_agent_of_the_solitaire_is_refused(kc):
    status, out, error = kc("benchmark", "counter")
    assert (status, out) == (2, "") and "plays the solitaire game" in error
