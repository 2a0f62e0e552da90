"""The full-screen game, played through Textual's pilot."""

from dataclasses import replace

import pytest

import kc_agents
from kc_env import CrossGame
from kc_play.picks import SHOWN
from kc_play.settings import Settings
from kc_play.storage import Storage
from kc_play.terminal import app as app_module
from kc_play.terminal import look
from piloting import (
    at_table,
    click,
    drag,
    gated,
    in_event_loop,
    key_to,
    outlined,
    screen_text,
    shown,
    status,
    until,
    until_my_turn,
    until_page,
)
from playing import WORKED_EXAMPLE, agents, come_back, finish, hint_of, own_view, sit, won_solitaire

HEURISTIC = kc_agents.load("heuristic")


async def cross_by_keys(pilot, move):
    if move.is_end:
        await pilot.press("e")
        return
    await pilot.press("left")  # from a pile, back to the hand
    await key_to(pilot, move.card or move.source, "right" if move.card else "tab")
    await key_to(pilot, move.target, "tab")


async def cross_by_mouse(pilot, move):
    if move.is_end:
        await pilot.click("#end_turn")
        return
    gesture = drag if len(pilot.app.session.table.game.moves) % 3 == 0 else click
    await gesture(pilot, move.card or move.source, move.target)


async def solitaire_by_keys(pilot, move):
    for slot in move.slots:
        if pilot.app.surface.cursor[1] != slot[1] and move.is_removal:
            await key_to(pilot, slot, "tab")
            continue
        while pilot.app.surface.cursor[1] != slot[1]:
            await pilot.press("down" if pilot.app.surface.cursor[1] < slot[1] else "up")
        await key_to(pilot, slot, "right" if pilot.app.surface.cursor < slot else "left")


async def solitaire_by_mouse(pilot, move):
    style = len(pilot.app.session.table.game.moves) % 3
    spots = move.slots if move.is_removal or style == 2 else (SHOWN, *move.slots)
    await (drag if style == 0 and len(spots) == 2 else click)(pilot, *spots)


@pytest.mark.parametrize("make", [cross_by_keys, cross_by_mouse])
@in_event_loop
async def test_the_worked_example_is_played_to_its_end(make):
    expected = CrossGame(deck=WORKED_EXAMPLE)
    while not expected.outcome:
        expected.play(HEURISTIC.choose(expected.view()))
    session = sit(deck=WORKED_EXAMPLE)
    async with at_table(session) as pilot:
        while not session.table.game.outcome:
            move, made = HEURISTIC.choose(own_view(session)), len(session.table.game.moves)
            await make(pilot, move)
            assert session.table.game.moves[made] == move
            await until_my_turn(pilot)
        await until_page(pilot)
        assert session.table.game.moves == expected.moves
        await shown(pilot, "by going out")
        await (pilot.press("n") if make is cross_by_keys else pilot.click("#offer_new_game"))
        await until(pilot, lambda: not session.table.game.outcome)
        await shown(pilot, f"Easy: won {int(0 in expected.outcome.winners)} of 1")


@pytest.mark.parametrize("make", [solitaire_by_keys, solitaire_by_mouse])
@in_event_loop
async def test_a_solitaire_is_won(make):
    won = won_solitaire()
    session = sit(seed=won.seed, game="solitaire")
    async with at_table(session) as pilot:
        for number, move in enumerate(won.moves, start=1):
            await make(pilot, move)
            assert session.table.game.moves == won.moves[:number]
        await until_page(pilot)
        await shown(pilot, "You win in 74 moves")


@in_event_loop
async def test_the_worked_example_is_marked_hinted_and_refereed(monkeypatch):
    session = sit(deck=WORKED_EXAMPLE)
    async with at_table(session) as pilot:
        assert "You drew 2♣" in status(pilot)
        assert outlined(pilot, look.GOLD) == {"2C"}
        assert outlined(pilot, look.DIM_PAPER) == {"5C", "5D", "2H", "2D", "AC"}
        await pilot.press("space")
        assert outlined(pilot, look.BLUE) == {"QS"}
        assert outlined(pilot, look.GOLD) == {"2C", "NW", "NE"}
        await pilot.press("escape")
        assert outlined(pilot, look.GOLD) == {"2C"}
        await click(pilot, "8H", "E")
        assert "8♥ is red and so is 9♦" in status(pilot)
        await pilot.press("u")
        assert "Taking back is off" in status(pilot)
        assert not session.table.game.moves

        assert app_module.HINT_SECONDS == 5
        monkeypatch.setattr(app_module, "HINT_SECONDS", 3600)
        await pilot.click("#hint")
        await until(pilot, lambda: "Hint" in status(pilot))
        assert "Q♠ to the north-west corner" in status(pilot)
        assert outlined(pilot, look.GOLD) == {"QS", "NW"}
        assert pilot.app.surface.cursor == "QS"
        monkeypatch.setattr(app_module, "HINT_SECONDS", 0.01)
        await pilot.press("h")
        await until(pilot, lambda: outlined(pilot, look.GOLD) == {"2C"})


@in_event_loop
async def test_the_screen_lives_while_a_computer_thinks_and_a_new_game_drops_its_move():
    session = sit(deck=WORKED_EXAMPLE)
    may_answer, _ = gated(session.table, "computer_job")
    async with at_table(session) as pilot:
        await pilot.press("e", "e")
        assert "It is Computer's turn" in status(pilot)
        await pilot.press("r")
        await shown(pilot, "Only a king starts a corner")
        (thinking,) = pilot.app.workers
        await pilot.press("escape", "n")
        await until(pilot, lambda: thinking.is_finished)
        may_answer.set()
        assert thinking.is_cancelled
        assert session.table.awaits == "person" and not session.table.game.moves


@in_event_loop
async def test_computers_move_one_at_a_time_and_their_cards_stay_hidden(monkeypatch):
    session, said = sit(seed=12, players=3), []
    async with at_table(session) as pilot:
        show = pilot.app.status.show
        monkeypatch.setattr(pilot.app.status, "show", lambda m, k: (said.append(m), show(m, k)))
        await pilot.press("e")
        await until_my_turn(pilot)
        deeds = [pilot.app.look.text(event.text).plain for event in session.snapshot().events[1:-1]]
        assert len(deeds) > 2
        assert [line.plain for line in said if line.plain in deeds] == deeds
        assert "Computer 1 played" in status(pilot) and "Computer 2 played" in status(pilot)
        text = screen_text(pilot)
        assert f"Computer 2: {own_view(session).hand_sizes[2]} cards" in text
        assert not any(pilot.app.look.text(card).plain in text for card in own_view(session).unseen)


@in_event_loop
async def test_the_toolbar_changes_and_remembers_the_settings(data_folder):
    session = sit()
    async with at_table(session) as pilot:
        await pilot.click("#players")
        await pilot.click("OptionList", (4, 3))
        assert (session.table.game.players, session.table.game.moves) == (4, ())
        deck = session.table.game.deck
        await pilot.click("#speed")
        await pilot.press("l", "e", "enter")
        assert session.table.settings.level == "expert"
        await pilot.press("l", "m")
        assert session.table.game.deck == deck
        assert agents(session) == ["you", "medium", "medium", "medium"]
        await shown(pilot, "Players 4  Speed Fast  Level Medium")
        assert pilot.app.query_one("#more").region.right <= 80
        await pilot.press("m", "o", "enter", "down", "down", "enter", "m", "g")
        assert (session.table.game.rules.draw, session.table.game.rules.plays) == ("end", "forced")
        assert session.table.match.target == 25
        await pilot.press("g", "w")
        assert session.table.game.is_winnable
        await pilot.press("q")
    assert Settings(**Storage(data_folder).choices()) == session.table.settings


@in_event_loop
async def test_f_leaves_only_the_table_which_grows_with_the_window():
    async with at_table(sit(seed=12)) as pilot:
        small = pilot.app.area.canvas.spots["N"]
        around = ("Level", "Seed 12", "Your turn")
        await shown(pilot, *around)
        await pilot.press("f")
        await until(pilot, lambda: not any(word in screen_text(pilot) for word in around))
        await pilot.press("F")
        await pilot.resize_terminal(160, 48)
        await until(pilot, lambda: pilot.app.area.canvas.spots["N"].area > 3 * small.area)
        await shown(pilot, *around)


@in_event_loop
async def test_a_match_shows_its_sheet_and_a_new_game_leaves_it_stored():
    session = sit(seed=12, match=200)
    finish(session)
    async with at_table(session) as pilot:
        await until_page(pilot)
        totals = "".join(map(str, session.table.match.totals))
        await until(pilot, lambda: f"Total{totals}" in screen_text(pilot).replace(" ", ""))
        await pilot.press("n")
        await until_my_turn(pilot)
        assert session.table.save.place_of(0) == 1 and session.table.game.moves
        match = session.table
        await pilot.press("n")
        assert len(come_back(resume=match.id).table.match.sheet) == 1
        assert (session.table.save.place_of(0), session.table.match.sheet) == (0, ())


@in_event_loop
async def test_a_lost_solitaire_is_explained_and_can_be_undone():
    session = sit(seed=1, game="solitaire")
    finish(session)
    moves = session.table.game.moves
    async with at_table(session) as pilot:
        await until_page(pilot)
        assert "You lose:" in status(pilot) and "this deal" in status(pilot).lower()
        await pilot.click("#offer_undo")
        await until(pilot, lambda: session.table.awaits and pilot.app.query_one("#hint").region)
        await pilot.click("#undo")
        assert session.table.game.moves == moves[:-2]
        await shown(pilot, f"{len(moves) - 2} moves")
        legal = {slot for move in own_view(session).legal_moves() for slot in move.slots}
        assert outlined(pilot, look.GOLD) == {*legal, SHOWN}


@in_event_loop
async def test_an_agent_that_fails_is_reported_and_can_be_replaced(tmp_path):
    (tmp_path / "broken.py").write_text("class Agent:\n    def choose(self, view): 1 / 0\n")
    session = sit(seed=12, opponents=[f"{tmp_path}/broken.py:Agent"])
    async with at_table(session) as pilot:
        await pilot.press("e")
        await until(pilot, lambda: "ZeroDivisionError" in status(pilot))
        await pilot.press("l", "h")
        await until_my_turn(pilot)
        assert agents(session) == ["you", "ppo"] and len(session.table.game.moves) > 1


@in_event_loop
async def test_agents_are_watched_in_ascii_and_a_notice_stays_text(data_folder):
    session = sit(seed=3, watching=True)
    session.library.storage.notices.append("[/bold] [red]trouble")
    async with at_table(session, is_ascii=True, has_colour=False) as pilot:
        await until_page(pilot)
        await shown(pilot, "[/bold] [red]trouble")
        await pilot.press("enter")
        await until(pilot, lambda: session.table.game.outcome)
        await until_page(pilot)
        await shown(pilot, "Game over")
        assert screen_text(pilot).isascii() and "?" not in screen_text(pilot)


@pytest.mark.parametrize(("hold", "release"), [("space", "space"), ("r", "escape")])
@in_event_loop
async def test_computers_wait_for_a_pause_and_for_a_page(hold, release):
    session = sit(seed=3, watching=True, opponents=["easy", "patient", "random"])
    may_answer, _ = gated(session.table, "computer_job")
    async with at_table(session) as pilot:
        await shown(pilot, "Computer 3 is random")
        await pilot.press(hold)
        may_answer.set()
        await until(pilot, lambda: pilot.app._released._waiters)  # the reply is in, and is held
        assert not session.table.game.moves
        assert ("Paused" in status(pilot)) == (hold == "space")
        await pilot.press(release)
        await until(pilot, lambda: session.table.game.moves)
        await pilot.press("q")


@in_event_loop
async def test_repeated_keys_start_no_second_search():
    session = sit(deck=WORKED_EXAMPLE)
    may_hint, hints = gated(session, "hint_job")
    may_move, moves = gated(session.table, "computer_job")
    async with at_table(session) as pilot:
        await pilot.press("h", "h", "h")
        may_hint.set()
        await until(pilot, lambda: "Hint" in status(pilot))
        await pilot.press("e", "s", "s", "s")
        assert (len(hints), len(moves)) == (1, 1)
        await shown(pilot, "Speed Fast")
        may_move.set()
        await until_my_turn(pilot)


@in_event_loop
async def test_a_hint_too_long_for_the_status_line_is_shown_whole():
    session = sit(deck=WORKED_EXAMPLE)
    text = f"Hint: {'and so on, ' * 20}amen."
    hint = replace(hint_of(session), text=text, brief=text)
    session.hint_job = lambda *_: lambda: hint
    async with at_table(session) as pilot:
        await pilot.press("h")
        await until(pilot, lambda: "amen." in screen_text(pilot))
        await pilot.press("enter")
        await until(pilot, lambda: "amen." not in screen_text(pilot))
