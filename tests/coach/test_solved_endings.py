"""The public search of endings, and the shipped set."""

import json
from collections import Counter
from itertools import islice

import pytest

import kc_eval
import make_endings
from kc_agents import solve_ending
from kc_env import CrossGame, IllegalMoveError, OptionError, SolitaireGame, parse_position
from kc_eval import endings

DIGEST = "2e9519c3db21b37eb81cae5ee409d1b34b30b4cdae928712e0b642487806ba9d"
BLOCK = "hand: KS 2D; N: AS; E: AC; S: AH; W: AD; NW: KH..3H; NE: KD..3D; opponents: 24; idle: 1\n"


def test_an_ending_is_solved_move_by_move():
    view = parse_position(BLOCK)
    solved = solve_ending(view)
    assert solved.share == solved.moves[view.check("end")] == 1
    assert list(solved.moves) == view.legal_moves() and view.check("end") in solved.best_moves
    in_a_match = solve_ending(parse_position(f"{BLOCK}scores: 95 70; target: 100"))
    assert in_a_match.moves[view.check("end")] == 0 < in_a_match.share


def test_a_search_that_runs_out_proves_nothing():
    hard = next(each for each in kc_eval.solved_endings() if each.difficulty == "hard")
    solved = solve_ending(hard.view, nodes=1)
    assert (solved.share, set(solved.moves.values()), solved.best_moves) == (None, {None}, [])


def test_what_is_no_ending_is_refused():
    small, view = CrossGame(seed=0, size="small"), parse_position(BLOCK)
    while small.view().stock_size:
        small.play("end")
    for other in (CrossGame(seed=0).view(), SolitaireGame(seed=0).view(), small.view(), BLOCK):
        with pytest.raises(OptionError, match=r"two players and no stock|the full deck"):
            solve_ending(other)
    with pytest.raises(OptionError, match="nodes must be"):
        solve_ending(view, nodes=0)
    with pytest.raises(IllegalMoveError, match="another's turn"):
        solve_ending(view.sample(0).view(1))


def test_in_every_shipped_ending_some_move_gives_away_the_result():
    shipped = kc_eval.solved_endings()
    assert len({each.view for each in shipped}) == len(shipped) == 2000
    assert min(Counter(each.difficulty for each in shipped).values()) > 400
    for each in shipped:
        assert set() < set(each.best_moves) < set(each.view.legal_moves())
    for each in shipped[::50]:
        solved = solve_ending(each.view)
        assert (solved.share, tuple(solved.best_moves)) == (each.share, each.best_moves)


def test_the_script_makes_the_shipped_set():
    rows = map(json.loads, endings.FILE.read_text().splitlines()[1:6])
    assert list(islice(make_endings.proved(make_endings.candidates()), 5)) == list(rows)


class Scripted:
    """Keeps the result in the easy endings, and gives it away in the others."""

    def __init__(self):
        self.known = {each.view: each for each in kc_eval.solved_endings()}

    def choose(self, view):
        each = self.known[view]
        is_easy = each.difficulty == "easy"
        return next(move for move in view.legal_moves() if (move in each.best_moves) == is_easy)


def test_the_score_is_how_often_a_move_keeps_the_result():
    score = kc_eval.ending_score(Scripted())
    easy = sum(each.difficulty == "easy" for each in kc_eval.solved_endings())
    assert [each.value for each in score.by_difficulty.values()] == [1, 0, 0]
    assert score.overall.low < score.overall.value == easy / 2000 < score.overall.high
    assert score.sha256 == DIGEST  # the set is fixed: a change needs a new version
