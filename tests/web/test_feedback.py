"""The page starts wherever it is opened, says how things stand, and keeps the player's place."""

from itertools import count

import pytest
from playwright.sync_api import expect

from kc_env import CrossGame
from web.browsing import Tab, new_context
from web.hosting import Client, eager, hosted, lay

END = {"kind": "end"}


def test_a_game_starts_and_survives_a_reload_when_site_data_is_blocked(data_folder, visit):
    lay(12)
    with hosted(key="host-key") as address:
        tab = visit(f"{address}#key=host-key", blocks_site_data=True)
        tab.play(END)
        before = tab.revision
        tab.reload()
        assert "Computer" in tab.status and tab.revision == before


def test_a_game_starts_under_a_sub_path_of_a_proxy(address, browser):
    lay(12)
    root, strays = address.rstrip("/"), []

    def forward(route):
        url = route.request.url
        if not url.startswith(f"{root}/proxy/8413/"):
            strays.append(url)
        route.continue_(url=url.replace("/proxy/8413", ""))

    with new_context(browser) as context:
        context.route("**/*", forward)
        tab = Tab(context, f"{root}/proxy/8413/")
        tab.play(END)
        tab.page.reload()
        tab.settle()
        assert strays == [] and tab.problems == []


@pytest.mark.parametrize("how", ["click", "drag"])
def test_a_side_pile_with_no_move_gives_the_rule(address, visit, how):
    lay(12)
    tab = visit(address)
    tab.page.mouse.move(*tab.middle('[data-place="N"]'))
    tab.page.mouse.down()
    if how == "drag":
        tab.page.mouse.move(*tab.middle("#stock"), steps=2)
    tab.page.mouse.up()
    assert tab.status == "Pile N cannot move: its first card, 4S, needs a red 5."
    assert tab.places("picked") == set()


@pytest.mark.slow
def test_the_focus_is_on_the_hand_and_at_the_end_on_new_game(address, visit):
    tab = visit(address)
    tab.button("Cross The usual").press("Enter")
    tab.button("Easy Plays").press("Enter")
    tab["dialog"].wait_for(state="detached")
    tab.settle()
    assert tab.focus in tab.snapshot["position"]["hand"]
    tab.page.reload()
    tab.settle()
    assert tab.focus in tab.snapshot["position"]["hand"]
    while tab.snapshot["awaits"]:
        with tab.changing():
            tab["#end"].press("Enter")
    assert tab.focus == "new"


def test_the_status_line_is_about_now(address, visit):
    lay(12)
    tab = visit(address)
    standing, held = tab.status, tab.hold("hint")
    tab["#hint"].click()
    expect(tab["#status"]).to_have_text("Thinking…")
    tab.until(lambda: held)
    held[0].abort()
    expect(tab["#status"]).to_contain_text("did not answer")
    tab.spot("3C").click()
    assert "no place to go" in tab.status
    tab.spot("3H").click()
    assert tab.status == standing
    tab.spot("NE").click()
    expect(tab["#status"]).to_contain_text("Only a king")
    tab.settle()
    tab.page.keyboard.press("Escape")
    assert tab.status == standing


def test_a_review_stays_where_it_is(address, visit):
    lay(7)
    Client(address).finish()
    tab = visit(address)
    held = tab.hold("review")
    for _ in range(2):
        tab["#review"].click()
    tab.until(lambda: held)
    held[0].continue_()
    expect(tab["#graph"]).to_be_focused()
    for key in "ArrowRight", "ArrowRight", "v":
        tab.page.keyboard.press(key)
    verdict = tab.status
    tab.choose("speed", "Fast")
    expect(tab["#graph"]).to_have_attribute("aria-valuenow", "3")
    assert tab["#graph"].is_visible() and tab.status == verdict and len(held) == 1


def test_a_change_of_speed_keeps_the_picked_card(address, visit):
    lay(12)
    tab = visit(address)
    tab.spot("3H").click()
    tab.choose("speed", "Fast")
    assert tab.places("picked") == {"3H"}


def test_a_lost_match_is_shown_as_lost_though_its_last_game_was_won(address, visit):
    def played_out(seed):
        game = CrossGame(3, seed=seed)
        while not game.outcome:
            game.play(min(game.legal_moves(), key=lambda move: move.is_end))
        return game

    game = next(game for game in map(played_out, count()) if game.outcome.winners == (0,))
    sheet = [(22, 0, 24), (0, 0, 0), (0, 0, 0)]
    lay(game.seed, map(str, game.moves[:-1]), sheet=sheet, players=3, match=25)
    tab = visit(address, reduced_motion="no-preference")
    tab.click(eager(tab.snapshot))
    expect(tab["#board-room strong.lost"]).to_have_text("Computer 1 wins the match")
    assert "You win by going out" in tab.status
