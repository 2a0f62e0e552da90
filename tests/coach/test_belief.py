"""The learned belief about the hidden cards."""

import numpy as np
import pytest

import make_belief
from kc_agents.belief.evidence import KIND
from kc_agents.belief.network import Evidence, beliefs
from kc_agents.search.cross.hidden import CLUES, deal_hidden
from kc_env import CrossGame
from kc_env.batch.stepper import Lineup
from kc_env.core.cards import CARD_NAMES
from kc_env.cross.going_out import tally
from kc_env.cross.options import CrossRules
from kc_env.cross.view import CrossView
from kc_env.kernels.streams import evaluation_seeds


def cards_guessed(opponent, with_history=True):
    """How many more of the next seat's cards a believed deal gets right than a uniform one."""
    lineup = Lineup(CrossRules(3), [opponent] * 3)
    games = make_belief.play([lineup], 150, evaluation_seeds(0, 150))
    true, views = make_belief.positions(games, 1000, np.random.default_rng(0))
    pasts = [
        CrossView._moves_of(moves[: count * with_history].tolist())
        for moves, count in zip(true.moves, true.counts, strict=True)
    ]
    blind, clues = np.zeros((2, len(views)), CLUES)
    clues["belief"], rows, seats = beliefs(views, pasts), range(len(views)), (views["seat"] + 1) % 3

    def right(clues):
        hands = deal_hidden(views, clues, range(8))["hands"][rows, :, seats]
        real = np.vectorize(tally)(true.states["hands"][rows, seats])
        return np.bitwise_count(np.vectorize(tally)(hands) & real[:, None]).mean()

    return right(clues) - right(blind)


def test_the_history_makes_it_guess_a_networks_hand_better():
    assert cards_guessed("ppo") > cards_guessed("ppo", with_history=False) + 0.05 > 0.05


@pytest.mark.parametrize("opponent", ["sharp", "random"])
def test_it_guesses_no_worse_than_chance_for_players_that_it_never_met(opponent):
    assert cards_guessed(opponent) > 0


def test_it_is_the_same_wherever_the_hidden_cards_lie():
    game = CrossGame(3, seed=4)
    for turn in range(14):
        game.play(game.legal_moves()[0 if turn % 3 == 0 else -1])
    view = game.view()
    swapped = dict(zip(view.unseen, reversed(view.unseen), strict=True))
    twin = CrossGame(3, deck=[swapped.get(card, card) for card in game.deck])
    for move in game.moves:
        twin.play(move)
    assert twin.view((view.seat + 1) % 3).hand != game.view((view.seat + 1) % 3).hand
    assert beliefs(view.array, [game.moves]) == beliefs(twin.view().array, [twin.moves])


def test_a_card_that_fitted_when_a_seat_ended_its_turn_counts_as_passed_up():
    game = CrossGame(seed=0)
    fitted = {move.card for move in game.legal_moves() if move.card}
    game.play("end")
    moves = np.array([[move.code for move in game.moves]], np.int16)
    (kinds,) = Evidence.of(game.view().array, moves, np.array([1])).of_kinds
    passed_up = kinds[:, 2 * KIND.size + KIND.spans.passed_up_in.start]  # after two neighbours
    assert fitted and all(passed_up[CARD_NAMES.index(card) >> 1] for card in fitted)
    assert passed_up.sum() <= 6  # under four sides, and the kings
