"""Deals by number, the deal of the day, and solitaires that the hints win."""

import random
import threading
from dataclasses import replace
from datetime import date

import pytest

from kc_env import CrossGame, OptionError, SolitaireGame
from kc_play import coach, deals, given
from kc_play.listings import listing_of
from kc_play.saves import Seat
from kc_play.settings import HINTS_WIN, Settings
from kc_play.snapshot import guest_snapshot, host_snapshot
from piloting import at_table, in_event_loop, shown, status, until
from playing import advance, agents, come_back, finish, hint_of, library, run_play, sit

DAY = date(2031, 5, 6)


@pytest.mark.parametrize(
    "choices", [{}, {"players": 4, "hand_size": 5}, {"game": "solitaire", "winnable": True}]
)
def test_a_number_deals_the_same_cards_whatever_the_other_player_has_chosen(choices):
    finish(played := sit(**choices))
    number, start = played.snapshot().ending.number, played.table.record().replay(0)
    sit(players=3, hand_size=10, match=25, opponents=["sharp"])
    friend = come_back(number=number)
    assert (friend.table.game.deck, str(friend.table.view(0))) == (start.deck, str(start.view(0)))
    assert friend.table.settings.opponents == ("sharp",) and not friend.table.match
    friend.change(game="cross")
    friend.new_game()
    assert (friend.table.settings.players, friend.table.settings.match) == (3, 25)


@pytest.mark.parametrize("game", ["cross", "solitaire"])
def test_a_deal_whose_cards_you_have_seen_is_practice(game):
    finish(first := sit(game=game))
    seen = first.snapshot()
    again = come_back(number=seen.ending.number)
    assert again.snapshot().badge == "Practice" and "not counted" in again.snapshot().events[0].text
    finish(again)
    assert again.snapshot().counts == seen.counts
    again.new_game()
    assert again.snapshot().column == seen.column


def test_only_a_move_in_the_same_deal_makes_it_practice():
    come_back(number="2-20310506")
    session = come_back(number="2-20310506")
    assert session.snapshot().column == "easy"
    advance(session, "end")
    assert come_back(number="3-20310506").snapshot().column == "easy"
    assert come_back(number="2-20310507").snapshot().column == "easy"
    assert given.of_the_day(library(), {}, DAY).save.column is None


def test_a_plain_command_without_its_number_or_id_says_what_it_needs(monkeypatch, capsys):
    _, said, _ = run_play(monkeypatch, capsys, ["--seed", 12], "deal\nresume\ndelete\n")
    assert "This is deal 2-12." in said and "not a move" not in said
    assert "Type resume and a game's id" in said and "Type delete and a game's id" in said


@pytest.mark.parametrize(
    "typed", ["3-481", " 3 481 ", "Deal 3\N{EN DASH}481.", "#3 - 481", "(deal: 3-481)", "３-４８１"]
)
def test_a_number_is_read_as_people_write_it(typed):
    assert come_back(number=typed).table.game.deck == CrossGame(3, seed=481).deck


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        *((["--deal", bad], "looks like 2-48213") for bad in ("481", "5-1", "1-4-7", f"2-{2**64}")),
        (["--deal", "2-482 10"], "looks like 2-48213"),
        (["--deal", "2-4-40"], "no deal has the number '2-4-40': 2 players cannot be dealt 40"),
        (["--deal", "2-4-0"], "2 players cannot be dealt 0 cards each"),
        (["--deal", "4-4-20"], "4 players cannot be dealt 20 cards each"),
        (["--deal", "2-4", "--players", 3], "has players 2"),
        (["--deal", "2-4", "--opponent", "human"], "against computers"),
        (["--daily", "--opponent", "human"], "against computers"),
        (["--daily", "--seed", 1], "only one of --seed and --daily"),
        (["--daily", "--watch"], "cannot take --watch"),
        (["--learn", "--plays", "forced"], "has plays optional"),
        (["--hints-win", "--any-deal"], "only one of"),
        (["--hints-win", "--deck", "AS"], "chooses the deal"),
    ],
)
def test_what_cannot_be_dealt_is_refused_and_stores_nothing(monkeypatch, capsys, flags, cause):
    code, _, error = run_play(monkeypatch, capsys, flags)
    assert code == 2 and cause in error
    assert library().listings() == ([], 0) and not library().storage.choices()


def test_nobody_at_a_shared_match_is_told_a_number_before_its_end_and_a_watcher_never():
    seats = [Seat("here"), Seat("guest", "Ben", secret="b")]
    table = library().create(Settings(match=25), seats)
    while table.save.winners is None:
        for seen in host_snapshot(table), guest_snapshot(table, 1):
            assert str(table.game.seed) not in repr(seen)
        if table.match_goes_on:
            table.next_game(table.revision)
        else:
            table.move(table.turn, "end", table.revision)
    assert guest_snapshot(table, 1).ending.number == f"2-{table.game.seed}"
    assert str(table.game.seed) not in repr(guest_snapshot(table, None))


@pytest.mark.parametrize("game", ["cross", "solitaire"])
def test_the_deal_of_the_day_is_one_for_everyone_and_is_opened_again(game, tmp_path, monkeypatch):
    sit(players=4, hand_size=5, match=50)
    sit(game="solitaire", removal="optional")
    mine = given.of_the_day(library(), {"game": game}, DAY)
    mine.move(0, mine.game.legal_moves()[0], mine.revision)
    assert given.of_the_day(library(), {}, DAY).game.moves == mine.game.moves
    assert given.of_the_day(library(), {}, date(2031, 5, 7)).game.deck != mine.game.deck
    assert "Deal of 2031-05-06" in host_snapshot(mine).badge
    monkeypatch.setenv("KC_DATA_DIR", str(tmp_path / "friend"))
    theirs = given.of_the_day(library(), {"game": game}, DAY)
    assert (theirs.game.deck, theirs.game.rules) == (mine.game.deck, mine.game.rules)


def test_a_daily_deal_that_is_deleted_and_played_again_keeps_its_first_result():
    finish(first := come_back(daily=True))
    counts = library().storage.win_counts()
    library().delete(first.table.id)
    finish(second := come_back(daily=True, opponents=["sharp"]))
    assert second.table.save.is_practice and library().storage.win_counts() == counts
    assert sum(counts.of("easy").values()) == 1


def test_a_level_that_is_chosen_after_the_game_does_not_rewrite_it():
    finish(session := sit(opponents=["heuristic"]))
    session.change(opponents=("expert",))
    _, record = coach.finished_record(session.table, 0)
    assert coach.circumstances(session.table, 0, record)["opponents"][0].name == "heuristic"
    assert listing_of(session.table.id, session.table.save).title == "You against Easy"


@pytest.mark.parametrize("deal", [{"daily": True}, {"learn": True}, {"number": "2-481"}])
def test_leaving_a_given_deal_keeps_the_settings_that_it_overrode(deal):
    sit(hand_size=5, match=25)
    (session := come_back(**deal)).change(players=3)
    settings = session.table.settings
    assert (settings.players, settings.hand_size, settings.match) == (3, 5, 25)
    assert library().storage.choices()["hand_size"] == 5


def test_choosing_the_family_game_keeps_the_cards_of_a_daily_deal_that_has_not_begun():
    session = come_back(daily=True)
    first = session.table
    session.change(opponents=("ppo",), plays="forced")
    assert session.table is first and come_back(daily=True).table.game.rules.plays == "forced"
    with pytest.raises(OptionError, match="today's deal has plays forced"):
        come_back(daily=True, plays="optional")


@in_event_loop
async def test_the_terminal_tells_a_number_and_takes_one():
    sit()  # which chooses a level
    session = sit(seed=12)
    async with at_table(session) as pilot:
        await pilot.press("d", "down", "enter")
        await shown(pilot, "This is deal 2-12.")
        await pilot.press(*"3-77", "enter")
        await shown(pilot, "Deal 3-77")
        await pilot.press("d", "enter")
        await shown(pilot, "Deal of 2")
    assert session.table.save.source == "day"


def test_an_agent_of_ones_own_stays_for_the_game_after_a_given_deal():
    session = come_back(daily=True, opponents=["patient"])
    session.new_game()
    assert (session.table.save.source, agents(session)) == ("shuffle", ["you", "patient"])


@pytest.mark.parametrize("keys", ["n", "d w d h", "d down down down enter"])
@in_event_loop
async def test_the_screen_stays_alive_while_a_deal_is_looked_for(monkeypatch, keys):
    (found := threading.Event()).set()
    monkeypatch.setattr(deals, "_suits", lambda _, way: way != HINTS_WIN or found.wait(20))
    session = sit(game="solitaire", winnable=HINTS_WIN)
    found.clear()
    async with at_table(session) as pilot:
        await pilot.press(*keys.split())
        first = session.table.id
        assert status(pilot).startswith("Looking for a deal...")
        found.set()
        await until(pilot, lambda: pilot.app.snapshot.id != first)
        assert status(pilot).startswith("Place") and session.table.settings.winnable == HINTS_WIN


def follow_hints(session):
    while session.table.awaits:
        hint = hint_of(session)
        assert hint.chance == 1 and "100% if you follow every hint" in hint.text
        advance(session, hint.play.text)
    assert session.snapshot().ending.result == "won"


@pytest.mark.parametrize(
    "rules", [{}, {"win": "faces"}, {"removal": "optional"}], ids=["default", "faces", "optional"]
)
def test_following_the_hints_wins_a_deal_that_was_picked_for_that(rules):
    session = sit(game="solitaire", winnable=HINTS_WIN, **rules)
    for _ in range(5):
        advance(session, hint_of(session).play.text)
    deals._experts_way.cache_clear()  # as after a restart
    follow_hints(come_back())


def test_alike_slots_and_any_order_of_removing_keep_the_win():
    record = deals.deal(Settings("solitaire", winnable=HINTS_WIN), 0)
    chance, choices = random.Random(0), []
    for _ in range(3):
        game = record.replay()
        while not game.outcome:
            moves = deals.winning_moves(game.record())
            choices.append((game.view().is_removing, len(moves) > 1))
            game.play(chance.choice(moves))
        assert game.outcome.winners
    assert {(True, True), (False, True)} <= set(choices)


def test_off_the_hints_way_no_chance_is_given_and_undo_leads_back():
    session = sit(seed=0, game="solitaire", winnable=HINTS_WIN)
    while True:
        winning = deals.winning_moves(session.table.record())
        if others := [play.text for play in session.snapshot().legal if play.text not in winning]:
            break
        advance(session, winning[0])
    advance(session, others[0])
    hint = hint_of(session)
    assert hint.chance is None and "no longer sure" in hint.text and "%" not in hint.text
    session.undo(session.table.revision)
    follow_hints(session)
    review = session.review_job()()
    assert "picked for the hints to win" in review.summary and review.summary[-40:] in review.text


def test_the_winning_moves_do_not_depend_on_the_cards_to_come():
    """The last cards of the deck are shuffled, and the deals that the hints still win compared."""
    record, compared = deals.deal(Settings("solitaire", winnable=HINTS_WIN), 0), 0
    for seed in range(6):
        deck = record.deck[:46] + tuple(random.Random(seed).sample(record.deck[46:], 6))
        game = SolitaireGame(deck=record.deck)
        if deals.winning_moves(twin := replace(record, deck=deck)) is None or deck == record.deck:
            continue
        compared += 1
        while game.view().stock_size > 6:
            moves = deals.winning_moves(played := game.record())
            assert moves == deals.winning_moves(replace(twin, moves=played.moves))
            game.play(moves[0])
    assert compared
