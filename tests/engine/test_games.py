"""What both games promise: checked options, copies that stand alone, and one ending each."""

import copy
import pickle

import numpy as np
import pytest

import oracle
from kc_env import CrossGame, CrossMove, NotationError, OptionError, SolitaireGame, SolitaireMove
from kc_env.batch.stepper import Lineup, Stepper
from kc_env.batch.table import FORFEIT, WAIT
from kc_env.encodings.encoding import Encoding
from tables import ALL_RULES, CROSS_RULES, SOLITAIRE_RULES, label, new_game, walk

BOTH = pytest.mark.parametrize("rules", [CROSS_RULES[7], SOLITAIRE_RULES[1]], ids=label)


@pytest.mark.parametrize(
    ("kind", "options", "cause"),
    [
        (CrossGame, {"players": 5}, "players must be 2, 3 or 4, not 5"),
        (CrossGame, {"players": 2.0}, "players must be 2, 3 or 4, not 2.0"),
        (CrossGame, {"players": "2"}, "players must be 2, 3 or 4, not '2'"),
        (CrossGame, {"draw": "late"}, "draw must be one of 'start', 'end', not 'late'"),
        (CrossGame, {"kings": True}, "kings must be one of 'optional', 'forced', not True"),
        (CrossGame, {"seed": -1}, "seed must be a whole number from 0 to 18,446"),
        (CrossGame, {"seed": 2**64}, "seed must be a whole number"),
        (CrossGame, {"seed": 10**5000}, "not a huge number"),
        (CrossGame, {"seed": 1, "deck": oracle.DECK}, "give a seed or a deck, not both"),
        (CrossGame, {"deck": oracle.DECK[:51]}, "has 52 different cards, .* has 51 and lacks KD"),
        (CrossGame, {"deck": ["AC", *oracle.DECK[1:]]}, "lacks AS and repeats AC"),
        (CrossGame, {"deck": iter(lambda: "AS", None)}, "has over 104"),
        (CrossGame, {"deck": set(oracle.DECK)}, "a deck is a list of 52 cards"),
        (CrossGame, {"deck": 7}, "a deck is a list of 52 cards"),
        (SolitaireGame, {"win": "all"}, "win must be one of 'clear', 'faces', not 'all'"),
        (SolitaireGame, {"removal": None}, "removal must be one of 'all', 'optional', not None"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_wrong_option_names_the_cause_and_the_valid_values(kind, options, cause):
    with pytest.raises(OptionError, match=cause):
        kind(**options)


def test_numbers_out_of_range_never_reach_a_kernel():
    game = CrossGame(seed=1)
    for wrong in (-1, 449, 2**70):
        with pytest.raises(OptionError, match="from 0 to 448"):
            CrossMove(wrong)
        with pytest.raises(OptionError, match="action must be a whole number from 0 to 260"):
            Encoding("cross").action_to_move(game.view(), wrong)
        with pytest.raises(OptionError, match="seat must be 0 or 1"):
            game.view(wrong)


@pytest.mark.parametrize("move", [448, None, SolitaireMove(0)])
def test_only_a_move_of_this_game_or_its_text_is_played(move):
    with pytest.raises(NotationError, match="is not a move of the cross game"):
        CrossGame(seed=1).play(move)


def test_a_seed_gives_one_deck_in_every_game():
    unseeded = CrossGame()
    assert {new_game(rules, seed=unseeded.seed).deck for rules in ALL_RULES} == {unseeded.deck}
    assert CrossGame(np.int64(3), seed=np.uint64(7)).record() == CrossGame(3, seed=7).record()


@BOTH
@pytest.mark.parametrize(
    "duplicate",
    [lambda game: game.copy(), copy.copy, copy.deepcopy, lambda g: pickle.loads(pickle.dumps(g))],
    ids=["method", "copy", "deepcopy", "pickle"],
)
def test_a_copy_plays_on_alone_and_alike(rules, duplicate):
    game = new_game(rules, seed=4)
    for _ in range(5):
        game.play(game.legal_moves()[0])
    twin, view, record = duplicate(game), game.view(), game.record()
    while not twin.outcome:
        twin.play(twin.legal_moves()[0])
    assert (game.view(), game.record()) == (view, record)
    for move in twin.moves[5:]:
        game.play(move)
    assert (game.view(), game.record()) == (twin.view(), twin.record())


@BOTH
def test_views_and_moves_are_values(rules):
    game = new_game(rules, seed=4)
    view, text = game.view(), str(game)
    move = game.play(game.legal_moves()[0])
    assert str(view) == text
    assert view != game.view()
    assert len({view, move, *pickle.loads(pickle.dumps((view, move)))}) == 2


@BOTH
def test_a_view_knows_the_ending(rules):
    game = new_game(rules, seed=4)
    endings = [game.view().ending for _ in walk(game, 4)]
    assert endings == [None] * len(game.moves) + [game.outcome.reason]


@BOTH
def test_a_finished_game_is_not_counted_twice(rules):
    stepper = Stepper([(Lineup(rules, ["heuristic"] * rules.seats), 50)], keep_moves=True)
    stepper.deal(stepper.everywhere, np.arange(50, dtype=np.uint64))
    assert stepper.over.all()
    shares, record = stepper.shares(stepper.everywhere), stepper.record(0)
    assert np.allclose(shares.sum(axis=1), stepper.states["winners"] != 0)
    for move in (WAIT, FORFEIT, 0):
        stepper.play(stepper.everywhere, np.full(50, move))
        assert (stepper.shares(stepper.everywhere) == shares).all()
        assert stepper.record(0) == record


@BOTH
def test_the_stepper_ends_each_deal_once_and_pays_only_then(rules):
    players = [None, *["heuristic"] * (rules.seats - 1)]
    stepper = Stepper([(Lineup(rules, players), 8)], keep_moves=True)
    stepper.deal_live(stepper.everywhere, np.arange(8, dtype=np.uint64))
    seeds = []
    while len(seeds) < 24:
        moves = [stepper.view(game).legal_moves()[0].code for game in range(8)]
        stepper.play(stepper.everywhere, np.array(moves))
        assert not stepper.rewards[~stepper.over].any()
        for game in np.flatnonzero(stepper.over):
            record = stepper.record(game)
            winners = record.replay().outcome.winners
            lost = -1 if rules.game == "cross" else 0
            assert stepper.rewards[game] == (len(winners) == 1 if record.seat in winners else lost)
            seeds.append(record.seed)
        stepper.deal_live(np.flatnonzero(stepper.over))
        assert not stepper.rewards.any()
    assert len(set(seeds)) == len(seeds)
