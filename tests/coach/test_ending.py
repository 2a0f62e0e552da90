"""The exact search of two-player endings, held against minimax over the oracle."""

import random
from functools import cache

import numpy as np
import pytest

import oracle
from kc_agents import Expert, advise
from kc_agents.search.cross.ending import UNSOLVED, Solver
from kc_agents.search.cross.hidden import any_states
from kc_agents.search.cross.proofs import match_payoffs, value_after
from kc_agents.search.cross.search import quick_move
from kc_env import CrossMove, CrossView, parse_position
from kc_env.core.cards import FULL_DECK
from kc_env.cross.match import penalty
from kc_env.cross.rules import STATE
from kc_env.cross.totals import leader
from layouts import after, card_set, view_of


def solve(states, nodes):
    solver = Solver(nodes)
    return np.array([solver.value(state, int(state["turn"])) for state in states])


def share(model, known):
    """What best play gives the seat to move."""
    table = frozenset((name in oracle.SIDES, *pile) for name, pile in model.piles.items())
    key = (table, frozenset(model.hand), model.acted, model.idle_turns * (not model.acted))
    if key not in known:
        known[key] = 0
        for move in model.legal_moves():
            if known[key] < 1:
                known[key] = max(known[key], share_after(model, move, known))
    return known[key]


def share_after(model, move, known):
    then = after(model, move)
    if then.over:
        return (model.seat in then.winners) / len(then.winners)
    return share(then, known) if then.seat == model.seat else 1 - share(then, known)


@pytest.fixture(params=["optional", "forced"], ids="plays={}".format)
def endings(request):
    return made_up_endings(request.param)


@cache
def made_up_endings(plays):
    """Oracles with a few cards in each hand and all the others on the piles, and their values."""
    chance, found = random.Random(0), []
    while len(found) < 150:
        model = oracle.Cross(oracle.DECK, kings=chance.choice(("optional", "forced")), plays=plays)
        suits = [chance.sample("SC", 2) + chance.sample("HD", 2) for _ in oracle.RANKS]
        runs = [
            [rank + suits[i][run ^ i % 2 * 2] for i, rank in enumerate(reversed(oracle.RANKS))]
            for run in range(4)
        ]
        model.piles, sides, loose = {name: [] for name in model.piles}, list(oracle.SIDES), []
        for corner, run in zip(oracle.CORNERS, runs, strict=True):
            cut = chance.choice((0, *range(12)))
            gap = chance.randint(1, 3)
            model.piles[corner], loose = run[:cut], loose + run[cut : cut + gap]
            stop = chance.choice((11, 12, 13, 13))
            model.piles[sides.pop()] = run[cut + gap : stop]
            loose += run[max(stop, cut + gap) :]
        chance.shuffle(loose)
        half = len(loose) // 2 + chance.randint(0, 1)
        model.hands, model.stock = [loose[:half], loose[half:]], []
        model.acted = chance.random() < 0.3
        model.idle_turns = int(not model.acted and chance.random() < 0.4)
        if len(loose) <= 10 and (len(found) < 20 or solve(state_of(model), 1)[0] != 1):
            found.append((model, {}))
    return found


def view_at(model):
    twin = oracle.Cross(oracle.DECK)
    twin.piles, twin.hands = model.piles, [model.hand, model.hands[1 - model.seat]]
    array = view_of(twin).array
    array["kings_forced"], array["has_played"] = model.kings == "forced", model.acted
    array["plays_forced"] = model.plays == "forced"
    array["idle"] = 0 if model.acted else model.idle_turns
    return CrossView(array)


def state_of(model):
    return any_states(view_at(model).array)


def test_an_ending_has_one_deal(endings):
    for model, _ in endings:
        (state,) = state_of(model)
        assert state.dtype == STATE and not state["stock"]
        assert state["hands"][:2].tolist() == [card_set(hand) for hand in model.hands]
        assert state["hands"].sum() + state["piles"].sum() == FULL_DECK


def test_the_solver_agrees_with_minimax_or_says_that_it_ran_out(endings):
    states = np.concatenate([state_of(model) for model, _ in endings])
    truth = np.array([share(*ending) for ending in endings])
    # Forced plays never block: the highest card that is held always has a place.
    assert set(truth) == ({0, 1} if endings[0][0].plays == "forced" else {0, 0.5, 1})
    assert solve(states, 100_000).tolist() == truth.tolist()
    hurried = solve(states, 10)
    assert (hurried == UNSOLVED).any() and ((hurried == UNSOLVED) | (hurried == truth)).all()


def test_every_move_gets_its_exact_chance_and_a_best_one_is_made(untrained, endings):
    expert = Expert(policy=untrained)
    for model, known in endings[::2]:
        view = view_at(model)
        advice = advise(expert, view)
        for ranked in advice.moves:
            value = share_after(model, str(ranked.move), known)
            assert ranked.chance == value
            for words, meant in (("you can win whatever", 1), ("can force a win", 0)):
                assert words not in ranked.reason or value == meant
        assert advice.moves[0].chance == share(model, known)
        assert advice.moves[0].move == expert.choose(view)
        quick = CrossMove(quick_move(untrained, view.array, expert.count))
        assert share_after(model, str(quick), known) == share(model, known)


def test_a_move_that_is_proved_to_lose_gives_way_to_one_that_is_unsolved(
    untrained, endings, monkeypatch
):
    def only_losses(*arguments):
        return 0 if value_after(*arguments) == 0 else UNSOLVED

    monkeypatch.setattr("kc_agents.search.cross.proofs.value_after", only_losses)
    expert = Expert(policy=untrained)
    for model, known in endings:
        if share(model, known):
            assert share_after(model, str(expert.choose(view_at(model))), known) > 0


def points_after(model, move, worth, known):
    """Seat 0's chance of the match after a move, by minimax. `worth` judges the two penalties."""
    then = after(model, move)
    if then.over:
        return worth[penalty(then.hands[0]), penalty(then.hands[1])]
    table = frozenset((name in oracle.SIDES, *pile) for name, pile in then.piles.items())
    key = (table, frozenset(then.hand), then.acted, then.idle_turns * (not then.acted))
    if key not in known:
        best = min if then.seat else max
        known[key] = best(points_after(then, m, worth, known) for m in then.legal_moves())
    return known[key]


@pytest.mark.parametrize("cards", [6, pytest.param(7, marks=pytest.mark.slow)])
def test_in_a_match_an_ending_is_searched_for_points(sees_scores, endings, cards):
    expert, differences = Expert(policy=sees_scores), 0
    small = [ending for ending in endings if sum(map(len, ending[0].hands)) <= cards]
    for number, (model, shares) in enumerate(small[: 30 if cards > 6 else 12]):
        view = view_at(model)
        view.array["target"], view.array["scores"][0, :2] = (
            25,
            ((0, 0), (20, 22), (23, 15))[number % 3],
        )
        worth, known = match_payoffs(sees_scores, any_states(view.array)[0]).table, {}
        values = {m: points_after(model, m, worth, known) for m in model.legal_moves()}
        assert {str(r.move): r.chance for r in advise(expert, view).moves} == values
        assert values[str(expert.choose(view))] == max(values.values())
        winners = [m for m in values if share_after(model, m, shares) == share(model, shares)]
        differences += any(values[move] < max(values.values()) for move in winners)
    # Points tell apart some moves that are equal in a single game, if cards may be held back.
    assert differences or cards == 6 or model.plays == "forced"


def test_a_matchs_payoffs_are_exact_where_the_penalties_decide_it(sees_scores):
    view = parse_position(
        "hand: KS 2D; N: AS; E: AC; S: AH; W: AD; NW: KH..3H; NE: KD..3D\n"
        "opponents: 24; scores: 20 3"
    )
    table = match_payoffs(sees_scores, any_states(view.array)[0]).table
    for (mine, theirs), chance in np.ndenumerate(table):
        winner = leader((20 + mine, 3 + theirs), 25)
        assert 0 < chance < 1 if winner is None else chance == (winner == 0)
