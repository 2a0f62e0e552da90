"""Going out on the spot, held against a breadth-first search of the oracle."""

import random

import pytest

import oracle
from kc_agents import Expert, advise
from kc_env import CrossView
from layouts import after, crowded, view_of


def fewest_moves(model):
    """The length of the shortest way out in this turn, or None."""
    layer, seen, depth = [model], set(), 0
    while layer:
        before, layer, depth = layer, [], depth + 1
        for then in (after(m, move) for m in before for move in m.legal_moves() if move != "end"):
            if then.over:
                return depth
            table = frozenset((name in oracle.SIDES, *pile) for name, pile in then.piles.items())
            if table not in seen:
                seen.add(table)
                layer.append(then)
    return None


def view_at(model):
    array = view_of(model).array
    array["plays_forced"] = model.plays == "forced"
    return CrossView(array)


def layouts(count, plays="optional"):
    chance = random.Random(1)
    for _ in range(count):
        model = crowded(chance, chance.randint(1, 5))
        model.hands[1] = [None]  # only its size is in the view
        model.plays = plays
        yield model


@pytest.mark.parametrize("plays", ["optional", "forced"])
def test_the_expert_goes_out_whenever_it_can_and_by_the_shortest_way(untrained, plays):
    expert, lengths = Expert(count=1, policy=untrained), []
    for model in layouts(150, plays):
        if fewest := fewest_moves(model):
            lengths.append(fewest - len(model.hand))
            for _ in range(fewest):
                model.play(str(expert.choose(view_at(model))))
            assert model.winners == [0]
    assert len(lengths) > 50 and max(lengths) >= 2  # some take several pile moves


@pytest.mark.parametrize("is_expert", [True, False])
def test_every_move_that_goes_out_says_in_how_many_and_no_other_does(untrained, is_expert):
    agent, told = Expert(count=1, policy=untrained) if is_expert else "heuristic", 0
    for model in layouts(40):
        moves = advise(agent, view_of(model)).moves
        # The heuristic's own move speaks of its own turn, which test_reasons.py checks.
        for ranked in moves if is_expert else moves[1:]:
            if str(ranked.move) == "end":
                continue
            then = after(model, str(ranked.move))
            if then.over:
                assert ranked.reason.endswith("that is your last card")
            elif rest := fewest_moves(then):
                assert ranked.reason.endswith(f"all your cards this turn, in {1 + rest} moves")
                told += 1
            else:
                assert "because you can play all" not in ranked.reason
    assert told > 30
