import csv
import json
from dataclasses import astuple, replace

import numpy as np
import pytest

import kc_agents
from kc_agents.policy.sharp import Sharp
from kc_env import CrossGame, Match, OptionError, Record
from kc_env.kernels import streams
from kc_eval import evaluate, tournament


def matches_of(records):
    """Only a match's first game has no points on the sheet."""
    matches = []
    for record in records:
        if not any(record.scores):
            matches.append([])
        matches[-1].append(record)
    return matches


@pytest.mark.parametrize(
    ("names", "rules"),
    [
        (["patient", "heuristic"], {}),
        (["ppo-v1", "heuristic", "patient"], {"draw": "end"}),
        (["heuristic", "patient", "patient", "heuristic"], {"plays": "forced"}),
    ],
)
def test_every_figure_agrees_with_matches_played_by_hand(names, rules):
    players, deals = len(names), 3
    result = evaluate(names[0], names[1:], match=12, deals=deals, seed=5, keep="all", **rules)
    agents, won, games = [kc_agents.load(name) for name in names], [], []
    matches = matches_of(result.records)
    assert len(matches) == result.games == deals * players
    for number, records in enumerate(matches):
        deal, player = divmod(number, players)
        assert records[0].seed == streams.evaluation_seeds(5, deals)[deal]
        sheet = Match(players, 12)
        for record in records:
            game, seat = sheet.next_game(seed=record.seed, **rules), sheet.seat_of(player)
            while not game.outcome:
                game.play(agents[(game.seat - seat) % players].choose(game.view()))
            assert replace(record, names=(), seat=None) == game.record()
            assert (record.seat, record.names[seat]) == (seat, names[0])
            games.append((game.outcome.reason == "blocked", len(game.view(seat).hand)))
            sheet = sheet.after(game)
        assert sheet.winner is not None
        won.append(sheet.winner == player)
    assert (result.wins, result.draws, result.losses) == (sum(won), 0, len(won) - sum(won))
    assert result.share == pytest.approx(np.mean(won))
    by_seat = np.reshape(won, (deals, players)).mean(axis=0)
    assert [seat.value for seat in result.seats] == pytest.approx(by_seat)
    assert result.games_per_match == len(games) / len(matches) > 1
    assert [result.blocked, result.cards_left] == pytest.approx(np.mean(games, axis=0))


def test_the_seats_of_a_deal_meet_the_same_decks_and_none_of_trainings():
    records = evaluate("patient", "random", match=25, deals=1, keep="all").records
    first, second = ([record.seed for record in match] for match in matches_of(records))
    shared = min(len(first), len(second))
    assert shared > 1
    assert first[:shared] == second[:shared]
    assert min(first + second) >= 2**63


@pytest.mark.parametrize("players", [2, 3, 4])
def test_an_agent_against_itself_wins_exactly_its_part_of_the_matches(players):
    result = evaluate("patient", "patient", players=players, match=25, deals=600)
    assert result.share == 1 / players


def test_the_interval_covers_the_long_run_share_of_matches():
    truth = evaluate("patient", match=25, deals=40_000, seed=10**6).share
    results = (evaluate("patient", match=25, deals=60, seed=seed) for seed in range(300))
    assert 270 <= sum(result.low <= truth <= result.high for result in results) <= 297


def test_a_tournament_of_matches_has_the_shares_of_evaluations():
    options = {"match": 40, "deals": 400, "players": 3}
    table = tournament(["patient", "heuristic"], **options)
    alone = evaluate("patient", "heuristic", **options)
    assert astuple(table.table[0][1]) == (alone.share, alone.low, alone.high)
    assert (table.match, table.games) == (40, 2 * alone.games)


@pytest.mark.parametrize("command", [["eval", "patient"], ["tournament", "patient", "random"]])
def test_every_output_says_that_matches_were_played(kc, folder, command):
    command = [*command, "--match", 25, "--plays", "forced", "--deals", 20]
    document = json.loads(kc(*command, "--json", "--csv", "r.csv", "--html", "r.html").out)
    assert (document["match"], document["rules"]["plays"], document["games"]) == (25, "forced", 40)
    with (folder / "r.csv").open(newline="") as file:
        assert all(row["rules"].endswith("plays=forced match=25") for row in csv.DictReader(file))
    for text in (kc(*command).out, (folder / "r.html").read_text("utf-8")):
        assert "40 matches to 25" in text
        assert "hare of matches" in text


def test_a_saved_match_has_all_its_games_under_one_number(kc, folder):
    command = "eval", "patient", "--match", 25, "--deals", 30, "--save-games", "games"
    kc(*command, "--keep", "losses", "--keep-limit", 2)
    kc(*command, "--keep", "wins", "--keep-limit", 1)
    seen = []
    for name in ("0001-loss", "0002-loss", "0003-win"):
        paths = sorted((folder / "games").glob(f"{name}-game*.json"))
        sheet, seen = Match(2, 25), seen + paths
        for path in paths:
            sheet = sheet.after(Record.load(path).replay())
        assert sheet.winner is not None
        assert (sheet.winner == Record.load(paths[0]).seat) == ("win" in name)
    assert seen == sorted((folder / "games").glob("*.json"))


@pytest.mark.parametrize("target", [0, -25, 1001, 2.5, True, "25"])
def test_a_bad_target_is_named(target):
    with pytest.raises(OptionError, match=f"a match's target must be .* not {target!r}"):
        evaluate("heuristic", match=target)


def test_the_solitaire_has_no_matches(kc):
    assert "only the cross game" in kc("eval", "random", "--win", "faces", "--match", 25).refusal
    assert "plays the solitaire" in kc("eval", "counter", "--match", 25).refusal


def test_sharp_makes_the_move_that_the_network_makes_under_forced_plays():
    sharp, network, overruled = kc_agents.load("sharp"), kc_agents.load("ppo"), 0
    for seed in range(6):
        game = CrossGame(2 + seed % 3, seed=seed)
        forced = CrossGame(2 + seed % 3, seed=seed, plays="forced")
        while not game.outcome:
            view = game.view()
            move = sharp.choose(view)
            assert move == network.choose(forced.view())
            if any(legal.card for legal in view.legal_moves()):
                overruled += network.choose(view).is_end
                assert not move.is_end
            game.play(move)
            forced.play(move)
    assert overruled


def test_sharp_over_a_network_blind_to_the_rule_differs_only_where_that_would_hold_back():
    network = kc_agents.load("ppo-v1")
    sharp, overruled = Sharp(network), 0
    for seed in range(6):
        game = CrossGame(2 + seed % 3, seed=seed)
        while not game.outcome:
            view = game.view()
            move, free = sharp.choose(view), network.choose(view)
            if free.is_end and any(legal.card for legal in view.legal_moves()):
                overruled += 1
                assert not move.is_end
            else:
                assert move == free
            game.play(move)
    assert overruled


def test_sharp_lies_between_the_heuristic_and_medium():
    assert evaluate("sharp", "heuristic", deals=1000).low > 0.5
    assert evaluate("sharp", "medium", deals=100).high < 0.5
