"""The whole table fits every screen, and can be used without sight."""

import pytest
from playwright.sync_api import expect

from web.hosting import Client, hoarding, hosted, lay

SIZES = [(320, 568), (568, 320), (390, 700), (844, 390), (768, 1024), (1024, 768), (1280, 720)]
SIZES += [(600, 900), (900, 600)]  # the narrowest of the roomy and of the wide layout
LESS_THE_BARS = [(320, 454), (568, 270), (802, 293)]
"""What a browser's bars leave of the smallest screens."""
THUMB = 40

_LANDED = """async () => {
    for (let frame = 0; frame < 4; frame++) await new Promise(requestAnimationFrame);
    await Promise.allSettled(document.getAnimations().map((animation) => animation.finished));
}"""
_FAULTS = """async (thumb) => {
    for (let frame = 0; frame < 4; frame++) await new Promise(requestAnimationFrame);
    const { scrollWidth, scrollHeight } = document.documentElement;
    const faults = scrollWidth > innerWidth || scrollHeight > innerHeight ? ["scrolls"] : [];
    for (const element of document.querySelectorAll("button, .card, .seat, .faces > *, #status")) {
        if (!element.checkVisibility()) continue;
        const { left, right, top, bottom, width, height } = element.getBoundingClientRect();
        const name = element.dataset.place || element.id || element.className;
        if (left < -0.5 || top < -0.5 || right > innerWidth + 0.5 || bottom > innerHeight + 0.5)
            faults.push(`${name} is off the screen`);
        if (element.tagName !== "BUTTON") continue;
        if (Math.min(width, height) < thumb - 0.5) faults.push(`${name} is ${width} by ${height}`);
        if (element.scrollWidth > width + 1) faults.push(`${name} is cut off`);
        for (const x of [left + 5, right - 5]) for (const y of [top + 5, bottom - 5])
            if (!element.contains(document.elementFromPoint(x, y)))
                faults.push(`${name} is covered`);
    }
    for (const name of document.querySelectorAll(".name, .name > span"))
        if (name.scrollWidth > name.clientWidth) faults.push(`${name.textContent} is cut off`);
    const box = (selector) => document.querySelector(selector).getBoundingClientRect();
    if (box("#status > span").top < box("header").bottom + 4) faults.push("the status is jammed");
    return faults;
}"""


def faults(tab, thumb=THUMB, sizes=SIZES):
    found = {}
    for width, height in sizes:
        tab.page.set_viewport_size({"width": width, "height": height})
        found[width, height] = sorted(set(tab.page.evaluate(_FAULTS, thumb)))
    return {size: names for size, names in found.items() if names}


def test_a_hand_of_25_cards_fits_and_each_can_be_hit(address, visit):
    def add_a_card(request):
        """No deal gives a player more than 24."""
        answer = request.fetch().json()
        table = answer["snapshot"]["position"]
        table["hand"].append(table["piles"]["N"].pop())
        request.fulfill(json=answer)

    lay(*hoarding())
    tab = visit(address)
    tab.page.route(f"**/tables/{tab.table}", add_a_card)
    tab.page.reload()
    expect(tab["#hand .spot"]).to_have_count(25)
    assert faults(tab) == {}


@pytest.mark.slow
def test_four_players_in_a_match_fit_to_the_end_and_in_the_review(address, visit):
    lay(12, players=4, match=25)
    tab = visit(address)
    tab.play({"kind": "end"})
    assert faults(tab) == {}
    tab.finish(pick=lambda _: {"kind": "end"})
    assert faults(tab) == {}
    tab["#review"].click()
    expect(tab["#graph"]).to_be_focused()
    tab["#graph"].press("End")
    assert faults(tab, thumb=36) == {}  # the cards are only to be looked at


@pytest.mark.parametrize(
    "choices", [{}, {"players": 4, "match": 25}, {"game": "solitaire", "removal": "optional"}]
)
def test_the_table_fits_between_the_browsers_bars(address, visit, choices):
    lay(12, **choices)
    assert faults(visit(address), sizes=LESS_THE_BARS) == {}


@pytest.mark.parametrize("size", LESS_THE_BARS[:2])
def test_the_page_scrolls_when_a_hand_is_too_large_for_it(address, visit, size):
    lay(*hoarding())
    tab = visit(address, *size)
    assert "scrolls" in faults(tab, sizes=[size])[size]
    tab.page.mouse.move(size[0] - 20, 60)
    tab.page.mouse.wheel(0, 1000)
    expect(tab["#end"]).to_be_in_viewport(ratio=1)
    tab.play({"kind": "end"})


def test_turning_a_phone_and_back_leaves_the_page_at_full_size(address, visit):
    lay(12)
    tab = visit(address, 390, 720, is_mobile=True, has_touch=True, reduced_motion="no-preference")
    for width, height in (844, 340), (390, 720):
        tab.page.set_viewport_size({"width": width, "height": height})
        tab.page.evaluate(_LANDED)  # cards that fly in from beyond the edge can make it zoom out
        assert tab.page.evaluate("[visualViewport.scale, innerWidth]") == [1, width]


def test_the_guided_deal_and_a_table_with_undo_fit(address, visit):
    lay(12, players=4, take_back=True)
    tab = visit(address)
    assert faults(tab, sizes=SIZES + LESS_THE_BARS) == {}
    with tab.changing():
        tab.choose("game", "Learn to play")
    assert faults(tab, sizes=SIZES + LESS_THE_BARS) == {}


def test_the_solitaire_fits(address, visit):
    lay(5, game="solitaire", removal="optional")
    assert faults(visit(address)) == {}


def violations(tab, axe, state):
    if not tab.page.evaluate("'axe' in window"):
        tab.page.evaluate(axe)
    found = tab.page.evaluate("axe.run({preload: false})")["violations"]
    return {(state, one["id"]): [node["target"] for node in one["nodes"]] for one in found}


@pytest.mark.slow
@pytest.mark.parametrize("size", [(320, 568), (1280, 720)], ids=["phone", "desktop"])
def test_axe_finds_nothing_at_a_shared_table(data_folder, visit, axe, size):
    lay(12)
    with hosted(key="host-key") as address:
        host = visit(f"{address}#key=host-key", *size)
        host["#players"].click()
        host.button("With other people").click()
        host["summary"].click()
        found = violations(host, axe, "setting up")
        host.page.keyboard.press("Escape")
        host.set_up("Ann", "Dee", "guest", "easy")
        guest = visit(link := host.invitation, *size)
        found |= violations(host, axe, "inviting") | violations(guest, axe, "joining")
        guest.join("Ben").page.close()
        expect(host["#seats .mark"]).to_have_text("away")
        found |= violations(host, axe, "covered") | violations(visit(link, *size), axe, "watching")
        host["#players"].click()
        found |= violations(host, axe, "someone is away")
        host.page.goto(link[:-1])
        expect(host["#dead-end"]).to_be_visible()
        assert found | violations(host, axe, "wrong link") == {}


@pytest.mark.slow
def test_a_shared_table_fits_with_the_longest_names(address, visit):
    lay(12)
    host = visit(address)
    host.set_up("W" * 20, "M" * 20, "guest", "easy", match=25, hints=True)
    link = host.invitation
    Client(address, host.table, link.partition("key=")[2]).post(
        "join", name="B" * 20, secret="0" * 32
    )
    host.awaiting("handover")
    sizes = SIZES + LESS_THE_BARS
    assert faults(host, sizes=sizes) == {}
    host["#uncover"].click()
    host.awaiting("you")
    assert faults(host, sizes=sizes) == faults(visit(link), sizes=sizes) == {}


@pytest.mark.slow
@pytest.mark.parametrize("size", [(320, 568), (1280, 720)], ids=["phone", "desktop"])
def test_axe_finds_nothing(address, visit, axe, size):
    tab, found = visit(address, *size), {}

    def check(state):
        found.update(violations(tab, axe, state))

    check("first start")
    with tab.changing():
        tab.page.keyboard.press("Enter")
    check("the guided deal")
    tab["#new"].click()
    tab["dialog .rung"].first.wait_for()
    check("levels")
    tab.page.keyboard.press("Enter")
    expect(tab["dialog"]).to_have_count(0)
    tab.settle()
    tab["#hand .spot.movable"].first.click()
    check("a card picked")
    tab.finish(pick=lambda snapshot: snapshot["legal"][-1])
    check("the end")
    for dialog in "game", "share", "scores", "games", "rules":
        tab[f"#{dialog}"].click()
        tab["dialog :is(h3, form)"].first.wait_for()
        check(dialog)
        if dialog == "rules":
            tab.button("How to play well").click()
            check("strategy")
        tab.page.keyboard.press("Escape")
    tab["#review"].click()
    expect(tab["#graph"]).to_be_focused()
    check("review")
    tab.choose("game", "Solitaire")
    tab.button("Any deal").wait_for()
    check("deals")
    tab.button("Any deal").click()
    check("solitaire")
    assert found == {}


def test_a_screen_reader_is_told_the_table_in_words(address, visit):
    lay(12)
    tab = visit(address)
    tab.page.get_by_role("button", name="3 of hearts, can move").press("Enter")
    target = tab.page.get_by_role("button", name="North side: 4 of spades, takes it")
    expect(target).to_be_focused()
    heard = tab["main"].aria_snapshot()
    for words in "10 of clubs, just drawn", "You drew 10 of clubs", "Stock: 32 cards", "7 cards":
        assert words in heard
