"""How the full-screen game guides a player: levels, hints, endings, the review and the keys."""

import pytest

from kc_play.terminal import keys, look, menus
from kc_play.terminal.review import ReviewScreen
from kc_play.terminal.surface import spots_of
from piloting import (
    at_table,
    in_event_loop,
    outlined,
    screen_text,
    shown,
    status,
    until,
    until_my_turn,
    until_page,
)
from playing import WORKED_EXAMPLE, advance, come_back, finish, hint_of, sit


@pytest.mark.parametrize(
    ("typed", "level"), [(["enter"], "easy"), (["down", "enter"], "sharp"), (["escape"], None)]
)
@in_event_loop
async def test_the_first_start_asks_for_a_level_and_closing_the_question_sets_none(typed, level):
    session = come_back()
    async with at_table(session) as pilot:
        await shown(pilot, "What would you like to play?")
        await pilot.press("c")
        await shown(pilot, "Choose a level", "Sharp  2 of 5  Plays every card")
        await pilot.press(*typed)
        await until(pilot, lambda: len(pilot.app.screen_stack) == 1)
    again = come_back().snapshot()
    assert (again.level, again.asks) == (level or "easy", None if level else "level")


@in_event_loop
async def test_a_second_press_asks_the_expert():
    async with at_table(sit(deck=WORKED_EXAMPLE, hints=None)) as pilot:
        await pilot.press("h")
        await until(pilot, lambda: status(pilot).startswith("Hint: Q♠"))
        await shown(pilot, "expert.")
        await pilot.press("h")
        await until(pilot, lambda: status(pilot).startswith("Expert's hint"))


@in_event_loop
async def test_a_card_with_one_place_takes_two_presses_of_enter():
    session = sit(deck=WORKED_EXAMPLE)
    async with at_table(session) as pilot:
        await pilot.press("right", "enter", "enter")
        assert session.table.record().moves == ("8H N",)


@in_event_loop
async def test_enter_follows_a_hinted_pair_to_the_hinted_partner():
    session = sit(seed=5, game="solitaire", hints=None)
    while True:  # to a pair whose first card has another partner, which comes earlier
        play = hint_of(session).play
        pairs = [p.slots for p in session.snapshot().legal if play.slots[0] in p.slots]
        if len(play.slots) == 2 and pairs[0] != play.slots:
            break
        advance(session, play.text)
    async with at_table(session) as pilot:
        await pilot.press("h")
        await until(pilot, lambda: "Hint" in status(pilot))
        await pilot.press("enter")
        assert session.table.record().moves[-1] == play.text


@in_event_loop
async def test_n_deals_without_a_question_and_y_resumes_or_deletes_the_game_that_was_left():
    session = sit(deck=WORKED_EXAMPLE)
    left = session.table.id
    async with at_table(session) as pilot:
        await pilot.press("right", "enter", "enter", "n")
        assert not session.table.game.moves
        await pilot.press("y")
        await shown(pilot, "You against Easy - under way - 1 move", "not started")
        await pilot.press("up", "enter")
        await until(pilot, lambda: session.table.id == left)
        assert session.table.record().moves == ("8H N",)
        await pilot.press("y", "d")
        await shown(pilot, "Delete this game for good?")
        await pilot.press("enter")
        await until(pilot, lambda: len(pilot.app.screen_stack) == 1)
        assert session.library.has(left)
        await pilot.press("y", "d")
        await shown(pilot, "Delete this game for good?")
        await pilot.press("y")
        await until(pilot, lambda: session.table.id != left)
        assert not session.library.has(left)


@in_event_loop
async def test_pass_and_play_covers_the_hand_between_turns_and_reviews_each_person():
    session = sit(seed=12, opponents=["human"], hints=None)
    table = session.table

    def hands_shown():
        text, written = screen_text(pilot), pilot.app.look.text
        hands = [table.view(seat).hand for seat in (0, 1)]
        spots = pilot.app.area.canvas.spots
        return [any(c in spots or written(c).plain in text for c in hand) for hand in hands]

    async with at_table(session) as pilot:
        for seat in 0, 1:
            await shown(pilot, f"Pass the device to Player {seat + 1}.")
            assert hands_shown() == [False, False] and "Seed" not in screen_text(pilot)
            await pilot.press("e", "enter")
            assert hands_shown() == [seat == 0, seat == 1] and len(table.game.moves) == seat
            await pilot.press("h")
            await shown(pilot, "Hints are off")
            await pilot.press("e")
    finish(session)
    async with at_table(session) as pilot:
        await until_page(pilot)
        await pilot.press("v")
        await shown(pilot, "Whose game?")
        await pilot.press("down", "enter")
        await until(pilot, lambda: isinstance(pilot.app.screen, ReviewScreen))
        assert pilot.app.screen.review.seat == 1


def test_pass_and_play_covers_the_hand_again_after_another_game():
    session = sit(seed=12, opponents=["human"], hints=None)
    table = session.table
    table.uncover(table.revision)
    assert session.snapshot().seat == 0
    session.new_game()
    session.resume(table.id)
    assert session.table.id == table.id and session.snapshot().seat is None


@in_event_loop
async def test_a_move_made_elsewhere_comes_onto_the_screen():
    session = sit(deck=WORKED_EXAMPLE)
    async with at_table(session) as pilot:
        advance(come_back(resume=session.table.id), "8H N")
        await until(pilot, lambda: "8H" not in pilot.app.area.canvas.spots)


@in_event_loop
async def test_the_ending_shows_the_hands_and_lets_w_through():
    session = sit(seed=12, players=3, opponents=["medium"])
    finish(session)
    async with at_table(session) as pilot:
        await until_page(pilot)
        hands = session.snapshot().hands_left
        assert len(hands) >= 2
        await shown(pilot, *(pilot.app.look.text(hand).plain[:40] for hand in hands))
        await pilot.press("w")
        await shown(pilot, "Won   Drawn   Lost", "Medium: won 0 of 1")


@in_event_loop
async def test_the_review_steps_through_the_table_and_plays_on():
    session = sit(seed=12)
    async with at_table(session) as pilot:
        await pilot.press("v")
        await until(pilot, lambda: "once it is over" in status(pilot))
    finish(session)
    async with at_table(session) as pilot:
        await until_page(pilot)
        await pilot.click("#offer_review")
        await until(pilot, lambda: isinstance(pilot.app.screen, ReviewScreen))
        screen, steps = pilot.app.screen, pilot.app.screen.review.steps
        await pilot.press("right")
        await shown(pilot, f"Move 2 of {len(steps)}", "0%┤")
        await pilot.press("down")
        step = steps[screen.place]
        assert step.is_mistake and set(step.position.hand) <= set(screen.area.canvas.spots)
        assert outlined(pilot, look.GOLD, screen.area) == set(spots_of(step.better))
        await pilot.press("home", "1")
        lesson = screen.review.lessons[0]
        step = steps[lesson.step - 1]
        await until(pilot, lambda: steps[screen.place] is step)
        await shown(pilot, lesson.name)
        await pilot.press("enter")
        await shown(pilot, "Practice")
        assert session.snapshot().position == step.position


@pytest.mark.parametrize("end_turn", [["у"], ["У"], ["ε"], ["0", "enter"], ["f2", "enter"]])
@in_event_loop
async def test_a_turn_is_ended_on_a_keyboard_without_latin_letters(end_turn):
    session = sit(seed=12)
    async with at_table(session) as pilot:
        await pilot.press(*end_turn)
        await until(pilot, lambda: session.table.game.moves)
        await until_my_turn(pilot)
        assert session.table.record().moves[0] == "end"
        await pilot.press("т")
        await until(pilot, lambda: not session.table.game.moves)


def test_the_menu_reaches_every_action_that_has_a_letter():
    cross, solitaire = sit(seed=1), sit(seed=1, game="solitaire")
    finish(solitaire)
    sessions = cross, solitaire, sit(seed=1, opponents=["human"])
    offered = {action for s in sessions for _, action in menus.more(s.snapshot())._items}
    assert offered == set(keys.ACTIONS.values()) - {"more"}
