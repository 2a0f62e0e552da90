"""What a front end is told about picking, and the recap of the computers' turns."""

import random

import pytest

from kc_env import CrossGame, SolitaireGame
from kc_play.events import Event, recaps
from kc_play.picks import picks_of
from kc_play.positions import Play, play_of


def picks(view):
    return picks_of(view, tuple(play_of(move, view) for move in view.legal_moves()))


@pytest.mark.parametrize("make", [CrossGame, SolitaireGame])
def test_every_place_has_its_legal_moves_or_a_refusal(make):
    for seed in range(10):
        game, choose = make(seed=seed), random.Random(seed).choice
        while not game.outcome:
            view, offered = game.view(), set()
            for pick in picks(view).values():
                moves = {pick.move, *pick.targets.values()} - {None}
                assert bool(moves) != bool(pick.refusal)
                offered |= moves
            assert offered == {str(move) for move in view.legal_moves()} - {"end"}
            places = view.board if make is SolitaireGame else [*view.hand, *view.piles]
            assert set(picks(view)) - {"shown"} == set(places)
            game.play(choose(view.legal_moves()))


def test_a_refusal_gives_the_rule():
    said = {place: pick.refusal for place, pick in picks(CrossGame(seed=12).view()).items()}
    assert said["3C"] == "3C has no place to go: it needs a red 4 or an empty side."
    assert said["N"] == "Pile N cannot move: its first card, 4S, needs a red 5."
    assert said["NE"] == "Only a king can start a corner."


def test_every_recap_names_the_piles_that_moved():
    piles = [Play("", "pile", ("5H",), *ends) for ends in (("W", "N"), ("E", "SW"))]
    cards = [Play("", "card", (card,), target="W") for card in ("9S", "8H", "7C", "6D")]
    wordings = recaps([Event("", 1, play) for play in piles + cards], ["You", "Computer"])
    assert all("W to N, E to SW" in wording for wording in wordings)
    assert wordings[-1] == "Computer played 4 cards and moved W to N, E to SW."
