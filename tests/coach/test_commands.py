"""`kc hint` and `kc review`."""

import io
import json
import sys
from pathlib import Path

import pytest

from evaluating import write_weights
from kc_play import reports
from playing import finish, sit

FIXTURES = Path(__file__).parents[1] / "fixtures"
POSITION, RECORD = FIXTURES / "cross-position.txt", FIXTURES / "cross-record-v1.json"


def test_a_hint_as_text(kc):
    status, out, _ = kc("hint", POSITION)
    lines = out.splitlines()
    assert status == 0 and lines[0] == "expert suggests: KS NE, 10H N, 9C N, 3D W"
    assert lines[1].startswith("Rules: draw before your moves; cards may be held back;")
    assert lines[2] == "Each chance holds with Expert's hints, if the others play like Expert."
    assert lines[4].startswith("  KS NE   100%  plays KS in a corner, because you can play all")
    assert lines[-1].startswith("  end ") and "%  ends your turn, but misses a way" in lines[-1]


def test_a_hint_can_be_for_given_opponents_or_a_winnable_deal(kc):
    said = kc("hint", POSITION, "--opponent", "easy")[1]
    assert "Each chance holds with Expert's hints against Easy." in said
    typed = FIXTURES / "solitaire-position.txt"
    plain, known = (json.loads(kc("hint", typed, "--json", *f)[1]) for f in ([], ["--winnable"]))
    assert known["basis"]["winnable"] and known["moves"][0]["chance"] > plain["moves"][0]["chance"]


@pytest.mark.parametrize("game", ["cross", "solitaire"])
@pytest.mark.parametrize("agent", ["expert:count=16", "heuristic"])
def test_a_hint_as_json(kc, game, agent):
    status, out, _ = kc("hint", FIXTURES / f"{game}-position.txt", "--agent", agent, "--json")
    hint = json.loads(out)
    assert list(hint) == ["format", "version", "game", "rules", "agent", "basis", "turn", "moves"]
    assert (status, hint["game"], hint["agent"]) == (0, game, agent)
    assert list(hint["moves"][0]) == ["move", "chance", "reason"]
    assert hint["moves"][0]["move"] == hint["turn"][0]
    assert (hint["moves"][0]["chance"] is None) == (agent == "heuristic")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_as_windows_saves_it_or_a_pipe_gives_the_clean_result(kc, tmp_path, encoding):
    data = f"Zoë’s game\n{POSITION.read_text()}".replace("\n", "\r\n").encode(encoding)
    (saved := tmp_path / "table.txt").write_bytes(data)
    clean = kc("hint", POSITION, "--json")[:2]
    assert kc("hint", saved, "--json")[:2] == kc("hint", "-", "--json", stdin=data)[:2] == clean


@pytest.mark.parametrize(
    ("arguments", "stdin", "cause"),
    [
        (["hint", "-"], b"hand: 9C\nN: 9C\nopponents: 3", "standard input, line 2: 9C is given"),
        (["hint", "-"], b"hand: 9C\nN: 8C 7C\nopponents: 3", "line 2: N is not a run: 7C"),
        (["hint", "-"], b"\x89PNG\0\0\1\xff", "holds no position"),
        (["hint", "nowhere.txt"], b"", "cannot read nowhere.txt"),
        (["hint", POSITION, "--agent", "exprt"], b"", "did you mean expert"),
        (["hint", POSITION, "--game", "solitaire"], b"", "not the solitaire game"),
        (["hint", RECORD], b"", "is a saved game"),
        (["hint", POSITION, "--winnable"], b"", "only a solitaire"),
        (["hint", POSITION, "--opponent", "easy,easy,easy,easy"], b"", "4 opponents do not fit"),
        (["review", RECORD, "--seat", 3], b"", "seat must be"),
        (["review", RECORD, "--count", 0], b"", "count must be"),
        *(([command], b"", "no game has been finished") for command in ("review", "replay")),
        *(([command, "-"], b"{", "standard input is not") for command in ("review", "replay")),
    ],
)
def test_bad_input_exits_2_with_one_line(kc, arguments, stdin, cause):
    status, out, err = kc(*arguments, stdin=stdin)
    assert (status, out) == (2, "") and cause in err and err.count("\n") == 1


def test_an_escape_code_in_a_name_stays_text(kc, tmp_path):
    weights = write_weights(tmp_path / "\x1b[31mred.safetensors")
    status, out, _ = kc("hint", POSITION, "--agent", weights)
    assert status == 0 and out.startswith("\\x1b[31mred suggests")
    for command in ("hint", "review"):
        (path := tmp_path / "\x1b[2J.txt").write_text("hand: 9C 9C")
        status, _, err = kc(command, path)
        assert status == 2 and "\\x1b[2J" in err and "\x1b" not in err


def test_a_hint_under_forced_plays_never_offers_to_hold_back(kc):
    status, out, _ = kc("hint", "-", "--json", stdin=POSITION.read_bytes() + b"\nplays: forced")
    hint = json.loads(out)
    assert (status, hint["rules"]["plays"]) == (0, "forced")
    assert "end" not in [ranked["move"] for ranked in hint["moves"]]


def test_a_review_as_json_from_a_file_or_a_pipe(kc):
    status, out, _ = kc("review", RECORD, "--seat", 0, "--count", 4, "--json")
    assert (
        out == kc("review", "-", "--seat", 0, "--count", 4, "--json", stdin=RECORD.read_bytes())[1]
    )
    found = json.loads(out)
    assert (status, found["seat"], found["outcome"]["winners"]) == (0, 0, [1])
    flagged = [move for move in found["moves"] if move["loss"] > 2 * move["noise"] + 1e-9]
    assert found["mistakes"] == sorted(flagged, key=lambda move: -move["loss"])


def test_the_last_game_is_reviewed_by_default_with_a_graph_unless_plain(kc):
    session = sit(seed=3)
    finish(session)
    session.close()
    drawn, plain = (kc("review", "--count", 2, *flags)[1] for flags in ([], ["--plain"]))
    assert drawn.startswith("You ") and "0% ┤" in drawn
    assert plain.splitlines()[0] == drawn.splitlines()[0] and plain.isascii()


def test_the_graph_is_ascii_where_the_terminal_has_no_blocks(monkeypatch):
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), "ascii", write_through=True))
    reports.say("  0% ┤▁▄█")
    assert sys.stdout.buffer.getvalue() == b"  0% +.:#\n"


@pytest.mark.parametrize(
    ("chance", "text"), [(0, "0%"), (1e-9, "0.1%"), (0.5, "50.0%"), (0.99999, "99.9%"), (1, "100%")]
)
def test_only_a_certainty_is_shown_as_one(chance, text):
    assert reports.percent(chance) == text
