"""Records: they replay exactly, load however they were saved, and are refused with a cause."""

import json
import os
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kc_env import CrossGame, FormatError, OptionError, Outcome, Record
from kc_env.core import files
from tables import ALL_RULES, label, new_game, walk

FIXTURES = Path(__file__).parents[1] / "fixtures"
CROSS = FIXTURES / "cross-record-v1.json"


def edited(**changes):
    return json.dumps(json.loads(CROSS.read_text()) | changes)


@pytest.mark.parametrize("rules", ALL_RULES[::3], ids=label)
def test_a_saved_game_replays_exactly(rules, tmp_path):
    game = new_game(rules, seed=2**64 - 1)
    views = [game.view() for _ in walk(game, 3)]
    record = replace(game.record(), names=["Zoë <b>"] * rules.seats, seat=rules.seats - 1)
    record.save(tmp_path / "new" / "game.json")
    loaded = Record.load(tmp_path / "new" / "game.json")
    assert loaded == record
    assert json.loads(loaded.to_json()) == record.to_dict()
    assert loaded.replay().outcome == game.outcome
    for moves in (0, 3, len(game.moves)):
        assert loaded.replay(moves).view() == views[moves]


@pytest.mark.parametrize(
    ("file", "moves", "outcome"),
    [
        ("cross-record-v1.json", 48, Outcome((1,), "went out")),
        ("solitaire-record-v1.json", 76, Outcome((0,), "cleared")),
    ],
)
def test_version_1_records_still_load(file, moves, outcome):
    record = Record.load(FIXTURES / file)
    assert (len(record.moves), record.replay().outcome) == (moves, outcome)
    assert record.seed is not None


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-32", "cp1252"])
@pytest.mark.parametrize("newline", ["\r\n", "\r"])
def test_a_record_as_editors_save_it(encoding, newline, tmp_path):
    text = f"\n{CROSS.read_text()}\n\n".replace("heuristic", "Zoë", 1).replace("\n", newline)
    (tmp_path / "game.json").write_bytes(text.encode(encoding))
    clean = Record.load(CROSS)
    names = ("Zoë", *clean.names[1:])
    assert Record.load(tmp_path / "game.json") == replace(clean, names=names)


def test_a_record_as_people_type_it():
    clean = Record.load(CROSS)
    typed = {
        "deck": ", ".join(clean.deck).lower().replace("h", "♥"),
        "moves": [move.lower().replace(" ", " to ") for move in clean.moves],
        "note": "keys of the user's own are ignored",
    }
    assert Record.from_json(edited(**typed)) == clean


@pytest.mark.parametrize("case", [str.upper, str.title])
def test_a_record_in_another_letter_case(case):
    text = edited(names=[], seed=7)
    assert Record.from_json(case(text)) == Record.from_json(text)


def test_a_key_of_the_users_own_does_not_replace_one_of_the_records():
    assert Record.from_json(edited(Seat="by the window")) == Record.load(CROSS)


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ({"rule": {"draw": "end"}}, "no key 'rule': did you mean rules"),
        ({"Rulse": {"draw": "end"}}, "no key 'rulse': did you mean rules"),
        ({"house_rules": {"draw": "end"}}, "did you mean rules"),
        ({"tagret": 10}, "did you mean target"),
        ({"target": 10, "score": [1, 2]}, "did you mean scores"),
        ({"draw": "End"}, 'draw is a rule, so it belongs inside "rules"'),
        ({"players": 4}, "players is a rule"),
        ({"players": ["Ann", "Bo"], "score": [0, 9], "draw": "no", "rule": "Gran's"}, None),
        ({"players": 2, "result": {"won": True}}, None),
    ],
)
def test_a_mistyped_key_is_not_taken_for_one_of_the_users_own(typed, cause):
    plain = {"format": "kings-corner-record", "version": 1, "game": "cross", "moves": []}
    plain["deck"] = Record.load(CROSS).deck
    if cause is None:
        assert Record.from_dict(plain | typed) == Record.from_dict(plain)
    else:
        with pytest.raises(FormatError, match=cause):
            Record.from_dict(plain | typed)


def test_a_seed_that_does_not_deal_the_deck_is_dropped():
    assert Record.from_json(edited(seed=1)) == replace(Record.load(CROSS), seed=None)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (" \n", "is empty"),
        ('{\n"format": }', "is not valid JSON: line 2"),
        ("[" * 100_000, "nested too deeply"),
        ("1" * 5000, "too long a number"),
        (" " * 1_000_001, "is too large: the limit is 1,000,000 bytes"),
        ('{"moves": [], "moves": ["end"]}', "gives 'moves' twice"),
        ('{"seat": 0,\n}', "(remove the comma before the }|trailing comma)"),
        ("// mine\n{}", "line 1: remove '// mine', since JSON has no comments"),
        ({"version": "1"}, "version must be a whole number, not '1'"),
        ({"rules": {"players": float("nan")}}, "players must be 2, 3 or 4, not nan"),
        ("[]", "is not a kings-corner-record file"),
        ({"version": 2}, "has format version 2, and this release reads up to 1"),
        ({"game": "poker"}, "game must be one of 'cross', 'solitaire', not 'poker'"),
        ({"rules": {"players": 5}}, "players must be 2, 3 or 4, not 5"),
        ({"rules": {"win": "faces"}}, "has no rule 'win': it has players, draw, kings"),
        ({"deck": None}, "deck is missing"),
        ({"deck": "AS AC"}, "has 2 and lacks AH"),
        ({"moves": "end"}, "moves cannot be 'end'"),
        ({"moves": ["end", "banana"]}, "move 2, 'banana': 'banana' is not a move"),
        ({"moves": ["end", 448]}, "move 2, 448: 448 is not a move"),
        ({"moves": ["N N"]}, "move 1, 'N N': a pile cannot move onto itself"),
        ({"moves": ["end"] * 100_000}, "the game is over"),
        ({"names": ["one"]}, "names must hold a string for each seat, and there are 3"),
        ({"seat": 3}, "seat must be 0, 1 or 2, not 3"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_record_is_refused_with_its_name_and_the_cause(text, cause, tmp_path):
    (tmp_path / "bad.json").write_text(edited(**text) if isinstance(text, dict) else text)
    with pytest.raises(FormatError, match=rf"bad\.json.* {cause}"):
        Record.load(tmp_path / "bad.json")


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.sampled_from(["", "end", "AS"]),
    lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from(["players", "draw"]), inner),
    max_leaves=4,
)


@settings(max_examples=100, deadline=None, derandomize=True, database=None)
@given(st.sampled_from(sorted(CrossGame(seed=0).record().to_dict())), JSON)
def test_any_value_in_any_field_loads_or_is_a_format_error(key, value):
    try:
        record = Record.from_json(edited(**{key: value}))
    except FormatError as error:
        assert "\n" not in str(error)
    else:
        assert Record.from_json(record.to_json()) == record


def test_a_record_that_would_not_load_cannot_be_made():
    with pytest.raises(OptionError, match="seat must be 0 or 1, not 2"):
        replace(CrossGame(seed=0).record(), seat=2)


@pytest.mark.parametrize(
    ("path", "cause"),
    [
        ("missing.json", "cannot read missing.json: No such file"),
        ("~missing.json", "cannot read ~missing.json: No such file"),
        (".", "cannot read .: Is a directory"),
        ("picture.gif", "picture.gif is not valid JSON"),
        ("", "'' is not the name of a file"),
        ("a\0b", "is not the name of a file"),
    ],
)
def test_a_path_that_holds_no_text(path, cause, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("picture.gif").write_bytes(b"GIF89a\x80\x03\x00\x00\xff")
    with pytest.raises(FormatError, match=cause):
        Record.load(path)


def test_a_write_that_fails_leaves_the_old_file_and_no_other(tmp_path):
    path = tmp_path / "game.json"
    path.write_text("old")
    with pytest.raises(KeyboardInterrupt), files.replacing(path) as file:
        file.write(b"half")
        raise KeyboardInterrupt
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("game.json", "old")]


def test_a_write_goes_through_a_link_and_keeps_a_private_file_private(tmp_path):
    path, link = tmp_path / "game.json", tmp_path / "link.json"
    path.touch(mode=0o600)
    link.symlink_to(path)
    files.write_whole(link, "new")
    assert (link.is_symlink(), path.read_text(), path.stat().st_mode & 0o777) == (
        True,
        "new",
        0o600,
    )


def test_a_write_never_replaces_a_pipe_or_a_folder(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    for path in (tmp_path / "pipe", tmp_path):
        with pytest.raises(FormatError, match="it is not an ordinary file"):
            files.write_whole(path, "new")
