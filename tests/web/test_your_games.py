"""In the page, every game has an address and stays in a list until it is deleted."""

import re
import subprocess

import pytest
from playwright.sync_api import expect

from kc_env import SolitaireGame
from kc_play import given
from kc_play.library import Library
from web.hosting import KC, POOL, Client, eager, hosted, lay

END = {"kind": "end"}


def finished(address, seed=7, **choices):
    """The id of a game that has been played to its end."""
    table = lay(seed, **choices)
    Client(address, table).finish()
    return table


def row(tab, table):
    return tab[f'dialog [data-id="{table}"]']


def resume(tab, table):
    tab["#games"].click()
    with tab.changing():
        row(tab, table).get_by_role("link").click()


def test_new_game_asks_nothing_and_the_old_one_keeps_its_address(address, visit):
    first = lay(12)
    tab = visit(address)
    tab.play(END)
    before = tab.snapshot["position"]
    assert tab.page.url == f"{address}#table={first}"
    with tab.changing():
        tab["#new"].click()
    assert tab.page.url == f"{address}#table={tab.table}" and tab.table != first
    with tab.page.expect_event("load"):
        tab.page.go_back()
    tab.settle()
    assert tab.table == first and tab.snapshot["position"] == before


@pytest.mark.parametrize("change", ["players", "house rule"])
def test_changing_the_game_in_a_match_keeps_its_score_sheet(address, visit, change):
    match = lay(12, players=2, match=25, sheet=[(3, 0), (0, 5)])
    tab = visit(address)
    if change == "players":
        tab.choose("players", "2 computers")
    else:
        tab["#rules"].click()
        tab.page.get_by_label("Must be played").check()
        with tab.changing():
            tab["dialog .apply"].click()
    assert tab.table != match
    resume(tab, match)
    tab["#scores"].click()
    expect(tab[".score-sheet tbody tr"]).to_have_text(["130", "205", "Total35"])


@pytest.mark.slow
def test_the_terminal_takes_up_the_game_of_a_tab_that_has_just_closed(address, visit):
    lay(12)
    tab = visit(address)
    tab.play(END)
    hand = " ".join(tab.snapshot["position"]["hand"])
    tab.page.close(run_before_unload=True)
    played = subprocess.run([*KC, "play"], input="", capture_output=True, encoding="utf-8")
    assert hand in played.stdout


def test_a_second_browser_shares_the_game_and_cannot_take_it_away(address, visit):
    match = lay(12, players=2, match=25, sheet=[(3, 0), (0, 5)])
    laptop, phone = visit(address), visit(address, 390, 700)
    assert phone.table == match
    with laptop.changing():
        phone.play(END)
    before = laptop.revision
    phone.choose("players", "2 computers")
    laptop.reload()
    assert laptop.revision == before and phone.table != match
    assert visit(address).table == match  # a deal with no move outranks nothing


def test_a_finished_match_and_a_lost_solitaire_outlive_the_server(data_folder, visit):
    with hosted() as address:
        match = finished(address, players=2, match=25, sheet=[(24, 0), (0, 24)])
        solitaire = finished(address, 5, game="solitaire")
    with hosted() as address:
        tab = visit(address)
        assert tab.table == solitaire and "You lose" in tab.status
        with tab.changing():
            tab["#undo"].click()
        tab["#games"].click()
        expect(tab["dialog h3"]).to_have_text(["Under way", "Finished"])
        row(tab, match).get_by_role("button", name="Review").click()
        expect(tab["#graph"]).to_be_focused()
        tab["#scores"].click()
        expect(tab[".score-sheet tbody tr"]).to_have_count(4)


def test_deals_without_a_move_come_last_and_a_guided_deal_has_no_review(
    data_folder, address, visit
):
    guided = given.guided(library := Library(data_folder, POOL), {})
    Client(address, guided.id).finish()
    library.new({"opponents": ("heuristic",)})
    tab = visit(address)
    tab["#games"].click()
    expect(tab["dialog h3"]).to_have_text(["Finished", "Not started"])
    row(tab, guided.id).get_by_role("button", name="Review").click()
    expect(tab["#status"]).to_contain_text("A guided deal has no review")


def test_the_win_counts_include_a_game_finished_in_another_browser(address, visit):
    lay(12)
    tab = visit(address)
    finished(address)
    for _ in "without a reload", "after one":
        tab["#scores"].click()
        expect(tab["dialog tbody tr"]).to_have_text([re.compile("Easy(100|001)")])
        tab.reload()


def test_practice_is_marked_on_a_phone_and_in_the_list(address, visit):
    game = finished(address)
    tab = visit(address, 320, 568)
    tab["#review"].click()
    expect(tab["#graph"]).to_be_focused()
    tab["#graph"].press("End")
    with tab.changing():
        tab["#play-on"].click()
    expect(tab["#status .badge"]).to_have_text("Practice")
    tab.finish()
    expect(tab["#status .badge"]).to_be_in_viewport()
    tab["#games"].click()
    expect(row(tab, tab.table)).to_contain_text("Practice")
    expect(row(tab, game)).not_to_contain_text("Practice")


def test_undoing_a_won_solitaire_is_practice_and_keeps_the_win(address, visit):
    game, agent = SolitaireGame(seed=30), POOL.get("heuristic", "solitaire")
    while not game.outcome:
        game.play(agent.choose(game.view(), seed=0))
    lay(30, game.moves[:-1], game="solitaire")
    tab = visit(address)
    tab.finish()
    with tab.changing():
        tab["#undo"].click()
    expect(tab["#status .badge"]).to_have_text("Practice")
    expect(tab["#seats .counter"].last).to_have_text("Won 1 of 1")


def test_deleting_asks_first_and_touches_no_other_game(address, visit):
    kept, doomed = lay(7), lay(12)
    tab = visit(address)
    other = visit(address)
    tab["#games"].click()
    for answer in "Keep", "Delete":
        assert len(Client(address).games()) == 2
        row(tab, doomed).get_by_role("button", name="Delete").click()
        row(tab, doomed).get_by_role("button", name=answer, exact=True).click()
    expect(tab["dialog li"]).to_have_count(1)
    assert tab.table == kept and [game["id"] for game in Client(address).games()] == [kept]
    expect(other["#notices"]).to_contain_text("has been deleted")
    assert other.table == kept


def test_older_games_are_listed_on_request(address, visit):
    oldest, *_ = (lay(seed) for seed in range(33))
    tab = visit(address)
    tab["#games"].click()
    tab.button("Show older games").click()
    expect(tab["dialog li"]).to_have_count(33)
    expect(row(tab, oldest)).to_contain_text("You against Easy")


def test_the_page_says_when_a_game_is_not_saved(address, visit, monkeypatch):
    def fail(*_):
        raise OSError(28, "No space left on device")

    lay(12)
    tab = visit(address)
    with monkeypatch.context() as full_disk:
        full_disk.setattr("os.replace", fail)
        tab.play(eager(tab.snapshot))
        expect(tab["#status .badge"]).to_have_text("Not saved")
        expect(tab["#notices"]).to_contain_text("No space left")
    expect(tab["#status .badge"]).to_have_count(0)
