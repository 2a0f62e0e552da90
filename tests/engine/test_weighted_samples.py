"""`view.sample` with known hands or a belief."""

import pickle
from collections import Counter
from itertools import combinations
from math import prod

import numpy as np
import pytest
from scipy.stats import chisquare

from kc_env import CrossGame, NotationError, OptionError
from kc_env.core.cards import CARD_NAMES


def played(players, moves, **rules):
    game = CrossGame(players, seed=3, **rules)
    for _ in range(moves):
        game.play(game.legal_moves()[-1])
    return game


@pytest.mark.parametrize("plays", ["optional", "forced"])
def test_known_cards_are_in_their_hands_and_the_rest_vary(plays):
    game = played(4, 14, plays=plays)
    view = game.view()
    whole, part = ((view.seat + ahead) % 4 for ahead in (1, 2))
    hands = {whole: game.view(whole).hand, part: " ".join(game.view(part).hand[:1]).lower()}
    samples = [view.sample(seed, hands=hands) for seed in range(20)]
    for sample in samples:
        assert sample.view(view.seat) == view and sample.view(whole).hand == hands[whole]
        assert set(game.view(part).hand[:1]) <= set(sample.view(part).hand)
    assert len({sample.view(part).hand for sample in samples}) > 10


def test_a_deal_is_as_likely_as_the_product_of_its_weights():
    view = CrossGame(3, seed=1, ranks=5, suits=2, hand_size=2, sides=1).view()
    a, b, c, *_ = unseen = view.unseen
    belief = {1: {a: 4, b: 0.3}, 2: {a: 2, c: 0}}
    odds = {
        (one, two): prod(belief[1].get(card, 1) for card in one)
        * prod(belief[2].get(card, 1) for card in two)
        for one in combinations(unseen, 2)
        for two in combinations([card for card in unseen if card not in one], 2)
    }
    possible = {deal: weight for deal, weight in odds.items() if weight}
    samples = (view.sample(seed, belief=belief) for seed in range(4000))
    seen = Counter((game.view(1).hand, game.view(2).hand) for game in samples)
    assert len(odds) > len(possible) > 10 and seen.keys() <= possible.keys()
    expected = 4000 * np.array(list(possible.values())) / sum(possible.values())
    assert chisquare([seen[deal] for deal in possible], expected).pvalue > 0.001


def test_a_belief_may_be_an_array_and_a_neutral_one_changes_nothing():
    view = played(3, 9).view()
    other, card = (view.seat + 1) % 3, view.unseen[0]
    table = np.ones((3, 52))
    assert view.sample(5, belief=table).view(other) == view.sample(5).view(other)
    table[other, CARD_NAMES.index(card)] = 1e6
    by_name = view.sample(5, belief={other: {card: 1e6}})
    assert view.sample(5, belief=table).view(other) == by_name.view(other)
    assert card in by_name.view(other).hand
    assert pickle.loads(pickle.dumps(by_name)).view(other) == by_name.view(other)


def test_a_belief_may_be_a_networks_output():
    torch, view = pytest.importorskip("torch"), played(3, 9).view()
    table = torch.linspace(0.1, 9, 3 * 52, requires_grad=True).reshape(3, 52)
    one, other = (view.sample(5, belief=each) for each in (table, table.detach().numpy()))
    assert [one.view(seat) for seat in range(3)] == [other.view(seat) for seat in range(3)]


def test_a_belief_never_overrides_what_forced_plays_rule_out():
    game = CrossGame(seed=0, plays="forced")
    while not game.play(game.legal_moves()[0]).is_end:
        pass
    view = game.view()
    other = 1 - view.seat
    possible = {card for seed in range(300) for card in view.sample(seed).view(other).hand}
    ruled_out = set(view.unseen) - possible
    belief = {other: dict.fromkeys(ruled_out, 1e9)}
    assert ruled_out
    assert all(set(view.sample(s, belief=belief).view(other).hand) <= possible for s in range(20))
    with pytest.raises(OptionError, match="no deal fits"):
        view.sample(hands={other: [min(ruled_out)]})


def test_what_cannot_be_is_refused_with_its_cause():
    view = CrossGame(3, seed=1).view()
    card = view.unseen[0]
    for given, cause in [
        ({"hands": {1: view.hand[:1]}}, "cannot hold"),
        ({"hands": {0: [card]}}, "cannot hold"),
        ({"hands": {1: view.unseen[:8]}}, "no deal fits"),
        ({"hands": {1: [card], 2: [card]}}, "no deal fits"),
        ({"hands": {3: [card]}}, "a seat of hands"),
        ({"hands": [card]}, "dictionary by seat"),
        ({"hands": {1: 5}}, "must be cards"),
        ({"belief": {1: {card: -1}}}, "weights of 0 or more"),
        ({"belief": {1: {card: float("nan")}}}, "weights of 0 or more"),
        ({"belief": {1: [1, 2]}}, "list of 52"),
        ({"belief": np.ones((2, 52))}, "a row for each of the 3 seats"),
        ({"belief": {1: [0] * 52}}, "no deal fits"),
    ]:
        with pytest.raises(OptionError, match=cause):
            view.sample(**given)
    with pytest.raises(NotationError):
        view.sample(hands={1: "1X"})
