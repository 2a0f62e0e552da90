"""Several people at one table, each through their own requests to the server on loopback."""

import re
import secrets
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from kc_agents.loading.names import weights_file
from kc_play.saves import MAX_NAME, Seat
from kc_play.web import app, rooms
from playing import library
from web.hosting import Client, eager, hosted, kc_serve, lay

CARD = re.compile(r"\b(?:10|[2-9AJQK])[SCHD]\b")
KEY = "the-key-of-the-host"


@pytest.fixture
def host(data_folder):
    with hosted(key=KEY) as address:
        yield Client(address, key=KEY)


@pytest.fixture(autouse=True)
def no_network(monkeypatch):
    monkeypatch.setattr(app, "network_hosts", lambda: ["192.0.2.7"])


def seated(host, *kinds, **settings):
    host.set_up("here", *kinds, **settings)
    guests = [host.invite(name) for name in ("Ann", "Ben", "Cy")[: kinds.count("guest")]]
    host.poll()
    return [host, *guests]


def take_turn(people):
    """Have whoever's turn it is make a move, and say whether the game goes on."""
    for person in people:
        person.poll().raise_for_status()
        if person.snapshot["awaits"] in ("you", "computer"):
            person.step()
            return True
    return people[-1].snapshot["awaits"] is not None


def play_out(people):
    while take_turn(people):
        pass
    for person in people:
        person.poll()


@pytest.mark.parametrize("rules", [{}, {"draw": "end", "kings": "forced", "plays": "forced"}])
def test_three_people_and_a_computer_finish_a_match_and_have_a_rematch(host, rules):
    _, ann, ben = people = seated(host, "guest", "easy", "guest", match=12, **rules)
    assert [p["name"] for p in ben.snapshot["players"]] == ["You", "Host", "Ann", "Computer"]
    assert ann.post("new").status_code == 403
    while play_out(people) or ann.snapshot["match"]["goes_on"]:
        ann.post("next").raise_for_status()
        assert ben.post("next").status_code == 409
    totals = host.snapshot["match"]["totals"]
    assert ann.snapshot["match"]["totals"] == totals[1:] + totals[:1]
    results = [person.snapshot["ending"]["result"] for person in people]
    assert results == [["lost", "won"][totals[seat] == min(totals)] for seat in (0, 1, 3)]
    assert not any(any(column.values()) for column in host.snapshot["counts"].values())

    first = host.id
    ben.post("new").raise_for_status()
    assert ann.poll().json()["snapshot"]["next"] == ben.id != first
    ann.post("new"), host.post("new")
    assert ann.id == ben.id == host.id and ann.snapshot["awaits"] == "you"
    assert ann.snapshot["settings"] | rules == ann.snapshot["settings"]


def test_the_game_waits_for_its_guests_or_for_a_computer_in_their_place(host):
    host.set_up("here", "guest", "guest")
    assert "every seat is taken" in host.post("move", move="end").text
    host.invite("Ann")
    assert host.poll().json()["snapshot"]["status"] == "Waiting for 1 more player to join."
    assert host.post("seat", seat=1, kind="computer", level="easy").status_code == 400
    host.post("seat", seat=2, kind="computer", level="easy")
    assert host.snapshot["awaits"] == "you"


def test_a_move_is_pushed_to_those_who_wait(host):
    _, ann = seated(host, "guest")
    ann.poll()
    with ThreadPoolExecutor() as threads:
        waiting = threads.submit(ann.wait, lambda snapshot: snapshot["awaits"] == "you")
        host.post("move", move="end")
        waiting.result()
    assert ann.snapshot["status"].startswith("Host passed. Your turn.")
    assert host.snapshot["events"][-1]["text"] == "You play nothing."
    assert "{}" not in ann.answers, "a request ran out of time before the move reached it"


def test_nobody_moves_for_another(host):
    _, ann = seated(host, "guest")
    watcher = host.invite()
    ann.poll()
    assert "Host's turn" in ann.post("move", move="end").text
    assert watcher.post("move", move="end").status_code == 403
    host.post("move", move="end")
    assert "Ann's turn" in host.post("move", move="end").text


def test_a_computer_stands_in_for_someone_who_is_away_until_they_return(host, monkeypatch):
    _, ann = seated(host, "guest")
    monkeypatch.setattr(rooms, "AWAY_SECONDS", 3600)
    assert "at the table" in host.post("seat", seat=1, kind="stand-in").text
    monkeypatch.setattr(rooms, "AWAY_SECONDS", 0)
    host.post("move", move="end")
    host.wait(lambda snapshot: snapshot["players"][1]["is_away"])
    assert "Ann is away." in host.snapshot["status"]
    host.post("seat", seat=1, kind="stand-in", level="easy").raise_for_status()
    host.wait(lambda snapshot: snapshot["awaits"] == "you")
    assert host.snapshot["players"][1]["has_stand_in"]
    ann.poll()
    host.post("move", move="end")
    assert ann.poll().json()["snapshot"]["awaits"] == "you"
    assert "Ann came back." in [event["text"] for event in host.snapshot["events"]]


def test_a_freed_seat_goes_to_the_next_to_join_and_the_old_key_stops_working(host):
    _, ann = seated(host, "guest")
    host.post("seat", seat=1, kind="open")
    assert ann.poll().status_code == 404
    assert host.invite("Ann").snapshot["position"]["hand"] == ann.snapshot["position"]["hand"]


def test_a_link_that_is_wrong_full_or_finished_says_so(host):
    people = seated(host, "guest")
    late, address = host.invite(), host.http.base_url
    assert late.snapshot["joining"] == {
        "can_join": False,
        "text": "This table is full, so you can only watch.",
    }
    assert "full" in late.post("join", name="Di", secret=secrets.token_hex(16)).text
    wrong = [Client(address, host.id, "mistyped"), Client(address, "nosuchid", late.key)]
    assert wrong[0].opened.status_code == 404 and wrong[0].answers == wrong[1].answers
    assert "no table" in wrong[0].opened.text
    play_out(people)
    assert "finished" in late.poll().json()["snapshot"]["joining"]["text"]
    assert not any(player["hand"] for player in late.snapshot["players"])
    assert not late.snapshot["position"]["hand"] and late.post("review").status_code == 403


def test_the_invitation_has_a_link_and_its_qr_code_and_not_the_hosts_key(host):
    import segno

    seated(host, "guest")
    invitation = host.ask("GET", f"api/tables/{host.id}/invitation").json()
    (link,) = invitation["links"]
    assert link == f"http://192.0.2.7:{host.http.base_url.port}/{invitation['fragment']}"
    assert [list(map(int, row)) for row in invitation["qr"]] == [
        *map(list, segno.make_qr(link).matrix)
    ]
    assert KEY not in link


def test_a_guest_reaches_nothing_else_of_the_hosts(data_folder, tmp_path):
    (tmp_path / "private.py").write_text("def agent(view): raise OSError('private')\n")
    own_game = lay(12)
    with hosted(key=KEY, opponents=(f"{tmp_path}/private.py:agent",)) as address:
        host = Client(address, key=KEY)
        _, ann = seated(host, "guest", "custom")
        before = host.games()
        for guest in ann, host.invite():
            table = f"api/tables/{guest.id}"
            for method, path, body in [
                ("POST", "api/start", {}),
                ("GET", "api/menus", None),
                ("GET", "api/tables", None),
                ("POST", "api/tables", {}),
                ("GET", f"api/tables/{own_game}", None),
                ("POST", f"api/tables/{own_game}/new", {}),
                ("DELETE", table, None),
                ("GET", f"{table}/invitation", None),
                ("POST", f"{table}/settings", {"hints": True}),
                ("POST", f"{table}/new", {}),
                ("POST", f"{table}/seat", {"seat": 1, "kind": "open"}),
                ("POST", f"{table}/uncover", {"revision": 1}),
                ("POST", f"{table}/play-from", {"step": 1}),
                ("POST", f"{table}/review", {"seat": 0}),
            ]:
                assert guest.ask(method, path, json=body).status_code in (401, 403, 404), path
        assert host.games() == before
        host.post("move", move="end")
        ann.poll(), ann.post("move", move="end")
        ann.wait(lambda snapshot: snapshot["status"] == "Computer cannot move.")
        assert "private" not in " ".join(ann.answers) and ann.snapshot["counts"] == {}
        assert "private" in host.poll().text


@pytest.mark.slow
def test_a_guests_hint_and_review_do_not_name_the_hosts_agent(tmp_path):
    weights = tmp_path / "private.safetensors"
    shutil.copy(weights_file("ppo"), weights)
    with hosted(key=KEY, opponents=(str(weights),)) as address:
        host = Client(address, key=KEY)
        _, ann = people = seated(host, "guest", "custom", hints=True, hand_size=3)
        host.post("move", move="end"), ann.poll()
        assert "Chance to win" in ann.post("hint").text
        play_out(people)
        assert ann.post("review").json()["review"]["steps"]
        assert "private" in host.answers[-1] and "private" not in " ".join(ann.answers)


def test_a_guests_rematch_does_not_name_the_hosts_damaged_weights(tmp_path):
    (weights := tmp_path / "private.safetensors").write_text("damaged")
    seats = [Seat("here"), Seat("guest", "Ann", secret="ann"), Seat("computer", agent="heuristic")]
    table = library().new({}, seats)
    with table.changing():
        table.save.seats[2].agent, table.save.winners = str(weights), (0,)
    with hosted(key=KEY) as address:
        refusal = Client(address, table.id, "ann").post("new").text
        assert "ask the host" in refusal and "private" not in refusal
        assert "private" in Client(address, table.id, KEY).post("new").text


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        (" ", "from 1 to"),
        ("x" * (MAX_NAME + 1), "from 1 to"),
        ("a\x1b[2J", "control"),
        ("a\u202eb", "control"),
        ("YOU", "choose another"),
        ("Computer 2", "choose another"),
        ("host", "already called"),
    ],
)
def test_a_bad_name_is_refused(host, name, cause):
    host.set_up("here", "guest")
    guest = host.invite()
    assert cause in guest.post("join", name=name, secret=secrets.token_hex(16)).text
    assert guest.poll().json()["snapshot"]["joining"]["can_join"]


def test_a_name_stays_text_and_joining_twice_takes_one_seat(host):
    host.set_up("here", "guest", "guest")
    guest, secret = host.invite(), secrets.token_hex(16)
    for _ in range(2):
        guest.post("join", name=" <b>Zoe\u0308  {name} ", secret=secret).raise_for_status()
    players = host.poll().json()["snapshot"]["players"]
    assert [(p["name"], p["kind"]) for p in players[1:]] == [
        ("<b>Zoë {name}", "guest"),
        ("Guest 2", "open"),
    ]


def test_hints_are_off_until_the_host_allows_them_and_then_everyone_sees_their_use(host):
    _, ann = seated(host, "guest", "easy")
    host.post("move", move="end")
    ann.poll()
    assert "off at this table" in ann.post("hint").text
    assert "hint" not in [action["name"] for action in ann.snapshot["actions"]]
    host.post("settings", hints=True)
    hint = ann.post("hint").json()["hint"]
    assert hint["play"] in ann.snapshot["legal"]
    assert host.poll().json()["snapshot"]["events"][-1]["text"] == "Ann took a hint."


def test_each_person_reviews_their_own_game(host):
    people = seated(host, "guest")
    hands = [person.poll().json()["snapshot"]["position"]["hand"] for person in people]
    play_out(people)
    for person, hand in zip(people, hands, strict=True):
        steps = person.post("review").json()["review"]["steps"]
        assert set(hand) <= set(steps[0]["position"]["hand"])


def test_pass_and_play_sends_a_hand_only_once_it_is_asked_for(host):
    host.set_up("here", "easy", "here")
    for name in "Player 1", "Player 2", "Player 1":
        host.wait(lambda snapshot: snapshot["awaits"] == "handover")
        assert host.snapshot["handover"]["name"] == name
        table = library().read(host.id)
        hands = {card for seat in range(3) for card in table.view(seat).hand}
        assert not hands & set(CARD.findall(host.poll().text))
        assert host.post("move", move="end").status_code == 400
        host.post("uncover")
        assert tuple(host.snapshot["position"]["hand"]) == table.game.view().hand
        host.post("move", move="end")
        assert not host.snapshot["position"]["hand"]


@pytest.mark.slow
def test_seats_and_moves_survive_kill_9_and_a_resent_move_is_made_once():
    with kc_serve("--port", "0") as (_, address):
        people = seated(Client(address), "guest", "guest")
        for _ in range(5):
            take_turn(people)
        mover = next(p for p in people if p.poll().json()["snapshot"]["awaits"] == "you")
        last = {"revision": mover.snapshot["revision"], "move": eager(mover.snapshot)["text"]}
        mover.post("move", **last).raise_for_status()
        before = [person.poll().json()["snapshot"]["position"] for person in people]
    with kc_serve("--port", "0") as (_, address):
        again = [Client(address, person.id, person.key) for person in people]
        assert again[people.index(mover)].post("move", **last).status_code == 409
        assert [person.poll().json()["snapshot"]["position"] for person in again] == before
        play_out(again)
