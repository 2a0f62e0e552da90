"""Driving the full-screen game through Textual's pilot. Every wait is for a condition."""

import asyncio
import threading
from contextlib import asynccontextmanager
from functools import wraps

from textual.geometry import Offset

from kc_play.terminal.app import PlayApp
from kc_play.terminal.look import Look
from kc_play.terminal.pages import Page


def in_event_loop(test):
    @wraps(test)
    def run(*args, **kwargs):
        asyncio.run(test(*args, **kwargs))

    return run


@asynccontextmanager
async def at_table(session, size=(80, 24), **looks):
    async with PlayApp(session, Look(**looks)).run_test(size=size, notifications=True) as pilot:
        await until(pilot, lambda: pilot.app.area.canvas.spots and pilot.app.status.region)
        yield pilot


def screen_text(pilot):
    """What the terminal would show."""
    screens = pilot.app.screen_stack
    return "\n".join(strip.text for s in screens for strip in s._compositor.render_strips())


def status(pilot):
    return " ".join(pilot.app.status.render().plain.split())


def outlined(pilot, colour, area=None):
    """The spots whose top left corner is of this colour."""
    canvas = (area or pilot.app.area).canvas
    corners = {
        spot: next(iter(canvas.strip(region.y).crop(region.x, region.x + 1)))
        for spot, region in canvas.spots.items()
    }
    return {spot for spot, corner in corners.items() if corner.style.color.name == colour}


async def until(pilot, condition):
    async with asyncio.timeout(600):
        while not condition():
            await pilot.pause(0.01)
    await pilot.pause()


async def shown(pilot, *texts):
    await until(pilot, lambda: all(text in screen_text(pilot) for text in texts))


async def until_my_turn(pilot):
    await until(pilot, lambda: pilot.app.session.table.awaits != "computer")


async def until_page(pilot):
    await until(pilot, lambda: isinstance(pilot.app.screen, Page))
    await shown(pilot, "Close (Esc)")


def centre(pilot, spot):
    return Offset(*map(int, pilot.app.area.canvas.spots[spot].center))


async def click(pilot, *spots):
    for spot in spots:
        await pilot.click(pilot.app.area, centre(pilot, spot))


async def drag(pilot, source, target):
    area = pilot.app.area
    await pilot.mouse_down(area, centre(pilot, source))
    await pilot.hover(area, centre(pilot, target))
    await pilot.mouse_up(area, centre(pilot, target))


async def key_to(pilot, spot, key):
    for _ in range(52):
        if pilot.app.surface.cursor == spot:
            return await pilot.press("enter")
        await pilot.press(key)
    raise AssertionError(f"{key} never reaches {spot}")


def gated(session, method):
    """Make a session's jobs wait for the event. The list gains an item as each is asked for."""
    may_answer, asked, make = threading.Event(), [], getattr(session, method)

    def slowly(*arguments):
        asked.append(job := make(*arguments))
        return lambda: may_answer.wait() and job()

    setattr(session, method, slowly)
    return may_answer, asked
