"""What the engine tests share: every set of rules, stacked decks, and games beside their oracle."""

import random
from dataclasses import asdict
from itertools import product

import numpy as np

import oracle
from kc_env import SolitaireGame
from kc_env.catalog import spec
from kc_env.cross.options import DRAW, CrossRules
from kc_env.solitaire.view import SolitaireRules

CROSS_RULES = [
    CrossRules(*options) for options in product((2, 3, 4), ("start", "end"), ("optional", "forced"))
]
# Apart from the others, over which the golden files run.
FORCED_PLAYS = [CrossRules(players, draw, plays="forced") for players in (2, 3, 4) for draw in DRAW]
SMALL_RULES = [
    *(CrossRules.from_options({"size": size}) for size in ("tiny", "small", "medium", "large")),
    CrossRules(draw="end", ranks=4, suits=4, hand_size=3, sides=2),
    CrossRules(3, kings="forced", ranks=9, suits=2, hand_size=3, sides=3),
    CrossRules(4, "end", plays="forced", ranks=6, hand_size=2, sides=1),
    CrossRules(plays="forced", ranks=5, suits=2, hand_size=2, sides=4),
    CrossRules(hand_size=1, sides=1),
    CrossRules(4, hand_size=11),
]
SOLITAIRE_RULES = [
    SolitaireRules(*options) for options in product(("clear", "faces"), ("all", "optional"))
]
ALL_RULES = CROSS_RULES + SOLITAIRE_RULES


def label(rules):
    return "-".join([rules.game, *map(str, rules.to_dict().values())])


def new_game(rules, **deal):
    return spec(rules.game).game(**asdict(rules), **deal)


def new_oracle(game):
    kind = oracle.Cross if game.name == "cross" else oracle.Solitaire
    return kind(game.deck, **asdict(game.rules))


def stacked(top):
    """A deck that starts with these cards, and goes on from the lowest of the rest."""
    cards = top.split()
    return cards + [card for card in oracle.DECK if card not in cards]


def full_board(top, **rules):
    """A solitaire whose first sixteen cards, none of them a face card, lie in reading order."""
    game = SolitaireGame(deck=stacked(top), **rules)
    for slot in oracle.SLOTS:
        game.play(slot)
    return game


def pick(chance, choices):
    """Like `chance.choice`, through the one method that Python promises never to change."""
    return choices[int(chance.random() * len(choices))]


def _cross_move(model, chance, passing):
    moves = sorted(model.legal_moves())
    if "end" in moves and chance.random() < passing:
        return "end"
    return pick(chance, moves)


def _solitaire_move(model, chance, careful):
    """A careful player looks at the stock, and fills the slots that no face card needs soon."""
    moves = sorted(model.legal_moves())
    if careful and "end" in moves and chance.random() < 0.8:
        moves.remove("end")
    if careful and not model.removing:
        coming = [card[0] for card in model.stock[1:] if oracle.is_face(card)]
        free = [oracle.MARKS[slot] for slot, card in model.board.items() if not card]

        def need(slot):
            mark = oracle.MARKS[slot]
            turns = [turn for turn, face in enumerate(coming) if face == mark]
            return -turns[free.count(mark) - 1] if len(turns) >= free.count(mark) else -99

        moves = [slot for slot in moves if need(slot) == min(map(need, moves))]
    return pick(chance, moves)


def walk(game, seed):
    """Play `game` to its end, and yield its oracle at every position, the last included.

    The seed also picks a style. Uniform play alone would seldom block a cross game, grow a large
    hand or win a solitaire.
    """
    model, chance = new_oracle(game), random.Random(seed)
    while True:
        yield model
        if model.over:
            return
        if game.name == "cross":
            move = _cross_move(model, chance, passing=(0, 0.4, 0.9)[seed % 3])
        else:
            move = _solitaire_move(model, chance, careful=seed % 3 > 0)
        game.play(move)
        model.play(move)


def live_views(rule_sets, seeds):
    """Every view of the seat to move in a walk of each set of rules from each seed, as a batch."""
    views = []
    for rules, seed in product(rule_sets, seeds):
        game = new_game(rules, seed=seed)
        views += [game.view().array for _ in walk(game, seed) if not game.outcome]
    return np.concatenate(views)
