"""A press, tap or drop counts once, on the thing under the finger, and on the table then shown."""

from itertools import count, pairwise

import pytest
from playwright.sync_api import expect

from kc_env import CrossGame, SolitaireGame
from web.browsing import route
from web.hosting import POOL, Client, eager, lay

PHONE = {"width": 390, "height": 700, "has_touch": True, "is_mobile": True}
END = {"kind": "end"}
FRAMES = "async () => { for (let n = 0; n < 4; n++) await new Promise(requestAnimationFrame) }"


def deal_where(suits):
    """The first cross game's seed whose opening view suits a test."""
    return next(seed for seed in count() if suits(CrossGame(seed=seed).view()))


def kings(view):
    return [card for card in view.hand if card[0] == "K"]


def sources(view):
    return {move.source for move in view.legal_moves()} - {None}


def solitaire_where(suits):
    """A seed, and the heuristic's moves up to a game that suits a test. And that game."""
    agent = POOL.get("heuristic", "solitaire")
    for seed in range(1000):
        game = SolitaireGame(seed=seed)
        while not game.outcome:
            if suits(game):
                return seed, list(map(str, game.moves)), game
            game.play(agent.choose(game.view(), seed=0))
    raise AssertionError("no game suits")


def last_removal(size):
    """Lays a solitaire whose one move clears `size` slots, after which a card is shown."""

    def suits(game):
        moves = game.legal_moves()
        if not (len(moves) == 1 and moves[0].is_removal and len(moves[0].slots) == size):
            return False
        game.play(moves[0])
        goes_there = moves[0].slots[-1] in map(str, game.legal_moves())
        game.undo()
        return goes_there

    seed, moves, game = solitaire_where(suits)
    lay(seed, moves, game="solitaire")
    return game.legal_moves()[0]


def at(tab, place):
    return tab.middle(f'[data-place="{place}"]')


def carry(tab, start, *points):
    """Press, and move without letting go."""
    tab.page.mouse.move(*start)
    tab.page.mouse.down()
    for point in points:
        tab.page.mouse.move(*point, steps=2)


def drag(tab, *points):
    carry(tab, *points)
    tab.page.mouse.up()


def double_tap(tab, point):
    """The second tap comes a little aside, and only once the first has had its whole effect."""
    tab.after(1000)
    with tab.changing():
        tab.page.touchscreen.tap(*point)
    revision = tab.revision
    tab.after(250)
    tab.page.touchscreen.tap(point[0] + 6, point[1] - 5)
    tab.settle()
    assert tab.revision == revision and tab["dialog"].count() == 0


def test_a_drop_lands_on_the_pile_under_the_finger(address, visit):
    seed = deal_where(lambda view: kings(view) and view.piles["W"][0][0] == "J")
    lay(seed)
    tab, king = visit(address), kings(CrossGame(seed=seed).view())[0]
    card, west = tab.spot(king).bounding_box(), tab.spot("W").bounding_box()
    # Held by its foot, the card itself is over the corner when the finger is at the top of W.
    foot = card["x"] + 10, card["y"] + card["height"] - 4
    drag(tab, foot, (west["x"] + west["width"] / 2, west["y"] + 4))
    expect(tab["#status"]).to_contain_text("not one rank below")
    assert tab.moves == [f"{king} W"] and king in tab.snapshot["position"]["hand"]
    drag(tab, at(tab, king), tab.middle("#stock"))
    assert tab.moves == [f"{king} W"] and tab.places("picked") == set()


def test_with_a_pile_picked_a_tap_on_another_is_refused_and_picks_nothing(address, visit):
    def suits(view):
        return view.piles["W"][0][0] == "A" and {"W S", "S N"} <= set(map(str, view.legal_moves()))

    lay(deal_where(suits))
    tab = visit(address)
    before = tab.revision
    tab.spot("S").click()
    tab.spot("W").click()
    expect(tab["#status"]).to_contain_text("Nothing goes on A")
    tab.settle()
    tab.spot("S").click()
    assert tab.moves == ["S W"] and tab.revision == before and tab.places("picked") == {"S"}


@pytest.mark.parametrize("key", ["Enter", "Space", "e"])
def test_a_held_key_ends_one_turn(address, visit, key):
    lay(12)
    tab = visit(address)
    tab["#end"].focus()
    for _ in range(4):
        tab.page.keyboard.down(key)
        tab.settle()
    tab.page.keyboard.up(key)
    tab.settle()
    assert tab.moves == ["end"]


def test_enter_held_on_a_king_only_picks_it(address, visit):
    seed = deal_where(lambda view: len(kings(view)) > 1)
    lay(seed)
    tab, king = visit(address), kings(CrossGame(seed=seed).view())[0]
    tab.spot(king).focus()
    for _ in range(6):
        tab.page.keyboard.down("Enter")
    assert tab.moves == [] and tab.places("picked") == {king}


@pytest.mark.parametrize("key", ["Enter", "e"])
def test_a_doubled_key_ends_one_turn(address, visit, key):
    lay(12)
    tab = visit(address)
    tab["#end"].focus()
    for gap, moves in (1000, 1), (150, 1), (1000, 2):
        tab.after(gap)
        tab.page.keyboard.press(key)
        tab.settle()
        assert tab.moves == ["end"] * moves


@pytest.mark.parametrize("size", [1, 2], ids=["ten", "pair"])
def test_a_double_tap_on_the_last_removal_places_no_card(address, visit, size):
    move = last_removal(size)
    tab = visit(address, **PHONE)
    for slot in move.slots[:-1]:
        tab.spot(slot).tap()
    double_tap(tab, at(tab, move.slots[-1]))
    assert tab.moves == [str(move)]


@pytest.mark.slow
def test_a_double_tap_on_end_turn_or_play_on_ends_no_other_turn(address, visit):
    lay(7)
    tab = visit(address, **PHONE)
    double_tap(tab, tab.middle("#end"))
    assert tab.moves == ["end"]
    tab.page.reload()
    tab.settle()
    tab.finish()
    tab["#review"].tap()
    expect(tab["#graph"]).to_be_focused()
    tab.moves.clear()
    double_tap(tab, tab.middle("#play-on"))
    assert tab.moves == []


@pytest.mark.parametrize("opener", ["#rules", "#level", "#players"])
def test_a_double_tap_leaves_open_what_it_opened(address, visit, opener):
    lay(12)
    tab = visit(address, **PHONE)
    point = tab.middle(opener)
    for gap in 1000, 200:
        tab.after(gap)
        tab.page.touchscreen.tap(*point)
        expect(tab["dialog"]).to_be_visible()
    tab.page.evaluate(FRAMES)
    assert tab["dialog"].is_visible()


def test_a_double_tap_on_new_game_deals_once(address, visit):
    lay(12)
    tab = visit(address, **PHONE)
    double_tap(tab, tab.middle("#new"))
    assert len(Client(address).games()) == 2


def test_undo_can_be_pressed_quickly(address, visit):
    seed, moves, _ = solitaire_where(lambda game: len(game.moves) == 3)
    lay(seed, moves, game="solitaire")
    tab = visit(address)
    for _ in range(2):
        tab.after(200)
        with tab.changing():
            tab["#undo"].click()
    assert tab.snapshot["position"]["moves"] == 1


def hinted(game):
    return POOL.get("heuristic", "cross").choose(game.view(), seed=0)


@pytest.mark.parametrize("kind", ["second choice", "pile", "end"])
def test_enter_follows_the_hint(address, visit, kind):
    def suits(seed):
        game = CrossGame(seed=seed)
        move, order = hinted(game), ["NW", "N", "NE", "W", "E", "SW", "S", "SE"]
        others = [m.target for m in game.legal_moves() if m.card and m.card == move.card]
        if kind == "second choice":
            return others and move.target != min(others, key=order.index)
        return move.source if kind == "pile" else move.is_end

    seed = next(filter(suits, count()))
    lay(seed)
    tab = visit(address)
    tab["#hint"].focus()
    tab.page.keyboard.press("h")
    tab["#status.hint"].wait_for()
    with tab.changing():
        for gap in 1000, 150:
            tab.after(gap)
            tab.page.keyboard.press("Enter")
    assert tab.moves == [str(hinted(CrossGame(seed=seed)))]


def test_enter_follows_a_hinted_pair_and_waits_for_the_hint(address, visit):
    def has_two_partners(game):
        pairs = [move.slots for move in game.legal_moves() if len(move.slots) == 2]
        return len({first for first, _ in pairs}) < len(pairs)

    seed, moves, _ = solitaire_where(has_two_partners)
    lay(seed, moves, game="solitaire")
    tab = visit(address)
    pairs = [play for play in tab.snapshot["legal"] if len(play["slots"]) == 2]
    play = next(b for a, b in pairwise(pairs) if a["slots"][0] == b["slots"][0])
    held = tab.hold("hint")
    for key in "h", "Enter", "Enter":
        tab.page.keyboard.press(key)
    tab.until(lambda: held)
    assert tab.moves == [] and tab.places("picked") == set()
    hint = {"revision": tab.snapshot["revision"], "play": play, "is_expert": True, "brief": "Hint"}
    held[0].fulfill(json={"hint": hint})
    tab["#status.hint"].wait_for()
    with tab.changing():
        for _ in range(2):
            tab.page.keyboard.press("Enter")
    assert tab.moves == [play["text"]]


def test_a_late_hint_leaves_alone_a_move_that_has_been_begun(address, visit):
    lay(12)
    tab = visit(address)
    held, move = tab.hold("hint"), hinted(CrossGame(seed=12))
    play = next(play for play in tab.snapshot["legal"] if play["cards"] != [move.card])
    source, target = route(play)
    tab["#hint"].click()
    tab.spot(source).click()
    tab.until(lambda: held)
    held[0].continue_()
    tab["#status.hint"].wait_for()
    with tab.changing():
        tab.spot(target).click()
    assert tab.moves == [play["text"]]


def test_on_a_slow_link_the_table_shows_that_it_is_busy_and_drops_the_run_of_taps(address, visit):
    lay(
        next(s for s in count() if len(SolitaireGame(seed=s).legal_moves()) == 16), game="solitaire"
    )
    tab = visit(address, **PHONE)
    held = tab.hold("move")

    def tap(slot, gap=200):
        tab.after(gap)
        tab.page.touchscreen.tap(*at(tab, slot))

    tap("b2", 1000)
    tap("c2")
    expect(tab["#stage"]).to_have_attribute("aria-busy", "true")
    expect(tab["#cards"]).to_have_css("opacity", "0.6")
    assert "too soon" in tab.status
    tab.until(lambda: held)
    with tab.changing():
        held[0].continue_()
    tap("b3")
    tap("c3")
    assert tab.moves == ["b2"] and "too soon" in tab.status
    slot = eager(tab.snapshot)["text"]
    tap(slot, 1000)
    tab.until(lambda: tab.moves == ["b2", slot])


def test_a_move_that_hangs_is_announced_and_nothing_overtakes_it(address, visit):
    lay(12)
    tab = visit(address)
    before, held = tab.snapshot, tab.hold("move")
    tab.click(eager(before))
    tab.click(END)
    expect(tab["#outage"]).to_contain_text("slow to answer")
    tab.page.keyboard.press("e")
    tab.page.reload()
    tab.settle()
    assert set(tab.moves) == {eager(before)["text"]} and held
    assert tab.snapshot["position"] == before["position"]
    tab.page.unroute_all(behavior="ignoreErrors")


@pytest.mark.parametrize("has_arrived", [False, True], ids=["request lost", "answer lost"])
def test_a_move_that_is_not_answered_is_sent_again_and_made_once(address, visit, has_arrived):
    def lose(request):
        if has_arrived:
            request.fetch()
        request.abort()

    lay(12)
    tab = visit(address)
    tab.fall_behind()
    tab.page.route("**/move", lose, times=1)
    with tab.page.expect_response("**/move"):
        tab.click(END)
    assert tab.moves == ["end", "end"]
    assert sum(event["player"] == 0 for event in tab.snapshot["events"]) == 1


@pytest.mark.parametrize("press", ["button", "space", "drag"])
def test_a_press_that_began_on_another_position_does_nothing(address, visit, press):
    lay(12)
    tab = visit(address)
    other = visit(address, beside=tab)
    source, target = route(eager(tab.snapshot))
    if press == "space":
        tab["#end"].focus()
        tab.page.keyboard.down("Space")
    elif press == "button":
        carry(tab, tab.middle("#end"))
    else:
        carry(tab, at(tab, source), at(tab, target))
    other.play(END)
    expect(tab["body"]).to_have_attribute("data-revision", other.revision)
    if press == "space":
        tab.page.keyboard.up("Space")
    else:
        tab.page.mouse.up()
    tab.settle()
    assert tab.moves == []


def test_a_drag_outlives_a_status_line_that_changes_its_height(address, visit):
    lay(12, players=4)
    tab = visit(address, 320, 568)
    tab.play(END)
    tab.spot(sorted(tab.places("dim"))[0]).click()
    tab.page.evaluate(FRAMES)
    play, room = eager(tab.snapshot), tab["#board-room"].bounding_box()
    carry(tab, *(at(tab, place) for place in route(play)))
    tab.page.evaluate(FRAMES)
    assert tab["#board-room"].bounding_box() != room
    with tab.changing():
        tab.page.mouse.up()
    assert tab.moves == ["end", play["text"]]


def test_turning_the_phone_drops_a_drag(address, visit):
    lay(12)
    tab = visit(address, 390, 700)
    source, target = route(eager(tab.snapshot))
    carry(tab, at(tab, source), at(tab, target))
    tab.page.set_viewport_size({"width": 700, "height": 390})
    expect(tab[".dragged"]).to_have_count(0)
    tab.page.mouse.move(*at(tab, target))
    tab.page.mouse.up()
    tab.settle()
    assert tab.moves == []


@pytest.mark.parametrize("how", ["off the board", "wobble"])
def test_a_ten_goes_when_it_is_dragged_away_or_clicked_shakily(address, visit, how):
    move = last_removal(1)
    tab = visit(address)
    x, y = at(tab, move.slots[0])
    with tab.changing():
        drag(tab, (x, y), (x + 10, y) if how == "wobble" else (20, 400))
    assert tab.moves == [str(move)]


def test_a_shaky_click_on_a_pile_that_could_move_still_plays_the_picked_card(address, visit):
    def onto_a_source(view):
        return [move for move in view.legal_moves() if move.card and move.target in sources(view)]

    seed = deal_where(onto_a_source)
    lay(seed)
    tab, move = visit(address), onto_a_source(CrossGame(seed=seed).view())[0]
    tab.spot(move.card).click()
    x, y = at(tab, move.target)
    with tab.changing():
        drag(tab, (x, y), (x + 10, y + 5))
    assert tab.moves == [str(move)]


def test_closing_the_first_question_changes_nothing(address, visit):
    first = visit(address)
    second = visit(address, beside=first)
    first.button("Cross The usual").click()
    first.button("Hard Holds").click()
    first.settle()
    sent = []
    second.page.on("request", lambda request: sent.append(request.method))
    second.page.keyboard.press("Escape")
    expect(second["#level"]).to_have_text("Level Hard")
    second.page.evaluate("fetch('icon.svg')")
    assert set(sent) <= {"GET"} and second.snapshot["level"] == "hard"
