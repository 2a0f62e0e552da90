"""Every position of a game reads back, and a garbled one is the same view or is refused."""

import random
from contextlib import suppress
from dataclasses import replace

import pytest

from fuzzing import typed
from kc_env import CrossGame, FormatError, parse_position
from kc_env.core.cards import NO_CARD
from tables import CROSS_RULES, SOLITAIRE_RULES, label, new_game, walk

RULES = [*CROSS_RULES, *(replace(rules, plays="forced") for rules in CROSS_RULES[::2])]
RULES += SOLITAIRE_RULES * 2
LABELS = ["note", "top right", "taken out", "my thoughts on it", "Bob", "variant", "игра", "Game 3"]
NOISE = ["z", "?", "~", "é", "%", " or ", " not ", " (maybe) "]  # part of no card, count or label


def moments(rules, seed, every):
    """A game at some of its moves, among them the first few, where the counts are tightest."""
    in_a_match = rules.game == "cross" and seed % 2
    match = {"scores": (3, 20, 0, 7)[: rules.seats], "target": 30} if in_a_match else {}
    game = new_game(rules, seed=seed, **match)
    for _ in walk(game, seed):
        if not game.outcome and (len(game.moves) < 4 or len(game.moves) % every == 0):
            yield game


def as_typed(view):
    """A view less what nobody types: the seat's number, and which card was drawn."""
    array = view.array.copy()
    if view.game == "cross":
        players = view.rules.players
        for field in ("hand_sizes", "scores"):
            by_seat = array[field][0, :players].tolist()
            array[field][0, :players] = by_seat[view.seat :] + by_seat[: view.seat]
        array["seat"], array["turn"], array["drawn"] = 0, 0, NO_CARD
    return type(view)(array)


def garbled(line, rng):
    """A line under another label, or with noise in it, or with a character that became noise."""
    value = line.partition(": ")[2]
    if value and rng.random() < 0.4:
        return rng.choice(LABELS) + rng.choice([": ", ",", " ", "="]) + value
    place = rng.randrange(len(line))
    return line[:place] + rng.choice(NOISE) + line[place + rng.randrange(2) :]


@pytest.mark.parametrize(("seed", "rules"), list(enumerate(RULES)), ids=map(label, RULES))
def test_any_position_of_a_game_reads_back_as_its_seat_saw_it(seed, rules):
    for game in moments(rules, seed, every=2):
        assert parse_position(typed(game)) == as_typed(game.view()), typed(game)


@pytest.mark.parametrize("players", [2, 3, 4])
def test_a_view_as_it_prints_itself_reads_back(players):
    game = CrossGame(players, seed=2, scores=(3, 20, 0, 7)[:players])
    printed = [str(game.view()) for _ in walk(game, seed=2) if not game.outcome]
    assert any("idle turns" in text for text in printed)
    for text in printed:
        assert str(parse_position(text)) == text


@pytest.mark.parametrize("rules", [{}, {"draw": "end", "kings": "forced"}, {"plays": "forced"}])
def test_a_printed_view_keeps_its_rules_and_how_far_the_turn_has_come(rules):
    game = CrossGame(seed=2, **rules)
    for view in [game.view() for _ in walk(game, seed=2) if not game.outcome][::3]:
        added = "".join(f"\n{rule}: {value}" for rule, value in rules.items())
        for text in (str(view), f"{view}{added}"):  # a rule may be repeated
            assert as_typed(parse_position(text)) == as_typed(view)


@pytest.mark.parametrize(("seed", "rules"), list(enumerate(RULES)), ids=map(label, RULES))
def test_a_garbled_line_never_gives_another_view(seed, rules):
    rng = random.Random(seed)
    for game in moments(rules, seed, every=30):
        lines, view = typed(game).splitlines(), as_typed(game.view())
        for number, line in enumerate(lines):
            others = lines[:number] + lines[number + 1 :]
            others.insert(rng.choice([0, 0, number]), garbled(line, rng))  # a title's place
            with suppress(FormatError):
                assert parse_position("\n".join(others)) == view, others
