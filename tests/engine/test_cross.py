"""The cross game by example: the rules page's, other implementations' faults, and refusals."""

import pytest

import oracle
from kc_env import CrossGame, IllegalMoveError, Outcome
from kc_env.batch.players import Bot
from tables import stacked

EXAMPLE = """QS AS 8H AH 5C AD 5D 3S 2H 3C 2D 3H AC 3D KH 9S KD 9D 2S 4C 2C 4S 4H 4D 5S 5H
6S 6C 6H 6D 7S 7C 7H 7D 8S 8C 8D 9C 9H 10S 10C 10H 10D JS JC JH JD QC QH QD KS KC"""


def table(hand, sides, draws="", other="AS AC AH AD 2S 2C 2H", **rules):
    """A game for two in which seat 0 is dealt `hand`, and N E S W are turned up from `sides`."""
    dealt = [card for pair in zip(hand.split(), other.split(), strict=True) for card in pair]
    return CrossGame(deck=stacked(f"{' '.join(dealt)} {sides} {draws}"), **rules)


def play(game, *moves):
    for move in moves:
        game.play(move)
    return game


def legal(game):
    return {str(move) for move in game.legal_moves()}


def pass_until(game, stock):
    while game.view().stock_size > stock:
        game.play("end")
    return game


def test_the_worked_example():
    game = CrossGame(deck=EXAMPLE)
    view = game.view()
    piles = {name: pile[0] for name, pile in view.piles.items() if pile}
    assert piles == {"N": "9S", "E": "9D", "S": "2S", "W": "4C", "NW": "KH", "NE": "KD"}
    assert set(view.hand) == {"QS", "8H", "5C", "5D", "2H", "2D", "AC", "2C"}
    assert view.drawn == "2C"
    assert legal(game) == {"QS NW", "QS NE", "8H N", "end"}
    assert str(Bot("heuristic").choose(view)) == "QS NW"


def test_a_king_pile_cannot_shuttle_between_corners():
    game = table("KS QH 9C 9D 7C 7D 5C", "3S 8C 8S 4D", "5D")
    play(game, "N W", "KS N", "QH N", "N NW")
    assert game.view().piles["NW"] == ("KS", "QH")
    assert not any(move.source for move in game.legal_moves())
    with pytest.raises(IllegalMoveError, match="corner piles never move"):
        game.play("NW NE")


@pytest.mark.parametrize("players", [2, 3, 4])
@pytest.mark.parametrize("draw", ["start", "end"])
def test_passes_before_the_stock_runs_out_do_not_count_toward_a_block(players, draw):
    game = pass_until(CrossGame(players, seed=3, draw=draw), stock=0)
    assert game.view().idle_turns == 0
    play(game, *["end"] * (players - 1))
    assert game.outcome is None
    assert play(game, "end").outcome.reason == "blocked"


def test_play_goes_on_when_the_stock_is_empty_and_a_move_resets_the_block():
    game = play(pass_until(CrossGame(deck=EXAMPLE), stock=0), "end")
    assert (game.seat, game.view().idle_turns, game.view().drawn) == (0, 1, None)
    play(game, "QS NW", "end", "end")
    assert game.outcome is None
    assert play(game, "end").outcome == Outcome((0,), "blocked")


def test_players_tied_for_fewest_cards_draw():
    game = play(pass_until(CrossGame(deck=EXAMPLE), stock=0), "end", "end")
    assert game.view().hand_sizes == (23, 23)
    assert game.outcome == Outcome((0, 1), "blocked")


def test_no_dealt_king_is_left_on_a_side():
    piles = table("3S 3C 3H 3D 4S 4C 4H", "KD KH 9S 8S 7S KC KS 6S").view().piles
    assert [piles[name] for name in oracle.CORNERS] == [("KD",), ("KH",), ("KC",), ("KS",)]
    assert [piles[name] for name in oracle.SIDES] == [("9S",), ("8S",), ("7S",), ("6S",)]


def test_the_last_card_wins_at_once():
    game = table("KS QH JS 10H 9S 8H 7S", "3S 3C 3H 3D", "6H")
    play(game, *(f"{card} SE" for card in game.view().hand))
    assert game.outcome == Outcome((0,), "went out")
    assert game.legal_moves() == []
    with pytest.raises(IllegalMoveError, match="the game is over"):
        game.play("end")


def test_forced_kings_forbid_only_the_end_of_the_turn():
    deal = ("KS 8H 9C 9D 7C 7D 5C", "9S 3C 3H 3D", "5D")
    assert legal(table(*deal)) - legal(table(*deal, kings="forced")) == {"end"}
    with pytest.raises(IllegalMoveError, match=r"kings must be played .* you hold KS"):
        table(*deal, kings="forced").play("end")


@pytest.mark.parametrize(
    ("move", "cause"),
    [
        ("8H E", "8H is red and so is 9D"),
        ("5C N", "5C is not one rank below 9S, which takes a red 8"),
        ("5C S", "nothing goes on AD, since aces are low"),
        ("KS SE", "KS is not in your hand"),
        ("5C SE", "only a king can start a corner, and 5C is not one"),
        ("E SE", "only a king can start a corner, and 9D is not one"),
        ("E E", "a pile cannot move onto itself"),
        ("W N", "W is empty, so there is no pile to move"),
        ("E W", "W is an empty side, which takes a card from the hand but not a pile"),
        ("S E", "AD is not one rank below 9D, which takes a black 8"),
    ],
)
def test_a_refused_move_says_why_and_changes_nothing(move, cause):
    game = table("8H 5C 5D 6C 6D 7C 7D", "KH 9S 9D AD QS", "4S", other="AS AC AH 2D 2S 2C 2H")
    before = play(game, "W NW").copy()
    with pytest.raises(IllegalMoveError) as refusal:
        game.play(move)
    assert str(refusal.value) == cause
    assert (game.view(), game.record()) == (before.view(), before.record())


def test_only_the_seat_to_move_has_moves():
    view = CrossGame(deck=EXAMPLE).view(1)
    assert view.legal_moves() == []
    with pytest.raises(IllegalMoveError, match="it is seat 0's turn"):
        view.check("end")
