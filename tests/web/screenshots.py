"""Draws the pictures of docs/web.md from real games: PYTHONPATH=tests python -m web.screenshots"""

import io
import os
import tempfile
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

from PIL import Image

from web.browsing import Tab, chromium, new_context, route
from web.hosting import eager, hoarding, hosted, lay

IMAGES = Path(__file__).parents[2] / "docs" / "images"
DESKTOP, PHONE = (1280, 720), (390, 700)
GAP = 24


def profile(browser, size):
    is_phone = size == PHONE
    return new_context(
        browser, *size, device_scale_factor=1.5, is_mobile=is_phone, has_touch=is_phone
    )


@contextmanager
def table(browser, size, seed, moves=(), key=None, **choices):
    with tempfile.TemporaryDirectory() as folder:
        os.environ["KC_DATA_DIR"] = folder
        lay(seed, moves, **choices)
        with hosted(key) as address, profile(browser, size) as context:
            yield Tab(context, f"{address}#key={key}" if key else address)


def picture(tab):
    tab.page.mouse.move(0, 0)
    return Image.open(io.BytesIO(tab.page.screenshot()))


def play_turns(tab, turns):
    while turns:
        play = eager(tab.snapshot)
        tab.play(play)
        turns -= play["kind"] == "end"


def hint(browser):
    with table(browser, DESKTOP, 21, players=3) as tab:
        play_turns(tab, 1)
        tab.page.clock.install(time=0)
        tab.page.clock.pause_at(3600)
        tab["#hint"].click()
        tab["#status.hint"].wait_for()
        return picture(tab)


def review(browser):
    with table(browser, DESKTOP, 7, opponents=["hard"]) as tab:
        tab.finish()
        tab["#review"].click()
        tab["#graph"].wait_for()
        for _ in range(20):  # to a mistake whose better move can be drawn
            tab.page.keyboard.press("m")
            if tab.places("hinted"):
                break
        return picture(tab)


def phones(browser):
    with table(browser, PHONE, 21, players=3) as tab:
        play_turns(tab, 1)
        tab.spot(route(eager(tab.snapshot))[0]).click()
        pictures = [picture(tab)]
    with table(browser, PHONE, *hoarding()) as tab:
        pictures.append(picture(tab))
    with table(browser, PHONE, 30, game="solitaire") as tab:
        for _ in range(10):
            tab.play(tab.snapshot["legal"][len(tab.snapshot["legal"]) // 2])
        pictures.append(picture(tab))
    return side_by_side(pictures)


def learning(browser):
    with tempfile.TemporaryDirectory() as folder:
        os.environ["KC_DATA_DIR"] = folder
        with hosted() as address, profile(browser, PHONE) as context:
            tab = Tab(context, address)
            tab["dialog"].wait_for()
            pictures = [picture(tab)]
            with tab.changing():
                tab.button("Learn to play").click()
            for _ in range(3):
                tab.play(tab.snapshot["taught"])
            pictures.append(picture(tab))
            for opener, part in ("#new", ".rung"), ("#rules", "figure"):
                tab[opener].click()
                tab[f"dialog {part}"].first.wait_for()
                pictures.append(picture(tab))
                tab.page.keyboard.press("Escape")
    return side_by_side(pictures)


def together(browser):
    # The pictured link has a home network's address. The guests come by the loopback one.
    with (
        patch("kc_play.web.app.network_hosts", lambda: ["192.168.1.20"]),
        table(browser, PHONE, 21, key="host-key") as host,
    ):
        host.set_up("Ann", "guest", "guest", "easy")
        link = host.invitation
        with profile(browser, PHONE) as first, profile(browser, PHONE) as second:
            ben = Tab(first, link).join("Ben")
            host["dialog"].get_by_text("Ben").wait_for()
            pictures = [picture(host)]
            Tab(second, link).join("Cleo")
            host.awaiting("you")
            play_turns(host, 1)
            ben.awaiting("you")
            pictures.append(picture(ben))
    with table(browser, PHONE, 21) as tab:
        tab.set_up("Ann", "Ben")
        tab["#uncover"].click()
        tab.awaiting("you")
        play_turns(tab, 1)
        pictures.append(picture(tab))
    return side_by_side(pictures)


def side_by_side(pictures):
    width, height = pictures[0].size
    row = Image.new("RGBA", (len(pictures) * (width + GAP) - GAP, height))
    for index, phone in enumerate(pictures):
        row.paste(phone, (index * (width + GAP), 0))
    return row


if __name__ == "__main__":
    with chromium() as browser, patch("kc_env.kernels.streams.fresh_seed", lambda: 21):
        drawings = {
            "web": hint,
            "web-learning": learning,
            "web-review": review,
            "web-phones": phones,
            "web-together": together,
        }
        for name, draw in drawings.items():
            draw(browser).save(IMAGES / f"{name}.webp", quality=92)
