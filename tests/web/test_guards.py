"""Each thing that the server refuses. Every request goes to the test's own server on loopback."""

import asyncio
import re
import socket
import subprocess
import threading
from urllib.parse import urlsplit

import httpx
import pytest
import segno
from starlette.exceptions import HTTPException

from kc_play import coach
from kc_play.storage import Storage
from kc_play.web import addresses, limits, server
from web.hosting import KC, Client, hosted, lay

TABLES = "/api/tables"


def ask(address, method="GET", path="/", **options):
    return httpx.request(method, address.rstrip("/") + path, trust_env=False, **options)


def test_it_listens_on_loopback_alone_unless_asked():
    listener = addresses.Listener.open(0)
    with listener.socket:
        assert listener.socket.getsockname()[0] == "127.0.0.1"
        assert listener.key is None


def test_only_this_machines_own_names_are_answered(address):
    port = urlsplit(address).port
    for host in f"localhost:{port}", f"127.0.0.1:{port}":
        assert ask(address, headers={"Host": host}).status_code == 200
    for host in "example.test", f"localhost.example.test:{port}", "localhost:1@x", "192.0.2.7", "":
        assert ask(address, headers={"Host": host}).status_code == 403, host


def test_another_sites_page_changes_nothing(address):
    client = Client(address)
    before = client.snapshot
    body = {"revision": before["revision"], "move": "end"}
    for origin in "http://example.test", "null", "http://127.0.0.1:1", address.replace("p:", "ps:"):
        refused = client.http.post(
            f"{TABLES}/{client.id}/move", json=body, headers={"Origin": origin}
        )
        assert refused.status_code == 403, origin
    assert client.http.post(f"{TABLES}/{client.id}/move", data=body).status_code == 415
    assert client.poll().json()["snapshot"] == before
    own = {"Origin": address.rstrip("/")}
    assert client.http.post(f"{TABLES}/{client.id}/move", json=body, headers=own).status_code == 200


def test_every_answer_has_a_strict_content_policy(address):
    answers = [ask(address, path=path) for path in ("/", "/main.js", "/nothing", TABLES)]
    for answer in [*answers, ask(address, headers={"Host": "example.test"})]:
        policy = answer.headers["Content-Security-Policy"]
        assert "default-src 'none'" in policy and "frame-ancestors 'none'" in policy
        assert not re.search(r"unsafe|\*|http|data:", policy)
        assert answer.headers["X-Content-Type-Options"] == "nosniff"


def test_only_the_pages_own_files_are_served(address):
    for path in "/%2e%2e/app.py", "/..%2fapp.py", "/app.py":
        assert ask(address, path=path).status_code == 404


def test_open_to_the_network_nothing_is_told_without_a_key(data_folder):
    id = lay(12)
    with hosted(key="secret") as address:
        for key in {}, {"X-Key": ""}, {"X-Key": "wrong"}, {"X-Key": "é".encode()}:
            for path in TABLES, "/api/menus", f"{TABLES}/{id}":
                assert ask(address, path=path, headers=key).status_code in (401, 404), path
            assert ask(address, "POST", TABLES, json={}, headers=key).status_code == 401
        assert len(list(data_folder.glob("tables/*"))) == 1
        for host, status in ("example.test", 403), ("192.0.2.7:8413", 200):
            headers = {"Host": host, "X-Key": "secret"}
            assert ask(address, path=TABLES, headers=headers).status_code == status


def test_the_hosts_key_is_private_and_outlives_a_restart(data_folder):
    key = Storage(data_folder).host_key()
    assert len(key) >= 22 and Storage(data_folder).host_key() == key
    assert (data_folder / "host.json").stat().st_mode & 0o077 == 0
    with hosted() as address:
        assert Client(address, key=key).snapshot["is_host"]
    (data_folder / "host.json").unlink()
    assert Storage(data_folder).host_key() != key


def test_the_phones_link_is_printed_with_its_qr_code(monkeypatch, capsys):
    monkeypatch.setattr(server, "network_hosts", lambda: ["192.0.2.7"])
    with addresses.Listener.open(0).socket as listening:
        server.announce(addresses.Listener(listening, "secret"))
        link = f"http://192.0.2.7:{listening.getsockname()[1]}/#key=secret"
    printed = capsys.readouterr().out
    segno.make_qr(link).terminal(compact=True, border=2)
    assert printed.endswith(f"{capsys.readouterr().out}{link}\n")


def test_a_busy_port_gets_one_clear_line():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = str(taken.getsockname()[1])
        run = subprocess.run(
            [*KC, "serve", "--no-open", "--port", port], capture_output=True, text=True
        )
    assert (run.returncode, run.stdout) == (2, "")
    assert re.fullmatch(f"kc: port {port} is in use.*--port 0.*\n", run.stderr)


def test_an_agent_that_cannot_be_loaded_is_refused_at_the_start(data_folder):
    with pytest.raises(ValueError, match="nobody"):
        server.prepare(["nobody"], trust=False)
    server.prepare(["easy"], trust=False)
    assert not list(data_folder.rglob("*.json"))


def test_a_browser_can_pick_no_path_and_no_other_agent(address, tmp_path):
    code, mark = tmp_path / "agent.py", tmp_path / "ran"
    code.write_text(f"open({str(mark)!r}, 'w')")
    client = Client(address)
    before = client.snapshot
    for name in f"{code}:Agent", "random", "ppo", "custom":
        for body in {"level": name}, {"opponents": [name]}, {"opponents": name}, {"hints": name}:
            assert client.post("settings", **body).status_code == 400, body
    assert Client(address, "..%5Csettings").opened.status_code == 404
    assert client.poll().json()["snapshot"] == before and not mark.exists()


def test_the_agents_named_at_the_start_can_be_picked_again(data_folder):
    with hosted(opponents=("random", "patient")) as address:
        client = Client(address)
        levels = client.ask("GET", "api/menus").json()["levels"]
        assert {rungs[-1]["note"] for rungs in levels.values()} == {"random, patient"}
        client.post("settings", level="easy", players=2)
        assert [player["agent"] for player in client.snapshot["players"]] == ["", "heuristic"]
        client.post("settings", level="custom")
        assert [p["agent"] for p in client.snapshot["players"]] == ["", "random", "patient"]


BAD = [
    ("move", {"move": "AS"}, "AS"),
    ("move", {"move": 5}, "move: input should be a valid string"),
    ("move", {"move": "end", "revision": "1"}, "revision: input should be a valid integer"),
    ("move", {"move": "end", "revision": None}, "revision: input should be a valid integer"),
    ("settings", {"players": 5}, "players"),
    ("settings", {"players": True}, "players"),
    ("settings", {"match": -1}, "match"),
    ("settings", {"game": "bridge"}, "bridge"),
    ("settings", {"plays": "never"}, "never"),
    ("undo", {}, "back is off"),
    ("review", {}, "once it is over"),
    ("play-from", {"step": 1}, "once it is over"),
    ("next", {}, "no match"),
    ("settings", {"colour": 1}, "colour"),
    ("seat", {"seat": 7, "kind": "open"}, "seat must be"),
    ("seat", {"seat": 0, "kind": "computer"}, "has that seat"),
    ("join", {"name": "Ann", "secret": "short"}, "secret"),
    ("shuffle", {}, "no action"),
]


def test_a_bad_request_names_its_cause_and_changes_nothing(address):
    client = Client(address)
    before = client.snapshot
    for action, body, cause in BAD:
        refused = client.post(action, **body)
        assert refused.status_code == 400 and cause.lower() in refused.text.lower(), refused.text
    for content in b"", b"[]", b"{", b"\xff", b"[" * limits.MAX_BODY_BYTES:
        headers = {"Content-Type": "application/json"}
        refused = client.http.post(f"{TABLES}/{client.id}/move", content=content, headers=headers)
        assert refused.status_code == 400, content
    assert client.poll().json()["snapshot"] == before


def test_a_body_over_the_limit_is_refused_whether_or_not_it_says_its_length(address):
    client, body = Client(address), b" " * limits.MAX_BODY_BYTES + b"{}"
    for content in body, iter([body]):
        headers = {"Content-Type": "application/json"}
        assert client.http.post(TABLES, content=content, headers=headers).status_code == 413


def test_a_move_sent_twice_is_made_once(address):
    lay(12, game="solitaire")
    client = Client(address)
    body = {"revision": client.snapshot["revision"], "move": "b2"}
    first = client.post("move", **body).json()["snapshot"]
    assert client.post("move", **body).json()["snapshot"] == first
    for action, change in ("move", {"move": "c2"}), ("undo", {}):
        again = client.post(action, revision=body["revision"], **change)
        assert again.status_code == 409 and again.json()["snapshot"] == first
    assert first["position"]["moves"] == 1


def test_jobs_over_the_limit_wait_and_then_are_refused():
    release, started = threading.Event(), threading.Semaphore(0)

    def job():
        started.release()
        return release.wait()

    async def crowd():
        queue = limits.JobQueue(running=2, waiting=1)
        admitted = [asyncio.create_task(queue.run(job)) for _ in range(3)]
        try:
            await asyncio.to_thread(lambda: started.acquire() and started.acquire())
            with pytest.raises(HTTPException, match="503"):
                await queue.run(job)
            assert not started.acquire(blocking=False)
        finally:
            release.set()
        return [*await asyncio.gather(*admitted), await queue.run(job)]

    results = []  # on a thread, since Playwright may have this one's event loop
    thread = threading.Thread(target=lambda: results.extend(asyncio.run(crowd())))
    thread.start()
    thread.join()
    assert results == [True] * 4


def test_moves_are_answered_while_the_searches_are_full(data_folder, monkeypatch):
    monkeypatch.setattr("kc_play.web.app.JobQueue", lambda running: limits.JobQueue(1, waiting=0))
    started, release = threading.Event(), threading.Event()
    monkeypatch.setattr(coach, "hint_job", lambda *_: lambda: started.set() or release.wait())
    with hosted() as address:
        slow, other = Client(address, lay(1)), Client(address, lay(2))
        thread = threading.Thread(target=slow.post, args=["hint"])
        thread.start()
        try:
            started.wait()
            assert other.post("hint").status_code == 503
            assert other.post("move", move="end").status_code == 200
            other.wait(lambda snapshot: snapshot["awaits"] != "computer")
        finally:
            release.set()
            thread.join()
