"""Made-up positions of the cross game, crowded into a few ranks so that piles often look alike."""

import copy

import numpy as np

import oracle
from kc_env import CrossView
from kc_env.core.cards import CARD_NUMBERS
from kc_env.cross.rules import PILE_NAMES, VIEW


def crowded(rng, hand_size):
    """An oracle whose hand and piles are drawn from five to eight neighbouring ranks."""
    width = rng.randint(5, 8)
    high = min(13, rng.randint(width, 15))
    cards = [card for card in oracle.DECK if high - width < oracle.rank(card) <= high]
    rng.shuffle(cards)
    model = oracle.Cross(oracle.DECK)
    model.hands[0], cards = cards[:hand_size], cards[hand_size:]
    for place in rng.sample(list(model.piles), 8):
        pile = model.piles[place] = []
        is_side = place in oracle.SIDES
        for _ in range(rng.choice((0, 1, 1, 1, 1, 2, 2, 2, 3, 4, 5))):
            suitable = (
                card
                for card in cards
                if (oracle.fits(card, pile) if pile else is_side or oracle.is_king(card))
            )
            if card := next(suitable, None):
                cards.remove(card)
                pile.append(card)
    return model


def after(model, move):
    """A new oracle, one move on. A plain deep copy would take most of the tests' time."""
    twin = copy.copy(model)
    vars(twin).update({name: copy.copy(value) for name, value in vars(model).items()})
    if isinstance(model, oracle.Cross):
        twin.hands = [list(hand) for hand in model.hands]
        twin.piles = {name: list(pile) for name, pile in model.piles.items()}
    twin.play(move)
    return twin


def card_set(cards):
    return sum(1 << CARD_NUMBERS[card] for card in cards)


def view_of(model):
    """Seat 0's view of an oracle for two players."""
    array = np.zeros(1, VIEW)
    array["players"] = 2
    array["hand"] = card_set(model.hands[0])
    array["hand_sizes"][0, :2] = [len(hand) for hand in model.hands]
    array["piles"] = [card_set(model.piles[name]) for name in PILE_NAMES]
    array["stock"] = 52 - sum(map(len, [*model.hands[:2], *model.piles.values()]))
    return CrossView._trusted(array)  # a made-up layout need not be one that a game can reach
