"""Several people at one table, each in a browser of their own or all on one device."""

import re
from urllib.parse import urlsplit

import pytest
import segno
from playwright.sync_api import expect

from kc_play import coach
from kc_play.library import Library
from web.hosting import Client, eager, hosted, kc_serve, lay

END = {"kind": "end"}
PHONE = 390, 700


@pytest.fixture
def host(data_folder, visit):
    """The host's tab, at a server that asks for keys as it does with --lan."""
    lay(12)
    with hosted(key="host-key") as address:
        yield visit(f"{address}#key=host-key")


def hand_on_show(tab):
    return tab["#hand .spot"].evaluate_all("all => all.map(e => e.dataset.place)")


def client_of(tab, key="host-key"):
    return Client(tab.page.url.partition("#")[0], tab.table, key)


def play_out(*clients):
    """Finish a game without the page."""
    while clients[0].poll() and clients[0].snapshot["awaits"]:
        for client in clients:
            client.poll()
            client.step()


def secret_of(tab):
    return tab.page.evaluate("Object.entries(localStorage).find(([k]) => /^seat/.test(k))[1]")


def test_the_hosts_key_leaves_the_address_and_nobody_gets_in_without_it(host, visit):
    assert "key" not in host.page.url
    host.reload()
    host.play(END)
    stranger = visit(host.page.url, settles=False)
    expect(stranger["#dead-end"]).to_contain_text("Open the link that kc serve printed")


def test_the_invitation_is_a_link_and_its_qr_code(host, monkeypatch):
    monkeypatch.setattr("kc_play.web.app.network_hosts", lambda: ["127.0.0.1"])
    host.set_up("Ann", "guest")
    link = host.page.get_by_label("Invitation link").input_value()
    drawn = set(re.findall(r"M(\d+),(\d+)", host[".qr path"].get_attribute("d")))
    rows = enumerate(segno.make_qr(link).matrix)
    assert drawn == {(str(x), str(y)) for y, row in rows for x, dark in enumerate(row) if dark}
    assert link == host.invitation and "host-key" not in link


def test_a_guest_joins_sees_only_their_hand_and_gets_each_move_pushed(host, visit):
    host.set_up("Ann", "guest", "easy")
    guest = visit(host.invitation, *PHONE)
    guest.page.get_by_label("Your name").fill("ann")
    guest.button("Take a seat").last.click()
    expect(guest["dialog .problem"]).to_contain_text("already called")
    guest.join("Ben")
    expect(host["dialog"]).to_have_count(0)
    expect(guest["#seats .name"]).to_have_text(["Computer", "Ann", "You"])
    assert hand_on_show(guest) and not set(hand_on_show(guest)) & set(hand_on_show(host))
    expect(guest["nav button:visible"]).to_have_text(["Players 3", "Rules", "Score"])
    assert guest["#hint"].is_hidden() and host["#hint"].is_hidden() and guest["#new"].is_hidden()
    host.play(END)
    guest.awaiting("you")
    assert "Ann passed" in guest.status
    guest.play(END)
    host.awaiting("you")
    assert "Ben passed" in host.status


@pytest.mark.parametrize("blocks_site_data", [False, True])
def test_a_seat_survives_a_reload(host, visit, blocks_site_data):
    host.set_up("Ann", "guest")
    link = host.invitation
    guest = visit(link, blocks_site_data=blocks_site_data).join("Ben")
    hand = hand_on_show(guest)
    guest.reload()
    assert hand_on_show(guest) == hand and len(hand) == 7
    assert (guest.page.url == link) != blocks_site_data  # a copied address gives no seat away


@pytest.mark.slow
def test_a_computer_plays_for_a_guest_whose_tab_has_closed_until_they_return(host, visit):
    host.set_up("Ann", "guest")
    link = host.invitation
    guest = visit(link).join("Ben")
    host.awaiting("you")
    host.play(END)
    guest.page.close()
    expect(host["#seats .mark"]).to_have_text("away")
    with host.changing():
        host.button("Let a computer play").click()
    host.awaiting("you")
    expect(host["#seats .mark"]).to_have_text("computer plays")
    host.spot(hand_on_show(host)[0]).click()
    picked, guest = host.places("picked"), visit(link, beside=guest)
    expect(host["#seats .mark"]).to_have_count(0)
    assert host.places("picked") == picked
    host.play(END)
    guest.awaiting("you")


@pytest.mark.slow
def test_the_host_can_fill_an_open_seat_and_free_an_absent_guests(host, visit):
    host.set_up("Ann", "guest", "guest")
    link = host.invitation
    guest = visit(link).join("Ben")
    guest.page.close()
    host.button("Free the seat").click()
    expect(host.button("Seat a computer")).to_have_count(2)
    host.button("Seat a computer").last.click()
    visit(link, beside=guest).join("Ben again")
    host.awaiting("you")
    expect(host["#seats .name"]).to_have_text(["Ben again", "Computer", "You"])


def test_a_late_comer_watches_and_sees_no_hand(host, visit):
    host.set_up("Ann", "guest")
    link, ann = host.invitation, client_of(host)
    ben = ann.invite("Ben")
    watcher = visit(link, *PHONE)
    expect(watcher["#cover"]).to_contain_text("This table is full, so you can only watch")
    assert watcher["dialog, #hand .spot, #actions button:visible"].count() == 0
    play_out(ann, ben)
    expect(watcher["#cover"]).to_contain_text("finished")
    assert watcher["#hand .spot, .faces"].count() == 0


def test_a_host_without_a_seat_watches(host):
    host.set_up("guest", "easy")
    client_of(host).invite("Ben")
    host.awaiting("person")
    expect(host["#cover-text"]).to_have_text("You are watching.")
    assert hand_on_show(host) == [] and host["#end"].is_hidden()


@pytest.mark.parametrize("damage", ["key", "table", "no key"])
def test_a_wrong_link_says_so(host, visit, damage):
    host.set_up("Ann", "guest")
    link = {
        "key": host.invitation[:-2],
        "table": host.invitation.replace(host.table, "nothing"),
        "no key": host.invitation.partition("&")[0],
    }[damage]
    tab = visit(link, settles=False)
    expect(tab["#dead-end"]).to_contain_text(re.compile("leads to no table|or an invitation"))


def test_a_link_opens_with_the_full_stop_that_a_message_put_after_it(host, visit):
    host.set_up("Ann", "guest")
    visit(f"{host.invitation}).").join("Ben")


def test_a_hint_is_the_hosts_choice_and_everyone_is_told_of_it(host, visit):
    host.set_up("Ann", "guest")
    guest = visit(host.invitation).join("Ben")
    host.awaiting("you")
    host["#players"].click()
    host.page.get_by_label("Allow hints").check()
    expect(guest["#hint"]).to_be_visible()
    host.settle()
    host.page.keyboard.press("Escape")
    host["#hint"].click()
    expect(guest["#status"]).to_contain_text(re.compile("Ann .*hint"))
    expect(host["#status"]).to_contain_class("hint")
    assert guest.places("hinted") == set()


@pytest.mark.slow
def test_each_reviews_their_own_game_and_a_rematch_is_one_tap(host, visit):
    host.set_up("Ann", "guest")
    guest = visit(host.invitation, *PHONE).join("Ben")
    dealt, first = set(hand_on_show(guest)), host.table
    client_of(host).post("move", move="end")
    client_of(guest, secret_of(guest)).post("move", move="end")
    play_out(client_of(host), client_of(guest, secret_of(guest)))
    guest["#review"].click()
    expect(guest["#graph"]).to_be_focused()
    assert set(hand_on_show(guest)) > dealt and guest["#play-on"].is_hidden()
    with host.changing():
        host.button("Rematch").click()
    guest["#close-review"].click()
    expect(guest["#status"]).to_contain_text("A new game is waiting")
    with guest.changing():
        guest.button("Rematch").click()
    assert guest.table == host.table != first
    guest.reload()
    guest.play(END)
    host.awaiting("you")


def test_pass_and_play_covers_each_hand_between_turns(host):
    host.set_up("Ann", "Ben")
    hands = []
    for name in "Ann", "Ben", "Ann":
        host.awaiting("handover")
        assert hand_on_show(host) == [] and host.focus == "uncover"
        assert not any(host[f'[data-card="{card}"]'].count() for hand in hands for card in hand)
        host.reload()
        assert hand_on_show(host) == []
        host.button(f"I am {name}").click()
        host.awaiting("you")
        hands.append(hand_on_show(host))
        host.play(END)
    assert set(hands[0]) < set(hands[2]) and not set(hands[0]) & set(hands[1])


def test_pass_and_play_covers_a_hand_again_when_the_table_is_opened_anew(host):
    host.set_up("Ann", "Ben")
    host.awaiting("handover")
    host.button("I am Ann").click()
    host.awaiting("you")
    host.reload()
    host.awaiting("handover")
    assert hand_on_show(host) == []


def test_peoples_names_stay_text(host, visit):
    names = ["<img src=x id=own>", "KS & Séb (N)"]
    host.set_up(names[0], "guest")
    guest = visit(host.invitation).join(names[1])
    expect(guest["#status"]).to_contain_text(f"It is {names[0]}'s turn")
    host.awaiting("you")
    host.play(END)
    expect(host["#status"]).to_contain_text(f"It is {names[1]}'s turn")
    for dialog in "#players", "#games":
        host[dialog].click()
        expect(host["dialog"]).to_contain_text(names[1])
        assert host["#own"].count() == guest["#own"].count() == 0
        host.page.keyboard.press("Escape")


@pytest.mark.slow
def test_three_people_and_a_computer_finish_a_match_through_a_drop_out_and_a_kill(
    data_folder, visit
):
    lay(12, speed="fast")
    made = {seat: [[]] for seat in range(3)}  # the moves made on each screen, game by game

    def next_to_move():
        while (snapshot := tabs[0].snapshot)["awaits"] == "computer":
            tabs[0].settle()
        return None if snapshot["turn"] is None else snapshot["players"][snapshot["turn"]]["seat"]

    def choose(seat):
        """After the first game two of them keep their cards, which soon ends the match."""
        expect(tabs[seat]["body"]).to_have_attribute("data-revision", revision_now())
        snapshot = tabs[seat].snapshot
        play = eager(snapshot) if len(made[seat]) == 1 or seat == 0 else snapshot["legal"][-1]
        made[seat][-1].append(play["text"])
        return play

    def revision_now():
        snapshot = tabs[0].snapshot
        return f"{snapshot['id']}.{snapshot['revision']}"

    def play_until(condition):
        while (seat := next_to_move()) is None or not condition(seat):
            if seat is not None:
                tabs[seat].play(choose(seat))
            elif tabs[0].snapshot["match"]["goes_on"]:
                with tabs[2].changing():
                    tabs[2].button("Next game").click()
                for games in made.values():
                    games.append([])
            else:
                return None
        return seat

    with kc_serve("--port", "0") as (_, address):
        tabs = [visit(address)]
        tabs[0].set_up("Ann", "guest", "guest", "easy", match=25)
        link = tabs[0].invitation
        tabs += [visit(link, *PHONE).join(name) for name in ("Ben", "Cy")]
        play_until(lambda seat: seat == 1)
        tabs[1].page.close()
        expect(tabs[2]["#status"]).to_contain_text("Ben is away")
        tabs[1] = visit(link, beside=tabs[1])
        seat = play_until(lambda seat: made[seat][-1][-1:] not in ([], ["end"]))
        play, before = choose(seat), tabs[seat].revision
    for tab in tabs:  # the server has been killed with -9, in the middle of that turn
        expect(tab["#outage"]).to_contain_text("not answering")
    tabs[seat].click(play)
    with kc_serve("--port", str(urlsplit(address).port)):
        tabs[seat].settle(since=before)
        play_until(lambda _: False)
        for tab in tabs:
            expect(tab["#status"]).to_contain_text("the match with the lowest score")
            expect(tab["#outage"]).to_be_empty()

    table = Library(data_folder).read(tabs[0].table)
    for seat, games in made.items():
        assert len(games) == len(coach.finished_games(table))
        for number, moves in enumerate(games, 1):
            _, record = coach.finished_record(table, seat, number)
            game, stored = record.replay(0), []
            for move in record.moves:
                stored += [move] * (game.seat == record.seat)
                game.play(move)
            assert stored == moves
