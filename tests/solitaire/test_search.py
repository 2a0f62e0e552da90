import numpy as np
import pytest

import kc_agents
from kc_agents.policy.agent import PolicyAgent
from kc_agents.policy.choices import candidates
from kc_agents.search.solitaire import tree
from kc_agents.search.solitaire.search import DEFAULT_COUNT, appraise, own_chances
from kc_env import SolitaireGame
from kc_env.core.cards import NO_CARD
from kc_env.solitaire.view import SolitaireRules
from solitaire_positions import after, by_zone, every_move, legal, played
from tables import SOLITAIRE_RULES, label, stacked


class Counting(PolicyAgent):
    asked = 0

    def chances(self, views):
        self.asked += len(views)
        return super().chances(views)


@pytest.fixture(scope="module")
def policy():
    return kc_agents.load("ppo", "solitaire")


def with_a_choice(rules, count):
    views = played(rules)[1]
    views = views[candidates("solitaire", views).counts > 1]
    return views[:: len(views) // count].copy()


def solve(state, move, known):
    """The exact chance after a move, by trying every draw and every legal reply."""
    if (moved := after(state, move))["removing"][0] or moved["shown"][0] < 0:
        return best(moved, known)
    counts = state["to_come"][0]
    ranks = np.flatnonzero(counts)
    return np.average([best(after(state, move, r), known) for r in ranks], weights=counts[ranks])


def best(state, known):
    if state["ending"][0] or not state["stock"][0]:
        return float(state["winners"][0] or not state["ending"][0])
    key = by_zone(state), state["to_come"].tobytes(), int(state["shown"][0]) >> 2
    if key not in known:
        known[key] = max(solve(state, move, known) for move in legal(state))
    return known[key]


@pytest.mark.parametrize("rules", SOLITAIRE_RULES, ids=label)
def test_short_endings_are_solved_exactly(policy, rules):
    states, views = played(rules)
    late = np.flatnonzero((views["ending"] == 0) & np.isin(views["stock"], (3, 4)))[-40:]
    choices = every_move(views[late])
    found, known = appraise(policy, views[late], choices, 100_000), {}
    exact = [
        solve(states[late[owner], None], move, known)
        for owner, move in zip(choices.owners, choices.moves.tolist(), strict=True)
    ]
    np.testing.assert_allclose(found.chances, exact, atol=1e-9)
    assert not found.noise.any()
    assert any(0 < chance < 1 for chance in exact)


@pytest.mark.parametrize("removal", ["all", "optional"])
def test_a_view_gets_the_same_answer_alone_and_in_a_batch(policy, removal):
    views = with_a_choice(SolitaireRules(removal=removal), 20)
    together = appraise(policy, views, every_move(views), 500)
    alone = [appraise(policy, view, every_move(view), 500) for view in views[:, None]]
    np.testing.assert_allclose(np.hstack(alone), together, atol=1e-5)
    assert np.all((together.chances >= 0) & (together.chances <= 1)) and together.noise.any()


def test_rounding_does_not_choose_between_moves_that_mirror_each_other():
    expert = kc_agents.load("expert:count=64", "solitaire")
    views = played(SolitaireRules())[1][:800]  # the first two cards, while the zones are alike
    seeds = np.zeros(len(views), np.uint64)
    backwards = expert.choose_batch(views[::-1].copy(), seeds)[::-1]
    assert np.array_equal(expert.choose_batch(views, seeds), backwards)


@pytest.mark.parametrize("chance", [0.0, 1.0])
def test_a_network_that_is_sure_proves_nothing(policy, chance):
    sure, views = PolicyAgent(policy.network), played(SolitaireRules())[1][:5]
    sure.chances = lambda views: np.full(len(views), chance)
    found = appraise(sure, views, candidates("solitaire", views), 1)
    assert found.noise.all() and found.chances.all() and (found.chances < 1).all()


def test_the_board_with_the_most_ways_to_clear_fits_the_room_kept_for_it():
    """Twice over, three cards choose among four partners in four zones."""
    game = SolitaireGame(deck=stacked("AS AC AH AD 2S 2C 2H 2D 9S 9C 9H 8S 8C 8H 5S 5C"))
    slots = "a1 b1 a2 b2 d1 c1 d2 c2 a4 b4 a3 d4 c4 b3 c3"
    for slot in slots.split():
        game.play(slot)
    node = tree.states_of(game.view().array)
    node["to_come"][0, node["shown"][0] >> 2] += 1
    node["shown"] = NO_CARD
    alone, three = tree.after_nodes(node), tree.after_nodes(node.repeat(3))
    assert 24 * 24 < len(alone.nodes) < tree._MOST_FROM_A_NODE
    assert np.array_equal(three.nodes, np.tile(alone.nodes, 3))


def test_the_work_follows_the_count(policy):
    views, work = with_a_choice(SolitaireRules(), 30), []
    for count in (1, DEFAULT_COUNT // 8, DEFAULT_COUNT):
        counting = Counting(policy.network)
        appraise(counting, views, candidates("solitaire", views), count)
        work.append(counting.asked / len(views))
        assert work[-1] < count + 10
    assert work[2] > 3 * work[1] > 9 * work[0]


def test_the_shipped_chances_match_the_search_beneath_them(policy):
    views = with_a_choice(SolitaireRules(), 300)
    choices = candidates("solitaire", views)
    chances = appraise(policy, views, choices, 300).chances
    highest, chosen = chances[choices.best(chances)], choices.best(policy.judge(views, choices)[0])
    assert np.abs(own_chances(policy, views) - highest).mean() < 0.005
    assert (highest - chances[chosen]).mean() < 0.005 * highest.mean()


def test_a_hint_corrects_the_chance_of_the_shipped_network():
    """It wins 7.18% of a million deals, and its raw chance at the first card is 6.5%."""
    views = [SolitaireGame(seed=seed).view() for seed in range(200)]
    hinted = kc_agents.advise("ppo", views[0]).moves[0].chance
    policy, batch = kc_agents.load("ppo", "solitaire"), np.concatenate([v.array for v in views])
    assert hinted == pytest.approx(own_chances(policy, batch)[0])
    assert policy.chances(batch).mean() < 0.067 < 0.069 < own_chances(policy, batch).mean() < 0.074
