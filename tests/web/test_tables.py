"""What the server tells a table, and what it keeps."""

import json
import re
from contextlib import closing

import pytest

from kc_env import Record
from kc_play.opening import open_session
from kc_play.web.lobby import FAREWELL_SECONDS, SILENCE_SECONDS
from web.hosting import POOL, Client, hosted, lay

CARD = re.compile(r"\b(?:10|[2-9AJQK])[SCHD]\b")


def saved_game(folder, deal):
    save = json.loads((folder / "games" / f"{deal}.json").read_text())
    record = Record.from_dict(save["record"])
    return record.replay(), record.seat or 0


def hidden_cards(game, seat):
    if game.name == "cross":
        return set(game.view(seat).unseen)
    placed = sum(not move.is_removal and not move.is_end for move in game.moves)
    return set(CARD.findall(str(game.deck))[placed + bool(game.view().shown) :])


@pytest.mark.parametrize(
    "choices",
    [{"players": 2}, {"players": 4, "draw": "end", "match": 50}, {"game": "solitaire"}],
    ids=["two", "match", "solitaire"],
)
def test_no_answer_holds_a_hidden_card_the_deck_or_the_seed(address, data_folder, choices):
    client, checked = Client(address), 0
    client.post("settings", **choices)
    for _ in range(2):
        del client.answers[:-1]
        while client.snapshot["awaits"]:
            if client.snapshot["awaits"] == "person" and checked % 5 == 0:
                client.post("hint", expert=bool(checked % 2)).raise_for_status()
                assert client.post("review").status_code == 400
                assert client.post("move", move="N N").status_code == 400
                client.poll()
            game, seat = saved_game(data_folder, client.snapshot["deal"])
            said = " ".join(client.answers)
            told = set(CARD.findall(said))
            assert told and told & hidden_cards(game, seat) == set()
            assert not re.search(rf'\b{game.seed}\b|"(deck|seed)"', said)
            assert str(data_folder) not in said
            client.answers.clear()
            client.step()
            checked += 1
        if client.snapshot["can_undo"]:  # which takes the same deal up again
            client.post("review").raise_for_status()
            last_move = client.snapshot["events"][-2]["play"]["text"]
            client.post("undo").raise_for_status()
            game, seat = saved_game(data_folder, client.snapshot["deal"])
            game.play(last_move)
            said = " ".join(client.answers)
            assert set(CARD.findall(said)) & hidden_cards(game, seat) == set()
            assert not re.search(rf'\b{game.seed}\b|"deck"', said)
        if client.snapshot["match"]:  # whose next deal follows from this one
            assert client.snapshot["ending"]["seed"] is None
        client.post("new")
    assert checked > 10


def test_naming_a_card_tells_nothing_of_where_it_is(address, data_folder):
    lay(12)
    client = Client(address)
    game, _ = saved_game(data_folder, client.snapshot["deal"])
    refusals = {CARD.sub("", client.post("move", move=f"{c} N").text) for c in game.view().unseen}
    assert len(refusals) == 1


def test_the_terminal_takes_up_the_browsers_game_settings_and_counts(data_folder):
    with hosted() as address:
        client = Client(address)
        client.post("settings", level="sharp", speed="fast", players=3, plays="forced")
        client.finish()
        client.post("new")
        client.step()
    with closing(open_session(data_folder, {}, pool=POOL)) as session:
        snapshot = session.snapshot()
    assert (snapshot.deal, list(snapshot.table.hand)) == (
        client.snapshot["deal"],
        client.snapshot["table"]["hand"],
    )
    assert (snapshot.level, snapshot.settings.speed, snapshot.settings.plays) == (
        "sharp",
        "fast",
        "forced",
    )
    assert sum(snapshot.counts["sharp"].values()) == 1


def test_after_a_restart_each_browser_gets_its_own_game_back(data_folder):
    with hosted() as address:
        clients = {name: Client(address, name) for name in ("first", "second", "third")}
        clients["second"].post("settings", game="solitaire")
        clients["third"].step()
    with hosted() as address:
        for name, before in clients.items():
            after = Client(address, name, **before.last_seen)
            assert after.snapshot["table"] == before.snapshot["table"]
            assert after.post("new", revision=before.snapshot["revision"]).status_code == 409


@pytest.mark.parametrize("change", [{"game": "solitaire"}, {"level": "sharp"}], ids=str)
def test_a_game_comes_back_unless_other_opponents_are_named(data_folder, change):
    with hosted(opponents=("heuristic",)) as address:
        before = Client(address)
        before.post("settings", **change)
        before.step()
    with hosted(opponents=("heuristic",)) as address:
        after = Client(address, **before.last_seen)
    for key in "deal", "table":
        assert after.snapshot[key] == before.snapshot[key]
    with hosted(opponents=("random",)) as address:
        assert Client(address, **after.last_seen).snapshot["players"][1]["agent"] == "random"


@pytest.mark.parametrize("has_moved", [False, True])
def test_a_browser_takes_its_save_back_from_one_that_has_not_moved(data_folder, has_moved):
    with hosted() as address:
        before = Client(address, "phone")
        before.step()
    deal = before.snapshot["deal"]
    with hosted() as address:
        laptop = Client(address, "laptop")
        assert laptop.snapshot["deal"] == deal
        while laptop.snapshot["awaits"] == "computer":
            laptop.step()
        if has_moved:
            laptop.step()
        phone = Client(address, "phone", **before.last_seen)
        laptop = Client(address, "laptop", **laptop.last_seen)  # as its page does after a 404
        phone.poll().raise_for_status()
        owners = [client.snapshot["deal"] == deal for client in (laptop, phone)]
        assert owners == [has_moved, not has_moved]


def test_the_level_is_asked_for_until_it_is_chosen(data_folder):
    with hosted() as address:
        first = Client(address)
    with closing(open_session(data_folder, {}, pool=POOL)) as terminal:
        assert terminal.snapshot().deal == first.snapshot["deal"] and terminal.snapshot().asks_level
    for is_asked in True, False:
        with hosted() as address:
            client = Client(address, **first.last_seen)
            assert client.snapshot["asks_level"] == is_asked
            client.post("settings", level="easy")


def test_a_page_that_has_left_frees_its_game_but_a_finished_one_stays(data_folder):
    now = [0.0]
    with hosted(clock=lambda: now[0]) as address:
        finished, leaving = Client(address, "finished"), Client(address, "leaving")
        finished.finish()
        leaving.post("leave")
        now[0] = FAREWELL_SECONDS
        assert Client(address, "phone").snapshot["deal"] == leaving.snapshot["deal"]
        now[0] = 2 * SILENCE_SECONDS
        Client(address, "another")
        assert finished.poll().json()["snapshot"]["ending"]
