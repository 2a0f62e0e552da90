"""Taking a move back, turns that end by themselves, and double clicks."""

import random
from dataclasses import replace

import pytest

from kc_env import CrossGame, IllegalMoveError, Record
from kc_play import seating
from kc_play.saves import Seat
from kc_play.settings import AUTO_END_PAUSES, Settings
from kc_play.snapshot import guest_snapshot, host_snapshot
from kc_play.terminal import surface
from piloting import at_table, click, in_event_loop, shown, until
from playing import (
    WORKED_EXAMPLE,
    advance,
    come_back,
    finish,
    last_record,
    library,
    run_play,
    sit,
    stored,
    until_own_turn,
)

STUCK = next(seed for seed in range(500) if len(CrossGame(seed=seed).legal_moves()) == 1)
"""A seed whose first turn has no move."""


def take_back(session):
    session.undo(session.table.revision)


def with_guest(record, **settings):
    seats = [Seat("guest", "Ben", secret="b"), Seat("here")]
    return library().create(Settings(**settings), seats, record)


def test_both_settings_are_off_until_chosen_and_then_stay():
    assert not (Settings().take_back or Settings().auto_end)
    session = sit(seed=STUCK)
    assert session.snapshot().auto_end is None
    advance(session, "end")
    again = come_back(take_back=True, auto_end=True)
    assert again.table.id == session.table.id and again.table.settings.take_back
    assert come_back(seed=STUCK).snapshot().auto_end == AUTO_END_PAUSES["normal"]


@pytest.mark.parametrize("draw", ["start", "end"])
def test_moves_go_back_to_the_start_of_the_turn_and_no_further(draw):
    session = sit(deck=WORKED_EXAMPLE, take_back=True, draw=draw)
    start = session.snapshot()
    advance(session, "QS NW")
    advance(session, "8H N")
    take_back(session)
    assert "You take back 8H from N." in session.snapshot().status
    take_back(session := come_back())
    assert session.snapshot().position == start.position and not session.snapshot().action("undo")
    advance(session, "QS NE")
    advance(session, "end")
    with pytest.raises(IllegalMoveError, match="Computer's turn"):
        take_back(session)
    until_own_turn(session)
    with pytest.raises(IllegalMoveError, match="no move of this turn"):
        take_back(session)


@pytest.mark.parametrize("choices", [{}, {"players": 3, "plays": "forced", "match": 25}])
def test_a_game_with_moves_taken_back_has_the_record_and_review_of_one_without(choices):
    chance, fickle = random.Random(0), sit(seed=7, take_back=True, **choices)
    while fickle.table.awaits:
        plays = [play for play in fickle.snapshot().legal if play.kind != "end"]
        if plays and len(fickle.snapshot().position.hand) > 1:
            advance(fickle, chance.choice(plays).text)
            take_back(fickle)
        advance(fickle)
    with pytest.raises(IllegalMoveError, match="game is over"):
        take_back(fickle)
    record = Record.load(last_record())
    finish(steady := sit(seed=7, **choices))
    assert record == steady.table.record()
    if not choices:
        assert fickle.review_job()() == steady.review_job()()


def test_others_never_see_a_card_that_is_taken_back():
    table = with_guest(CrossGame(deck=WORKED_EXAMPLE).record(), take_back=True)

    def others():
        seen = host_snapshot(table), guest_snapshot(table, None)
        return [replace(each, version=0, revision=0) for each in seen]

    before = others()
    for move in "QS NW", "8H N":
        table.move(0, move, table.revision)
        assert others() == before
    assert guest_snapshot(table, 0).position.piles["N"] == ("9S", "8H")
    for seat in 1, None:
        with pytest.raises(IllegalMoveError):
            table.undo(seat, table.revision)
    table.undo(0, table.revision)
    assert others() == before
    table.move(0, "end", table.revision)
    assert all("8H" not in repr(each) and "QS" in each.position.piles["NW"] for each in others())


def test_others_read_the_log_in_order_when_something_happens_after_an_open_move():
    table = with_guest(CrossGame(deck=WORKED_EXAMPLE).record(), take_back=True)
    table.move(0, "8H N", table.revision)
    table.mention("hint", 0)
    early = table.seen_by(1)[1]
    table.move(0, "end", table.revision)
    assert table.seen_by(1)[1][: len(early)] == early


def test_the_next_person_at_the_device_is_not_told_what_was_taken_back():
    session = sit(deck=WORKED_EXAMPLE, opponents=["human"], take_back=True)
    advance(session, "8H N")
    session.hint_job(session.table.revision)
    take_back(session)
    advance(session, "end")
    session.table.uncover(session.table.revision)
    for seen in session.snapshot(), come_back().snapshot():
        assert "8H" not in repr(seen)
        assert [event.text for event in seen.events][:2] == [
            "Player 1 took a hint.",
            "Player 1 plays nothing.",
        ]


@pytest.mark.parametrize("cause", ["switched off and on", "a stand-in moved"])
def test_a_move_that_others_have_seen_stays(cause):
    table = with_guest(CrossGame(deck=WORKED_EXAMPLE).record(), take_back=True)
    table.move(0, "8H N", table.revision)
    if cause == "a stand-in moved":
        table.away = frozenset([0])
        seating.change_seat(table, 0, "stand-in", "heuristic")
        table.apply(table.computer_job()())
        seating.welcome_back(table, 0)
    else:
        for is_on in False, True:
            library().change(table, {"take_back": is_on})
    assert "8H" in host_snapshot(table).position.piles["N"]
    with pytest.raises(IllegalMoveError, match="no move of this turn"):
        table.undo(0, table.revision)


def test_a_file_cannot_open_the_moves_of_an_earlier_turn(data_folder):
    advance(session := sit(seed=12, take_back=True), "end")
    path = data_folder / "tables" / f"{session.table.id}.json"
    assert stored(path)["open_moves"] == 0
    path.write_text(path.read_text().replace('"open_moves": 0', '"open_moves": 1'))
    assert "open_moves" in come_back().take_notices()[0]


def test_a_turn_waits_for_any_move_and_for_one_that_can_be_taken_back():
    session = sit(deck=WORKED_EXAMPLE, auto_end=True, take_back=True)
    while len(legal := session.snapshot().legal) > 1:
        assert session.snapshot().auto_end is None
        advance(session, legal[0].text)
    assert session.snapshot().auto_end is None
    session.change(take_back=False)
    assert session.snapshot().auto_end and "your turn ends" in session.snapshot().status


@pytest.mark.parametrize(("plays", "ends"), [("optional", False), ("forced", True)])
def test_among_people_a_turn_ends_by_itself_only_if_that_tells_them_nothing(plays, ends):
    table = with_guest(CrossGame(seed=STUCK, plays=plays).record(), auto_end=True, plays=plays)
    assert bool(guest_snapshot(table, 0).auto_end) == ends
    assert host_snapshot(table).auto_end is None


def test_line_by_line_a_turn_with_no_move_needs_no_line(monkeypatch, capsys):
    flags = ["--seed", STUCK, "--opponent", "easy"]
    assert "Computer ends" not in run_play(monkeypatch, capsys, flags)[1]
    out = run_play(monkeypatch, capsys, [*flags, "--auto-end"])[1]
    assert "so your turn ends.\nYou play nothing." in out


@in_event_loop
async def test_on_the_screen_a_ends_a_turn_with_no_move_and_b_allows_undo(monkeypatch):
    monkeypatch.setitem(AUTO_END_PAUSES, "normal", 0)
    session = sit(seed=STUCK)
    async with at_table(session) as pilot:
        await pilot.press("b", "a")
        await until(pilot, lambda: len(pilot.app.snapshot.legal) > 1)
        made = session.table.game.moves
        assert made[0].is_end
        await pilot.press("enter", "tab", "enter")
        await until(pilot, lambda: session.table.game.moves != made)
        await pilot.click("#undo")
        await shown(pilot, "You take back")
        assert session.table.game.moves == made and pilot.app.query_one("#more").region.right <= 80


@pytest.mark.parametrize(
    ("card", "seconds", "made"), [("8H", 3600, ["8H N"]), ("8H", 0, []), ("QS", 3600, [])]
)
@in_event_loop
async def test_a_double_click_plays_a_card_with_one_kind_of_place(monkeypatch, card, seconds, made):
    monkeypatch.setattr(surface, "DOUBLE_CLICK_SECONDS", seconds)
    session = sit(deck=WORKED_EXAMPLE)
    async with at_table(session) as pilot:
        await click(pilot, card, card)
        assert list(map(str, session.table.game.moves)) == made


def test_a_covered_hand_must_be_shown_before_its_move_is_taken_back():
    seats = [Seat("here"), Seat("here")]
    table = library().create(Settings(take_back=True), seats, CrossGame(seed=12).record())
    table.move(0, "3H N", table.revision)
    with pytest.raises(IllegalMoveError, match="only with its player's hand shown"):
        table.undo(table.host_seat, table.revision)
    table.uncover(table.revision)
    table.undo(table.host_seat, table.revision)
    assert not table.game.moves
