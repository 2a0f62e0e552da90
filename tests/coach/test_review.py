import random
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from kc_agents import Basis, Expert, Review, ReviewedMove, review
from kc_agents.policy.choices import candidates
from kc_env import CrossGame, OptionError, Record
from kc_play.reports import review_as_dict, review_as_text
from tables import CROSS_RULES, live_views

FIXTURES = Path(__file__).parents[1] / "fixtures"
RECORD = Record.load(FIXTURES / "cross-record-v1.json")


def judged(number, chance, best_chance, noise):
    view = CrossGame(seed=12).view()
    best, *_, move = view.legal_moves()
    facts = {"view": view, "move": move, "best": best, "reason": "plays QS on KH, so it is gone"}
    return ReviewedMove(number=number, chance=chance, best_chance=best_chance, noise=noise, **facts)


def review_of(*moves):
    outcome, basis = RECORD.replay().outcome, Basis(opponents=(None,))
    return Review(record=RECORD, seat=1, outcome=outcome, moves=moves, basis=basis)


def test_a_move_is_flagged_only_when_its_loss_is_over_twice_the_noise():
    clear, noisy = judged(1, 0.45, 0.5, 0.02), judged(2, 0.3, 0.5, 0.11)
    proved, even = judged(3, 0.0, 1.0, 0.0), judged(4, 0.5, 0.5, 0.0)
    assert review_of(clear, noisy, proved, even).mistakes == (proved, clear)


@pytest.mark.slow
def test_the_noise_covers_what_other_deals_of_the_hidden_cards_would_change():
    views = live_views(CROSS_RULES[::4], [1])[::4].copy()
    views = views[candidates("cross", views).counts > 1]
    choices = candidates("cross", views)
    rough, fine = (Expert(count=count).appraise(views, choices) for count in (8, 96))
    best = choices.best(rough.scores)[choices.owners]
    flagged = rough.chances[best] - rough.chances > 2 * rough.noise + 1e-9
    assert flagged.sum() > 10
    assert np.mean((fine.chances[best] > fine.chances)[flagged]) > 0.9


@pytest.mark.parametrize("game", ["cross", "solitaire"])
def test_a_review_judges_each_of_the_seats_moves(game):
    record = Record.load(FIXTURES / f"{game}-record-v1.json")
    found = review(record, count=8)
    own = [n for n in range(len(record.moves)) if record.replay(n).seat == found.seat]
    assert found.seat == (record.seat or 0) and found.outcome.winners == (found.seat,)
    assert [move.number - 1 for move in found.moves] == own
    for move in found.moves:
        assert str(move.move) == record.moves[move.number - 1]
        assert move.best in move.view.legal_moves() and 0 <= move.chance <= move.best_chance <= 1
        assert move.best != move.move or not move.loss
    assert found.moves[-1].chance == 1


def test_players_are_shown_the_numbers_of_their_own_moves():
    found = review_of(judged(5, 0.5, 0.5, 0.01), judged(9, 0.2, 0.5, 0.01), judged(14, 0.6, 0.6, 0))
    drawn, plain = review_as_text(found), review_as_text(found, plain=True)
    assert (
        "move  1\n" in drawn and "At move 2 you missed" in drawn and "60.0% after move 3" in plain
    )
    (mistake,) = review_as_dict(found)["mistakes"]
    assert (mistake["number"], mistake["own_number"]) == (9, 2)


def test_a_review_knows_nothing_that_the_player_could_not_see():
    record = replace(RECORD, moves=RECORD.moves[:20], seed=None)
    hidden = record.replay().view(1).unseen
    swapped = dict(zip(hidden, random.Random(0).sample(hidden, len(hidden)), strict=True))
    twin = replace(record, deck=tuple(swapped.get(card, card) for card in record.deck))
    assert review(twin, count=8).moves == review(record, count=8).moves != ()


def test_blocking_a_game_that_could_be_won_is_a_mistake_with_no_noise():
    game = CrossGame(seed=99)
    while not game.outcome:
        game.play("end")
    found = review(game.record(), game.seat, count=1)
    last = found.moves[-1]
    assert last in found.mistakes and (last.chance, last.best_chance, last.noise) == (0.5, 1, 0)
    assert last.reason.endswith("whatever the other player does")


def test_the_better_move_for_a_missed_win_starts_the_shortest_way_out():
    last = review(replace(RECORD, moves=(*RECORD.moves[:-3], "end")), count=2).moves[-1]
    assert last.best_chance == 1 and last.reason.endswith("in 3 moves") and last.loss > 0


def test_an_unfinished_game_and_a_seat_that_never_moved():
    game = CrossGame(seed=12)
    game.play("end")
    assert "has not finished, and made 1 move." in review_as_text(review(game.record(), count=2))
    assert review(game.record(), 1).moves == ()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [((RECORD, 3), "seat must be"), ((CrossGame(seed=1),), "needs a record")],
)
def test_a_bad_argument_is_refused(arguments, cause):
    with pytest.raises(OptionError, match=cause):
        review(*arguments)


@pytest.mark.parametrize("count", [1, 2, 9, 33, 64, 65, 300])
def test_the_graph_fits_the_page_and_marks_the_mistake(count):
    moves = [judged(number, number / count, number / count, 0.01) for number in range(1, count + 1)]
    moves[0] = replace(moves[0], chance=0.0, best_chance=0.4)
    lines = review_as_text(review_of(*moves)).splitlines()
    assert max(map(len, lines)) <= 70
    (marks,) = [line for line in lines if "^" in line]
    assert marks.index("^") == lines[lines.index(marks) - 1].index("┤") + 1
    assert count == 1 or next(line for line in lines if line.startswith("100%")).endswith("█")


def test_a_plain_review_is_sentences_alone():
    chances = (0.5, 0.6, 0.9, 0.1, 0.2, 1.0)
    moves = [judged(n, chance, max(chance, 0.15), 0.01) for n, chance in enumerate(chances, 1)]
    assert review_as_text(review_of(*moves), plain=True).splitlines()[1:5] == [
        "On what could be seen then, the chance to win was 50.0% after move 1, "
        "10.0% after move 4 and 100% after move 6.",
        "These chances hold with Expert's hints, if the others play like Expert.",
        "At move 4 you missed a way to play all your cards.",
        "Move 4: You play nothing: 10.0% to win. "
        "Better, for 15.0%: move the pile that starts with QH to the north-west corner, so it is "
        "gone.",
    ]


def test_repeats_are_grouped_and_a_hints_mistake_is_not_the_players():
    small, large = judged(1, 0.4, 0.5, 0.01), judged(2, 0.3, 0.5, 0.01)
    hinted = replace(judged(3, 0.1, 0.9, 0.01), hinted_by="Easy")
    other = replace(small, number=4, move=small.best, best=small.move)
    found = review_of(small, large, hinted, other)
    assert [group.moves for group in found.habits] == [(large, small), (other,)]
    text = review_as_text(found, plain=True)
    assert "At moves 1 and 2 you missed" in text and "At move 3 you followed a hint" in text
    assert "move a pile only when it pays" in text and text.count("again, from this position:") == 2
