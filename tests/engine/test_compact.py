"""`compact` loses nothing but its symmetries: suit within a colour, and which pile or slot.

A *shape* is a position with those folded away. Each test reads the shape back out of the
observation, so equal observations mean equal shapes, and checks that actions and the shapes that
moves lead to match one for one.
"""

import random
from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import oracle
from kc_env.encodings.encoding import Encoding
from layouts import after, crowded, view_of
from tables import ALL_RULES, label, new_game, walk

COMPACT = {game: Encoding(game, "compact") for game in ("cross", "solitaire")}
ZONES = "JQK."


def kinds(cards):
    return [2 * (oracle.rank(card) - 1) + (not oracle.is_black(card)) for card in cards]


def shape(model):
    if isinstance(model, oracle.Solitaire):
        cards = model.board.items()
        return sorted((oracle.MARKS[slot], oracle.rank(card)) for slot, card in cards if card)
    runs = [
        sorted(kinds(model.piles[name]) for name in names if model.piles[name])
        for names in (oracle.CORNERS, oracle.SIDES)
    ]
    return [sorted(kinds(model.hand)), *runs]


def fields(view):
    encoding = COMPACT[view.game]
    stops = np.cumsum([field.size for field in encoding.fields])
    parts = np.split(encoding.observe(view.array)[0][0].astype(int), stops[:-1])
    return {field.name: part for field, part in zip(encoding.fields, parts, strict=True)}


def each(counts):
    return np.repeat(np.arange(len(counts)), counts).tolist()


def read_cross(seen):
    corners = []
    for top in each(seen["corner_tops"]):
        corners.append([top])
        while corners[-1][0] < 24:
            corners[-1].insert(0, corners[-1][0] + 2 ^ 1)
    sides = []
    for king in (24, 25):
        kind, unfinished = king, []
        while kind >= 0:
            unfinished += [[] for _ in range(seen["side_firsts"][kind])]
            for run in unfinished:
                run.append(kind)
            for _ in range(seen["side_tops"][kind]):
                sides.append(unfinished.pop(-1 if seen["nested"][kind] else 0))
            kind = kind - 2 ^ 1
    return [each(seen["hand"]), sorted(corners), sorted(sides)]


def count(entries):
    return 5 * entries[:10].sum() + entries[10:].sum()


def check_observation(view, model):
    seen = fields(view)
    if view.game == "solitaire":
        board = [(ZONES[entry // 13], entry % 13 + 1) for entry in each(seen["zones"])]
        assert sorted(board) == shape(model)
        assert seen["to_come"].tolist() == list(view.to_come.values())
        assert each(seen["shown"]) == [oracle.rank(card) - 1 for card in [model.shown] if card]
        flags = [view.is_removing, model.win == "faces", model.removal == "optional"]
        assert [seen[name][0] for name in ("removing", "win", "removal")] == flags
        return
    assert read_cross(seen) == shape(model)
    assert Counter(each(seen["unseen"])) == Counter(kinds(view.unseen))
    sizes = [*np.roll(view.hand_sizes, -view.seat), 0, 0][:4]
    assert list(map(count, seen["hand_sizes"].reshape(4, -1))) == sizes
    assert (count(seen["stock"]), seen["idle"].sum()) == (view.stock_size, view.idle_turns)
    assert each(seen["players"]) == [model.players - 2]
    flags = [model.acted, model.draw == "end", model.kings == "forced"]
    assert [seen[name][0] for name in ("has_played", "draw", "kings")] == flags


def check_actions(view, model):
    """Return the actions, once each is known to stand for one shape that no other reaches."""
    encoding, pairs = COMPACT[view.game], set()
    for move in model.legal_moves():
        reached = "end" if move == "end" else str(shape(after(model, move)))
        pairs.add((encoding.move_to_action(view, move), reached))
    actions = np.flatnonzero(encoding.observe(view.array)[1]).tolist()
    assert sorted(action for action, _ in pairs) == actions
    assert len({reached for _, reached in pairs}) == len(actions)
    for action in actions:
        assert encoding.move_to_action(view, encoding.action_to_move(view, action)) == action
    return actions


@pytest.mark.parametrize("rules", [*ALL_RULES[::5], ALL_RULES[12]], ids=label)
@settings(max_examples=3, deadline=None, derandomize=True, database=None)
@given(seed=st.integers(0, 2**32))
def test_in_play(rules, seed):
    game = new_game(rules, seed=seed)
    for model in walk(game, seed):
        if not model.over:
            check_observation(game.view(), model)
            check_actions(game.view(), model)


def test_among_piles_that_look_alike():
    chance, ways, nested = random.Random(0), set(), 0
    for _ in range(20_000):
        model = crowded(chance, 3)
        view = view_of(model)
        check_observation(view, model)
        ways |= {action % 10 for action in check_actions(view, model)}
        nested += fields(view)["nested"].any()
        if len(ways) == 10 and nested > 20:
            return
    pytest.fail(f"the positions used only the ways {ways}")


@pytest.mark.parametrize("rules", [ALL_RULES[0], ALL_RULES[12]], ids=label)
def test_suits_within_a_colour_do_not_show(rules):
    other_suit = str.maketrans("SCHD", "CSDH")
    game = new_game(rules, seed=1)
    views = [game.view() for _ in walk(game, 1)]
    twin = new_game(rules, deck=" ".join(game.deck).translate(other_suit))
    for view, move in zip(views, game.moves, strict=False):
        observe = COMPACT[rules.game].observe
        assert all(map(np.array_equal, observe(view.array), observe(twin.view().array)))
        card = getattr(move, "card", None)
        twin.play(f"{card.translate(other_suit)} {move.target}" if card else move)
