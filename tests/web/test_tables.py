"""The host's own games, through the server."""

import json
import re
import signal
import subprocess
import threading

import pytest

from kc_play.web import rooms
from playing import advance, come_back, full_disk, won_solitaire
from web.hosting import KC, Client, hosted, lay


def played(client, column):
    return sum(client.snapshot["counts"][column].values())


def begun(address, **settings):
    client = Client(address)
    client.post("settings", level="easy", **settings).raise_for_status()
    client.post("move", move="end").raise_for_status()
    client.wait(lambda snapshot: snapshot["awaits"] != "computer")
    return client


@pytest.mark.parametrize("change", [{"players": 3}, {"plays": "forced"}, {"match": 0}], ids=str)
def test_changing_players_or_a_rule_keeps_the_match(address, change):
    client = begun(address, match=200)
    client.finish()
    match, sheet = client.id, client.snapshot["match"]["rows"]
    client.post("settings", **change)
    assert client.id != match and len(sheet) == 1
    assert Client(address, match).snapshot["match"]["rows"] == sheet
    assert match in [game["id"] for game in client.games()]


def test_the_terminal_and_an_open_page_share_a_game(address):
    page = begun(address, players=3, speed="fast")
    terminal = come_back()
    assert (terminal.table.id, terminal.table.settings.speed) == (page.id, "fast")
    assert list(terminal.snapshot().position.hand) == page.snapshot["position"]["hand"]
    advance(terminal, "end")
    page.wait(lambda s: s["revision"] > terminal.table.revision and s["awaits"] != "computer")
    terminal.keep_up()
    assert terminal.table.revision == page.snapshot["revision"]
    assert [game["state"] != "not started" for game in page.games()].count(True) == 1


def test_a_second_browser_gets_the_same_game_and_a_stray_deal_outranks_nothing(address):
    laptop = begun(address)
    phone = Client(address)
    assert phone.id == laptop.id
    phone.post("settings", players=3)
    assert phone.id != laptop.id
    assert laptop.poll().json()["snapshot"]["id"] == Client(address).id == laptop.id
    assert come_back().table.id == laptop.id


@pytest.mark.slow
def test_a_finished_match_and_a_lost_solitaire_outlive_a_restart(data_folder):
    with hosted() as address:
        match = begun(address, match=25)
        while match.finish() or match.snapshot["match"]["goes_on"]:
            match.post("next")
        lost = Client(address, lay(1, game="solitaire"))
        lost.finish()
        assert lost.snapshot["ending"]["result"] == "lost"
    with hosted() as address:
        again = Client(address, match.id)
        assert again.snapshot["match"] == match.snapshot["match"]
        assert again.snapshot["reviewable"][-1] == len(match.snapshot["match"]["rows"])
        assert again.post("review", game=1).json()["review"]["steps"]
        solitaire = Client(address)
        assert solitaire.id == lost.id and solitaire.post("review").json()["review"]["steps"]
        assert solitaire.post("undo").json()["snapshot"]["awaits"] == "you"


def test_a_reload_shows_the_wins_of_another_browser(address):
    first = begun(address)
    assert played(first, "easy") == 0
    second = Client(address)
    second.post("new")
    second.finish()
    first.poll()
    assert played(first, "easy") == 1


def test_playing_on_is_marked_as_practice_and_leaves_the_game(address):
    client = begun(address)
    client.finish()
    game = client.id
    client.post("play-from", step=1)
    assert client.snapshot["is_practice"] and client.snapshot["origin"] == game
    assert "practice" in client.snapshot["status"]
    client.finish()
    assert played(client, "easy") == 1
    assert {g["id"]: g["is_practice"] for g in client.games()} == {game: False, client.id: True}


def test_undoing_a_won_solitaire_keeps_the_win(address):
    game = won_solitaire()
    client = Client(address, won := lay(game.seed, game.moves[:-1], game="solitaire"))
    client.post("move", move=str(game.moves[-1]))
    for _ in game.moves:
        client.post("undo").raise_for_status()
    client.finish()
    assert client.snapshot["ending"]["result"] == "lost" and client.snapshot["is_practice"]
    assert client.snapshot["counts"]["solitaire"] == {"won": 1, "drawn": 0, "lost": 0}
    assert Client(address, won).snapshot["ending"]["result"] == "won"


def test_computers_move_with_nobody_looking(address):
    client = Client(address, lay(12, players=4))
    client.post("move", move="end")
    table = come_back(resume=client.id).table
    while table.awaits == "computer":
        threading.Event().wait(0.01)
        table.refresh()
    assert all(map(table.has_moved, range(4)))


def test_a_repeated_request_makes_one_table(address):
    client = Client(address)
    for action, body in ("new", {}), ("settings", {"players": 4}):
        start, before = client.id, len(client.games())
        ids = {
            Client(address, start)
            .post(action, request=f"request{action}", **body)
            .json()["snapshot"]["id"]
            for _ in range(2)
        }
        assert len(ids) == 1 and len(client.games()) == before + 1


def test_a_deleted_game_is_gone_for_everyone(address, data_folder):
    client = begun(address)
    client.finish()
    for _ in range(2):
        assert client.ask("DELETE", f"api/tables/{client.id}").status_code == 200
    assert client.poll().json()["code"] == "no-table" and not client.games()
    assert not list(data_folder.glob("records/*")) and played(Client(address), "easy") == 1


def test_every_outage_is_told_and_the_moves_are_saved_when_it_ends(address):
    client = Client(address, lay(12, game="solitaire"))
    for outage in 1, 2:
        with full_disk():
            client.step()
            assert not client.snapshot["is_saved"]
            assert sum("not being saved" in notice for notice in client.notices) == outage
        client.wait(lambda snapshot: snapshot["is_saved"])
        assert len(come_back().table.game.moves) == outage


def test_empty_win_counts_get_the_notice_that_the_terminal_gives(data_folder):
    from kc_play.web.server import prepare

    def told(read_notices):
        data_folder.mkdir(exist_ok=True)
        for file in "wins.json", "wins-copy.json":
            (data_folder / file).write_text("")
        return [re.sub(r"\w+\.damaged", "", notice) for notice in read_notices()]

    def in_terminal():
        session = come_back()
        session.snapshot()
        return session.take_notices()

    def in_page():
        assert not prepare([], trust=False).library.storage.notices
        with hosted() as address:
            return Client(address).notices

    assert told(in_page) == told(in_terminal) and len(told(in_page)) == 2


def test_the_level_is_asked_for_until_it_is_chosen_anywhere(address):
    first, second = Client(address), Client(address)
    assert first.id == second.id and first.snapshot["asks"]
    come_back(opponents=["hard"])
    assert not first.poll().json()["snapshot"]["asks"]


def test_named_opponents_are_met_at_the_start_and_a_game_keeps_its_own(data_folder):
    with hosted(opponents=("patient",)) as address:
        before = Client(address)
        before.step()
    with hosted(opponents=("random",)) as address:
        assert Client(address).snapshot["players"][1]["agent"] == "random"
        assert Client(address, before.id).snapshot["players"][1]["agent"] == "patient"


def test_a_broken_agent_is_reported_and_a_level_takes_over(tmp_path, data_folder):
    (tmp_path / "broken.py").write_text("def agent(view): 1 / 0\n")
    with hosted(opponents=(f"{tmp_path}/broken.py:agent",)) as address:
        client = Client(address)
        client.post("move", move="end")
        client.wait(lambda snapshot: "ZeroDivisionError" in snapshot["status"])
        client.post("settings", level="easy")
        client.wait(lambda snapshot: snapshot["awaits"] != "computer")


def test_an_idle_table_is_closed_and_opens_again(address, monkeypatch):
    client, closed = begun(address), threading.Event()
    monkeypatch.setattr(rooms, "_IDLE_SECONDS", 0)
    monkeypatch.setattr(rooms.Library, "release", lambda *_: closed.set())
    assert closed.wait(60)
    monkeypatch.setattr(rooms, "_IDLE_SECONDS", 60)
    revision = client.snapshot["revision"]
    client.step()
    assert client.snapshot["revision"] > revision


THINKER = """
import sys, threading
class Agent:
    def __init__(self, depth, style):
        self.name = f"{style} {depth}"
    def choose(self, view):
        print("thinking", flush=True)
        threading.Event().wait()
"""


def test_an_agent_takes_arguments_and_ctrl_c_while_it_thinks_gives_one_line(tmp_path):
    (tmp_path / "a.py").write_text(THINKER)
    flags = ["--no-open", "--port", "0", "--opponent", "a.py:Agent:depth=3,style=bold"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([*KC, "serve", *flags], cwd=tmp_path, **pipes) as server:
        try:
            client = Client(server.stdout.readline().strip())
            assert client.snapshot["players"][1]["agent"] == "bold 3"
            client.post("move", move="end")
            assert server.stdout.readline() == "thinking\n"
            server.send_signal(signal.SIGINT)
            said = server.communicate(timeout=120)[1].partition("stops it.\n")[2]
        finally:
            server.kill()
    lines = [line for line in said.splitlines() if "Compiling" not in line]
    assert (server.returncode, lines) == (130, ["kc: stopped by SIGINT"])


def test_no_answer_names_a_path_or_a_secret(address, data_folder):
    host = Client(address)
    host.set_up("here", "guest", "easy")
    guest = host.invite("Ann")
    host.poll(), host.games()
    said = json.dumps([host.answers, guest.answers])
    assert str(data_folder) not in said and guest.key not in said
