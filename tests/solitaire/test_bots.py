import numpy as np
import pytest

from kc_env import SolitaireGame
from kc_env.batch.players import Bot, ask
from kc_env.batch.stepper import Lineup, Stepper
from kc_env.kernels import streams
from kc_env.solitaire.view import SolitaireRules
from tables import SOLITAIRE_RULES, label, stacked


def dealt(rules, player, deals):
    stepper = Stepper([(Lineup(rules, [player]), deals)])
    stepper.deal(stepper.everywhere, streams.evaluation_seeds(0, deals))
    return stepper


def after(cards, moves):
    game = SolitaireGame(deck=stacked(cards))
    for move in moves.split():
        game.play(move)
    return game


def choice(name, game):
    return Bot(name, "solitaire").choose(game.view())


def test_each_bot_wins_its_share():
    heuristic, counter = (
        dealt(SolitaireRules(), name, 100_000).rewards.mean() for name in ("heuristic", "counter")
    )
    assert heuristic >= 0.049
    assert counter >= max(0.054, heuristic + 0.004)


@pytest.mark.parametrize("rules", SOLITAIRE_RULES, ids=label)
@pytest.mark.parametrize("name", ["heuristic", "counter"])
def test_every_move_is_legal(name, rules):
    stepper, bot = dealt(rules, None, 2000), Bot(name, "solitaire")
    while len(live := np.flatnonzero(~stepper.over)):
        stepper.play(live, ask(bot, stepper.views[live], stepper.tables["move_stream"][live]))
    assert stepper.rewards.any()
    assert np.array_equal(stepper.rewards, dealt(rules, name, 2000).rewards)


def test_the_heuristic_fills_the_centre_and_then_the_roomiest_zone():
    assert str(choice("heuristic", after("2S", ""))) == "b2"
    game = after("2S 2C 2H 2D JS KS 3S", "b2 c2 b3 c3 a2 a1")
    assert str(choice("heuristic", game)) == "b1"


def test_the_counter_saves_the_centre_for_a_card_that_will_stay():
    assert str(choice("counter", after("10S", ""))) not in ("b2", "c2", "b3", "c3")
    assert str(choice("counter", after("3S 3C", "a2"))) == "b2"


@pytest.mark.parametrize("name", ["heuristic", "counter"])
def test_the_copy_on_a_marked_slot_goes_first(name):
    game = after(
        "3S 7S 2S 2C 3C KS KC KH QS QC QH QD JS JC JH JD",
        "b2 c2 b3 c3 d4 a1 d1 a4 b1 c1 b4 c4 a2 d2 a3 d3",
    )
    assert str(choice(name, game)) == "remove c2 d4"
