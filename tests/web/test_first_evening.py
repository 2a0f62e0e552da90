"""Learning in the page, choosing a level and a deal, and the ways to tap less."""

import pytest
from playwright.sync_api import expect

from kc_env import CrossGame, SolitaireGame
from kc_play.settings import AUTO_END_PAUSES
from web.browsing import route
from web.hosting import Client, eager, kc_serve, lay

PHONE = {"width": 390, "height": 700, "has_touch": True, "is_mobile": True}
STUCK = next(seed for seed in range(500) if len(CrossGame(seed=seed).legal_moves()) == 1)


def test_a_first_start_leads_through_the_guided_deal_to_the_family_game(address, visit):
    tab = visit(address, **PHONE)
    expect(tab["dialog .option b"]).to_have_text(["Learn to play", "Cross", "Solitaire"])
    with tab.changing():
        tab.button("Learn to play").tap()
    tab.spot("KS").tap()
    expect(tab["#status"]).to_contain_text("Not yet")

    def pick(snapshot):
        if (taught := snapshot["taught"]) and taught["target"]:
            assert tab.places("hinted") == set(route(taught))
        return snapshot["legal"][0]

    assert tab.finish(["tap"], pick)["ending"]["result"] == "won"
    tab.button("Play a real game").tap()
    expect(tab["dialog .option:has(.advised) b"]).to_have_text(["Medium", "Hard", "Expert"])
    tab.page.get_by_role("radio", name="Play every card you can").check()
    expect(tab["dialog .option b"]).to_have_text(["Easy", "Medium", "Sharp", "Hard", "Expert"])
    expect(tab["dialog .rung"].nth(1)).to_have_text("2 of 3")
    with tab.changing():
        tab.button("Medium").tap()
    tab.reload()
    seen = tab.snapshot
    assert (seen["level"], seen["settings"]["plays"], seen["asks"]) == ("medium", "forced", None)


def test_a_first_solitaire_offers_deals_that_the_hints_win(address, visit):
    tab = visit(address)
    tab.button("Solitaire On your own").click()
    expect(tab["dialog"]).to_contain_text("7 or 8 random deals in 100")
    with tab.changing():
        tab.button("Hints win Following").click()
    tab["#hint"].click()
    expect(tab["#status"]).to_contain_text("100% if you follow every hint")


@pytest.mark.parametrize("device", [PHONE, {}], ids=["touch", "mouse"])
def test_the_rules_have_pictures_words_and_advice_and_keys_only_for_a_keyboard(
    address, visit, device
):
    lay(12)
    tab = visit(address, **device)
    tab["#rules"].click()
    expect(tab["dialog figure"]).to_have_count(4)
    expect(tab["dialog dt"].first).to_have_text("Hand")
    assert tab["dialog .keys"].is_visible() == (not device)
    tab.page.context.set_offline(True)
    tab.button("How to play well").click()
    expect(tab["dialog"]).to_contain_text("Hold cards back.")


def two_places(view):
    """A card that fits two different piles."""
    cards = [move.card for move in view.legal_moves() if move.card and view.piles[move.target]]
    return next((card for card in cards if cards.count(card) > 1), None)


def test_a_double_tap_plays_a_card_with_one_kind_of_place_and_nothing_else(address, visit):
    def taps(place, *gaps):
        point = tab.middle(f'[data-place="{place}"]')
        for gap in (2000, *gaps):
            tab.after(gap)
            tab.page.touchscreen.tap(*point)
            tab.settle()

    lay(12)
    tab = visit(address, **PHONE)
    taps("3H", 900)
    assert tab.moves == [] and tab.places("picked") == set()
    taps("3H", 200, 200, 200)
    assert tab.moves == ["3H N"] and tab.places("picked") == set()

    game = next(game for seed in range(200) if two_places((game := CrossGame(seed=seed)).view()))
    tab = visit(f"{address}#table={lay(game.seed)}", **PHONE)
    taps(card := two_places(game.view()), 200)
    assert tab.moves == [] and tab.places("picked") == {card}

    seed = next(seed for seed in range(200) if SolitaireGame(seed=seed).view().shown[0] == "K")
    tab = visit(f"{address}#table={lay(seed, game='solitaire')}", **PHONE)
    taps("shown", 200)
    assert tab.moves == ["a1"]


def test_a_turn_with_no_move_ends_by_itself_but_not_behind_a_dialog(address, visit):
    lay(STUCK)
    tab = visit(address)
    tab.page.clock.install(time=0)
    tab.page.clock.pause_at(3600)
    tab["#game"].click()
    tab.page.get_by_label("End my turn by itself").check()
    expect(tab["#status"]).to_contain_text("your turn ends")
    tab.settle()
    tab.page.clock.run_for(10_000)
    assert tab.moves == []
    tab.page.keyboard.press("Escape")
    with tab.changing():
        tab.page.clock.run_for(int(1000 * AUTO_END_PAUSES["normal"]))
    assert tab.moves == ["end"]


def test_a_guest_takes_a_move_back_and_the_host_never_sees_it(address, visit):
    host = Client(address)
    host.set_up("guest", "here", take_back=True, hand_size=10)
    fragment = host.ask("GET", f"api/tables/{host.id}/invitation").json()["fragment"]
    tab = visit(address + fragment).join("Ben")
    tab.awaiting("you")
    start, play = tab.snapshot["position"], eager(tab.snapshot)
    assert play["kind"] == "card"
    tab.play(play)
    host.poll()
    with tab.changing():
        tab["#undo"].click()
    assert tab.snapshot["position"] == start
    expect(tab["#undo"]).to_have_attribute("aria-disabled", "true")
    tab.play({"kind": "end"})
    host.poll()
    assert not any(play["cards"][0] in answer for answer in host.answers[1:])


def test_a_finished_deal_is_shared_and_played_by_its_number(address, visit):
    lay(7)
    tab = visit(address)
    start = tab.snapshot["position"]
    assert tab["#share"].is_hidden()
    tab.finish()
    tab["#share"].click()
    expect(tab.page.get_by_label("This deal's number")).to_have_value("2-7")
    tab.page.get_by_label("Another deal's number").fill("seven")
    tab.button("Play it").click()
    expect(tab["dialog .problem"]).to_contain_text("looks like 2-48213")
    tab.page.get_by_label("Another deal's number").fill("2-7")
    with tab.changing():
        tab.button("Play it").click()
    assert tab.snapshot["position"] == start
    with tab.changing():
        tab.choose("game", "Deal of the day")
    expect(tab["#status .badge"]).to_contain_text("Deal of 2")


@pytest.mark.slow
def test_kc_serve_opens_at_a_given_deal():
    lay(12)
    with kc_serve("--port", "0", "--deal", "3-77") as (_, address):
        assert Client(address).snapshot["position"]["hand"] == list(
            CrossGame(3, seed=77).view().hand
        )
