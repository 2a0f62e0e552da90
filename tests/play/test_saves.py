"""Saves, settings and win counts, through crashes, damage and other processes."""

import json
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from unittest.mock import Mock

import pytest

import kc_agents
from kc_env import Record
from kc_env.core.errors import UnreadableFileError
from kc_play import hints
from kc_play.pool import agent_names
from kc_play.settings import Settings
from kc_play.storage import Storage
from kc_play.stored_table import NoTableError, StaleRevisionError
from playing import (
    advance,
    agents,
    come_back,
    finish,
    full_disk,
    hint_of,
    last_record,
    library,
    next_game,
    own_view,
    sit,
    stored,
)

FIXTURES = Path(__file__).parents[1] / "fixtures"


def played(session, column):
    return sum(session.snapshot().counts[column].values())


def begun(seed=12, **choices):
    session = sit(seed=seed, **choices)
    advance(session, own_view(session).legal_moves()[0])
    return session


def saves(folder):
    return sorted(folder.glob("tables/*.json"))


@pytest.mark.parametrize("choices", [{"players": 3, "draw": "end"}, {"game": "solitaire"}])
def test_every_move_is_saved_and_a_finished_game_is_recorded(data_folder, choices):
    session = sit(seed=4, **choices)
    assert last_record() is None
    while not session.table.game.outcome:
        advance(session, next(iter(own_view(session).legal_moves()), None))
        if not session.table.game.outcome:
            before = session.table.record()
            session = come_back(game=before.game)
            assert session.table.record() == before
    assert Record.load(last_record()) == session.table.record()
    assert come_back().table.record() == session.table.record()
    assert played(come_back(), session.table.save.column) == 1


def test_kill_9_loses_nothing_and_playing_imports_no_torch(data_folder):
    script = (
        "import sys; sys.modules['torch'] = None; import kc_play.terminal.app;"
        "import kc_env.kernels.streams; kc_env.kernels.streams.fresh_seed = lambda: 7;"
        "from kc_cli.main import main; main()"
    )
    command = [sys.executable, "-c", script, "play"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, **pipes) as process:
        process.stdin.write("end\n")
        process.stdin.flush()
        lines = iter(process.stdout.readline, "")
        assert "Computer plays at the Hard level.\n" in lines and "You play nothing.\n" in lines
        process.kill()
    assert come_back().table.record().moves[0] == "end"


def test_two_terminals_share_a_game_and_neither_overwrites_the_other():
    first = begun(game="solitaire")
    second, behind = come_back(), first.table.revision
    assert second.table.id == first.table.id
    advance(second)
    with pytest.raises(StaleRevisionError):
        first.move(own_view(first).legal_moves()[0], behind)
    assert first.table.record() == second.table.record() == come_back().table.record()


def test_moves_that_could_not_be_saved_are_kept_apart_if_the_game_went_on_elsewhere():
    first, second = begun(game="solitaire"), come_back()
    with full_disk():
        advance(first, own_view(first).legal_moves()[0])
    unsaved = first.table.record()
    advance(second)
    first.keep_up()
    (copy,) = {each.id for each in library().listings()[0]} - {first.table.id}
    assert library().read(copy).record() == unsaved != second.table.record()
    assert first.table.record() == second.table.record()
    assert any(copy in notice for notice in first.take_notices())


def test_a_game_that_is_deleted_elsewhere_is_named_and_not_brought_back():
    session = begun(game="solitaire")
    library().delete(deleted := session.table.id)
    with pytest.raises(NoTableError, match=deleted):
        advance(session)
    session.keep_up()
    assert "deleted" in session.take_notices()[0] and not library().has(deleted)


@pytest.mark.parametrize("action", ["new game", "next game", "finish"])
def test_a_full_disk_removes_nothing_and_every_outage_is_told(data_folder, action):
    session = sit(seed=12, match=200)
    for outage in range(2):
        advance(session)
        if action == "next game":
            finish(session)
        kept = {path: path.read_bytes() for path in data_folder.rglob("*.json")}
        with full_disk():
            {"new game": type(session).new_game, "next game": next_game, "finish": finish}[action](
                session
            )
            session.keep_up()
            assert not session.snapshot().is_saved
            assert "not being saved" in " ".join(session.take_notices())
        assert {path: path.read_bytes() for path in data_folder.rglob("*.json")} == kept
        session.keep_up()
        assert session.snapshot().is_saved and "Saving works again" in session.take_notices()[0]
        assert library().read(session.table.id).record() == session.table.record()
        assert played(session, "easy") == (outage + 1) * (action != "new game")
        if action == "finish":
            next_game(session)


def test_the_game_last_moved_in_comes_back_even_from_a_copy_of_the_folder(data_folder):
    ids = [begun(seed).table.id for seed in range(3)]
    advance(come_back(resume=ids[1]), "end")
    for _ in range(110):
        sit(seed=1)
    assert come_back().table.id == ids[1]
    os.utime(data_folder / "tables" / f"{ids[2]}.json")
    assert come_back().table.id == ids[1]


def test_a_start_reads_only_the_latest_tables(data_folder, monkeypatch):
    save = stored(data_folder / "tables" / f"{begun().table.id}.json")
    for number in range(50):
        (path := data_folder / "tables" / f"old{number}.json").write_text(
            json.dumps(save | {"moved": 1})
        )
        os.utime(path, (2, 2))
    read, read_table = [], Storage.read_table
    monkeypatch.setattr(
        Storage, "read_table", lambda *a, **k: read.append(a) or read_table(*a, **k)
    )
    assert not come_back().table.id.startswith("old") and len(read) <= 3


def test_counts_made_at_once_all_arrive(data_folder):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda n: Storage(data_folder).count(str(n), "hard", "won"), range(24)))
    assert Storage(data_folder).win_counts().of("hard")["won"] == 24


def test_a_crash_between_counting_and_saving_counts_the_game_once(data_folder, monkeypatch):
    session = begun()
    with monkeypatch.context() as crash:
        crash.setattr(Storage, "write_table", lambda *_: True)
        finish(session)
    again = come_back()
    assert not again.table.game.outcome
    finish(again)
    assert played(again, "easy") == 1
    assert len(list(data_folder.glob("records/*"))) == 1


def test_a_match_comes_back_between_games_and_in_them():
    session = sit(seed=12, match=200)
    finish(session)
    sheet = session.table.match.sheet
    session = come_back()
    assert session.table.match_goes_on and session.table.match.sheet == sheet
    next_game(session)
    session = come_back()
    assert (session.table.match.sheet, session.table.save.place_of(0), session.table.awaits) == (
        sheet,
        1,
        "computer",
    )
    finish(session)
    assert len(session.table.match.sheet) == played(session, "easy") == 2
    assert session.table.record().names == ("heuristic", "you")


def test_other_flags_start_another_game_and_keep_the_saved_one():
    session = begun()
    other = come_back(players=4)
    advance(other, "end")
    assert (other.table.game.players, come_back(players=2).table.record()) == (
        4,
        session.table.record(),
    )


@pytest.mark.parametrize("players", [None, 2])
def test_a_game_left_for_a_new_one_can_be_gone_back_to(players):
    session = begun(players=4)
    left = session.table
    session.change(players=players) if players else session.new_game()
    advance(session)
    session.new_game()
    assert come_back(resume=left.id).table.record() == left.record()


def test_each_game_keeps_its_place_when_the_other_is_played():
    session = begun()
    cross = session.table.record()
    session.change(game="solitaire")
    advance(session, own_view(session).legal_moves()[0])
    solitaire = session.table.record()
    session = come_back()
    assert session.table.record() == solitaire
    session.change(game="cross")
    assert session.table.record() == cross


def test_a_game_counts_under_the_easiest_level_that_played_in_it():
    session = sit(seed=12)
    session.change(opponents=("ppo",))
    assert session.table.save.column == "hard"
    session.change(opponents=("heuristic",))
    advance(session, "end")
    advance(session)
    session.change(opponents=("ppo",))
    assert come_back().table.save.column == "easy"


def test_levels_are_remembered_and_other_agents_stay_with_their_game(data_folder, tmp_path):
    come_back(opponents=["Medium"], players=3, speed="fast")
    assert Settings(**Storage(data_folder).choices()) == Settings(
        players=3, opponents=("medium",), speed="fast"
    )
    (tmp_path / "mine.py").write_text("import kc_agents\nagent = kc_agents.load('random')\n")
    session = come_back(opponents=[f"{tmp_path}/mine.py:agent"])
    advance(session, "end")
    assert Settings(**Storage(data_folder).choices()).level == "medium"
    (tmp_path / "mine.py").unlink()
    again = come_back()
    assert (again.table.game.moves, again.table.save.column) == (session.table.game.moves, "custom")
    assert "The Hard level takes over" in again.take_notices()[0]


def test_a_game_keeps_its_opponent_or_says_that_it_has_changed(tmp_path):
    (file := tmp_path / "mine.py").write_text("def agent(view): return 'end'\n")
    session = sit(seed=12, opponents=[f"{file}:agent"])
    advance(session, "end")
    assert not come_back().take_notices()
    file.write_text("def agent(view): return view.legal_moves()[0]\n")
    advance(session)
    assert session.table.record().moves == ("end", "end") and not session.take_notices()
    assert "has changed since this game began" in come_back().take_notices()[0]
    again = come_back()
    assert not again.take_notices()
    assert any("has changed" in event.text for event in again.snapshot().events)


def test_your_own_agent_comes_back_from_any_folder(tmp_path, monkeypatch):
    code = "class Agent:\n    def choose(self, view): return 'end'\n"
    (tmp_path / "passer.py").write_text(code)
    monkeypatch.chdir(tmp_path)
    session = begun(opponents=["passer.py:Agent"])
    monkeypatch.chdir(tmp_path.parent)
    back = come_back()
    assert not back.take_notices() and agents(back) == agents(session)


def test_the_speed_is_kept_even_with_a_given_deal(data_folder):
    sit(seed=1, speed="fast", players=3)
    assert Settings(**Storage(data_folder).choices()) == Settings(speed="fast")
    assert sit(seed=2).table.settings.speed == sit(watching=True).table.settings.speed == "fast"


def test_a_level_gives_hints_in_both_games():
    session = sit(seed=1, hints="Easy")
    for game in ("cross", "solitaire"):
        session.change(game=game)
        expected = hints.hint(kc_agents.load("heuristic", game), own_view(session))
        assert hint_of(session).text == expected.text


def test_only_winnable_deals_are_dealt_on_request():
    for seed in range(20):
        session = sit(seed=seed, game="solitaire", winnable=True)
        assert session.table.game.is_winnable and session.table.game.seed >= seed


def edited(**fields):
    return lambda text: json.dumps(json.loads(text) | fields)


@pytest.mark.parametrize(
    "damage",
    [
        lambda text: "",
        lambda text: text[:200],
        lambda text: "\0" * len(text),
        lambda text: "[" * 100_000,
        lambda text: text.replace('"moves": [', '"moves": ["KS KS", '),
        lambda text: text.replace('"players": 2', '"players": 3', 1),
        lambda text: text.replace('"kind": "here"', '"kind": "there"'),
        edited(version=0),
        edited(settings=None),
        edited(column=["easy"]),
        edited(sheet=[[1, "2"]]),
        edited(sheet=[[1, 2]]),
        edited(sheet=[[30, 2]]),
        edited(first=2),
        edited(games=[]),
        edited(winners=[7]),
        edited(updated=1e30),
    ],
)
def test_a_damaged_save_is_set_aside_and_the_counts_survive(data_folder, damage):
    finish(earlier := sit(seed=3))
    path = data_folder / "tables" / f"{begun(match=25).table.id}.json"
    path.write_text(damaged := damage(path.read_text()))
    session = come_back()
    (notice,) = session.take_notices()
    (aside,) = data_folder.glob("tables/*.damaged")
    assert "is damaged" in notice and str(aside) in notice
    assert aside.read_text() == damaged
    assert (session.table.id, played(session, "easy")) == (earlier.table.id, 1)


@pytest.mark.parametrize("file", ["wins.json", "settings.json"])
def test_the_counts_survive_damage_to_the_other_files(data_folder, file):
    finish(sit(seed=3))
    (data_folder / file).write_text('{"format": "kings-corner')
    session = come_back(opponents=["easy"])
    session.snapshot()
    (notice,) = session.take_notices()
    assert file in notice and ("wins are safe" in notice) == (file == "wins.json")
    finish(session)
    assert played(session, "easy") == 2


def test_a_notice_names_a_damaged_file_once(data_folder):
    sit()
    (data_folder / "settings.json").write_text('{"format": "kings-corner-settings"}')
    (notice,) = come_back(opponents=["easy"]).take_notices()
    assert notice.startswith("settings.json is damaged (its format version must be a whole number")


def test_the_counts_survive_damage_to_each_copy_in_turn(data_folder):
    finish(sit(seed=3))
    for file in ("wins.json", "wins-copy.json"):
        (data_folder / file).write_text("")
        assert Storage(data_folder).win_counts().of("easy")["lost"] == 1


def test_a_folder_that_cannot_be_written_stops_nothing(data_folder):
    data_folder.write_text("a file, which even root cannot use as a folder")
    session = sit()
    finish(session)
    session.close()
    first, last = session.take_notices()
    assert "not being saved" in first and "could not be saved" in last
    assert last_record() is None


def test_version_1_files_are_still_read(data_folder):
    shutil.copytree(FIXTURES / "data-folder-v1", data_folder)
    session = come_back(game="cross")
    assert not session.take_notices()
    assert (session.table.settings.players, session.table.settings.speed) == (3, "fast")
    assert (
        session.table.match.target,
        len(session.table.match.sheet),
        session.table.save.place_of(0),
    ) == (
        100,
        1,
        2,
    )
    assert session.table.settings.plays == "optional"
    assert (session.table.game.scores, session.table.game.target) == ((3, 1, 25), 100)
    assert session.table.game.moves and played(session, "easy") == 1
    session.change(game="solitaire")
    assert (session.table.game.seed, len(session.table.game.moves)) == (12, 1)


def test_a_releases_choice_of_winnable_deals_stays_and_is_not_asked_again(data_folder):
    shutil.copytree(FIXTURES / "data-folder-bdd0682-winnable", data_folder)
    session = come_back()
    assert (session.table.game.seed, len(session.table.game.moves)) == (285278895, 4)
    session.new_game()
    assert session.table.settings.winnable is True and session.snapshot().asks is None


@pytest.mark.parametrize("release", ["v1", "51aac4b", "bdd0682"])
def test_a_data_folder_of_an_earlier_release_opens_whole(data_folder, release):
    shutil.copytree(FIXTURES / f"data-folder-{release}", data_folder)
    before = {path: path.read_bytes() for path in data_folder.rglob("*.json")}
    patterns = "abandoned.json", "records/*.json", "games/*.json"
    files = {path.stem: stored(path) for pattern in patterns for path in data_folder.glob(pattern)}
    assert {each.id for each in library().listings()[0]} == set(files)
    counts = stored(data_folder / "wins.json")["counts"]
    assert {column: come_back().snapshot().counts[column] for column in counts} == counts

    for id, file in files.items():
        session, record = come_back(resume=id), Record.from_dict(file.get("record", file))
        table, opened = session.table, session.table.record()
        assert not session.take_notices()
        assert (opened.deck, opened.moves, opened.rules) == (
            record.deck,
            record.moves,
            record.rules,
        )
        assert (opened.seat, opened.names) == (record.seat, record.names)
        assert record.scores in (None, opened.scores)
        assert list(map(list, table.save.sheet)) == file.get("sheet", [])
        assert table.save.is_practice == (file.get("column", "") is None)
        sheet = table.match.sheet if table.match_goes_on else None
        finish(session)
        if table.match_goes_on:
            next_game(session)
            assert sheet in (None, table.save.sheet)
        assert library().read(id).record() == table.record()
    assert len(library().listings()[0]) == len(files)
    assert all(path.read_bytes() == was for path, was in before.items() if "wins" not in path.name)
    library().delete(*files)
    assert library().listings() == ([], 0)


def newer_record(text):
    document = json.loads(text)
    return json.dumps(document | {"games": [document["games"][0] | {"version": 2}]})


@pytest.mark.parametrize(
    ("pattern", "edit"),
    [
        ("tables/*.json", edited(version=2, sheet="another form")),
        ("tables/*.json", newer_record),
        ("settings.json", edited(version=2)),
        ("wins.json", edited(version=2)),
        ("wins*.json", edited(version=7)),
    ],
)
def test_a_file_from_a_newer_release_is_left_as_it_is(data_folder, pattern, edit):
    if "tables" not in pattern:
        finish(sit())
    begun()
    newer = {path: edit(path.read_text()) for path in data_folder.glob(pattern)}
    for path, text in newer.items():
        path.write_text(text)
    session = come_back(opponents=["easy"], speed="fast")
    finish(session)
    session.new_game()
    session.library.listings()
    notices = session.take_notices()
    assert len(notices) == len(newer) > 0
    assert all("from a newer release" in notice and "damaged" not in notice for notice in notices)
    assert {path: path.read_text() for path in newer} == newer


@pytest.mark.parametrize(
    ("file", "edit", "cause"),
    [
        ("settings.json", edited(players="many"), "players: Input should be a valid integer"),
        ("settings.json", edited(plays="never"), "plays must be one of"),
        ("wins.json", edited(counts={"easy": {"won": 1}}), "counts.easy"),
        ("wins.json", edited(counts={"\x1b[2J": {}}), "a column must be one of"),
    ],
)
def test_a_notice_names_what_is_wrong_with_a_file(data_folder, file, edit, cause):
    finish(sit())
    (data_folder / file).write_text(edit((data_folder / file).read_text()))
    session = come_back(opponents=["easy"])
    session.snapshot()
    (notice,) = session.take_notices()
    assert cause in notice and notice.isprintable()


def test_a_count_that_was_reset_by_hand_stays_so(data_folder):
    finish(sit(seed=3))
    zeros = {"easy": {"won": 0, "drawn": 0, "lost": 0}}
    path = data_folder / "wins.json"
    path.write_text(edited(counts=zeros)(path.read_text()))
    counts = Storage(data_folder).win_counts()
    assert (counts.counts, counts.latest) == (zeros, {})


def test_a_level_can_be_named_in_the_settings_as_the_flag_names_it(data_folder):
    come_back(opponents=["hard"], players=3).library.delete(come_back().table.id)
    path = data_folder / "settings.json"
    path.write_text(edited(opponents=["Easy"])(path.read_text()))
    assert agents(come_back()) == ["you", "heuristic", "heuristic"]


def test_a_stored_game_that_could_not_have_the_flags_is_passed_over():
    large_hands = begun(hand_size=14).table.id
    assert sit(players=4).table.game.players == 4
    assert sit(hand_size=14).table.id == large_hands


def test_deals_with_no_move_push_no_game_off_a_short_list():
    session = begun()
    game = session.table.id
    for _ in range(3):
        session.new_game()
    assert library().listings(1)[0][0].id == game


def test_a_file_that_was_busy_for_a_moment_is_read_again_and_not_written_over(monkeypatch):
    here, elsewhere = begun(game="solitaire"), come_back()
    advance(elsewhere)
    with monkeypatch.context() as busy:
        busy.setattr("kc_env.core.files.read_text", Mock(side_effect=UnreadableFileError("busy")))
        here.keep_up(), here.keep_up()
    (notice,) = here.take_notices()
    here.keep_up()
    assert "cannot be read" in notice and here.table.record() == elsewhere.table.record()
    advance(here)
    assert come_back().table.record() == here.table.record() and not here.take_notices()


@pytest.mark.parametrize(
    "name", ["{}mine:temperature=1", "expert:policy={}mine", "expert:count=4,policy={}mine"]
)
def test_an_opponents_weights_are_saved_by_a_path_that_holds_anywhere(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    for folder in ("mine", "ppo"):
        Path(folder).mkdir()
    built_in = name.replace("{}mine", "ppo")
    assert agent_names([name.format(""), built_in]) == (name.format(f"{tmp_path}/"), built_in)
