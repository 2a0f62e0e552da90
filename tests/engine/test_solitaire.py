"""The solitaire by example: other implementations' faults, house rules, undo and refusals."""

import pytest

import oracle
from kc_env import IllegalMoveError, Outcome, SolitaireGame
from tables import SOLITAIRE_RULES, full_board, label, new_game, stacked, walk

LOW = "AS AC AH AD 2S 2C 2H 2D 3S 3C 3H 3D 4S 4C"  # fourteen cards, of which no two make ten
FACES = "KS QS QC KC JS JC JH JD KH QH QD KD"
FACE_SLOTS = [slot for slot, mark in oracle.MARKS.items() if mark != "."]
PAIRS = " ".join(
    f"{low}{suit} {high}{suit}" for low, high in ("A9", "28", "37", "46") for suit in oracle.SUITS
)


def legal(game):
    return {str(move) for move in game.legal_moves()}


def faces_first(**rules):
    game = SolitaireGame(deck=stacked(f"{FACES} {PAIRS}"), **rules)
    for slot in FACE_SLOTS:
        game.play(slot)
    return game


def test_a_five_does_not_pair_with_itself():
    game = full_board(f"5S 10S {LOW}")
    assert legal(game) == {"remove b1"}
    with pytest.raises(IllegalMoveError, match="a card cannot pair with itself"):
        game.play("remove a1 a1")
    assert legal(full_board(f"5S 5H {LOW}")) == {"remove a1 b1"}


def test_removal_opens_when_the_stock_empties_on_a_board_that_is_not_full():
    pairs, (king, *faces) = PAIRS.split(), FACES.split()
    boards = [king, "10S", *pairs[:14], "10C", *pairs[14:28], *faces, *pairs[28:]]
    game = SolitaireGame(deck=[*boards, "10H", "10D", "5S", "5C", "5H", "5D"])
    while game.view().stock_size:
        game.play(game.legal_moves()[0])
    assert list(game.view().board.values()).count(None) == 2
    assert legal(game) == {"remove b2 c2"}
    game.play("remove b2 c2")
    assert game.outcome == Outcome((0,), "cleared")
    assert len(game.moves) == 74


def test_a_full_board_with_nothing_to_remove_is_lost():
    game = full_board(f"5S 4H {LOW}")
    assert game.outcome == Outcome((), "nothing to remove")
    assert game.legal_moves() == []
    assert not game.is_winnable


def test_a_face_card_with_no_free_slot_is_lost():
    game = SolitaireGame(deck=stacked("AS AC AH AD KS"))
    for slot in ("a1", "d1", "a4", "d4"):
        game.play(slot)
    assert game.outcome == Outcome((), "no slot")
    assert game.view().shown == "KS"


def test_the_next_card_stays_hidden_until_removal_is_over():
    game = full_board(f"10S 10H {LOW} 9D")
    game.play("remove a1")
    assert game.view().shown is None
    game.play("remove b1")
    assert game.view().shown == "9D"


def test_the_twelfth_face_card_wins_only_by_the_house_rule():
    assert faces_first(win="faces").outcome == Outcome((0,), "faces placed")
    assert faces_first().outcome is None


def test_optional_removal_may_stop_once_a_slot_is_free():
    game = full_board(f"10S 10H {LOW} 9D", removal="optional")
    with pytest.raises(IllegalMoveError, match="the board is full, so something must be removed"):
        game.play("end")
    game.play("remove a1")
    game.play("end")
    assert (game.view().shown, legal(game)) == ("9D", {"a1"})


def test_optional_removal_cannot_stop_once_the_stock_is_gone():
    game = faces_first(removal="optional")
    while game.view().stock_size:
        game.play(game.legal_moves()[0])
    game.play(game.legal_moves()[0])
    with pytest.raises(IllegalMoveError, match="the stock is gone"):
        game.play("end")


@pytest.mark.parametrize("rules", SOLITAIRE_RULES, ids=label)
def test_undo_gives_back_each_position_and_duplicates_no_card(rules):
    game = new_game(rules, seed=67)
    views = [game.view() for _ in walk(game, 67)]
    assert any(move.is_removal for move in game.moves)
    for move, view in zip(game.moves[::-1], views[-2::-1], strict=True):
        assert (game.undo(), game.view()) == (move, view)
    with pytest.raises(IllegalMoveError, match="there is no move to undo"):
        game.undo()


@pytest.mark.parametrize("win", ["clear", "faces"])
def test_a_deal_is_winnable_when_its_board_never_fills_with_nothing_to_remove(win, monkeypatch):
    """On a board without marks, the oracle can lose in that one way alone."""
    monkeypatch.setattr(
        oracle.Solitaire, "placements", lambda self: [s for s, c in self.board.items() if not c]
    )
    for seed in range(40):
        game = SolitaireGame(seed=seed, win=win)
        model = oracle.Solitaire(game.deck, win=win)
        while not model.over:
            model.play(model.legal_moves()[0])
        assert game.is_winnable == (model.result == "won")


def refusal(game, move):
    before = game.copy()
    with pytest.raises(IllegalMoveError) as refused:
        game.play(move)
    assert (game.view(), game.record()) == (before.view(), before.record())
    return str(refused.value)


@pytest.mark.parametrize(
    ("move", "cause"),
    [
        ("b2", "b2 already holds 10S"),
        ("a1", "QH is a queen, and goes only on b1 c1 b4 c4"),
        ("remove b2", "cards are removed only once the board is full; place QH"),
        ("end", "there is no removing to end; place QH"),
    ],
)
def test_a_refusal_while_placing_says_why(move, cause):
    game = SolitaireGame(deck=stacked("10S QH"))
    game.play("b2")
    assert refusal(game, move) == cause


@pytest.mark.parametrize(
    ("move", "cause"),
    [
        ("b2", "there are cards to remove first, such as: remove b3 c3"),
        ("remove b2", "b2 is empty"),
        ("remove a1 b3", "KS is a face card, and face cards never leave"),
        ("remove b3", "only a ten leaves alone, and AC needs a partner"),
        ("end", "every ten and pair must be removed"),
    ],
)
def test_a_refusal_while_removing_says_why(move, cause):
    game = faces_first()
    for setup in ("b2", "c2", "b3", "c3", "remove b2 c2"):
        game.play(setup)
    assert refusal(game, move) == cause


def test_a_pair_must_make_ten():
    assert refusal(full_board(f"5S 10S {LOW}"), "a1 c1") == "5S and AS add up to 6, not 10"
