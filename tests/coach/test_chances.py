"""Chances and advice for the table at hand: its opponents, its deal and the hints it gave."""

import random
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np
import pytest

import kc_agents
from coach_times import cross_games, played
from earlier_expert import earlier_moves
from hint_chances import Seating, cross, play_cross, with_chances
from hint_errors import error, mean_without_luck
from kc_agents import Basis, Expert, advise, review
from kc_agents.coach.opponents import TableExpert, imagined
from kc_agents.search.cross.ending import UNSOLVED, Solver
from kc_agents.search.cross.hidden import any_states, deal_hidden
from kc_agents.search.solitaire.winnable import winnable_share
from kc_env import BatchAgent, CrossGame, CrossView, SolitaireGame
from kc_env.batch.stepper import Lineup, Stepper
from kc_env.cross import rules
from kc_env.cross.view import CrossRules
from kc_play import coach, reports
from kc_play.saves import Save
from playing import advance, finish, sit

HEURISTIC = kc_agents.load("heuristic")


def test_a_weaker_table_gives_a_better_chance_and_the_advice_says_whose():
    view, expert = CrossGame(seed=1).view(), Expert(count=8)
    easy, hard, unknown = (advise(expert, view, opponents=o) for o in ("heuristic", "ppo", None))
    assert easy.moves[0].chance > 0.85 > hard.moves[0].chance > unknown.moves[0].chance
    assert easy.basis.opponents == ("heuristic",) and unknown.basis.opponents == (None,)


@pytest.mark.slow
def test_easys_chances_are_what_following_its_hints_wins():
    seating = Seating("easy", CrossRules())
    seating.opponents = replace(seating.opponents, playouts=64)
    hints = with_chances(seating, play_cross(seating, seating.hinted_moves, 1000, 0, 0.04))
    for half in (hints["shown"] < 0.5, hints["shown"] >= 0.5):
        assert abs(error(hints[half]).value) < 0.06


@pytest.mark.parametrize(
    ("level", "players", "asks_expert"), [("easy", 2, False), ("hard", 4, False), ("easy", 4, True)]
)
def test_the_benchmark_measures_the_moves_and_chances_that_hints_show(level, players, asks_expert):
    seating = Seating(level, CrossRules(players), asks_expert)
    games = play_cross(seating, seating.hinted_moves, 2, 0, 0.25)
    shown, giver = with_chances(seating, games)["shown"], "expert" if asks_expert else seating.rival
    assert len(shown) > 1
    for view, move, past, chance in zip(games.views, games.moves, games.pasts, shown, strict=True):
        view = CrossView._trusted(np.array([view]), past, ())
        best = advise(giver, view, estimate=True, opponents=seating.rival).moves[0]
        assert (best.move.code, best.chance) == (move, pytest.approx(chance, abs=0.002))


def test_a_larger_run_of_the_benchmark_plays_only_new_games(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr("hint_chances.ROUND", 4)

    def row(games, store):
        cross(["hard"], [2], ["optional"], games, store=store)
        return capsys.readouterr().out

    whole = row(8, None)
    assert row(4, tmp_path) != whole
    (first,) = tmp_path.iterdir()
    written = first.stat().st_mtime_ns
    assert row(8, tmp_path) == whole and first.stat().st_mtime_ns == written


@pytest.mark.slow
def test_another_checkouts_expert_is_asked_in_a_process_of_its_own():
    stepper = Stepper([(Lineup(CrossRules(), [None] * 2), 6)])
    stepper.deal(games := stepper.everywhere, seeds := np.arange(6, dtype=np.uint64))
    moves = earlier_moves(Path(__file__).parents[2], stepper, games)
    assert moves.tolist() == Expert().choose_batch(stepper.views, seeds).tolist()


def test_taking_luck_out_keeps_a_mean_and_narrows_its_interval():
    luck, rest = np.random.default_rng(0).normal(0, [[0.4], [0.1]], (2, 2500))
    deals = np.arange(2500)
    raw, steady = (mean_without_luck(0.2 + luck + rest, of, deals) for of in (0 * luck, 3 * luck))
    assert steady.value == pytest.approx(0.2, abs=steady.margin)
    assert (raw.margin, steady.margin) == pytest.approx((0.0162, 0.0039), rel=0.05)
    doubled = mean_without_luck(rest.repeat(2), 0 * deals.repeat(2), deals.repeat(2))
    assert doubled.margin == pytest.approx(steady.margin, rel=0.01)


def test_hards_chance_in_an_ending_against_hard_is_the_result_of_playing_it_out():
    for record in islice(cross_games(2), 6):
        game, winners = record.replay(0), record.replay().outcome.winners
        while not game.outcome and game.view().stock_size:
            game.play(record.moves[len(game.moves)])
        if not game.outcome:
            chance = advise("ppo", game.view(), opponents="ppo").moves[0].chance
            assert chance == pytest.approx((game.seat in winners) / len(winners), abs=0.002)


def test_in_an_ending_against_easy_no_chance_is_below_what_the_network_would_win():
    expert, rival, lifted = Expert(count=1), HEURISTIC, 0
    for record in islice(cross_games(2), 4):
        for made in range(len(record.moves))[-8::2]:
            if (game := record.replay(made)).view().stock_size:
                continue
            view, seat = game.view(), game.seat
            best = advise(expert, view, opponents=rival).moves[0]
            game.play(best.move)
            while not game.outcome:
                game.play((expert.policy if game.seat == seat else rival).choose(game.view()))
            if game.outcome.winners == (seat,):
                assert best.chance >= 0.999
                lifted += best.chance < 1
    assert lifted


def test_only_a_seat_that_plays_every_card_is_dealt_none_with_a_place():
    game, policy = CrossGame(3, seed=4), Expert().policy
    while len(game.moves) < 8 or game.seat or game.view().has_played:
        game.play(HEURISTIC.choose(game.view()) if game.seat == 2 else "end")
    view = game.view()
    found = imagined([policy, HEURISTIC], policy, game.rules).clues(view.array, [game.moves])
    hands = deal_hidden(view.array, found, range(30))[0]["hands"]
    can_play = [[rules.with_a_place(h, view.array["piles"][0]) for h in hs] for hs in hands.T]
    assert any(can_play[1]) and not any(can_play[2])


@pytest.mark.parametrize(
    ("level", "plays", "replies"),
    [
        ("heuristic", "optional", False),
        ("sharp", "optional", False),
        ("medium", "optional", True),
        ("heuristic", "forced", True),
    ],
)
def test_the_network_never_judges_what_playing_every_card_by_choice_leaves(
    level, plays, replies, monkeypatch
):
    game, rival, asked = CrossGame(seed=11, plays=plays), kc_agents.load(level), []
    expert, choose = Expert(count=4), type(rival).choose_batch
    coach = TableExpert(expert, imagined([rival], expert.policy, game.rules), spare=0)
    monkeypatch.setattr(
        type(rival), "choose_batch", lambda *given: asked.append(given[0]) or choose(*given)
    )
    coach.choose(game.view())
    assert (rival in asked) == replies


def test_other_code_is_never_asked_about_imagined_games_and_the_words_say_what_is_assumed():
    class Untouchable:
        def choose(self, view):
            raise AssertionError

    view = CrossGame(3, seed=1).view()
    advice = advise("heuristic", view, estimate=True, opponents=[Untouchable(), "heuristic"])
    assert advice.basis == Basis("heuristic", (None, "heuristic"), "expert")
    assert reports.basis(advice.basis) == (
        "with Easy's hints against Easy, if the others play like Expert"
    )


def test_nor_is_other_code_asked_when_an_opponent_searches_over_it():
    class Untouchable(BatchAgent):
        def predict(self, views):
            raise AssertionError

    opponents = [Expert(policy=Untouchable())]
    advice = advise("ppo", CrossGame(seed=1).view(), estimate=True, opponents=opponents)
    assert advice.basis.opponents == (None,)


def test_a_review_takes_only_built_in_opponents_from_a_record():
    game = CrossGame(3, seed=1)
    game.play("end")
    record = replace(game.record(), names=("you", "heuristic", "os:getcwd"))
    assert review(record, count=1).basis.opponents == ("heuristic", None)


@pytest.mark.parametrize("win", ["clear", "faces"])
def test_the_winnable_share_is_that_of_real_deals(win):
    game, chance = SolitaireGame(seed=3, win=win), random.Random(0)
    for _ in range(5):
        game.play(game.legal_moves()[0])
    seen, rest = list(game.deck[:6]), list(game.deck[6:])
    decks = (seen + chance.sample(rest, len(rest)) for _ in range(1500))
    share = np.mean([SolitaireGame(deck=deck, win=win).is_winnable for deck in decks])
    assert winnable_share(game.view().array[0]) == pytest.approx(share, abs=0.04)


def test_a_solver_that_remembers_gives_the_same_values():
    remembering, solved = Solver(20_000, spare=1), 0
    for record in islice(cross_games(2), 12):
        game = record.replay(0)
        for move in record.moves:
            if not game.view().stock_size:
                (state,) = any_states(game.view().array)
                values = {s.value(state, game.seat) for s in (Solver(20_000), remembering)}
                assert len(values - {UNSOLVED}) <= 1
                solved += UNSOLVED not in values
            game.play(move)
    assert solved > 50


def test_a_hint_proves_an_ending_that_the_experts_own_budget_cannot():
    game = played(CrossGame(seed=6), "ppo").replay(49)
    (state,) = any_states(game.view().array)
    assert Solver(64_000).value(state, game.seat) == UNSOLVED
    assert {ranked.chance for ranked in advise("expert", game.view()).moves} == {0}


def test_a_table_stores_its_hints_and_the_review_knows_which_were_followed():
    session = sit(seed=12, hints=None, opponents=["easy"])
    hint = session.hint_job(session.table.revision)()
    assert "with Easy's hints against Easy" in hint.brief
    for move in (hint.play.text, *hint.then):
        advance(session, move)
    finish(session)
    table = session.table
    stored = table.storage.read_table(table.storage.table_stamp(table.id))
    assert stored.given_hints == table.save.given_hints != []
    known = coach.circumstances(table, 0, table.record())
    assert known["hinted"] == dict.fromkeys(range(1, len(hint.then) + 2), "Easy")
    assert review(table.record(), count=1, **known).moves[0].hinted_by == "Easy"
    earlier = {key: value for key, value in stored.to_dict().items() if key != "given_hints"}
    assert Save.from_dict(earlier).given_hints == []
