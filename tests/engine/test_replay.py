"""`kc replay`, through a pipe, at a keyboard and into a GIF."""

import io
import re
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from kc_cli.main import main
from kc_env import CrossGame, Record
from kc_env.render import draw
from playing import Keyboard

FIXTURES = Path(__file__).parents[1] / "fixtures"
CROSS, SOLITAIRE = (FIXTURES / f"{game}-record-v1.json" for game in ("cross", "solitaire"))


@pytest.fixture
def replay(monkeypatch, capsys):
    def run(*arguments, piped=b"", typed=None):
        stdin = io.TextIOWrapper(io.BytesIO(piped)) if typed is None else Keyboard(typed)
        monkeypatch.setattr(sys, "stdin", stdin)
        monkeypatch.setattr(sys.stdout, "isatty", lambda: typed is not None)
        monkeypatch.setattr(sys, "argv", ["kc", "replay", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, *capsys.readouterr()

    return run


def move_numbers(output):
    return [int(number) for number in re.findall(r"^(\d+)\. ", output, re.MULTILINE)]


@pytest.mark.parametrize(
    ("file", "ending"), [(CROSS, "Seat 1 wins by going out"), (SOLITAIRE, "The player wins")]
)
def test_a_pipe_gets_every_position_and_the_result(replay, file, ending):
    status, output, _ = replay(file)
    record = Record.load(file)
    assert status == 0
    assert move_numbers(output) == list(range(1, len(record.moves) + 1))
    assert str(record.replay(7).view(record.seat)) in output
    assert ending in output.splitlines()[-1]


def test_a_record_may_come_from_standard_input(replay):
    assert replay("-", piped=CROSS.read_text().encode("utf-16"))[:2] == replay(CROSS)[:2]


def test_the_default_is_the_last_game_played(replay, data_folder):
    status, _, error = replay()
    assert (status, "no game has been finished yet" in error) == (2, True)
    Record.load(CROSS).save(data_folder / "records" / "game.json")
    assert replay()[:2] == replay(CROSS)[:2]


def test_only_one_seats_hand_is_shown(replay):
    assert set(re.findall(r"hand of seat (\d)", replay(CROSS)[1])) == {"1"}
    assert set(re.findall(r"hand of seat (\d)", replay(CROSS, "--seat", 0)[1])) == {"0"}


@pytest.mark.parametrize(
    ("typed", "shown"),
    [("\n\nb\n30\nwhat\n999\nQ\n\n", [1, 2, 1, 30]), ("\n", [1]), ("47\n\n\n1\n", [47, 48])],
)
def test_a_keyboard_steps_forward_and_back(replay, typed, shown):
    status, output, _ = replay(CROSS, typed=typed)
    assert (status, move_numbers(output)) == (0, shown)


def test_all_does_not_wait_for_the_keyboard(replay):
    assert replay(CROSS, "--all", typed="q\n")[:2] == replay(CROSS)[:2]


def test_names_stay_text_and_an_unfinished_game_says_so(replay, tmp_path):
    game = CrossGame(seed=1)
    game.play("end")
    game.play("end")
    replace(game.record(), names=("you", "[b]x\x1b[2J\n")).save(tmp_path / "game.json")
    output = replay(tmp_path / "game.json")[1]
    assert "1. You play nothing." in output
    assert "2. [b]x\\x1b[2J plays nothing." in output
    assert "unfinished" in output.splitlines()[-1]


def test_a_gif_has_a_frame_for_the_deal_each_move_and_the_result(replay, tmp_path):
    game = CrossGame(deck=Record.load(CROSS).deck)
    for _ in range(3):
        game.play(game.legal_moves()[0])
    lost = Record.load(SOLITAIRE).replay(0)
    while not lost.outcome:
        lost.play(lost.legal_moves()[0])
    for played, frames in ((game, 4), (lost, len(lost.moves) + 2)):
        played.record().save(tmp_path / "game.json")
        status, output, _ = replay(
            tmp_path / "game.json", "--gif", tmp_path / "a.gif", "--delay", 0.5
        )
        with Image.open(tmp_path / "a.gif") as gif:
            assert (status, output, gif.n_frames, gif.info["duration"]) == (0, "", frames, 500)
            gif.seek(frames - 1)
            error = np.asarray(gif.convert("RGB"), int) - draw(played.view())
        assert np.abs(error[60:]).max() < 48  # below the heading, and up to the palette


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["missing.json"], "cannot read missing.json: No such file or directory"),
        (["-"], "standard input is empty"),
        (["game.json", "--seat", 3], "seat must be 0, 1 or 2, not 3"),
        (["game.json", "--gif", "a.gif", "--delay", "nan"], "--delay must be from 0.02 to 60"),
        (["game.json", "--gif", "./game.json"], "is not a GIF"),
        (["game.json", "--gif", "."], "cannot write .: it is not an ordinary file"),
    ],
)
def test_bad_input_gets_one_line_and_harms_nothing(replay, arguments, cause, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("game.json").write_text(CROSS.read_text())
    status, output, error = replay(*arguments)
    assert (status, output, error.count("\n")) == (2, "", 1)
    assert cause in error
    assert [file.read_text() for file in tmp_path.iterdir()] == [CROSS.read_text()]
