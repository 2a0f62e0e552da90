"""`can_go_out` and `cards_left` use no search, so they are held against a search of the oracle."""

import random

import oracle
from kc_env.cross.going_out import can_go_out, cards_left, top_cards
from kc_env.cross.rules import empty_sides, first_cards
from layouts import after, crowded, view_of


def fewest_cards(model, seen):
    """The smallest hand that any order of moves can end this turn with."""
    position = frozenset((name in oracle.SIDES, *pile) for name, pile in model.piles.items())
    fewest = len(model.hand)
    if position not in seen:
        seen.add(position)
        for move in model.legal_moves():
            if fewest and move != "end":
                fewest = min(fewest, fewest_cards(after(model, move), seen))
    return fewest


def compare(model):
    """Check one position, and say whether its hand can go out."""
    view = view_of(model).array[0]
    hand, piles, fewest = view["hand"], view["piles"], fewest_cards(model, set())
    floor = cards_left(hand, first_cards(piles), top_cards(piles), empty_sides(piles))
    assert can_go_out(hand, piles) == (fewest == 0), (model.hand, model.piles)
    assert floor <= fewest, (model.hand, model.piles)
    return fewest == 0


def test_going_out_is_judged_as_brute_force_judges_it():
    chance = random.Random(0)
    answers = [compare(crowded(chance, chance.randint(1, 5))) for _ in range(300)]
    assert min(answers.count(True), answers.count(False)) > 50
