import pytest

import kc_agents
from kc_env import CrossGame, OptionError
from kc_env.cross.match import Match, penalty


def passed_out(players, seed):
    game = CrossGame(players, seed=seed)
    while not game.outcome:
        game.play("end")
    return game


def test_a_king_costs_ten_and_any_other_card_one():
    assert penalty(()) == 0
    assert penalty(("KS", "KD", "QH", "AS")) == 22


def test_a_blocked_game_is_scored_for_everyone():
    game = passed_out(3, seed=1)
    assert game.outcome.reason == "blocked"
    (row,) = Match(3).after(game).sheet
    assert row == tuple(penalty(game.view(seat).hand) for seat in range(3))
    assert min(row) > 0


def test_going_out_costs_nothing():
    game, agent = CrossGame(seed=3), kc_agents.load("heuristic")
    while not game.outcome:
        game.play(agent.choose(game.view()))
    assert Match().after(game).totals[game.outcome.winners[0]] == 0


def test_the_first_seat_rotates_and_scores_follow_the_players():
    game, match = passed_out(3, seed=1), Match(3, target=1000)
    first_movers = []
    for _ in range(4):
        first_movers += [player for player in range(3) if match.seat_of(player) == 0]
        match = match.after(game)
    assert first_movers == [0, 1, 2, 0]
    a, b, c = match.sheet[0]
    assert len({a, b, c}) > 1
    assert match.sheet[1:3] == ((c, a, b), (b, c, a))


@pytest.mark.parametrize(
    ("sheet", "winner"),
    [
        ((), None),
        (((24, 0, 3),), None),
        (((24, 0, 3), (1, 4, 0)), 2),
        (((25, 3, 3),), None),
        (((25, 3, 3), (0, 1, 2)), 1),
        (((30, 26, 27),), 1),
    ],
)
def test_the_lowest_wins_once_the_target_is_reached_and_a_tie_plays_on(sheet, winner):
    assert Match(3, sheet=sheet).winner == winner


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: Match(5), "2, 3 or 4"),
        (lambda: Match(target=0), "from 1 to 1,000"),
        (lambda: Match(sheet=((1,),)), "2 scores"),
        (lambda: Match(sheet=((1, -1),)), "score must be"),
        (lambda: Match().after(CrossGame(seed=1)), "only finished games"),
        (lambda: Match().after(passed_out(3, 1)), "of 2 players"),
        (lambda: Match(sheet=((25, 0),)).after(passed_out(2, 1)), "match is over"),
    ],
)
def test_bad_input_is_refused(make, cause):
    with pytest.raises(OptionError, match=cause):
        make()
