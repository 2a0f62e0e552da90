"""The tables, drawn without an app."""

import re
from dataclasses import replace
from itertools import combinations

import pytest
from textual.geometry import Region, Size

from kc_env.core.cards import CARD_NAMES, is_red
from kc_play.terminal import cards
from kc_play.terminal.canvas import Canvas
from kc_play.terminal.cards import Frame
from kc_play.terminal.look import Look
from kc_play.terminal.review import SURFACES
from playing import advance, own_view, sit

LOOKS = [Look(colour, ascii_only) for colour in (True, False) for ascii_only in (False, True)]
AT_80_BY_24 = Size(80, 21)


def text_in(canvas, region):
    return [canvas.strip(y).text[region.x : region.right] for y in region.line_range]


def painted(snapshot, size, look):
    canvas = Canvas(size, look)
    log = SURFACES[snapshot.game](snapshot, None, None).paint(canvas, 24 if size.width >= 72 else 0)
    return canvas, log


def holding(count):
    """A snapshot whose hand has been swollen to this many cards."""
    session = sit(seed=7, players=4, match=25)
    snapshot, view = session.snapshot(), own_view(session)
    return replace(
        snapshot, position=replace(snapshot.position, hand=(view.hand + view.unseen)[:count])
    )


@pytest.mark.parametrize("look", LOOKS, ids=repr)
def test_every_card_of_a_25_card_hand_can_be_read_at_80_by_24(look):
    snapshot = holding(25)
    canvas, _ = painted(snapshot, AT_80_BY_24, look)
    assert len(snapshot.position.hand) == 25
    for card in snapshot.position.hand:
        shown = "".join(text_in(canvas, canvas.spots[card]))
        assert card[:-1] in shown and look.suit(card) in shown


@pytest.mark.parametrize(
    "size", [AT_80_BY_24, Size(100, 31), Size(160, 45), Size(300, 22)], ids=str
)
def test_spots_lie_inside_the_window_and_apart(size):
    long_piles = sit(seed=7)
    while own_view(long_piles).stock_size:
        advance(long_piles, "end")
    assert max(map(len, own_view(long_piles).piles.values())) > 8
    for snapshot in (holding(25), long_piles.snapshot(), sit(seed=1, game="solitaire").snapshot()):
        canvas, log = painted(snapshot, size, Look())
        regions = [*canvas.spots.values(), log]
        assert all(region in size.region for region in regions)
        assert not any(one.overlaps(other) for one, other in combinations(regions, 2))


def test_four_seats_say_that_their_numbers_are_cards():
    canvas, _ = painted(sit(seed=7, players=4, match=25).snapshot(), AT_80_BY_24, Look())
    assert canvas.strip(0).text.count(" cards") == 4


@pytest.mark.parametrize(("players", "width"), [(2, 80), (2, 50), (3, 80)])
def test_a_seat_counts_one_point_as_one_and_does_not_name_a_levels_agent(players, width):
    snapshot = sit(seed=7, players=players, match=25, opponents=["hard"]).snapshot()
    scored = tuple(replace(player, points=1) for player in snapshot.players)
    canvas, _ = painted(replace(snapshot, players=scored), Size(width, 21), Look())
    assert len(re.findall(r", 1 (point|pt) ", canvas.strip(0).text)) == players
    assert "ppo" not in canvas.strip(0).text


def test_no_window_is_too_small_to_draw_in():
    for snapshot in (holding(25), sit(seed=1, game="solitaire").snapshot()):
        for size in (Size(0, 0), Size(1, 1), Size(20, 6), Size(200, 2), Size(3, 90)):
            canvas, _ = painted(snapshot, size, Look())
            assert all(len(canvas.strip(y).text) == size.width for y in range(size.height))


@pytest.mark.parametrize("is_ascii", [False, True])
@pytest.mark.parametrize("rows", [5, 7, 10])
@pytest.mark.parametrize("is_covered", [False, True])
def test_without_colour_a_card_says_whether_it_is_red(is_ascii, rows, is_covered):
    size = cards.card_size(99, rows)
    for card in CARD_NAMES:
        canvas = Canvas(size, Look(False, is_ascii))
        cards.draw_card(canvas, Region(0, 0, *size), card, is_covered=is_covered)
        shown = "".join(text_in(canvas, size.region))
        assert ("r" in shown, "b" in shown) == (is_red(card), not is_red(card))
        assert shown.isascii() == is_ascii


@pytest.mark.parametrize("is_ascii", [False, True])
def test_without_colour_every_outline_of_a_card_has_its_own_shape(is_ascii):
    frames, shapes = set(Frame) - {Frame.EMPTY}, set()
    for frame in frames:
        canvas = Canvas(Size(7, 5), Look(False, is_ascii))
        cards.draw_card(canvas, Region(0, 0, 7, 5), "QS", frame)
        shapes.add(canvas.strip(0).text)
    assert len(shapes) == len(frames)


@pytest.mark.parametrize(
    ("variables", "expected"),
    [
        ({}, Look()),
        ({"NO_COLOR": ""}, Look()),
        ({"NO_COLOR": "1"}, Look(has_colour=False)),
        ({"LC_ALL": "C"}, Look(is_ascii=True)),
        ({"TERM": "linux"}, Look(is_ascii=True)),
    ],
)
def test_the_look_follows_the_terminal(monkeypatch, variables, expected):
    for name in ("NO_COLOR", "LC_ALL", "LC_CTYPE", "TERM"):
        monkeypatch.delenv(name, raising=False)
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    assert Look.of_terminal() == expected
