"""In the terminal, a press counts once, and only on the position that the player has seen."""

import time

import pytest
from textual import events

from kc_env import SolitaireGame
from kc_play.terminal import repeats
from kc_play.terminal.repeats import Repeats, Verdict
from piloting import at_table, centre, in_event_loop, status, until, until_my_turn
from playing import WORKED_EXAMPLE, advance, come_back, hint_of, own_view, sit

TIMES = {name: getattr(repeats, name) for name in ("DOUBLE_SECONDS", "FIRST_REPEAT_SECONDS")}


@pytest.fixture(autouse=True)
def real_times(no_pauses, monkeypatch):
    for name, seconds in TIMES.items():
        monkeypatch.setattr(repeats, name, seconds)


async def send(pilot, event, at):
    """Give the app an event as the terminal would have, at this time."""
    event.time = at
    pilot.app.post_message(event)
    await pilot.pause()


async def hold(pilot, key, delay, monkeypatch):
    monkeypatch.setattr(repeats, "REPEAT_SECONDS", 3600)  # the test's clock is not the real one
    start = time.monotonic() + 10
    for at in (0, *(delay + 0.04 * repeat for repeat in range(12))):
        await send(pilot, events.Key(key, None), start + at)
        await until_my_turn(pilot)


async def click_at(pilot, spot, at):
    x, y = centre(pilot, spot) + pilot.app.area.region.offset
    for kind in events.MouseDown, events.MouseUp:
        await send(pilot, kind(None, x, y, 0, 0, 1, False, False, False), at)


@pytest.mark.parametrize("delay", [0.25, 0.66])
@pytest.mark.parametrize(
    ("key", "choices"), [("e", {}), ("enter", {"game": "solitaire"})], ids=["end", "place"]
)
@in_event_loop
async def test_a_held_key_makes_one_move(monkeypatch, key, choices, delay):
    session = sit(seed=12, **choices)
    async with at_table(session) as pilot:
        await hold(pilot, key, delay, monkeypatch)
    assert sum(event.player == 0 for event in session.snapshot().events) == 1


@in_event_loop
async def test_a_held_n_deals_once(monkeypatch):
    session = sit(seed=12)
    async with at_table(session) as pilot:
        await hold(pilot, "n", 0.5, monkeypatch)
    assert session.library.listings()[1] == 2


@in_event_loop
async def test_presses_at_a_steady_pace_all_count():
    session = sit(seed=12, game="solitaire")
    async with at_table(session) as pilot:
        start = time.monotonic() + 10
        for count in range(1, 4):
            await send(pilot, events.Key("enter", None), start + 0.4 * count)
            await until(pilot, lambda count=count: len(session.table.game.moves) == count)


def test_a_key_pressed_as_the_turn_arrives_is_ignored():
    presses = Repeats()
    presses.note_new_turn(100)
    assert presses.judge("e", 100.1) == Verdict.IGNORE
    assert presses.judge("right", 100.2, can_move=False) == Verdict.ACT
    assert presses.judge("e", 100.5) == Verdict.ACT


def at_the_last_ten():
    """A session whose only move removes a ten, and the ten's slot, which takes the next card."""
    for seed in range(500):
        game = SolitaireGame(seed=seed)
        while moves := game.legal_moves():
            slots = moves[0].slots
            is_last_ten = len(moves) == len(slots) == 1 and moves[0].is_removal
            game.play(moves[0])
            if is_last_ten and slots[0] in map(str, game.legal_moves()):
                session = sit(seed=seed, game="solitaire")
                for move in game.moves[:-1]:
                    advance(session, move)
                return session, slots[0]
    raise AssertionError("no deal has such a ten")


@pytest.mark.parametrize(("gap", "made"), [(0.15, 1), (0.6, 2)])
@in_event_loop
async def test_a_double_click_on_the_last_ten_does_not_place_the_next_card(gap, made):
    session, slot = at_the_last_ten()
    before, start = len(session.table.game.moves), time.monotonic() + 10
    async with at_table(session) as pilot:
        await click_at(pilot, slot, start)
        await until(pilot, lambda: len(session.table.game.moves) > before)
        await click_at(pilot, slot, start + gap)
        await pilot.pause()
    assert len(session.table.game.moves) == before + made


@in_event_loop
async def test_a_ten_that_is_dragged_off_the_board_goes():
    session, slot = at_the_last_ten()
    async with at_table(session) as pilot:
        await pilot.mouse_down(pilot.app.area, centre(pilot, slot))
        await pilot.mouse_up(pilot.app.area, (0, 0))
    assert session.table.record().moves[-1] == f"remove {slot}"


@in_event_loop
async def test_a_click_that_began_on_an_earlier_position_does_not_count():
    session = sit(seed=12, game="solitaire")
    async with at_table(session) as pilot:
        await pilot.mouse_down(pilot.app.area, centre(pilot, "a1"))
        elsewhere = come_back(resume=session.table.id)
        advance(elsewhere, "b2")
        await until(pilot, lambda: pilot.app.snapshot.revision == elsewhere.table.revision)
        assert "a1" in map(str, own_view(session).legal_moves())
        await pilot.mouse_up(pilot.app.area, centre(pilot, "a1"))
    assert session.table.record().moves == ("b2",)


@pytest.mark.parametrize("presses", [1, 2])
@pytest.mark.parametrize(
    ("giver", "kind"), [("heuristic", "card"), ("heuristic", "pile"), ("patient", "end")]
)
@in_event_loop
async def test_enter_after_a_hint_makes_the_hinted_move_and_no_other(giver, kind, presses):
    sessions = (sit(seed=seed, hints=giver) for seed in range(200))
    session = next(
        s for s in sessions if hint_of(s).play.kind == kind and len(s.snapshot().legal) > 2
    )
    hinted = hint_of(session).play
    async with at_table(session) as pilot:
        await pilot.press("h")
        await until(pilot, lambda: "Hint" in status(pilot))
        start = time.monotonic() + 10
        for press in range(presses):
            await send(pilot, events.Key("enter", None), start + 0.15 * press)
        await until(pilot, lambda: session.table.game.moves)
    assert [event.play for event in session.snapshot().events if event.player == 0] == [hinted]


@in_event_loop
async def test_a_pile_that_cannot_move_gives_the_rule():
    async with at_table(sit(deck=WORKED_EXAMPLE)) as pilot:
        await pilot.click(pilot.app.area, centre(pilot, "N"))
        assert "Pile N cannot move: its first card, 9♠, needs a red 10." in status(pilot)
