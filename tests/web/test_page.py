"""The page in Chromium, against the real server."""

import re
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from kc_env import CrossGame, SolitaireGame
from kc_play.pool import agent_names
from playing import about_to_lose_unmoved
from web.browsing import route
from web.hosting import POOL, Client, eager, hosted, kc_serve, lay

DEVICES = {
    "mouse": (["click", "drag"], {}),
    "touch": (
        ["tap", "swipe"],
        {"width": 390, "height": 700, "has_touch": True, "is_mobile": True},
    ),
    "keyboard": (["type"], {"width": 768, "height": 600}),
}
"""The ways of moving that each takes in turn, and its browser."""
WON_SOLITAIRE = 30
"""A seed that the heuristic wins."""
MERGING = 7
"""A seed of a short game in which piles move."""


def cards_on_show(tab):
    return set(tab["#cards [data-card]"].evaluate_all("all => all.map(e => e.dataset.card)"))


def cards_of(snapshot):
    table = snapshot["position"]
    if snapshot["game"] == "solitaire":
        return {*table["board"].values(), table["shown"]} - {None}
    return {*table["hand"], *(card for pile in table["piles"].values() for card in pile)}


@pytest.mark.slow
@pytest.mark.parametrize(("ways", "device"), DEVICES.values(), ids=DEVICES)
def test_a_whole_cross_game(address, visit, ways, device):
    lay(MERGING, players=3)
    tab, kinds = visit(address, **device), set()

    def pick(snapshot):
        assert cards_on_show(tab) == cards_of(snapshot)
        kinds.add(eager(snapshot)["kind"])
        return eager(snapshot)

    end = tab.finish(ways, pick)
    assert kinds == {"card", "pile", "end"}
    assert tab["#status"].get_attribute("data-text") == end["ending"]["text"]
    assert tab["#seats .faces > *"].count() == sum(end["position"]["hand_sizes"][1:]) > 0
    tab.page.keyboard.press("w")
    expect(tab["dialog tbody tr"]).to_have_text([re.compile("Easy(100|001)")])


@pytest.mark.slow
@pytest.mark.parametrize(("ways", "device"), DEVICES.values(), ids=DEVICES)
def test_a_whole_solitaire(address, visit, ways, device):
    game, agent = SolitaireGame(seed=WON_SOLITAIRE), POOL.get("heuristic", "solitaire")
    lay(WON_SOLITAIRE, game="solitaire")
    tab = visit(address, **device)

    def pick(snapshot):
        move = str(game.play(agent.choose(game.view(), seed=0)))
        return next(play for play in snapshot["legal"] if play["text"] == move)

    end = tab.finish(ways, pick)
    assert end["ending"]["result"] == "won" and cards_on_show(tab) == cards_of(end)
    expect(tab["#seats .counter"]).to_have_text(["Moves 74", "Won 1 of 1"])


def test_a_lost_solitaire_says_why_and_can_be_undone(address, visit):
    lay(5, game="solitaire")
    tab = visit(address)
    moves = tab.finish()["position"]["moves"]
    expect(tab["#status"]).to_contain_text(re.compile("You lose: (every slot|the board is full)"))
    with tab.changing():
        tab.page.keyboard.press("u")
    expect(tab["#seats .counter"].first).to_have_text(f"Moves {moves - 1}")
    tab.choose("deals", "Winnable")
    assert tab.snapshot["settings"]["winnable"] and tab.snapshot["position"]["moves"] == 0


def test_the_first_start_asks_for_a_level_once(address, visit):
    tab = visit(address)
    tab.button("Cross The usual").click()
    expect(tab["dialog .option b"]).to_have_text(["Easy", "Sharp", "Medium", "Hard", "Expert"])
    expect(tab["dialog .option"].first).to_be_focused()
    tab.page.keyboard.press("ArrowDown")
    tab.page.keyboard.press("Enter")
    tab.settle()
    tab.reload()
    expect(tab["#level"]).to_have_text("Level Sharp")
    assert tab["dialog"].count() == 0


def test_the_table_shows_what_can_be_done_and_says_why_not(address, visit):
    lay(12)
    tab, view = visit(address), CrossGame(seed=12).view()
    plays = [move for move in view.legal_moves() if move.card]
    assert tab.places("drawn") == {view.drawn}
    expect(tab["#status"]).to_contain_text("You drew 10♣")
    assert tab.places("dim") == set(view.hand) - {move.card for move in plays}
    tab.spot("3C").click()
    expect(tab["#status"]).to_contain_text("has no place to go")
    tab.spot("3H").click()
    assert tab.places("target") == {move.target for move in plays if move.card == "3H"} == {"N"}
    before = tab.revision
    tab.spot("NE").click()
    expect(tab["#status"]).to_contain_text("Only a king can start a corner")
    tab.page.keyboard.press("Escape")
    assert tab.places("picked") == set() and tab.revision == before
    tab.play({"kind": "end"})
    expect(tab["#status"]).to_contain_text(re.compile("Computer .* You drew"))
    expect(tab["#undo"]).to_be_hidden()


def test_a_refused_drag_puts_the_card_back(address, visit):
    lay(12)
    tab = visit(address)
    home = tab['[data-card="3C"]'].bounding_box()
    tab.drag({"kind": "card", "cards": ["3C"], "source": None, "target": "N"})
    expect(tab["#status"]).to_contain_text("is black and so is")
    assert tab['[data-card="3C"]'].bounding_box()["x"] == home["x"]


def test_a_hint_is_the_levels_move_for_five_seconds_and_then_the_experts(address, visit):
    lay(12)
    tab = visit(address)
    move = POOL.get("heuristic", "cross").choose(CrossGame(seed=12).view(), seed=0)
    tab.page.clock.install(time=0)
    tab.page.clock.pause_at(3600)
    tab.page.keyboard.press("h")
    expect(tab["#status"]).to_contain_text(re.compile(r"Hint.*\d%"))
    tab.page.clock.run_for(4999)
    assert tab.places("hinted") == {move.card or move.source, move.target}
    tab.page.clock.run_for(1)
    assert tab.places("hinted") == set()
    expect(tab["#hint"]).to_have_text("Expert hint")
    tab["#hint"].click()
    expect(tab["#hint"]).to_have_text("Hint")
    expect(tab["#status"]).to_contain_text(re.compile(r"Expert.*\d%"))


def test_a_hint_says_when_there_is_no_move(address, visit):
    lay(next(s for s in range(500) if len(CrossGame(seed=s).legal_moves()) == 1))
    tab = visit(address)
    tab["#hint"].click()
    expect(tab["#end"]).to_contain_class("hinted")
    expect(tab["#status"]).to_contain_text("no move")


def test_a_computer_that_holds_back_is_explained(address, visit):
    lay(12, opponents=["hard"])
    tab = visit(address)
    while not (notes := [event["note"] for event in tab.snapshot["events"] if event["note"]]):
        assert tab.snapshot["awaits"], "the game ended, and Hard never held back"
        tab.play({"kind": "end"})
    assert notes[0] in tab["#status"].get_attribute("data-text")


def test_the_toolbar_changes_the_game(address, visit):
    lay(12)
    tab = visit(address)
    tab.play(eager(tab.snapshot))
    deal = tab.snapshot["deal"]
    tab.choose("speed", "Fast")
    tab.choose("level", "Medium")
    tab.choose("game", "Solitaire")
    tab.choose("game", "Cross")
    assert tab.snapshot["deal"] == deal
    tab.choose("players", "3 computers")
    assert tab.snapshot["deal"] != deal and tab["#seats .seat"].count() == 4
    expect(tab["nav small + b:visible"]).to_have_text(["Cross", "4", "Medium", "Fast"])
    tab.page.keyboard.press("f")
    tab.page.wait_for_selector(":fullscreen")


@pytest.mark.slow
def test_a_match_with_forced_plays_keeps_its_score_sheet(address, visit):
    lay(12)
    tab = visit(address)
    tab["#rules"].click()
    tab.page.get_by_label("Play every card you can").check()
    tab.page.get_by_label("To 25 points").check()
    with tab.changing():
        tab["dialog .apply"].click()
    while len(tab.snapshot["legal"]) == 1:
        tab.play({"kind": "end"})
    tab.page.keyboard.press("e")
    expect(tab["#status"]).to_contain_text("Every card that can be played must be")
    points = "".join(map(str, tab.finish()["match"]["totals"]))
    with tab.changing():
        tab.page.get_by_role("button", name="Next game").click()
    tab["#scores"].click()
    expect(tab[".score-sheet tbody tr"]).to_have_text([f"1{points}", f"Total{points}"])
    expect(tab["dialog"]).to_contain_text("takes no account of the points")


@pytest.mark.slow
def test_the_review_steps_through_the_game_and_plays_on(address, visit):
    lay(MERGING)
    tab = visit(address)
    counts = tab.finish()["counts"]
    with tab.page.expect_response("**/review") as answer:
        tab.page.keyboard.press("v")
    steps = answer.value.json()["review"]["steps"]
    expect(tab["#graph"]).to_have_attribute("aria-valuemax", str(len(steps)))
    tab.page.keyboard.press("ArrowRight")
    assert cards_on_show(tab) == cards_of({"game": "cross", "position": steps[1]["position"]})
    tab["#graph"].click(position={"x": tab["#graph"].bounding_box()["width"] - 8, "y": 30})
    expect(tab["#graph"]).to_have_attribute("aria-valuenow", str(len(steps)))
    step = next(s for s in steps if s["better"])
    tab.page.keyboard.press("Home")
    for _ in range(step["number"] - 1):
        tab["#later"].click()
    for look, play in ("played", step["play"]), ("hinted", step["better"]):
        assert tab.places(look) == set(route(play) if play["kind"] != "end" else ())
    tab.page.keyboard.press("Home")
    tab["#lessons button"].first.click()
    lesson = answer.value.json()["review"]["lessons"][0]
    expect(tab["#status"]).to_contain_text(lesson["advice"])
    step = steps[lesson["step"] - 1]
    with tab.changing():
        tab["#play-on"].click()
    assert tab.snapshot["position"] == step["position"]
    tab.play(step["better"])
    assert tab.finish()["counts"] == counts


@pytest.mark.slow
def test_on_a_phone_the_review_shows_its_summary_each_verdict_and_a_better_end(address, visit):
    lay(MERGING)
    tab = visit(address, 320, 568)
    tab.finish()
    with tab.page.expect_response("**/review") as answer:
        tab["#review"].click()
    review = answer.value.json()["review"]
    expect(tab["#summary"]).to_have_text(review["summary"])
    assert tab["#summary"].is_visible()
    assert tab["#status"].get_attribute("data-text") == review["steps"][0]["text"]
    labelled = set()
    for step in review["steps"]:
        for look, play in ("played", step["play"]), ("hinted", step["better"]):
            is_end = bool(play) and play["kind"] == "end"
            assert tab[f"#move-label .{look}:visible"].all_inner_texts() == ["End turn"] * is_end
            labelled |= {look} if is_end else set()
        tab.page.keyboard.press("ArrowRight")
    assert labelled == {"played", "hinted"}


def test_a_game_in_which_you_never_moved_has_no_review(address, visit):
    record = about_to_lose_unmoved()
    lay(record.seed, record.moves, record.seat)
    tab = visit(address)
    tab.awaiting("nobody")
    assert tab.snapshot["ending"]["winners"] == [1]
    assert tab["#review"].is_hidden()


def test_a_choice_holds_though_a_move_lands_behind_its_dialog(address, visit):
    lay(12)
    tab = visit(address)
    tab["#players"].click()
    with tab.changing():
        Client(address).step()
    with tab.changing():
        tab.button("3 computers").click()
    assert len(tab.snapshot["players"]) == 4


def test_keys_work_in_other_alphabets(address, visit):
    lay(12)
    tab = visit(address)

    def press(key, code):
        tab["body"].dispatch_event("keydown", {"key": key, "code": code})

    with tab.changing():
        press("\N{CYRILLIC SMALL LETTER U}", "KeyE")
    press(".", "KeyR")  # a Latin layout keeps its own places
    assert tab["dialog"].count() == 0
    press("\N{GREEK SMALL LETTER RHO}", "KeyR")
    expect(tab["dialog h2"]).to_have_text("Rules")


def test_a_stale_tab_changes_nothing_and_catches_up(address, visit):
    lay(12)
    first = visit(address)
    second = visit(address, beside=first)
    second.fall_behind()
    first.play(eager(first.snapshot))
    before = first.snapshot
    second.play({"kind": "end"})
    expect(second["#status"]).to_contain_text("The game had moved on")
    assert second.snapshot == before and cards_on_show(second) == cards_of(before)
    with first.changing():  # by itself
        second.play(eager(before))


@pytest.mark.slow
def test_a_game_goes_on_through_a_reload_and_a_killed_server(visit):
    lay(MERGING)
    with kc_serve("--port", "0") as (_, address):
        tab = visit(address)
        for _ in range(4):
            tab.play(eager(tab.snapshot))
        before = tab.snapshot
        tab.page.reload()
        tab.settle()
        assert tab.snapshot == before and cards_on_show(tab) == cards_of(before)
    expect(tab["#outage"]).to_contain_text("not answering")
    with kc_serve("--port", str(urlsplit(address).port)):
        expect(tab["#outage"]).to_be_empty()
        assert tab.snapshot["position"] == before["position"]
        assert sum(tab.finish()["counts"]["easy"].values()) == 1


def test_names_stay_text(data_folder, tmp_path, visit):
    name = "<img src=x onerror=alert(1)>"
    code = tmp_path / "agent.py"
    code.write_text(
        f"class Odd:\n    name = {name!r}\n"
        "    def choose(self, view):\n        return view.legal_moves()[0]\n"
    )

    def add_a_notice(request):
        request.fulfill(json=request.fetch().json() | {"notices": ["<b>.json is damaged"]})

    with hosted(opponents=agent_names([f"{code}:Odd"])) as address:
        tab = visit(address)
        tab.page.route(f"**/tables/{tab.table}", add_a_notice, times=1)
        tab.reload()
        expect(tab["#seats"]).to_contain_text(name)
        expect(tab["#notices"]).to_contain_text("<b>.json is damaged")
        assert tab["#seats img, #notices b"].count() == 0


@pytest.mark.parametrize("motion", ["no-preference", "reduce"])
def test_cards_fly_and_targets_pulse_unless_motion_is_reduced(address, visit, motion):
    lay(12)
    tab = visit(address, reduced_motion=motion)
    tab.spot("3H").click()
    pulses = tab[".shape.target"].evaluate("e => getComputedStyle(e, '::before').animationName")
    tab.page.evaluate(
        """() => {
            const animate = Element.prototype.animate;
            window.flown = [];
            Element.prototype.animate = function (...how) {
                flown.push(this.dataset.card);
                return animate.apply(this, how);
            };
        }"""
    )
    tab.play({"kind": "end"})
    theirs = {card for e in tab.snapshot["events"] if e["player"] for card in e["play"]["cards"]}
    flown = set(tab.page.evaluate("flown"))
    assert theirs
    if motion == "reduce":
        assert (pulses, flown) == ("none", set())
    else:
        assert pulses == "pulse" and flown >= theirs
