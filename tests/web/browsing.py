"""Chromium, and a player who uses the page as a person does."""

import os
import shutil
from contextlib import contextmanager
from itertools import cycle
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

from kc_play.levels import LEVELS
from web.hosting import eager

AXE = Path(__file__).parents[2] / "node_modules/axe-core/axe.min.js"
PATIENCE_MS = 180_000  # the first hint or review may have to compile
_NAMES = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")
_MAC = "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome"
# Time runs so fast that no two presses are a double one.
NO_DOUBLE_PRESSES = """
    Object.defineProperty(Event.prototype, "timeStamp", { get: () => performance.now() * 1e6 });
"""
BLOCK_SITE_DATA = """
    for (const store of ["localStorage", "sessionStorage"])
        Object.defineProperty(window, store, {
            get() { throw new DOMException("Access is denied", "SecurityError"); },
        });
"""
# Presses are as far apart as a test says, however slowly a loaded machine sends them.
_SET_CLOCK = """() => {
    window.now ??= 1e12;
    Object.defineProperty(Event.prototype, "timeStamp", { get: () => window.now });
}"""
_SNAPSHOT = """async () => {
    const { insist } = await import(new URL("server.js", location.href));
    return (await insist("GET", `tables/${document.body.dataset.table}`)).snapshot;
}"""
_UNTIL_BODY_MATCHES = """([selector, ms]) => new Promise((resolve, reject) => {
    const check = () => document.body.matches(selector) && resolve();
    new MutationObserver(check).observe(document.body, { attributes: true });
    AbortSignal.timeout(ms).onabort = () => reject(new Error(`never ${selector}`));
    check();
})"""

expect.set_options(timeout=PATIENCE_MS)


@contextmanager
def chromium():
    names = [os.environ["KC_CHROMIUM"]] if "KC_CHROMIUM" in os.environ else [*_NAMES, _MAC]
    path = next(filter(None, map(shutil.which, names)), None)
    if path is None:
        raise FileNotFoundError(
            "The page is tested in Chromium or Chrome. Install one (apt install chromium), "
            "or set KC_CHROMIUM to its path."
        )
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


def new_context(browser, width=1000, height=600, blocks_site_data=False, **options):
    """A browser profile. Unless asked, nothing on its pages is animated."""
    options.setdefault("reduced_motion", "reduce")
    context = browser.new_context(viewport={"width": width, "height": height}, **options)
    context.set_default_timeout(PATIENCE_MS)
    context.add_init_script(NO_DOUBLE_PRESSES + BLOCK_SITE_DATA * blocks_site_data)
    return context


def route(play):
    """The places that a move goes between."""
    if play["kind"] == "remove":
        return play["slots"]
    source = "shown" if play["kind"] == "place" else play["source"] or play["cards"][0]
    return [source, play["target"]]


class Tab:
    """An open page. `problems` are its script errors and breaches of the content policy."""

    def __init__(self, context, address, settles=True):
        self.page, self.problems = context.new_page(), []
        self.page.on("pageerror", lambda error: self.problems.append(str(error)))
        self.page.on("console", self._hear)
        self.moves = []
        """The moves that the page has sent."""
        self.page.on("request", self._note)
        self.page.goto(address)
        if settles:
            self.settle()

    def _hear(self, message):
        if message.type == "error" and "Failed to load resource" not in message.text:
            self.problems.append(message.text)

    def _note(self, request):
        if request.url.endswith("/move"):
            self.moves.append(request.post_data_json["move"])

    def hold(self, action):
        """Keeps back the requests for an action. Returns the list in which they gather."""
        held = []
        self.page.route(f"**/{action}", lambda request: held.append(request))
        return held

    def until(self, condition):
        """Lets the browser's events come in until a condition on them holds."""
        for _ in range(PATIENCE_MS // 20):
            if condition():
                return
            self.page.wait_for_timeout(20)
        raise AssertionError("it never happened")

    def __getitem__(self, selector):
        return self.page.locator(selector)

    def spot(self, place):
        return self[f'[data-place="{place}"]']

    def places(self, look):
        """The places that have a look, such as `target` or `dim`."""
        return set(self[f".spot.{look}"].evaluate_all("all => all.map(e => e.dataset.place)"))

    @property
    def snapshot(self):
        """What the server says of this tab's table."""
        return self.page.evaluate(_SNAPSHOT)

    @property
    def revision(self):
        return self.page.evaluate("document.body.dataset.revision")

    @property
    def table(self):
        return self.page.evaluate("document.body.dataset.table")

    def button(self, name):
        return self.page.get_by_role("button", name=name)

    def reload(self):
        self.page.reload()
        self.settle()

    def awaiting(self, whom):
        self.page.evaluate(_UNTIL_BODY_MATCHES, [f"[data-awaits={whom}]:not(.busy)", PATIENCE_MS])

    def fall_behind(self):
        """From now on this tab is not told of changes, until it acts."""
        self.page.route(lambda url: "?after=" in url, lambda request: None)
        with self.page.expect_request(lambda request: "?after=" in request.url):
            self.page.evaluate("dispatchEvent(new Event('online'))")  # it drops the held request

    def settle(self, since=None):
        """Wait until the table is drawn, is newer than `since`, and awaits no computer."""
        drawn = f'[data-revision]:not([data-revision="{since}"], .busy, [data-awaits=computer])'
        self.page.evaluate(_UNTIL_BODY_MATCHES, [drawn, PATIENCE_MS])

    @contextmanager
    def changing(self):
        since = self.revision
        yield
        self.settle(since)

    def after(self, ms):
        """The next press comes this long after the last one, as far as the page can tell."""
        self.page.evaluate(_SET_CLOCK)
        self.page.evaluate("ms => window.now += ms", ms)

    @property
    def status(self):
        return self.page.evaluate("document.querySelector('#status').dataset.text")

    @property
    def focus(self):
        """The place or the id of what has the focus."""
        return self.page.evaluate(
            "document.activeElement.dataset.place ?? document.activeElement.id"
        )

    def choose(self, menu, option):
        self[f"#{menu}"].click()
        self["dialog .option"].filter(has_text=option).first.click()
        self.settle()

    def play(self, play, how="click"):
        with self.changing():
            getattr(self, how)(play)

    def finish(self, ways=("click",), pick=eager):
        turns = cycle(ways)
        while (snapshot := self.snapshot)["awaits"]:
            self.play(pick(snapshot), next(turns))
        return snapshot

    def set_up(self, *seats, hints=False, match=None):
        """Start a shared table. Each seat is "guest", a level, or else the name of someone here."""
        self["#players"].click()
        self.button("With other people").click()
        for number, seat in enumerate(seats, 1):
            if number > 2:
                self.button("Add a player").click()
            kind = seat if seat in ("guest", *LEVELS) else "here"
            self.page.get_by_label(f"Player {number}", exact=True).select_option(kind)
            if kind == "here":
                self.page.get_by_label(f"Name of Player {number}").fill(seat)
        self.page.get_by_label("Allow hints").set_checked(hints)
        if match:
            self["summary"].click()
            self.page.get_by_label(f"To {match} points").check()
        with self.changing():
            self.button("Set up the table").click()

    @property
    def invitation(self):
        """The link on show, as it is on the server's loopback address."""
        link = self.page.get_by_label("Invitation link").first.input_value()
        return self.page.url.partition("#")[0] + link[link.index("#") :]

    def join(self, name):
        self.page.get_by_label("Your name").fill(name)
        self.page.keyboard.press("Enter")
        expect(self["dialog"]).to_have_count(0)
        return self

    def middle(self, selector):
        box = self.page.evaluate("s => document.querySelector(s).getBoundingClientRect()", selector)
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    def _points(self, play):
        if play["kind"] == "end":
            return [self.middle("#end")]
        return [self.middle(f'[data-place="{place}"]') for place in route(play)]

    def click(self, play):
        for point in self._points(play)[play["kind"] == "place" :]:
            self.page.mouse.click(*point)

    def tap(self, play):
        for point in self._points(play)[play["kind"] == "place" :]:
            self.page.touchscreen.tap(*point)

    def drag(self, play):
        points = self._points(play)
        self.page.mouse.move(*points[0])
        self.page.mouse.down()
        self.page.mouse.move(*points[-1], steps=2)
        self.page.mouse.up()

    def swipe(self, play):
        points = [{"x": x, "y": y} for x, y in self._points(play)]
        if len(points) == 1:
            self.tap(play)
            return
        screen = self.page.context.new_cdp_session(self.page)
        for kind, touches in ("Start", points[:1]), ("Move", points[1:]), ("End", []):
            screen.send(
                "Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": touches}
            )
        screen.detach()

    def type(self, play):
        keys = self.page.keyboard
        if play["kind"] == "end":
            keys.press("e")
            return
        first, *rest = route(play)[play["kind"] == "place" :]
        self._reach(first, "Tab" if play["kind"] == "pile" else "ArrowRight")
        keys.press("Space")
        for place in rest:
            self._reach(place, "Tab")
            keys.press("Enter")

    def _reach(self, place, key):
        for _ in range(40):
            if self.focus == place:
                return
            self.page.keyboard.press(key)
        raise AssertionError(f"{key} never reaches {place}")
