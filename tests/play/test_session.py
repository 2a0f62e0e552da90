"""A table, as any front end uses it."""

import json
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, replace

import pytest

import kc_agents
from kc_env import CrossGame, IllegalMoveError, KingsCornerError, OptionError
from kc_play.coach import finished_record
from kc_play.events import fits_status_line
from kc_play.levels import LEVELS
from kc_play.stored_table import StaleRevisionError
from playing import (
    WORKED_EXAMPLE,
    advance,
    agents,
    come_back,
    finish,
    hint_of,
    next_game,
    own_view,
    sit,
    until_own_turn,
)

WITHOUT_A_SCREEN = """
import sys
from kc_play.library import Library
from kc_play.opening import open_table
from kc_play.snapshot import host_snapshot

folder = sys.argv[1]
table = open_table(Library(folder), {"opponents": ["hard"], "players": 3}, seed=4)
while table.awaits:
    if table.awaits == "computer":
        table.apply(table.computer_job()())
        continue
    seen = host_snapshot(table)
    table.move(seen.seat, seen.legal[0].text, seen.revision)
    position, table = host_snapshot(table).position, open_table(Library(folder), {})
    assert host_snapshot(table).position == position
assert host_snapshot(table).ending
assert sum(host_snapshot(table).counts["hard"].values()) == 1
print(*{"textual", "rich", "typer", "torch", "starlette"} & set(sys.modules))
"""


def test_a_whole_game_is_played_saved_and_reopened_with_no_ui_and_no_torch(tmp_path, data_folder):
    command = [sys.executable, "-c", WITHOUT_A_SCREEN, tmp_path]
    run = subprocess.run(command, capture_output=True, text=True)
    assert (run.returncode, run.stdout) == (0, "\n"), run.stderr
    assert len(list(tmp_path.glob("records/*.json"))) == 1 and not data_folder.exists()


@pytest.mark.parametrize("choices", [{"players": 4, "opponents": ["hard"]}, {"game": "solitaire"}])
def test_a_snapshot_holds_no_hidden_card_and_no_seed_until_the_end(choices):
    session = sit(seed=987654321, **choices)
    game = session.table.game
    while session.table.awaits:
        sent, view = json.dumps(asdict(session.snapshot())), own_view(session)
        hidden = view.unseen if game.name == "cross" else game.deck[52 - view.stock_size + 1 :]
        assert hidden and not set(re.findall(r"\w+", sent)) & set(hidden)
        assert str(game.seed) not in sent
        advance(session)
    ended = session.snapshot()
    assert ended.ending.number == f"{game.players}-{game.seed}"
    if game.name == "cross":
        assert [player.hand for player in ended.players] == [game.view(s).hand for s in range(4)]


def test_the_first_table_needs_no_agents_and_only_its_own_games_kernels():
    script = (
        "import sys; from kc_play import opening, storage; import kc_play.terminal.running;"
        "from kc_play import library, snapshot;"
        "snapshot.host_snapshot(opening.open_table(library.Library(storage.data_folder()), {}));"
        "from kc_env.solitaire import rules;"
        "print({'kc_agents', 'pydantic'} & set(sys.modules), rules.deal.signatures)"
    )
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert run.stdout == "set() []\n", run.stderr


def test_a_stale_or_repeated_request_changes_nothing():
    session = sit(deck=WORKED_EXAMPLE)
    old = session.table.revision
    session.move("QS NW", old)
    before = session.snapshot()
    for request in (session.undo, session.table.next_game, lambda at: session.move("8H N", at)):
        with pytest.raises(StaleRevisionError):
            request(old)
    with pytest.raises(IllegalMoveError):
        session.move("QS NW", before.revision)
    assert session.snapshot() == before
    assert come_back().table.revision == before.revision


def test_a_computers_reply_comes_from_any_thread_and_counts_once():
    session = sit(seed=12)
    advance(session, "end")
    with pytest.raises(IllegalMoveError, match="Computer's turn"):
        session.move("end", session.table.revision)
    with ThreadPoolExecutor(1) as pool:
        reply = pool.submit(session.table.computer_job()).result()
    session.change(speed="fast")
    assert (session.table.apply(reply), session.table.apply(reply)) == (True, False)
    assert session.table.game.moves[1:] == (reply.move,)


def test_a_reply_of_an_opponent_who_has_been_replaced_is_dropped():
    session = sit(seed=12)
    advance(session, "end")
    reply = session.table.computer_job()()
    session.change(opponents=("patient",))
    assert not session.table.apply(reply)


def test_only_a_first_start_asks_for_a_level():
    def opened(**choices):
        snapshot = come_back(**choices).snapshot()
        return snapshot.level, snapshot.asks

    assert list(LEVELS) == ["easy", "sharp", "medium", "hard", "expert"]
    assert opened(plain=True) == opened(seed=1) == opened(watching=True) == ("hard", None)
    assert opened(players=3) == opened() == ("easy", "level")
    session = come_back()
    session.change(opponents=("sharp",))
    assert not session.snapshot().asks and agents(session)[1] == "sharp"
    assert opened() == ("sharp", None)


def test_the_levels_say_truly_whether_they_play_for_the_match():
    for level in LEVELS.values():
        agent = kc_agents.load(level.agent)
        assert level.plays_for_match == getattr(agent, "plays_for_match", False)


@pytest.mark.parametrize(
    "choices", [{"opponents": ("./weights",)}, {"colour": 1}, {"plays": "never"}]
)
def test_a_bad_setting_changes_nothing(choices):
    session = sit()
    before = session.snapshot()
    with pytest.raises(KingsCornerError):
        session.change(**choices)
    assert session.snapshot() == before


@pytest.mark.parametrize("level", ["easy", "sharp", "hard"])
def test_a_hint_is_the_levels_move_with_a_chance_and_the_experts_on_request(level):
    session = sit(deck=WORKED_EXAMPLE, hints=None, opponents=[level])
    hint, second = hint_of(session), hint_of(session, expert=True)
    for given, agent in ((hint, LEVELS[level].agent), (second, "expert")):
        assert given.play.text == str(kc_agents.advise(agent, own_view(session)).moves[0].move)
        assert 0 < given.chance < 1 and given.reason.partition(", ")[2] in given.text
    assert (hint.giver, hint.is_expert, second.is_expert) == (level.title(), False, True)


@pytest.mark.parametrize("players", [2, 4])
def test_the_status_says_what_each_computer_did(players):
    session = sit(seed=12, players=players)
    advance(session, "end")
    until_own_turn(session)
    snapshot = session.snapshot()
    assert fits_status_line(snapshot.status) and snapshot.status.endswith(snapshot.task)
    for name in snapshot.names[1:]:
        assert re.search(f"{name} (played|moved|passed)", snapshot.status)
    if players == 2:
        cards = [event.play.cards[0] for event in snapshot.events if event.play.kind == "card"]
        assert cards and all(card in snapshot.status for card in cards)


@pytest.mark.parametrize(
    ("choices", "count"),
    [({}, 1), ({"plays": "forced"}, 0), ({"opponents": ["easy"]}, 0)],
)
def test_holding_back_is_explained_once_and_only_where_it_can_happen(choices, count):
    session = sit(seed=12, **{"opponents": ["hard"]} | choices)
    finish(session)
    assert sum(bool(event.note) for event in session.snapshot().events) == count


def test_a_matchs_games_are_dealt_with_their_scores_and_say_who_plays_for_them():
    session = sit(seed=12, players=3, match=200)
    finish(session)
    mine, second, third = session.snapshot().match.totals
    next_game(session)
    assert (session.table.game.scores, session.table.game.target) == ((second, third, mine), 200)
    assert session.snapshot().position.hand_sizes == (7, 8, 7)
    assert "no account of the points" in session.snapshot().match.aim
    session.change(opponents=("ppo",))
    assert "plays for the match" in session.snapshot().match.aim


@pytest.mark.parametrize("for_match", [False, True])
def test_a_hint_says_when_it_plays_for_the_match(monkeypatch, for_match):
    session = sit(seed=12, match=25, hints=None)
    advice = kc_agents.advise("heuristic", own_view(session), estimate=True)
    monkeypatch.setattr(kc_agents, "advise", lambda *_, **__: replace(advice, for_match=for_match))
    hint = hint_of(session)
    assert hint.for_match == ("Chance to win the match" in hint.text) == for_match


def test_a_record_from_a_match_is_played_alone_without_its_scores(tmp_path):
    CrossGame(seed=1, scores=(3, 20)).record().save(tmp_path / "game.json")
    session = come_back(record=str(tmp_path / "game.json"))
    assert session.table.game.target is None
    assert session.take_notices() == ["This game is from a match, whose scores are left behind."]


def test_a_review_numbers_own_moves_and_any_step_can_be_played_on_uncounted(data_folder):
    session, tables = sit(seed=12, match=200), []
    while session.table.awaits:
        tables += [session.snapshot().position] * (session.table.awaits == "person")
        advance(session)
    ended, review = session.snapshot(), session.review_job()()
    assert [(step.number, step.position) for step in review.steps] == list(
        enumerate(tables, start=1)
    )
    assert any(step.is_mistake and step.better_chance > step.chance for step in review.steps)
    with pytest.raises(OptionError, match="step"):
        session.play_from(len(tables) + 1)
    session.play_from(2)
    practice = come_back(resume=session.table.id)
    assert (practice.snapshot().position, practice.snapshot().is_practice) == (tables[1], True)
    finish(practice)
    assert practice.snapshot().counts == ended.counts
    assert come_back(resume=ended.id).snapshot().match == ended.match


def test_an_earlier_game_of_a_match_is_reviewed_from_the_same_seat():
    session, records = sit(seed=12, players=3, match=500), []
    for _ in range(3):
        finish(session)
        records.append(session.table.record())
        next_game(session)
    assert [finished_record(session.table, 0, number)[1] for number in (1, 2, 3)] == records


def test_players_and_opponents_can_change_together():
    session = sit()
    session.change(players=3, opponents=("random", "patient"))
    assert agents(session) == ["you", "random", "patient"]
