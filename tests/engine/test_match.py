"""`Match`, and games that carry its totals and target."""

import pickle

import numpy as np
import pytest

from kc_env import CrossGame, Match, OptionError, Record


def finished(game):
    while not game.outcome:
        game.play(game.legal_moves()[0])
    return game


def test_a_game_and_its_views_carry_the_totals_and_play_as_a_single_game_does():
    game, single = CrossGame(seed=12, scores=np.array([3, 20]), target=30), CrossGame(seed=12)
    for each in (game, game.view(1), game.copy(), pickle.loads(pickle.dumps(game))):
        assert (each.scores, each.target) == ((3, 20), 30)
    assert (single.scores, single.target, single.view().scores) == (None, None, None)
    assert game.view() != single.view()
    assert finished(game).moves == finished(single).moves
    assert Record.from_json(game.record().to_json()).replay().view() == game.view()


def test_either_of_scores_and_target_implies_the_other():
    assert CrossGame(3, target=10).scores == (0, 0, 0)
    assert CrossGame(scores=(1, 2)).target == 25


def test_each_player_in_turn_moves_first_and_keeps_its_total():
    match = Match(3, 100, ((0, 5, 12),))
    assert [match.seat_of(player) for player in range(3)] == [2, 0, 1]
    game = match.next_game(seed=1, plays="forced")
    assert (game.scores, game.target, game.rules.plays) == ((5, 12, 0), 100, "forced")
    after = match.after(finished(game))
    assert after.sheet[-1][(game.outcome.winners[0] + 1) % 3] == 0
    assert match.totals == (0, 5, 12) and len(after.sheet) == 2


@pytest.mark.parametrize(
    ("row", "winner"),
    [((0, 24, 3), None), ((0, 25, 3), 0), ((3, 25, 3), None), ((30, 26, 27), 1)],
)
def test_the_lowest_wins_once_the_target_is_reached_unless_it_is_tied(row, winner):
    assert Match(3, 25, (row,)).winner == winner


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: CrossGame(scores=(1,)), "a total for each of 2 seats"),
        (lambda: CrossGame(scores="12"), "a total for each of 2 seats"),
        (
            lambda: CrossGame(scores=(1, -2)),
            "a score must be a whole number from 0 to 10,000, not -2",
        ),
        (lambda: CrossGame(scores=(1, 2.5)), "a score must be"),
        (lambda: CrossGame(scores=(1, 25)), "25 has already ended a match to 25"),
        (lambda: CrossGame(target=0), "target must be a whole number from 1 to 1,000, not 0"),
        (lambda: CrossGame(target=True), "target must be"),
        (lambda: Match(5), "players must be 2, 3 or 4"),
        (lambda: Match(2, 1001), "target must be"),
        (lambda: Match(2, 25, 7), "a row for each game"),
        (lambda: Match(2, 25, ((1, 2, 3),)), "a game has 2 scores"),
        (lambda: Match(2, 25, ((1, 99),)), "a game's score must be"),
        (lambda: Match().seat_of(2), "player must be 0 or 1"),
        (lambda: Match().after(CrossGame()), "only finished games of 2 players"),
        (lambda: Match().after(finished(CrossGame(3, seed=0))), "only finished games of 2 players"),
        (lambda: Match(2, 25, ((0, 25),)).next_game(), "the match is over"),
    ],
)
def test_a_bad_score_or_target_is_named(call, message):
    with pytest.raises(OptionError, match=message):
        call()


def test_a_game_of_another_match_is_not_scored():
    game = CrossGame(seed=0, scores=(20, 3), target=50)
    while not game.outcome:
        game.play("end")
    with pytest.raises(OptionError, match=r"began at \(20, 3\) in a match to 50"):
        Match().after(game)
    assert len(Match(2, 50, [[3, 20]]).after(game).sheet) == 2
