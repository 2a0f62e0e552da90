import os
import random
import threading
import tracemalloc
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from threadpoolctl import threadpool_limits

import kc_agents
import kc_env
import remembering
from evaluating import write_weights
from kc_cli import options as flags
from kc_env.catalog import GAMES
from kc_env.kernels import streams
from kc_eval import blocks, evaluate, workers


def play_by_hand(names, deals, seed, game=kc_env.CrossGame, **rules):
    """Each deal from each seat, move by move: (seat, finished game), deal by deal."""
    agents = [kc_agents.load(name, game.name) for name in names]
    for deal in streams.evaluation_seeds(seed, deals).tolist():
        for seat in range(len(agents)):
            table = game(seed=deal, **rules)
            while not table.outcome:
                table.play(agents[(table.seat - seat) % len(agents)].choose(table.view()))
            yield seat, table


@pytest.mark.parametrize("players", [2, 3, 4])
@pytest.mark.parametrize("agent", ["heuristic", "patient", "ppo"])
def test_an_agent_against_itself_scores_exactly_its_part(agent, players):
    result = evaluate(agent, agent, players=players, deals=60)
    assert (result.share, result.games) == (1 / players, 60 * players)
    assert result.low < result.share < result.high


@pytest.mark.parametrize(
    ("names", "rules"),
    [
        (["ppo", "ppo"], {"players": 2}),
        (["patient", "heuristic", "patient"], {"players": 3, "draw": "end"}),
        (["patient", "heuristic", "heuristic", "patient"], {"players": 4, "kings": "forced"}),
    ],
)
def test_every_figure_agrees_with_games_played_by_hand(names, rules):
    deals = 4 if "ppo" in names else 12
    result = evaluate(names[0], names[1:], deals=deals, seed=5, keep="all", **rules)
    games = list(play_by_hand(names, deals, 5, **rules))
    shares = [(seat in g.outcome.winners) / len(g.outcome.winners) for seat, g in games]
    counts = Counter(shares)
    assert result.share == pytest.approx(np.mean(shares))
    assert (result.wins, result.losses) == (counts[1], counts[0])
    assert result.wins + result.draws + result.losses == result.games == len(games)
    by_seat = np.reshape(shares, (deals, -1)).mean(axis=0)
    assert [seat.value for seat in result.seats] == pytest.approx(by_seat)
    assert result.blocked == np.mean([g.outcome.reason == "blocked" for _, g in games])
    assert result.cards_left == np.mean([len(g.view(seat).hand) for seat, g in games])
    for record, (seat, game) in zip(result.records, games, strict=True):
        assert replace(record, names=(), seat=None) == game.record()
        assert record.seat == seat
        assert [*record.names[seat:], *record.names[:seat]] == names


def test_a_draw_is_shared():
    result = evaluate("random", "random", deals=3000, keep="draws", keep_limit=5000)
    drawn = evaluate("ppo", "ppo", deals=100, keep="draws")
    for each in (result, drawn):
        assert each.share == (each.wins + each.draws / 2) / each.games
        assert len(each.records) == each.draws
    outcomes = [record.replay().outcome for record in (result.records + drawn.records)[:3]]
    assert outcomes == [kc_env.Outcome((0, 1), "blocked")] * 3


def test_a_game_that_ends_before_the_first_turn_counts():
    result = evaluate("random", players=4, deals=1500, keep="losses", keep_limit=6000)
    unplayed = [record for record in result.records if record.moves.count("end") < record.seat]
    assert unplayed
    assert len(result.records) == result.losses
    assert result.games == 6000


def test_the_solitaire_is_paired_by_deal():
    first = evaluate("heuristic", "random", game="solitaire", deals=4000, win="faces")
    second = evaluate("random", None, deals=4000, win="faces")
    assert first.difference.value == pytest.approx(first.share - second.share)
    assert first.difference.low > 0
    assert second.difference is None
    assert first.winnable == second.winnable == pytest.approx(0.5666, abs=0.025)
    assert first.winnable_won.value == pytest.approx(first.share / first.winnable)
    assert (first.games, first.draws, first.blocked) == (4000, 0, None)
    twins = evaluate("heuristic", "heuristic", game="solitaire", deals=4000)
    assert twins.difference.value == 0
    assert twins.difference.high < (twins.high - twins.low) / 4


def test_the_solitaire_agrees_with_games_played_by_hand():
    result = evaluate("heuristic", game="solitaire", deals=30, seed=3)
    games = [game for _, game in play_by_hand(["heuristic"], 30, 3, kc_env.SolitaireGame)]
    assert result.wins == sum(bool(game.outcome.winners) for game in games)
    assert result.cards_left == np.mean([game.view().stock_size for game in games])


def test_the_interval_is_taken_over_deals():
    """Chance cancels between a deal's seats, so the interval is narrower than one over games."""
    result = evaluate("patient", deals=5000)
    over_games = 1.96 * np.sqrt(result.share * (1 - result.share) / result.games)
    assert 0.7 * over_games < (result.high - result.low) / 2 < 0.9 * over_games


def test_the_interval_covers_the_long_run_value():
    truth = evaluate("patient", deals=200_000, seed=10**6).share
    results = (evaluate("patient", deals=100, seed=seed) for seed in range(1000))
    assert 920 <= sum(result.low <= truth <= result.high for result in results) <= 980


def test_evaluation_deals_are_not_training_deals():
    records = evaluate("heuristic", deals=50, keep="all").records
    assert min(record.seed for record in records) >= 2**63 > streams.training_seeds(0, 10**5).max()


def test_the_size_of_blocks_changes_nothing(monkeypatch):
    options = {"players": 3, "deals": 700, "keep": "wins", "keep_limit": 30}
    whole = evaluate("random", ["patient", "heuristic"], **options)
    monkeypatch.setattr(blocks, "_FULL_BLOCK", 7)
    assert evaluate("random", ["patient", "heuristic"], **options) == whole
    assert evaluate("random", ["patient", "heuristic"], seed=1, **options).wins != whole.wins


def test_memory_does_not_grow_with_the_games():
    def peak(deals):
        tracemalloc.start()
        try:
            evaluate("heuristic", deals=deals)
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    evaluate("heuristic", deals=1)
    assert peak(50_000) < 1.2 * peak(5000)


@pytest.mark.slow
def test_workers_change_nothing(tmp_path):
    weights = write_weights(tmp_path / "net.safetensors")
    options = {"deals": 1100, "keep": "losses", "keep_limit": 3}
    assert evaluate(weights, "random", workers=2, **options) == evaluate(
        weights, "random", **options
    )


@pytest.mark.parametrize("workers", [1, pytest.param(2, marks=pytest.mark.slow)])
def test_no_memory_passes_between_blocks_or_workers(workers):
    name = f"{remembering.__file__}:Elephant"
    options = {"deals": 3, "match": 5, "players": 3, "keep": "all"}
    found = evaluate(name, "heuristic", workers=workers, **options)
    singly = evaluate(remembering.ByViews(remembering.Elephant()), "heuristic", **options)
    assert len(found.records) >= 9 and found.records == singly.records


def test_threads_change_nothing_and_end_with_the_evaluation(tmp_path, monkeypatch):
    weights = write_weights(tmp_path / "net.safetensors")
    options = {"deals": 1600, "keep": "losses", "keep_limit": 3}
    expected, before, threads = (
        evaluate(weights, workers=1, **options),
        threading.enumerate(),
        set(),
    )

    def play(block, agents):
        threads.add(threading.current_thread())
        return blocks.play(block, agents)

    monkeypatch.setattr(workers, "play", play)
    monkeypatch.setattr(os, "cpu_count", lambda: 2)
    for limit in (1, 2):
        with threadpool_limits(limit):
            assert evaluate(weights, **options) == expected
        assert (threads == {threading.current_thread()}) == (limit == 1)
    assert set(threading.enumerate()) <= set(before)


def test_an_agent_that_draws_on_global_chance_is_repeatable_and_leaves_it_alone():
    class Gambler:
        def choose(self, view):
            moves = view.legal_moves()
            return random.choice(moves) if np.random.random() < 0.5 else moves[0]

    first = evaluate(Gambler(), deals=4, keep="all")
    random.seed(1)
    before = random.getstate(), np.random.get_state()[1].tolist()
    assert evaluate(Gambler(), deals=4, keep="all") == first
    assert (random.getstate(), np.random.get_state()[1].tolist()) == before


def test_progress_runs_from_nothing_to_every_game():
    calls = []
    evaluate("heuristic", deals=1200, progress=lambda *call: calls.append(call))
    assert calls == [(0, 2400), (1024, 2400), (2048, 2400), (2400, 2400)]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"deals": 0}, "deals must be a whole number from 1 to 1,000,000,000"),
        ({"deals": 10**9 + 1}, "deals must be"),
        ({"deals": 2.5}, "deals must be"),
        ({"seed": -1}, "seed must be"),
        ({"workers": 0}, "workers must be"),
        ({"players": 5}, "players must be 2, 3 or 4"),
        ({"game": "chess"}, "'cross', 'solitaire'"),
        ({"game": "solitaire", "players": 2}, "no rule 'players'"),
        ({"jokers": True}, "no rule 'jokers'"),
        ({"keep": "best"}, "'all', 'wins', 'draws', 'losses'"),
        ({"opponent": None}, "a table of 2 takes 1 opponent, not 0"),
        ({"opponent": ["random"] * 2, "players": 4}, "takes 1 opponent or 3, not 2"),
        ({"opponent": ["random"] * 4}, "at most 3 opponents, not 4"),
        ({"opponent": ["random"] * 2, "game": "solitaire"}, "one other agent, not 2"),
        ({"opponent": ["random"] * 2, "win": "faces"}, "one other agent, not 2"),
        ({"opponent": 7}, "7 is not an agent"),
    ],
)
def test_a_wrong_option_is_refused_with_its_cause(options, cause):
    with pytest.raises(kc_env.KingsCornerError, match=cause):
        evaluate("heuristic", **options)


def test_the_commands_have_a_flag_for_every_rule():
    rules = {name for game in GAMES.values() for name in game.rules.option_names()}
    assert flags.Games.__optional_keys__ == rules | {"game", "match"}


@pytest.mark.parametrize("options", [{"players": 3}, {"game": "solitaire"}, {"match": 5}])
def test_each_deals_score_is_exposed_in_order(options):
    other = None if "game" in options else "patient"
    long, short = (evaluate("heuristic", other, deals=n, **options) for n in (600, 550))
    assert (len(long.scores), long.scores.mean()) == (600, pytest.approx(long.share))
    assert long.scores[:550].tolist() == short.scores.tolist()
    assert len(set(long.scores)) > 1
