"""Saves, settings and win counts, through crashes, damage and rival processes."""

import json
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import kc_agents
from kc_env import Record
from kc_play import coaching, words
from kc_play.opening import open_session
from kc_play.session import Session
from kc_play.settings import Settings
from kc_play.storage import Storage, last_record_path
from playing import finish, sit

VERSION_1 = Path(__file__).parents[1] / "fixtures" / "data-folder-v1"


def come_back(session=None, **choices):
    if session:
        session.close()
    return open_session(choices)


def begun(seed=12, **choices):
    session = sit(seed=seed, **choices)
    session.play(session.view.legal_moves()[0])
    return session


def saves(folder):
    return sorted(folder.glob("games/*.json"))


@pytest.mark.parametrize("choices", [{"players": 3, "draw": "end"}, {"game": "solitaire"}])
def test_every_move_is_saved_and_a_finished_game_is_recorded(data_folder, choices):
    session = sit(seed=4, **choices)
    assert last_record_path() is None
    while not session.game.outcome:
        session.play(session.view.legal_moves()[0] if session.awaits_person else "end")
        if not session.game.outcome:
            before = session.record()
            session = come_back(session, game=before.game)
            assert session.record() == before
    assert Record.load(last_record_path()) == session.record()
    assert not saves(data_folder)
    assert come_back(session).tally.played(session.column) == 1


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
        assert "Computer is ppo.\n" in lines and "You play nothing.\n" in lines
        assert not come_back().game.moves, "a game was taken from a live process"
        process.kill()
    assert come_back().record().moves[0] == "end" == "end"


def test_two_games_at_once_keep_a_save_each(data_folder):
    first = begun()
    second = come_back(opponents=["easy"])
    second.play("end")
    first.close()
    second.close()
    one, other = come_back(), come_back()
    assert {one.record(), other.record()} == {first.record(), second.record()}


def test_counts_made_at_once_all_arrive():
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda n: Storage().count(str(n), "hard", "won"), range(24)))
    assert Storage().tally().won("hard") == 24


def test_a_crash_between_counting_and_tidying_counts_the_game_once(data_folder, monkeypatch):
    session = sit(seed=12)
    with monkeypatch.context() as crash:
        crash.setattr(Storage, "drop_game", lambda *_: None)
        finish(session)
    again = come_back(session)
    assert len(again.game.moves) == len(session.game.moves) - 1
    finish(again)
    assert again.tally.played("easy") == 1
    assert len(list(data_folder.glob("records/*"))) == 1


def test_a_match_comes_back_between_games_and_in_them():
    session = sit(seed=12, match=200)
    finish(session)
    sheet = session.match.sheet
    session = come_back(session)
    assert session.match_goes_on and session.match.sheet == sheet
    session.new_game()
    session = come_back(session)
    assert (session.match.sheet, session.seat, session.awaits_computer) == (sheet, 1, True)
    finish(session)
    assert len(session.match.sheet) == session.tally.played("easy") == 2
    assert session.record().names == ("heuristic", "you")


def test_other_flags_start_another_game_and_keep_the_saved_one():
    session = begun()
    other = come_back(session, players=4)
    other.play("end")
    assert (other.game.players, come_back(other, players=2).record()) == (4, session.record())


@pytest.mark.parametrize("players", [None, 2])
def test_a_game_left_for_a_new_one_can_be_gone_back_to(data_folder, players):
    session = begun(players=4)
    left = session.record()
    session.change(players=players) if players else session.new_game()
    session.new_game()
    assert not saves(data_folder)
    back = open_session({"opponents": ["easy"]}, record=str(data_folder / "abandoned.json"))
    assert back.record() == left


def test_each_game_keeps_its_place_when_the_other_is_played():
    session = begun()
    cross = session.record()
    session.change(game="solitaire")
    session.play(session.view.legal_moves()[0])
    solitaire = session.record()
    session = come_back(session)
    assert session.record() == solitaire
    session.change(game="cross")
    assert session.record() == cross


def test_a_game_counts_under_the_easiest_level_that_played_in_it():
    session = sit(seed=12)
    session.change(opponents=("ppo",))
    assert session.column == "hard"
    session.change(opponents=("heuristic",))
    session.play("end")
    session.play(session.thinking()())
    session.change(opponents=("ppo",))
    assert come_back(session).column == "easy"


def test_levels_are_remembered_and_other_agents_stay_with_their_game(tmp_path):
    come_back(opponents=["Medium"], players=3, speed="fast")
    assert Storage().settings() == Settings(players=3, opponents=("medium",), speed="fast")
    (tmp_path / "mine.py").write_text("import kc_agents\nagent = kc_agents.load('random')\n")
    session = come_back(opponents=[f"{tmp_path}/mine.py:agent"])
    session.play("end")
    assert Storage().settings().level == "medium"
    (tmp_path / "mine.py").unlink()
    again = come_back(session)
    assert (again.game.moves, again.column) == (session.game.moves, "custom")
    assert "ppo takes over" in again.take_notices()[0]


def test_your_own_agent_comes_back_from_any_folder(tmp_path, monkeypatch):
    code = "class Agent:\n    def choose(self, view): return 'end'\n"
    (tmp_path / "passer.py").write_text(code)
    monkeypatch.chdir(tmp_path)
    session = begun(opponents=["passer.py:Agent"])
    monkeypatch.chdir(tmp_path.parent)
    back = come_back(session)
    assert not back.take_notices() and back.agent_names == session.agent_names


def test_the_speed_is_kept_even_with_a_given_deal():
    sit(seed=1, speed="fast", players=3)
    assert Storage().settings() == Settings(speed="fast")
    assert sit(seed=2).settings.speed == sit(watching=True).settings.speed == "fast"


def test_a_level_gives_hints_in_both_games():
    session = sit(seed=1, hints="Easy")
    for game in ("cross", "solitaire"):
        session.change(game=game)
        assert session.hinting()() == coaching.hint(kc_agents.load("heuristic", game), session.view)


def test_only_winnable_deals_are_dealt_on_request():
    session = sit(game="solitaire", winnable=True)
    for seed in range(20):
        session.deal(seed)
        assert session.game.is_winnable and session.game.seed >= seed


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
        lambda text: text.replace('["heuristic"]', '["a", "b", "c"]'),
        edited(version=2),
        edited(settings=None),
        edited(column=["easy"]),
        edited(sheet=[[1, "2"]]),
        edited(sheet=[[1, 2]]),
    ],
)
def test_a_damaged_save_is_set_aside_and_the_counts_survive(data_folder, damage):
    finish(sit(seed=3))
    begun(match=25).close()
    (path,) = saves(data_folder)
    path.write_text(damaged := damage(path.read_text()))
    session = come_back()
    (notice,) = session.take_notices()
    (aside,) = data_folder.glob("games/*.damaged")
    assert "is damaged" in notice and str(aside) in notice
    assert aside.read_text() == damaged
    assert (session.game.moves, session.tally.played("easy")) == ((), 1)


@pytest.mark.parametrize("file", ["wins.json", "settings.json"])
def test_the_counts_survive_damage_to_the_other_files(data_folder, file):
    finish(sit(seed=3))
    (data_folder / file).write_text('{"format": "kings-corner')
    session = come_back(opponents=["easy"])
    (notice,) = session.take_notices()
    assert file in notice and ("wins are safe" in notice) == (file == "wins.json")
    finish(session)
    assert session.tally.played("easy") == 2


def test_the_counts_survive_damage_to_each_copy_in_turn(data_folder):
    finish(sit(seed=3))
    for file in ("wins.json", "wins-copy.json"):
        (data_folder / file).write_text("")
        assert Storage().tally().played("easy") == 1


def test_a_folder_that_cannot_be_written_stops_nothing(data_folder):
    data_folder.write_text("a file, which even root cannot use as a folder")
    session = sit()
    finish(session)
    (notice,) = session.take_notices()
    assert "not being saved" in notice
    assert session.record_path is None and last_record_path() is None


def test_version_1_files_are_still_read(data_folder):
    shutil.copytree(VERSION_1, data_folder)
    session = come_back()
    assert not session.take_notices()
    assert (session.settings.players, session.settings.speed) == (3, "fast")
    assert (session.match.target, len(session.match.sheet), session.seat) == (100, 1, 2)
    assert session.game.moves and session.tally.played("easy") == 1
    session.change(game="solitaire")
    assert (session.game.seed, len(session.game.moves)) == (12, 1)


@pytest.mark.parametrize("leave", [Session.new_game, lambda session: session.change(players=3)])
def test_leaving_a_match_logs_its_totals(leave):
    session = sit(seed=1, match=1000)
    finish(session)
    session.new_game()
    assert not session.log
    standing = words.match_standing(session.match, session.names)
    leave(session)
    assert [entry.text for entry in session.log] == [f"You left a match. {standing}"]
    assert not session.match.sheet
