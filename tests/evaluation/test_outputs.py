import base64
import csv
import io
import json
import re
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

import pytest
from matplotlib.figure import Figure

import kc_eval
from evaluating import CURVES, write_run, write_weights
from kc_cli.outputs import check_outputs
from kc_env import FormatError, Record
from kc_env.core.shell import command_line
from kc_eval.reports.curves import read_curves
from kc_eval.reports.plots import plot_curves
from kc_eval.saving import save_records

HEADER = {"format", "version", "release", "game", "rules", "seed", "deals", "games"}


class Page(HTMLParser):
    """A report's tags and text, and the text in each of its plots."""

    def __init__(self, path):
        super().__init__()
        self.tags, self.text, self.plots = set(), "", []
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        if tag == "img":
            kind, data = dict(attributes)["src"].split(",")
            assert kind == "data:image/svg+xml;base64"
            self.plots.append(list(ElementTree.fromstring(base64.b64decode(data)).itertext()))

    def handle_data(self, data):
        self.text += data


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_every_output_of_an_evaluation_has_the_same_figures(kc, folder):
    command = "eval", "patient", "--players", 3, "--draw", "end", "--deals", 300, "--seed", 7
    result = kc_eval.evaluate("patient", players=3, draw="end", deals=300, seed=7)
    document = json.loads(kc(*command, "--json", "--csv", "a/r.csv", "--html", "a/r.html").out)
    assert document == json.loads(result.to_json())
    assert document.keys() == HEADER | {
        *("agent", "opponents", "share", "low", "high", "wins", "draws", "losses", "seats"),
        *("cards_left", "blocked", "winnable", "winnable_won", "difference"),
    }
    assert document["rules"] == {"players": 3, "draw": "end", "kings": "optional"}
    assert (document["seed"], document["games"], document["share"]) == (7, 900, result.share)
    rows = {row["measure"]: row for row in rows_of(folder / "a/r.csv")}
    assert float(rows["share"]["low"]) == result.low
    assert float(rows["seat_2"]["value"]) == result.seats[2].value
    assert (rows["wins"]["seed"], rows["wins"]["release"]) == ("7", result.release)
    for text in (kc(*command).out, Page(folder / "a/r.html").text):
        assert "patient against heuristic, heuristic" in text
        assert f"{result.low:.2%} to {result.high:.2%}" in text
        assert all(fact in text for fact in ("seed 7", "draw=end", result.release))


def test_the_solitaire_shows_its_own_figures(kc, folder):
    ran = kc("eval", "random", "--game", "solitaire", "--deals", 500, "--html", "r.html")
    for text in (ran.out, Page(folder / "r.html").text):
        assert re.search(r"minus that of heuristic *-\d", text)
        assert "in winnable deals" in text
        assert "Blocked" not in text


def test_a_tournament_shows_its_table_first_and_its_best_first(kc, folder):
    command = "tournament", "random", "patient", "heuristic", "--deals", 200
    out = kc(*command, "--csv", "t.csv").out
    assert out.index("Cross-table") < out.index("Ratings")
    assert re.findall(r"^\d (\w+)", out, re.M) == ["patient", "heuristic", "random"] * 2
    document = json.loads(kc(*command, "--json").out)
    assert document.keys() == HEADER | {"agents", "table", "ratings", "misfit"}
    cells = {
        (row["agent"], row["opponent"]): float(row["value"]) for row in rows_of(folder / "t.csv")
    }
    assert cells["patient", "heuristic"] == document["table"][1][2]["value"]
    assert cells["patient", ""] == document["ratings"][1]["value"]
    assert re.search(rf"1 patient +- +{100 * cells['patient', 'heuristic']:.1f} ±", out)


def test_names_stay_text_in_every_output(kc, folder):
    names = ["=1+1", "<b>x", "[red]y:smile:", "_$\\z$", '猫,"é']
    for seed, name in enumerate([*names, "\x1b[2J\n"]):
        write_run(folder / name, seed=seed)
    ran = kc("tournament", *names, "\x1b[2J\n", "--deals", 1, "--csv", "t.csv", "--html", "t.html")
    page = Page(folder / "t.html")
    assert len(page.plots) == 3  # the heat map, the ratings, and the curves
    for name in [*names, "\\x1b[2J\\n"]:
        assert name in ran.out
        assert name in page.text
        assert all(name in plot for plot in page.plots)
    assert "\x1b" not in ran.out
    assert not page.tags & {"b", "script", "link", "a"}
    agents = {row["agent"] for row in rows_of(folder / "t.csv")}
    assert agents == {"'=1+1", *names[1:], "\\x1b[2J\\n"}

    command = "eval", "<b>x", "--opponent", "=1+1", "--deals", 1
    assert "<b>x against =1+1" in kc(*command, "--csv", "e.csv", "--html", "e.html").out
    assert "b" not in Page(folder / "e.html").tags
    assert {row["opponent"] for row in rows_of(folder / "e.csv")} == {"'=1+1"}
    assert json.loads(kc(*command, "--json").out)["opponents"][0]["name"] == "=1+1"


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CURVES.replace("\n", "\r\n\r\n"),
        CURVES.replace(",", ";").replace(".", ","),
        "My run\n" + CURVES.replace(",", "\t").replace("share", "Share") + "\t\t\t\n",
    ],
)
def test_curves_are_read_as_spreadsheets_save_them(folder, text):
    (folder / "saved.csv").write_bytes(text.encode())
    assert read_curves(folder / "saved.csv") == {
        ("heuristic", "2"): [(1000, 0.25, 0.2, 0.3), (2000, 0.5, 0.45, 0.55)],
        ("heuristic", "3"): [(2000, 0.375, 0.33, 0.42)],
    }


@pytest.mark.parametrize(("players", "shown"), [(3, [3]), (4, [2, 3])])
def test_curves_are_those_of_the_table_size_if_the_run_has_any(folder, players, shown):
    result = kc_eval.evaluate(write_run(folder / "run"), players=players, deals=1)
    titles = re.findall(r'alt="Learning curves\. (.*?)"', kc_eval.html_report(result))
    assert titles == [f"Against heuristic, {size} players" for size in shown]


def test_a_run_keeps_its_colour_in_every_panel_and_a_lone_point_its_interval():
    curves = {"a": [], "b": [(10, 0.5, 0.4, 0.6)]}
    lines = plot_curves(axes := Figure().add_subplot(), "", curves)
    assert {name: line.get_color() for name, line in lines.items()} == {"b": "C1"}
    assert axes.collections[0].get_segments()[0].tolist() == [[10, 0.4], [10, 0.6]]


def test_damaged_curves_do_not_cost_the_report(kc, folder):
    curves = write_run(folder / "run") / "evaluations.csv"
    curves.write_text(CURVES.replace("0.45", "n/a"))
    with pytest.raises(FormatError, match="line 3"):
        read_curves(curves)
    assert kc("eval", "run", "--deals", 1, "--html", "r.html").status == 0
    assert "No curves for run" in Page(folder / "r.html").text


def test_saved_games_are_the_chosen_ones_and_overwrite_nothing(kc, folder):
    command = "eval", "patient", "--deals", 40, "--save-games", "games"
    lost = json.loads(kc(*command, "--keep", "losses", "--json").out)["losses"]
    kc(*command, "--keep", "wins", "--keep-limit", 2)
    paths = sorted((folder / "games").iterdir())
    assert [path.name for path in paths[-3:]] == [
        f"{lost:04}-loss.json",
        f"{lost + 1:04}-win.json",
        f"{lost + 2:04}-win.json",
    ]
    for path in paths[-5:]:
        record = Record.load(path)
        assert record.names[record.seat] == "patient"
        assert (record.seat in record.replay().outcome.winners) == ("win" in path.name)


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--csv", "."], "not an ordinary file"),
        (["--html", "file/r.html"], "not a folder"),
        (["--save-games", "file"], "not a folder"),
        (["--csv", "r", "--html", "./r"], "two outputs"),
        (["--csv", "x" * 300], "too long"),
        (["--keep", "losses"], "--save-games"),
    ],
)
def test_an_output_that_cannot_be_written_is_refused_before_any_game(kc, folder, flags, cause):
    (folder / "file").touch()
    assert cause in kc("eval", "heuristic", "--deals", 10**9, *flags).refusal


def test_the_result_is_shown_even_if_a_report_then_fails(kc, monkeypatch):
    def full(path, content):
        raise FormatError(f"cannot write {path}: No space left on device")

    monkeypatch.setattr("kc_env.core.files.write_whole", full)
    ran = kc("eval", "heuristic", "--deals", 5, "--json", "--csv", "r.csv")
    assert (ran.status, json.loads(ran.out)["share"]) == (2, 0.5)
    assert "No space left" in ran.err


def test_an_ascii_terminal_gets_the_whole_table(kc, monkeypatch):
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(shown := io.BytesIO(), "ascii"))
    assert kc("tournament", "random", "heuristic", "--deals", 20).status == 0
    assert re.search(rb"\d \+/-\d", shown.getvalue())
    assert b"?" not in shown.getvalue()


def test_two_evaluations_can_save_to_one_folder_at_once(folder):
    records = kc_eval.evaluate("patient", deals=20, keep="all").records
    both_ready = threading.Barrier(2)

    def run():
        both_ready.wait()
        save_records(records, "games")

    with ThreadPoolExecutor(2) as pool:
        for running in [pool.submit(run), pool.submit(run)]:
            running.result()
    assert sorted(int(path.name[:4]) for path in (folder / "games").iterdir()) == [*range(1, 81)]


OUTPUTS = {
    "csv": ["eval", "random", "--deals", 1, "--csv"],
    "html": ["tournament", "random", "patient", "--deals", 1, "--html"],
    "onnx": ["export", "ppo", "--onnx"],
    "gif": ["replay", Path(__file__).parents[1] / "fixtures" / "cross-record-v1.json", "--gif"],
}


def test_an_output_replaces_only_an_earlier_one_of_its_kind(kc, folder):
    pytest.importorskip("onnx")
    write_run(folder / "run")
    write_weights(folder / "mine.safetensors")
    Path("bot.py").write_text("def bot(view): return view.legal_moves()[0]")
    Path("data.csv").write_text("agent,score\nmine,3\n")
    Path("page.html").write_text("<!doctype html><p>kings-corner-rl")
    Path("link").symlink_to("mine.safetensors")
    for kind, command in OUTPUTS.items():
        Path(kind).touch()
        assert kc(*command, kind).status == 0
        check_outputs(**{kind: kind})
    before = {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}
    for kind, command in OUTPUTS.items():
        for path in before.keys() - {Path(kind)}:
            assert "choose another name" in kc(*command, path).refusal
    assert {path: path.read_bytes() for path in before} == before


def test_an_output_cannot_take_a_name_that_a_run_will_use(kc, folder):
    (folder / "recipe.toml").touch()
    assert "a run keeps its own" in kc(*OUTPUTS["csv"], "best.safetensors").refusal


@pytest.mark.parametrize(
    ("platform", "word", "pasted"),
    [
        ("linux", "runs/a-1", "runs/a-1"),
        ("linux", "my run's (1)", '"my run\'s (1)"'),
        ("linux", "$HOME", "'$HOME'"),
        ("win32", r"C:\my runs\a&b", r'"C:\my runs\a&b"'),
    ],
)
def test_a_printed_command_is_quoted_for_the_users_shell(monkeypatch, platform, word, pasted):
    monkeypatch.setattr(sys, "platform", platform)
    assert command_line("kc", "eval", word) == f"kc eval {pasted}"
