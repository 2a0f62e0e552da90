from functools import cache
from itertools import permutations

import numpy as np
import pytest

from kc_agents.policy.choices import MOST_CANDIDATES, candidates, describe
from kc_agents.policy.features.solitaire import outlook
from kc_agents.policy.features.versions import feature_set
from kc_agents.search.solitaire.tree import views_of
from kc_env.core.cards import NO_CARD
from kc_env.encodings.solitaire.compact import encode
from kc_env.solitaire.rules import END
from kc_env.solitaire.view import SolitaireRules
from solitaire_positions import after, by_zone, every_move, legal, played
from tables import SOLITAIRE_RULES, label


def offered(state):
    return candidates("solitaire", views_of(state)).moves.tolist()


def clearings(state, moves_of):
    """Every board that the removing can end with."""
    ends, seen, waiting = set(), set(), [state]
    while waiting:
        state = waiting.pop()
        if not state["removing"][0]:
            ends.add(by_zone(state))
        elif by_zone(state) not in seen:
            seen.add(by_zone(state))
            waiting += [after(state, move) for move in moves_of(state)]
    return ends


@pytest.mark.parametrize("rules", SOLITAIRE_RULES, ids=label)
def test_candidates_are_legal_and_distinct_and_leave_out_no_zone(rules):
    views = played(rules)[1][::20].copy()
    choices = candidates("solitaire", views)
    assert choices.counts.max() <= MOST_CANDIDATES
    for view, moves in zip(
        views[:, None], np.split(choices.moves, choices.starts[1:-1]), strict=True
    ):
        actions = {encode(view[0], move) for move in moves}
        assert len(actions) == len(moves) >= (not view["ending"][0])
        assert set(moves) <= set(legal(view))
        assert (END in moves) == (END in legal(view))
        if not view["removing"][0]:
            assert actions == {encode(view[0], move) for move in legal(view)}


@pytest.mark.parametrize(("removal", "count"), [("all", 120), ("optional", 15)])
def test_candidates_reach_every_way_to_clear_the_board(removal, count):
    states = played(SolitaireRules(removal=removal))[0]
    full = states[(states["free"] == 0) & (states["removing"] == 1)]
    most = 0
    for state in full[:: len(full) // count, None]:
        ends = clearings(state, legal)
        assert clearings(state, offered) == ends
        most = max(most, len(ends))
    assert most > 3


@pytest.mark.parametrize("rules", SOLITAIRE_RULES, ids=label)
def test_rows_are_finite_and_the_same_whatever_the_number_cards_are_called(rules):
    views = played(rules)[1][::-7].copy()  # from the finished games, which have no move
    choices = every_move(views)
    renamed, ranks = views.copy(), np.array([7, 0, 5, 2, 4, 6, 3, 8, 1, 9, 10, 11, 12])
    for field in ("slots", "to_come"):
        renamed[field][:, ranks] = views[field]
    for field in ("board", "shown"):
        renamed[field] = np.where(views[field] == NO_CARD, NO_CARD, 4 * ranks[views[field] >> 2])
    both = (
        describe(feature_set("solitaire"), views, choices),
        describe(feature_set("solitaire"), renamed, choices),
    )
    for rows, same in zip(*both, strict=True):
        assert np.abs(rows).max() < 25
        np.testing.assert_allclose(rows, same, atol=1e-6)


@cache
def fills(zones, centre, numbers):
    """`chance_to_fill` by plain recursion, from each zone's face cards to come and its room."""
    stock = numbers + sum(faces for faces, _ in zones)
    if not stock or not centre + sum(room for _, room in zones):
        return 1.0
    ways, best = 0.0, fills(zones, centre - 1, numbers - 1) if centre and numbers else 0.0
    for i, (faces, room) in enumerate(zones):
        if room:
            others = zones[:i] + zones[i + 1 :]
            ways += faces * fills((*others, (faces - 1, room - 1)), centre, numbers)
            if numbers:
                best = max(best, fills((*others, (faces, room - 1)), centre, numbers - 1))
    return (ways + numbers * best) / stock


def test_the_chance_to_fill_the_board_agrees_with_plain_recursion():
    chance = np.random.default_rng(0)
    for _ in range(200):
        zones = tuple(
            tuple(sorted(pair)[::-1]) for pair in chance.integers(5, size=(3, 2)).tolist()
        )
        centre, numbers = chance.integers([5, 41]).tolist()
        found = outlook.chance_to_fill(*(outlook.pair_index(*z) for z in zones), centre, numbers)
        assert found == pytest.approx(fills(zones, centre, numbers), abs=1e-5)


def test_a_race_agrees_with_counting_every_order():
    def survives(order):
        """Three faces are to come to one free slot. `a` and `b` free the two others."""
        return all(order[:n].count("F") <= 1 + len(set(order[:n]) - {"F"}) for n in range(7))

    waits = outlook.add_wait(outlook.add_wait(0, 2), 1)
    expected = np.mean([survives(order) for order in permutations("FFFaab")])
    assert outlook.chance_in_race(3, waits) == pytest.approx(expected)
