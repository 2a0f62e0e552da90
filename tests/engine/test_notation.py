"""Cards, decks and moves, as people type them."""

from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import oracle
from kc_env import (
    CrossGame,
    CrossMove,
    IllegalMoveError,
    KingsCornerError,
    NotationError,
    SolitaireGame,
    SolitaireMove,
    parse_position,
)
from kc_env.core.cards import CARD_NAMES
from kc_env.core.notation import parse_card, parse_cards, parse_deck
from tables import full_board, walk

CARDS = {
    "QS": [
        "qs",
        "Q♠",
        "Q♠️",
        "q♤",
        "♠Q",
        "q s",
        "Q-S",
        "q of spades",
        "The Queen of Spades",
        "ＱＳ",
    ],
    "10H": ["10h", "Th", "t♥", "10❤️", "10 hearts", "ten-of-hearts", " 10H,", "“10H”", "\ufeff10H"],
    "AD": ["ad", "ace of diamonds", "A♦", "a diamond", "A\u00a0D", "A\u200bD"],
}
CROSS_MOVES = {
    "QS NW": [
        "qs nw",
        "qsnw",
        "Q♠ north-west",
        "Q♠NW",
        "q of spades to NW",
        "  QS\tNW\r\n",
        "QS, NW",
        "QS-NW",
        "QS -> NW",
        "QS → NW",
        "QS N.W.",
        "qs_nw",
        "QS North West",
        "qs northwest",
        "QS north–west",
        "‘QS NW’",
        "Play the queen of spades on the north-west corner.",
    ],
    "10S S": ["ts s", "10ss", "10 s s", "10 of spades south"],
    "W N": ["w n", "W>N", "W-N", "west north", "move the west pile onto north", "from W to N"],
    "N W": ["n w", "north to west"],
    "S NW": ["s nw", "s n w", "south north-west", "south to north west"],
    "N SE": ["north south east"],
    "end": ["END", "end.", "End turn", "end my turn", "end-turn", "pass", "done", "'end'"],
}
SOLITAIRE_MOVES = {
    "b2": ["B2", "b 2", "b-2", " b2.", "place b2", "put it on B2", "ｂ２"],
    "remove a1": ["REMOVE A1", "rm a1", "r a1", "remove the ten at a1", "discard a1"],
    "remove a1 c3": ["remove c3 a1", "a1 c3", "a1+c3", "a1c3", "remove pair A1, C3", "a1 and c3"],
    "end": ["End", "done", "stop removing"],
}


def spellings(table):
    return [(typed, clean) for clean, typings in table.items() for typed in typings]


@pytest.mark.parametrize(("typed", "clean"), spellings(CARDS))
def test_a_card_as_typed(typed, clean):
    assert CARD_NAMES[parse_card(typed)] == clean


@pytest.mark.parametrize(("typed", "clean"), spellings(CROSS_MOVES))
def test_a_cross_move_as_typed(typed, clean):
    assert str(CrossMove.parse(typed)) == clean


@pytest.mark.parametrize(("typed", "clean"), spellings(SOLITAIRE_MOVES))
def test_a_solitaire_move_as_typed(typed, clean):
    assert str(SolitaireMove.parse(typed)) == clean


@pytest.mark.parametrize(("kind", "count"), [(CrossMove, 449), (SolitaireMove, 153)])
def test_every_move_reads_back_from_its_notation(kind, count):
    moves = [kind(code) for code in range(count)]
    assert [kind.parse(str(move)) for move in moves] == moves
    assert [kind.parse(str(move).swapcase()) for move in moves] == moves


@pytest.mark.parametrize("between", [" ", ",", ", ", ";", "\r\n", "\n\n", "\t", " | ", "-", "' '"])
def test_a_deck_with_any_separator(between):
    assert CrossGame(deck=between.join(oracle.DECK).lower()).deck == tuple(oracle.DECK)


def test_a_deck_pasted_from_python():
    assert CrossGame(deck=repr(oracle.DECK)).deck == tuple(oracle.DECK)


@pytest.mark.parametrize(
    ("kind", "typed", "cause"),
    [
        (CrossMove, "", "is not a move: write a card and a pile"),
        (CrossMove, "nw", "is not a move"),
        (CrossMove, "QS", "say where QS goes"),
        (CrossMove, "K NW", "'k' lacks a suit: write KS, KC, KH or KD"),
        (CrossMove, "11H N", "'11h' is not a card"),
        (CrossMove, "1H N", "'1h' is not a card"),
        (CrossMove, "QS up", "'up' is not a pile"),
        (CrossMove, "QS NW NE", "is not a pile"),
        (CrossMove, "QS JH NW", "is not a pile"),
        (CrossMove, "x" * 201, "too long: 201 characters, and the limit is 200"),
        (CrossMove, None, "expected text"),
        (SolitaireMove, "e1", "'e1' is not a slot"),
        (SolitaireMove, "a5", "'a5' is not a slot"),
        (SolitaireMove, "a11", "'a11' is not a slot"),
        (SolitaireMove, "2d", "'2d' is not a slot"),
        (SolitaireMove, "remove", "is not a move"),
        (SolitaireMove, "a1 b1 c1", "is not a move"),
        (SolitaireMove, "place a1 c3", "is not a move"),
    ],
)
def test_unreadable_text_is_refused_with_its_cause(kind, typed, cause):
    with pytest.raises(NotationError, match=cause):
        kind.parse(typed)


@pytest.mark.parametrize("typed", ["NW N", "north-west to south", "north west to north"])
def test_a_corner_is_never_read_as_two_sides(typed):
    with pytest.raises(IllegalMoveError, match="NW is a corner, and corner piles never move"):
        CrossMove.parse(typed)


def test_a_solitaire_move_may_name_its_cards():
    game = full_board("3C 7D 10H 3S AS AC AH AD 2S 2C 2H 2D 4S 4C 4H 4D 5D")
    assert str(game.view().check("3c 7d")) == "remove a1 b1"
    assert str(game.view().check("remove 7♦ and d1")) == "remove b1 d1"
    with pytest.raises(IllegalMoveError, match="5D is neither on the board nor the shown card"):
        game.play("remove 5D")
    assert str(game.play("remove the ten of hearts")) == "remove c1"
    game.play("a1 b1")
    with pytest.raises(NotationError):
        game.play("3S on a1 5D")
    assert str(game.play("5D on a1")) == "a1"


WORDS = (
    "qs 10 t a k of to ♠ ♥ n w nw north west - , . end remove place r a1 d4 b 2 ² ٣ İ _ \0 \ud800"
)
TEXT = st.text(max_size=30) | st.builds(
    str.join, st.sampled_from(["", " "]), st.lists(st.sampled_from(WORDS.split()), max_size=6)
)
READERS = [
    parse_cards,
    parse_card,
    parse_deck,
    CrossGame(seed=0).view().check,
    SolitaireGame(seed=0).view().check,
    full_board("3C 7D 10H").view().check,
]


@settings(max_examples=400, deadline=None, derandomize=True, database=None)
@given(TEXT)
def test_readers_raise_only_their_own_errors_on_one_printable_line(text):
    for read in READERS:
        try:
            read(text)
        except KingsCornerError as error:
            assert str(error).isprintable()
    for kind in (CrossMove, SolitaireMove):
        with suppress(KingsCornerError):
            move = kind.parse(text)
            assert kind.parse(str(move)) == move


@pytest.mark.parametrize("plural", ["kings", "the aces", "Tens"])
def test_a_plural_is_not_a_spade(plural):
    with pytest.raises(NotationError, match="is not a card"):
        parse_card(plural)


def table(**piles):
    piles = {"N": "9S", "E": "KD QC JH", "S": "10H", "W": "9D", "NE": "KH QS"} | piles
    lines = [f"{name}: {pile}" for name, pile in piles.items()]
    return parse_position("\n".join([*lines, "hand: 8H 8C 10S JD 2C", "opponents: 9"]))


@pytest.mark.parametrize(
    ("typed", "clean"),
    spellings(
        {
            "E NW": ["KD NW", "kdnw", "move the K♦ pile to north-west", "KD QC JH NW", "KD..JH NW"],
            "8H N": ["8H on 9S", "8h 9s", "8♥ -> 9♠", "eight of hearts on the nine of spades."],
            "8C W": ["8C on the red nine", "8C on a 9", "8C 9", "8C on the 9D pile"],
            "N S": ["9S on 10H", "N on 10H", "9S S", "north onto the ten"],
            "10S E": ["10S on JH", "10S on KD", "10S on KD QC JH", "10S on the jack"],
            "JD NE": ["JD on QS", "JD on KH-QS"],
        }
    ),
)
def test_a_pile_may_be_named_by_its_card(typed, clean):
    assert str(table().check(typed)) == clean


@pytest.mark.parametrize(
    ("typed", "error", "cause"),
    [
        ("8H on 9", NotationError, r"could be N \(9S\) or W \(9C\): say which"),
        ("8H on the black 9", NotationError, "could be N .* or W"),
        ("8H on the red 9", IllegalMoveError, "there is no red 9 on top of any pile"),
        ("8H on 9H", IllegalMoveError, "9H is on no pile"),
        ("8C on 9S", IllegalMoveError, "8C is black and so is 9S"),
        ("JH NE", IllegalMoveError, "JH lies on E, which moves only whole, by .* KD"),
        ("KH NW", IllegalMoveError, "NE is a corner, and corner piles never move"),
        ("9H S", IllegalMoveError, "9H is not in your hand"),
        ("JD N 9C", NotationError, "is not a pile"),  # N and the W of 9C do not make NW
        ("8H 2C on 9S", NotationError, "is not a pile"),
        ("KD 2C JH NW", NotationError, "is not a pile"),
        ("9S", NotationError, "say where 9S goes"),
    ],
)
def test_a_card_that_names_no_one_pile_is_refused(typed, error, cause):
    with pytest.raises(error, match=cause):
        table(W="9C").check(typed)


def test_every_legal_move_of_a_game_may_be_given_by_its_cards():
    game, pile_moves = CrossGame(players=3, seed=4), 0
    for _ in walk(game, seed=1):
        view = game.view()
        for move in (move for move in view.legal_moves() if not move.is_end):
            source = move.card or view.piles[move.source][0]
            target = (view.piles[move.target] or [move.target])[-1]
            assert view.check(f"{source} on {target}") == move
            pile_moves += bool(move.source)
    assert pile_moves
