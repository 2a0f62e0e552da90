"""Smaller games, and `view.information_state`. `test_oracle.py` checks their moves."""

import pickle
from collections import Counter
from itertools import permutations

import numpy as np
import pytest
from scipy.stats import chisquare

import kc_agents
import oracle
from kc_env import AgentError, CrossGame, IllegalMoveError, OptionError, Record, SolitaireGame
from kc_env.batch.players import Bot
from kc_env.cross.going_out import can_go_out
from kc_env.cross.options import CrossRules
from kc_env.encodings.cross import compact
from kc_env.render import draw
from kc_env.stepper import Lineup, Stepper
from layouts import after
from tables import ALL_RULES, SMALL_RULES, label, new_game, walk

every_small_game = pytest.mark.parametrize("rules", SMALL_RULES, ids=label)


def test_a_size_is_short_for_four_options():
    game = CrossGame(size="medium", seed=1)
    assert game.rules == CrossGame(ranks=5, suits=2, hand_size=3, sides=1).rules
    assert game.rules == CrossGame(size="medium", ranks=5).rules
    assert (game.rules.size, CrossGame().rules.size) == ("medium", None)
    assert sorted(game.deck) == sorted(r + s for r in ("9", "10", "J", "Q", "K") for s in "SH")
    assert list(game.view().piles) == ["NW", "NE", "N"]


def test_the_size_hidden_sets_two_house_rules_as_well():
    rules = CrossGame(size="large", draw="end", plays="forced").rules
    assert (rules.size, CrossGame(size="large", draw="end").rules.size) == ("hidden", "large")
    assert CrossGame(size="hidden").rules == rules


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"size": "huge"}, "size must be one of 'tiny', 'small', 'medium', 'large'"),
        ({"size": "tiny", "sides": 2}, "size 'tiny' has sides=1, not 2"),
        ({"size": "tiny", "sides": True}, "sides must be 1, 2, 3 or 4, not True"),
        ({"suits": 3}, "suits must be 2 or 4, not 3"),
        ({"suits": 2.0}, "suits must be 2 or 4"),
        ({"ranks": 14}, "ranks must be a whole number from 2 to 13"),
        ({"hand_size": 0}, "hand_size must be a whole number from 1"),
        ({"sides": 0}, "sides must be 1, 2, 3 or 4"),
        ({"hand_size": 12, "players": 4}, "a deck of 52 cards could run out in the deal"),
        ({"size": "small", "players": 3}, "a deck of 8 cards could run out in the deal"),
        ({"rank": 5}, "has no rule 'rank'"),
        ({"size": "tiny", "deck": "KS KH QS QH JS JD"}, "lacks JH and should not have JD"),
        (
            {"size": "tiny", "deck": oracle.DECK},
            "a deck has 6 different cards, but this one has 52",
        ),
    ],
)
def test_bad_options_are_refused_with_the_cause(options, message):
    with pytest.raises(OptionError, match=message):
        CrossGame(**options)


def test_the_tightest_deck_deals_even_if_every_king_is_turned_up():
    game = CrossGame(ranks=3, suits=2, hand_size=1, sides=2, deck="QS QH KS KH JS JH")
    assert game.view().piles == {"NW": ("KS",), "NE": ("KH",), "N": ("JS",), "E": ("JH",)}
    assert (game.view().stock_size, game.view().drawn) == (0, None)


@pytest.mark.parametrize(
    ("move", "message"),
    [
        ("KS SE", "this game has no pile SE: its piles are NW NE N"),
        ("QS E", "this game has no pile E"),
        ("W NW", "this game has no pile W"),
        ("QS N", "nothing goes on JS, since the deck has no lower rank"),
    ],
)
def test_a_refused_move_says_what_the_game_lacks(move, message):
    with pytest.raises(IllegalMoveError, match=message):
        CrossGame(size="tiny", deck="QS QH JS KS KH JH").play(move)


def test_every_order_of_a_small_deck_is_equally_likely():
    counts = Counter(CrossGame(size="tiny", seed=seed).deck for seed in range(14_400))
    assert set(counts) == set(permutations(oracle.small_deck(3, 2)))
    assert chisquare(list(counts.values())).pvalue > 0.001


@every_small_game
def test_records_pickles_samples_and_pictures_keep_the_rules(rules):
    game = new_game(rules, seed=4)
    for _ in walk(game, 4):
        view = game.view()
        sample = view.sample(0)
        assert (sample.rules, sample.view()) == (rules, view)
        assert all(type(view)(sample.view(seat).array) for seat in range(rules.players))
    again = Record.from_json(game.record().to_json()).replay()
    assert (again.rules, again.seed, again.view()) == (rules, 4, game.view())
    assert pickle.loads(pickle.dumps(game)).view() == game.view()
    assert draw(game.view()).shape == draw(CrossGame().view()).shape


def test_a_default_record_names_no_option_that_earlier_releases_lack():
    assert list(CrossGame().record().to_dict()["rules"]) == ["players", "draw", "kings"]


@every_small_game
def test_the_compact_encoding_and_the_bots_use_only_the_piles_that_exist(rules):
    for seed in range(6):
        game = new_game(rules, seed=seed)
        for model in walk(game, seed):
            view = game.view().array[0]
            actions = {compact.encode(view, move.code) for move in game.legal_moves()}
            mask, seen = np.zeros(compact.ACTIONS, np.int8), np.zeros(400, np.int8)
            compact.mask(view, mask)
            compact.observe(view, seen)
            assert set(np.flatnonzero(mask)) == actions
            assert {a for a in range(compact.ACTIONS) if compact.decode(view, a) >= 0} == actions
            empty = sum(model.piles.get(side) == [] for side in oracle.SIDES)
            assert seen[compact.EMPTY_SIDES : compact.SIZES].sum() == empty
            if not model.over:
                assert str(Bot("patient").choose(game.view(), 0)) in model.legal_moves()


def goes_out(model):
    moves = [move for move in model.legal_moves() if move != "end"]
    return not model.hand or any(goes_out(after(model, move)) for move in moves)


@pytest.mark.parametrize("rules", SMALL_RULES[1:7], ids=label)
def test_going_out_counts_the_sides_that_exist(rules):
    answers = set()
    for seed in range(20):
        game = new_game(rules, seed=seed)
        for model in walk(game, seed):
            if not model.over and len(model.hand) <= 5:
                view = game.view().array[0]
                answers.add(answer := goes_out(model))
                assert can_go_out(view["hand"], view["piles"], rules.sides) == answer
    assert answers == {True, False}


@every_small_game
def test_the_stepper_deals_and_plays_as_a_game_does(rules):
    stepper = Stepper([(Lineup(rules, ["random"] * rules.players), 4)], keep_moves=True)
    stepper.deal(np.arange(4), np.arange(4))
    for seed in range(4):
        game = stepper.record(seed).replay()
        assert game.deck == new_game(rules, seed=seed).deck and game.outcome
        for seat in range(rules.players):
            assert stepper.view(seed, seat).information_state == game.view(seat).information_state


@pytest.mark.parametrize("name", ["ppo", "ppo-v1", "sharp", "medium", "expert:count=1"])
def test_the_shipped_agents_play_any_hand_size_and_refuse_a_smaller_game(name):
    agent, view = kc_agents.load(name), CrossGame(hand_size=5, seed=0).view()
    assert agent.choose(view) in view.legal_moves()
    for options in ({"size": "small"}, {"ranks": 12}, {"suits": 2}, {"sides": 3}):
        game = CrossGame(seed=0, **options)
        with pytest.raises(AgentError, match="plays only the full-size game"):
            agent.choose(game.view())
        with pytest.raises(AgentError, match="plays only the full-size game"):
            agent.choose_batch(game.view().array, [2**15])
        with pytest.raises(AgentError, match="plays only the full-size game"):
            Stepper([(Lineup(game.rules, [None, agent]), 1)])


@pytest.mark.parametrize("rules", ALL_RULES[::3] + SMALL_RULES[3:7], ids=label)
def test_an_information_state_holds_the_seats_own_draws_and_no_others(rules):
    def check(game, drawn):
        for seat, cards in enumerate(drawn):
            assert [oracle.DECK[card] for card in game.view(seat).information_state[2]] == cards

    game, drawn, before = new_game(rules, seed=2), [[] for _ in range(rules.seats)], None
    for model in walk(game, 2):
        stock = list(model.stock)
        if before is None and getattr(rules, "draw", None) == "start":
            drawn[0].append(model.hand[-1])
        if before is not None and len(stock) < len(before):
            hands = getattr(model, "hands", [before])
            drawn[next(s for s, hand in enumerate(hands) if before[0] in hand)].append(before[0])
        before = stock
        check(game, drawn)


@pytest.mark.parametrize("rules", [CrossRules(), CrossRules(3, "end")], ids=label)
def test_a_sample_keeps_the_information_state_and_adds_each_seats_later_draws(rules):
    game = new_game(rules, seed=0)
    for turn in range(5):
        view = game.view(turn // 2 % rules.players)
        sample = view.sample(turn)
        assert sample.view(view.seat).information_state == view.information_state
        for _ in range(rules.players):
            sample.play("end")
        for seat in range(rules.players):
            *earlier, last = sample.view(seat).information_state[2]
            assert oracle.DECK[last] == sample.view(seat).drawn
            assert bytes(earlier) == (view.information_state[2] if seat == view.seat else b"")
        game.play("end")


def test_a_sampled_solitaire_remembers_the_cards_that_it_placed():
    game = SolitaireGame(seed=0)
    game.play(move := game.legal_moves()[0])
    sample = SolitaireGame(seed=0).view().sample(1)
    sample.play(move)
    second = game.view().sample(1)
    for each in (game, second):
        each.play(each.legal_moves()[0])
    assert second.view().information_state[1:] == game.view().information_state[1:]
    assert sample.view().information_state[2] == game.view().information_state[2][:1]


def test_information_states_tell_apart_what_views_forget():
    def after_passes(deck):
        game = CrossGame(ranks=6, suits=2, hand_size=1, sides=1, deck=deck)
        for _ in range(4):
            game.play("end")
        return game.view()

    first = after_passes("8S 8H 9S 9H 10S 10H JS JH QS QH KS KH")
    other_order = after_passes("8S 8H 9S 10H 10S 9H JS JH QS QH KS KH")
    other_hand = after_passes("8S KH 9S 9H JS 10H QS JH 10S QH KS 8H")
    assert first == other_order and first.information_state != other_order.information_state
    assert len({first.information_state, other_hand.information_state}) == 1
