"""Reasons: each claim is true of the move and of the turn shown, and they tell moves apart."""

import random
import re
from itertools import cycle, product

import pytest

import kc_agents
import oracle
from claims import CROSS, SOLITAIRE, Shown, check, has_place, of_kind, unseen
from kc_agents import Expert, advise
from kc_agents.coach.holding import why_hold_back
from kc_agents.coach.symmetry import representatives
from kc_env import CrossGame, parse_position
from kc_env.cross.view import CrossRules
from sampled_reasons import sampled_hints
from tables import CROSS_RULES, SOLITAIRE_RULES, new_game, new_oracle, walk

FORCED_PLAYS = [CrossRules(players, plays="forced") for players in (2, 3)]
JARGON = re.compile("shed|unseen|noise|by force|best play|goes out")


def check_advice(agent, game, model, chance):
    """Check the best move's reason and a few of the others. Gives the claims that they made."""
    view = game.view()
    advice, like = advise(agent, view), representatives(view)
    standing = (view.scores, view.target) if advice.for_match else ()
    best, *others = advice.moves
    made = check(
        best.reason, Shown(model, str(best.move), (*map(str, advice.turn[1:]),), *standing)
    )
    for ranked in chance.sample(others, min(2, len(others))) + others[-1:]:
        made += check(ranked.reason, Shown(model, str(ranked.move), (), *standing))
    owners = {}
    for ranked in advice.moves:
        assert len(ranked.reason) <= 125 and not JARGON.search(ranked.reason)
        if ranked.reason.startswith(("plays", "puts")):
            assert owners.setdefault(ranked.reason, like[ranked.move]) == like[ranked.move]
    assert ", but " not in best.reason  # which would argue against the hint
    return made


def check_games(games, agents):
    """Walk each game, and ask the agents in turn."""
    made, chance, agents = set(), random.Random(0), cycle(agents)
    for game, seed in games:
        for model in walk(game, seed):
            if not model.over:
                made.update(check_advice(next(agents), game, model, chance))
    return made


@pytest.mark.slow
def test_every_claim_in_the_cross_game_is_true(untrained, sees_scores):
    agents = [*map(kc_agents.load, ("heuristic", "random", "ppo-v1", "sharp", "medium", "patient"))]
    rule_sets = [*CROSS_RULES[::3], *FORCED_PLAYS]
    games = [(new_game(rules, seed=seed), seed) for rules, seed in product(rule_sets, (1, 2, 3))]
    made = check_games(games, [*agents, Expert(count=1, policy=untrained)])
    matches = [
        (CrossGame(len(scores), seed=seed, scores=scores), seed)
        for scores, seed in product([(20, 23), (24, 2, 22)], (2, 4, 5))
    ]
    made |= check_games(matches, [sees_scores])
    assert made | claims_in_a_won_ending() == set(CROSS)


def claims_in_a_won_ending():
    game = CrossGame(seed=99)
    model = new_oracle(game)
    while not game.view().idle_turns:
        model.play(str(game.play("end")))
    return set(check_advice(Expert(count=1), game, model, random.Random(0)))


def test_a_proved_win_is_said_to_be_one():
    assert "from there you can win whatever the other player does" in claims_in_a_won_ending()


def test_the_claims_in_one_game_are_true():
    assert check_games([(CrossGame(seed=1), 1)], [kc_agents.load("heuristic")])


def test_every_claim_in_the_solitaire_is_true():
    names = ("counter", "random", "ppo-v1", "random", "expert:count=64")
    pairs = product(SOLITAIRE_RULES, (1, 14, 34))
    games = [(new_game(rules, seed=seed), seed) for rules, seed in pairs]
    assert check_games(games, [kc_agents.load(n, "solitaire") for n in names]) == set(SOLITAIRE)


def test_holding_back_is_explained_and_plays_that_start_alike_are_told_apart():
    view = parse_position(
        "hand: KS QD 10H 9C 7H 5H 2C\nN: JS\nE: 6D 5S\nS: 8C\nW: 2H\nNW: KH..10C\nopponents: 9"
    )
    why = {str(ranked.move): ranked.reason for ranked in advise("ppo-v1", view).moves}
    assert why["end"] == (
        "keeps KS, 10H and 7H, because played cards help the others: "
        "they could get rid of a black six on 7H"
    )
    assert (
        why["KS NE"] == why["KS SE"] == "plays KS in a corner, so you can play your QD on top of it"
    )
    assert why["10H N"] == "plays 10H on JS, so you can play your 9C on top of it"


def test_why_a_seat_holds_back_is_true_for_whoever_watches():
    said = set()
    for rules, seed in product(CROSS_RULES[::4], (1, 2)):
        game = new_game(rules, seed=seed)
        for model in walk(game, seed):
            seat = (model.seat + 1) % rules.players
            text = why_hold_back(game.view(model.seat), seat)
            sizes = [len(hand) for hand in model.hands]
            if found := re.search(r"that is (\d+) to your (\d+)", text):
                assert (int(found[1]), int(found[2])) == (sizes[seat], len(model.hand))
                assert not model.stock and sorted(sizes)[1] > sizes[seat]
            elif found := re.search(r"a (\w+) (\w+) on the table would give your (\w+)", text):
                parent = of_kind(unseen(model), found[1], found[2])[:1]
                assert found[3] in model.hand and oracle.fits(found[3], parent)
                assert not has_place(found[3], model)
            assert len(text) < 100
            said.add(text[:31])
    assert len(said) == 3


def test_nobody_holds_back_under_forced_plays():
    assert why_hold_back(CrossGame(plays="forced", seed=1).view(0), 1) is None


def test_fifty_hints_drawn_at_random_are_true():
    assert len(list(sampled_hints())) == 50
