"""Samples hold only the worlds that the rules and the moves so far allow, each equally often."""

import random
from collections import Counter
from contextlib import suppress
from itertools import permutations, product
from math import factorial
from pathlib import Path

import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment
from scipy.stats import chisquare

import oracle
from kc_agents import Expert, advise, load, review
from kc_agents.search.cross import race
from kc_env import CrossGame, IllegalMoveError, SolitaireGame, parse_position
from kc_env.core.bits import members
from kc_env.core.cards import CARD_NAMES
from kc_env.cross.completion import CONSTRAINTS, _shuffle_within
from kc_env.cross.deduction import constraints

FIXTURES = Path(__file__).parents[1] / "fixtures"
FORCED = [
    {"players": players, "draw": draw, rule: "forced"}
    for players, draw, rule in product((2, 3, 4), ("start", "end"), ("kings", "plays"))
]
every_rule = pytest.mark.parametrize("rules", FORCED, ids=lambda rules: str(list(rules.items())))


def moments(game, seed):
    chance = random.Random(seed)
    while not game.outcome:
        yield game
        game.play(chance.choice(game.legal_moves()))
    yield game


def first_moment(players, is_wanted):
    games = (CrossGame(players, seed=seed, plays="forced") for seed in range(100))
    return next(game for each in games for game in moments(each, 0) if is_wanted(game))


def hands(game):
    return tuple(game.view(seat).hand for seat in range(game.players))


def hidden_places(game, seat):
    """The indices in the deck of the cards that each other seat got, in the sampler's order."""
    players, start = game.players, CrossGame(deck=game.deck, **vars(game.rules))
    first_draw = len(game.deck) - start.view().stock_size - (game.rules.draw == "start")
    stock = len(game.deck) - game.view().stock_size
    places = []
    for other in set(range(players)) - {seat}:
        places += reversed(range(first_draw + other, stock, players))
        places += range(other, players * game.rules.hand_size, players)
    return [*places, *range(stock, len(game.deck))]


def replayed(game, places, cards):
    """The game's moves on a deck with these cards in these places. An illegal one raises."""
    deck = list(game.deck)
    for place, card in zip(places, cards, strict=True):
        deck[place] = card
    twin = CrossGame(deck=deck, **vars(game.rules))
    for move in game.moves:
        twin.play(move)
    return twin


@every_rule
def test_every_sample_has_a_deal_on_which_all_the_moves_were_legal(rules):
    for game in moments(CrossGame(seed=5, **rules), seed=1):
        if len(game.moves) % 7 and not game.outcome:
            continue
        seat = len(game.moves) % game.players
        view, places = game.view(seat), hidden_places(game, seat)
        sample = view.sample(len(game.moves))
        cards = [CARD_NAMES[card] for card in sample._state["deck"][0, -len(places) :]]
        assert hands(replayed(game, places, cards)) == hands(sample)
        (found,) = constraints(view.array, game.moves)  # and the true deal is not ruled out
        for place, allowed in zip(places, found["allowed"], strict=False):
            assert CARD_NAMES.index(game.deck[place]) in members(allowed)


@every_rule
def test_a_position_without_all_its_history_never_rules_out_the_true_hands(rules):
    for game in moments(CrossGame(seed=2, **rules), seed=3):
        seat = len(game.moves) % game.players
        for moves in ((), game.moves[1:][-6:]):
            (found,) = constraints(game.view(seat).array, moves)
            allowed = iter(found["allowed"].tolist())
            assert found["places"]
            for other in sorted(set(range(game.players)) - {seat}):
                held = [CARD_NAMES.index(card) for card in game.view(other).hand]
                held += members(found["played"][other])
                places = [next(allowed) for _ in held]
                fits = np.array([[cards >> card & 1 for card in held] for cards in places])
                if held:
                    assert fits[linear_sum_assignment(fits, maximize=True)].all()


@pytest.mark.parametrize(
    ("rules", "seed", "moves"),
    [
        ({"kings": "forced", "draw": "end", "ranks": 4, "hand_size": 2}, 1, 2),
        ({"kings": "forced", "ranks": 4, "hand_size": 2}, 3, 4),
        ({"plays": "forced", "ranks": 5, "hand_size": 3}, 1, 5),
        ({"plays": "forced", "draw": "end", "ranks": 5, "hand_size": 2, "players": 3}, 2, 4),
    ],
)
def test_hands_come_up_as_often_as_among_all_the_deals_that_allow_the_moves(rules, seed, moves):
    for attempt in range(seed, seed + 50):  # the first game in which the moves rule out some hands
        game = CrossGame(seed=attempt, suits=2, sides=1, **rules)
        next(g for g in moments(game, attempt) if len(g.moves) == moves or g.outcome)
        seat = (game.seat + 1) % game.players
        places, expected = hidden_places(game, seat), Counter()
        if len(places) > 6:
            continue
        for cards in permutations(game.deck[place] for place in places):
            with suppress(IllegalMoveError):
                expected[hands(replayed(game, places, cards))] += 1
        is_uneven = len(set(expected.values())) > 1  # as a free draw after the turn makes it
        is_narrowed = len(expected) > 2 and expected.total() < factorial(len(places))
        if is_uneven if "draw" in rules else is_narrowed:
            break
    else:
        pytest.fail("in no game did the moves rule out a deal")
    view, samples = game.view(seat), 1500
    found = Counter(hands(view.sample(i)) for i in range(samples))
    assert found.keys() == expected.keys()
    shares = [samples * count / expected.total() for count in expected.values()]
    assert chisquare([found[key] for key in expected], shares).pvalue > 0.001


@pytest.mark.parametrize("players", [2, 4])
def test_the_chain_has_forgotten_its_start_in_a_full_game(players):
    """Samples that start from the true deal are like those that start from the usual one."""
    game = first_moment(players, lambda game: game.view().stock_size < 12)
    usual = constraints(game.view(0).array, game.moves).copy()
    places, true = hidden_places(game, 0), usual.copy()
    true["deal"][0, : len(places)] = [CARD_NAMES.index(game.deck[place]) for place in places]
    counts, samples = np.zeros((2, len(places), 52)), 4000
    for which, (start,) in enumerate((usual, true)):
        for seed in range(samples):
            cards = np.empty(len(places), np.int8)
            _shuffle_within(cards, start, np.uint64(2 * seed + which))
            counts[which, np.arange(len(places)), cards] += 1
    assert (abs(counts[0] - counts[1]) <= 4.5 * np.sqrt(counts.sum(axis=0))).all()


def test_deals_that_differ_only_by_a_cycle_of_three_are_both_reached():
    (found,) = np.zeros(1, CONSTRAINTS)
    found["allowed"][:3], found["deal"][:3] = (0b011, 0b110, 0b101), (0, 1, 2)
    deals, cards = Counter(), np.empty(3, np.int8)
    for seed in range(1000):
        _shuffle_within(cards, found, np.uint64(seed))
        deals[tuple(cards.tolist())] += 1
    assert deals.keys() == {(0, 1, 2), (1, 2, 0)} and chisquare(list(deals.values())).pvalue > 0.001


@pytest.mark.parametrize(("draw", "most"), [("start", 0), ("end", 1)])
def test_a_typed_opponent_holds_no_forced_king_but_one_just_drawn(draw, most):
    typed = "hand: 2S 2C\nN: 9S\nE: 7H\nS: 5C..3C\nW: JD..3D\nNW: KH..10S\nopponents: 12\n"
    view = parse_position(f"{typed}kings: forced\ndraw: {draw}")
    kings = {sum(map(oracle.is_king, view.sample(seed).view(1).hand)) for seed in range(200)}
    assert kings == set(range(most + 1))


def test_a_seat_that_has_not_moved_may_hold_any_card():
    view = CrossGame(seed=0, plays="forced").view()
    assert {card for seed in range(100) for card in view.sample(seed).view(1).hand} == {
        *view.unseen
    }


def test_a_solitaires_sample_never_deals_a_removed_card_again():
    game, heuristic = SolitaireGame(seed=1), load("heuristic", "solitaire")
    while game.view().stock_size > 33:
        game.play(heuristic.choose(game.view()))
    typed = parse_position((FIXTURES / "solitaire-position.txt").read_text())
    for view, gone in ((game.view(), game.deck[:19]), (typed, ("10H", "3S", "7D", "5C", "5H"))):
        for seed in range(20):
            stock = view.sample(seed)._state["deck"][0, -view.stock_size :]
            assert not {CARD_NAMES[card] for card in stock} & set(gone)


def test_the_expert_deals_under_the_constraints_of_the_history(untrained, monkeypatch):
    game = first_moment(
        3,
        lambda game: (
            len(game.moves) > 20 and len(game.view().hand) > 6 and len(game.legal_moves()) > 5
        ),
    )
    used, deal = [], race.deal_hidden
    monkeypatch.setattr(
        race, "deal_hidden", lambda *given: used.append(given[1]["constraints"]) or deal(*given)
    )
    view, expert = game.view(), Expert(count=2, policy=untrained)
    wanted = constraints(view.array, game.moves)
    assert wanted != constraints(view.array)
    for ask in (expert.choose, lambda view: advise(expert, view)):
        used.clear()
        ask(view)
        assert used[0] == wanted
    seat, _ = game.seat, game.play(game.legal_moves()[0])
    review(game.record(), seat, count=2, policy=untrained)
    assert used[-1][-1] == wanted[0]
