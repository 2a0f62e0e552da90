"""Nothing that an agent is given depends on a card that its seat has not seen."""

import random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import oracle
from kc_env.encodings.encoding import Encoding
from kc_env.kernels import streams
from tables import ALL_RULES, label, new_game, walk


def hidden_cards(model, seat):
    if isinstance(model, oracle.Solitaire):
        return [card for card in model.stock if card != model.shown]
    held = [card for other, hand in enumerate(model.hands) if other != seat for card in hand]
    # Under forced kings, a seat that ends its turn shows the table that it holds none.
    return [c for c in held + model.stock if model.kings == "optional" or not oracle.is_king(c)]


@pytest.mark.parametrize("rules", ALL_RULES, ids=label)
@settings(max_examples=3, deadline=None, derandomize=True, database=None)
@given(seed=st.integers(0, 2**32))
def test_redealing_the_hidden_cards_changes_no_view_observation_or_mask(rules, seed):
    game, chance = new_game(rules, seed=seed), random.Random(seed)
    encodings = [Encoding(rules.game, name) for name in ("compact", "cards")]
    for model in walk(game, seed):
        if game.moves and chance.random() > 0.15:
            continue
        seat = chance.randrange(rules.seats)
        hidden = hidden_cards(model, seat)
        swapped = dict(zip(hidden, chance.sample(hidden, len(hidden)), strict=True))
        twin = new_game(rules, deck=[swapped.get(card, card) for card in game.deck])
        for move in game.moves:
            twin.play(move)
        view, other = game.view(seat), twin.view(seat)
        assert view.array.tobytes() == other.array.tobytes()
        for encoding in encodings:
            assert all(map(np.array_equal, *map(encoding.observe, (view.array, other.array))))


def test_neighbouring_seeds_put_every_card_in_every_place_equally_often():
    decks = np.zeros((10_400, 52), np.int8)
    for seed, deck in enumerate(decks):
        streams.shuffle(deck, np.uint64(seed))
    counts = np.array([np.bincount(place, minlength=52) for place in decks.T])
    chi_square, freedom = ((counts - 200) ** 2 / 200).sum() * 51 / 52, 51**2
    assert abs(chi_square - freedom) < 4 * np.sqrt(2 * freedom)
