"""The full-screen game, played through Textual's pilot."""

import asyncio
import threading
from functools import wraps

import pytest
from kc_play.terminal.solitaire_table import SHOWN
from textual.geometry import Offset

import kc_agents
from kc_env import CrossGame
from kc_play.coaching import Hint
from kc_play.storage import Storage
from kc_play.terminal import app as app_module
from kc_play.terminal import look
from kc_play.terminal.app import PlayApp
from kc_play.terminal.look import Look
from kc_play.terminal.pages import Page
from playing import WORKED_EXAMPLE, finish, sit, won_solitaire

HEURISTIC = kc_agents.load("heuristic")


@pytest.fixture(autouse=True)
def no_pauses(monkeypatch):
    monkeypatch.setattr(app_module, "PAUSES", {"normal": 0, "fast": 0})
    monkeypatch.setattr("textual._wait.SLEEP_GRANULARITY", 0.003, raising=False)  # the pilot's own


def in_event_loop(test):
    @wraps(test)
    def run(*args, **kwargs):
        asyncio.run(test(*args, **kwargs))

    return run


def at_table(session, size=(80, 24), **looks):
    return PlayApp(session, Look(**looks)).run_test(size=size, notifications=True)


def screen_text(pilot):
    """What the terminal would show."""
    screens = pilot.app.screen_stack
    return "\n".join(strip.text for s in screens for strip in s._compositor.render_strips())


def status(pilot):
    return " ".join(pilot.app.status.render().plain.split())


def outlined(pilot, colour):
    """The spots whose top left corner is of this colour."""
    canvas = pilot.app.felt.canvas
    corners = {
        spot: next(iter(canvas.strip(region.y).crop(region.x, region.x + 1)))
        for spot, region in canvas.spots.items()
    }
    return {spot for spot, corner in corners.items() if corner.style.color.name == colour}


async def until(pilot, condition):
    async with asyncio.timeout(120):
        while not condition():
            await pilot.pause(0.01)
    await pilot.pause()


async def until_my_turn(pilot):
    await until(pilot, lambda: not pilot.app.session.awaits_computer)


async def until_page(pilot):
    await until(pilot, lambda: isinstance(pilot.app.screen, Page))


def centre(pilot, spot):
    return Offset(*map(int, pilot.app.felt.canvas.spots[spot].center))


async def click(pilot, *spots):
    for spot in spots:
        await pilot.click(pilot.app.felt, centre(pilot, spot))


async def drag(pilot, source, target):
    felt = pilot.app.felt
    await pilot.mouse_down(felt, centre(pilot, source))
    await pilot.hover(felt, centre(pilot, target))
    await pilot.mouse_up(felt, centre(pilot, target))


async def key_to(pilot, spot, key):
    for _ in range(52):
        if pilot.app.table.cursor == spot:
            return await pilot.press("enter")
        await pilot.press(key)
    raise AssertionError(f"{key} never reaches {spot}")


async def cross_by_keys(pilot, move):
    if move.is_end:
        await pilot.press("e")
        return
    await key_to(pilot, move.card or move.source, "right" if move.card else "tab")
    await key_to(pilot, move.target, "tab")


async def cross_by_mouse(pilot, move):
    if move.is_end:
        await pilot.click("#end_turn")
        return
    gesture = drag if len(pilot.app.session.game.moves) % 3 == 0 else click
    await gesture(pilot, move.card or move.source, move.target)


async def solitaire_by_keys(pilot, move):
    for slot in move.slots:
        if pilot.app.table.cursor[1] != slot[1] and move.is_removal:
            await key_to(pilot, slot, "tab")
            continue
        while pilot.app.table.cursor[1] != slot[1]:
            await pilot.press("down" if pilot.app.table.cursor[1] < slot[1] else "up")
        await key_to(pilot, slot, "right" if pilot.app.table.cursor < slot else "left")


async def solitaire_by_mouse(pilot, move):
    style = len(pilot.app.session.game.moves) % 3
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
        while not session.game.outcome:
            move, made = HEURISTIC.choose(session.view), len(session.game.moves)
            await make(pilot, move)
            assert session.game.moves[made] == move
            await until_my_turn(pilot)
        await until_page(pilot)
        assert session.game.moves == expected.moves
        assert "by going out" in screen_text(pilot)
        await (pilot.press("n") if make is cross_by_keys else pilot.click("#offer_new_game"))
        await until(pilot, lambda: not session.game.outcome)
        assert f"Won {int(0 in expected.outcome.winners)} of 1 (easy)" in screen_text(pilot)


@pytest.mark.parametrize("make", [solitaire_by_keys, solitaire_by_mouse])
@in_event_loop
async def test_a_solitaire_is_won(make):
    won = won_solitaire()
    session = sit(seed=won.seed, game="solitaire")
    async with at_table(session) as pilot:
        for number, move in enumerate(won.moves, start=1):
            await make(pilot, move)
            assert session.game.moves == won.moves[:number]
        await until_page(pilot)
        assert "You win in 74 moves" in screen_text(pilot)


@in_event_loop
async def test_the_worked_example_is_marked_hinted_and_refereed(monkeypatch):
    session = sit(deck=WORKED_EXAMPLE)
    async with at_table(session) as pilot:
        assert "You drew 2♣" in status(pilot)
        assert outlined(pilot, look.GOLD) == {"2C"}
        assert outlined(pilot, look.DIM_PAPER) == {"5C", "5D", "2H", "2D", "AC"}
        await pilot.press("space")
        assert (outlined(pilot, look.BLUE), outlined(pilot, look.CYAN)) == ({"QS"}, {"NW", "NE"})
        await pilot.press("escape")
        assert not outlined(pilot, look.CYAN)
        await click(pilot, "8H", "E")
        assert "8♥ is red and so is 9♦" in status(pilot)
        await pilot.press("u")
        assert "Only a solitaire" in status(pilot)
        assert not session.game.moves

        assert app_module.HINT_SECONDS == 5
        await pilot.click("#hint")
        await until(pilot, lambda: "Hint" in status(pilot))
        assert "Q♠ to the north-west corner" in status(pilot)
        assert outlined(pilot, look.PINK) == {"QS", "NW"}
        assert pilot.app.table.cursor == "QS"
        monkeypatch.setattr(app_module, "HINT_SECONDS", 0.01)
        await pilot.press("h")
        await until(pilot, lambda: not outlined(pilot, look.PINK))


@in_event_loop
async def test_the_screen_lives_while_a_computer_thinks_and_a_new_game_drops_its_move():
    session, may_answer, answered = sit(deck=WORKED_EXAMPLE), threading.Event(), threading.Event()
    think = session.thinking

    def slowly():
        job = think()
        return lambda: (may_answer.wait(60), job(), answered.set())[1]

    session.thinking = slowly
    async with at_table(session) as pilot:
        await pilot.press("e", "e")
        assert "It is Computer's turn" in status(pilot)
        await pilot.press("r")
        assert "Only a king starts a corner" in screen_text(pilot)
        await pilot.press("escape", "n")
        may_answer.set()
        await until(pilot, answered.is_set)
        await pilot.pause(0.05)
        assert session.awaits_person and not session.game.moves


@in_event_loop
async def test_computers_move_one_at_a_time_and_their_cards_stay_hidden(monkeypatch):
    session, said = sit(seed=12, players=3), []
    async with at_table(session) as pilot:
        show = pilot.app.status.show
        monkeypatch.setattr(pilot.app.status, "show", lambda m, k: (said.append(m), show(m, k)))
        await pilot.press("e")
        await until_my_turn(pilot)
        deeds = [pilot.app.look.text(entry.text).plain for entry in session.log[1:]]
        assert len(deeds) > 2
        assert all(line.plain.startswith(d) for line, d in zip(said[1:], deeds, strict=True))
        shown = screen_text(pilot)
        assert f"Computer 2 (heuristic): {session.view.hand_sizes[2]} cards" in shown
        assert not any(pilot.app.look.text(card).plain in shown for card in session.view.unseen)


@in_event_loop
async def test_the_toolbar_changes_and_remembers_the_settings():
    session = sit()
    async with at_table(session) as pilot:
        await pilot.click("#players")
        await pilot.click("OptionList", (4, 3))
        assert (session.game.players, session.game.moves) == (4, ())
        deck = session.game.deck
        await pilot.click("#speed")
        await pilot.press("l", "e", "enter")
        assert session.settings.level == "expert"
        await pilot.press("l", "m")
        assert session.game.deck == deck
        assert session.agent_names == ["you", "medium", "medium", "medium"]
        assert "Players 4  Speed Fast  Level Medium" in screen_text(pilot)
        assert pilot.app.query_one("#more").region.right <= 80
        await pilot.press("m", "o", "enter", "down", "down", "enter", "down", "enter")
        assert (session.game.rules.draw, session.match.target) == ("end", 25)
        await pilot.press("g", "d", "o")
        assert session.game.is_winnable
        await pilot.press("q")
    assert Storage().settings() == session.settings


@in_event_loop
async def test_f_leaves_only_the_table_which_grows_with_the_window():
    async with at_table(sit(seed=12)) as pilot:
        small = pilot.app.felt.canvas.spots["N"]
        await pilot.press("f")
        await pilot.pause()
        assert not any(word in screen_text(pilot) for word in ("Level", "Seed", "Your turn"))
        await pilot.press("F")
        await pilot.resize_terminal(160, 48)
        # Textual passes a resize on by a timer, which a pause does not wait for.
        await until(pilot, lambda: pilot.app.felt.canvas.spots["N"] != small)
        assert all(word in screen_text(pilot) for word in ("Level", "Seed 12", "Your turn"))
        assert pilot.app.felt.canvas.spots["N"].area > 3 * small.area


@in_event_loop
async def test_a_match_shows_its_sheet_and_asks_before_it_is_given_up():
    session = sit(seed=12, match=200)
    finish(session)
    async with at_table(session) as pilot:
        await until_page(pilot)
        totals = "".join(map(str, session.match.totals))
        assert f"Total{totals}" in screen_text(pilot).replace(" ", "")
        await pilot.press("n")
        await until_my_turn(pilot)
        assert session.seat == 1 and session.game.moves
        await pilot.press("n", "escape")
        assert len(session.match.sheet) == 1
        await pilot.press("n", "y")
        assert (session.seat, session.match.sheet) == (0, ())


@in_event_loop
async def test_a_lost_solitaire_is_explained_and_can_be_undone():
    session = sit(seed=1, game="solitaire")
    finish(session)
    moves = session.game.moves
    async with at_table(session) as pilot:
        await until_page(pilot)
        assert "You lose:" in status(pilot) and "this deal" in status(pilot).lower()
        await pilot.click("#offer_undo")
        await pilot.pause()
        await pilot.click("#undo")
        assert session.game.moves == moves[:-2]
        assert f"{len(moves) - 2} moves" in screen_text(pilot)
        legal = {slot for move in session.view.legal_moves() for slot in move.slots}
        assert outlined(pilot, look.CYAN) == legal


@in_event_loop
async def test_the_expert_hints_and_reviews():
    session = sit(deck=WORKED_EXAMPLE, hints=None)
    async with at_table(session) as pilot:
        await pilot.press("v")
        assert "once it is over" in status(pilot)
        await pilot.press("h")
        await until(pilot, lambda: "Hint" in status(pilot))
        assert "Chance to win" in status(pilot)
    finish(session)
    async with at_table(session) as pilot:
        await until_page(pilot)
        await pilot.click("#offer_review")
        await until(pilot, lambda: "0% ┤" in screen_text(pilot))


@in_event_loop
async def test_an_agent_that_fails_is_reported_and_can_be_replaced(tmp_path):
    (tmp_path / "broken.py").write_text("class Agent:\n    def choose(self, view): 1 / 0\n")
    session = sit(seed=12, opponents=[f"{tmp_path}/broken.py:Agent"])
    async with at_table(session) as pilot:
        await pilot.press("e")
        await until(pilot, lambda: "ZeroDivisionError" in status(pilot))
        await pilot.press("l", "h")
        await until_my_turn(pilot)
        assert session.agent_names == ["you", "ppo"] and len(session.game.moves) > 1


@in_event_loop
async def test_agents_are_watched_in_ascii_and_a_notice_stays_text(data_folder):
    session = sit(seed=3, watching=True)
    session.storage.notices.append("[/bold] [red]trouble")
    async with at_table(session, is_ascii=True, has_colour=False) as pilot:
        await until_page(pilot)
        assert "[/bold] [red]trouble" in screen_text(pilot)
        await pilot.press("enter")
        await until(pilot, lambda: session.game.outcome)
        await until_page(pilot)
        assert "Game over" in screen_text(pilot)
        assert screen_text(pilot).isascii() and "?" not in screen_text(pilot)


def gated(session, method):
    """Make a session's jobs wait for the event. The list gains an item as each is asked for."""
    may_answer, asked, make = threading.Event(), [], getattr(session, method)

    def slowly():
        asked.append(job := make())
        return lambda: may_answer.wait(60) and job()

    setattr(session, method, slowly)
    return may_answer, asked


@pytest.mark.parametrize(("hold", "release"), [("space", "space"), ("r", "escape")])
@in_event_loop
async def test_computers_wait_for_a_pause_and_for_a_page(hold, release):
    session = sit(seed=3, watching=True, opponents=["easy", "patient", "random"])
    may_answer, _ = gated(session, "thinking")
    async with at_table(session) as pilot:
        await pilot.pause()
        assert "Computer 3 is random" in screen_text(pilot)
        await pilot.press(hold)
        may_answer.set()
        await pilot.pause(0.2)
        assert not session.game.moves
        assert ("Paused" in status(pilot)) == (hold == "space")
        await pilot.press(release)
        await until(pilot, lambda: session.game.moves)
        await pilot.press("q")


@in_event_loop
async def test_repeated_keys_start_no_second_search():
    session = sit(deck=WORKED_EXAMPLE)
    may_hint, hints = gated(session, "hinting")
    may_move, moves = gated(session, "thinking")
    async with at_table(session) as pilot:
        await pilot.press("h", "h", "h")
        may_hint.set()
        await until(pilot, lambda: "Hint" in status(pilot))
        await pilot.press("e", "s", "s", "s")
        assert (len(hints), len(moves)) == (1, 1)
        assert "Speed Fast" in screen_text(pilot)
        may_move.set()
        await until_my_turn(pilot)


@in_event_loop
async def test_a_hint_too_long_for_the_status_line_is_shown_whole():
    session = sit(deck=WORKED_EXAMPLE)
    hint = Hint(session.view.legal_moves()[0], f"Hint: {'and so on, ' * 20}amen.")
    session.hinting = lambda: lambda: hint
    async with at_table(session) as pilot:
        await pilot.press("h")
        await until(pilot, lambda: "amen." in screen_text(pilot))
        await pilot.press("enter")
        await until(pilot, lambda: "amen." not in screen_text(pilot))
