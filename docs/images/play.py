"""Draws play.png from the real screen of `kc play`: a game for three, with a hint outlined.

python docs/images/play.py [FILE]
"""

import asyncio
import sys
import tempfile
from itertools import count
from pathlib import Path

from matplotlib import get_data_path
from PIL import Image, ImageDraw, ImageFont
from rich.color import Color
from rich.style import Style
from textual.strip import Strip

from kc_play.library import Library
from kc_play.opening import open_table
from kc_play.positions import CrossPosition
from kc_play.terminal.app import PlayApp
from kc_play.terminal.look import Look
from kc_play.terminal.session import Session

TURNS = 2
COLUMNS, ROWS = 130, 46
WIDTH, HEIGHT = 10, 20  # of a cell, in pixels

# Which quarters of its cell each block fills, in reading order. A font would leave gaps.
_QUARTERS = dict(
    zip(
        "▗▄▖▌▘▀▝▐█▚",
        ("0001", "0011", "0010", "1010", "1000", "1100", "0100", "0101", "1111", "1001"),
        strict=True,
    )
)
_FONTS = Path(get_data_path()) / "fonts" / "ttf"


def worth_showing(folder: str) -> Session:
    """The first deal that, after a few turns by the hints, has a full hand and a card to play."""
    for seed in count(1):
        library = Library(folder)
        table = open_table(library, {"players": 3, "opponents": ["easy"]}, seed=seed)
        session = Session(library, table)
        for _ in range(TURNS):
            while table.awaits == "person":
                session.move(session.hint_job(table.revision)().play.text, table.revision)
            while table.awaits == "computer":
                table.apply(table.computer_job()())
        position = session.snapshot().position
        has_cards = table.awaits and isinstance(position, CrossPosition) and len(position.hand) >= 7
        if has_cards and session.hint_job(table.revision)().play.kind == "card":
            break
    return session


async def screen_with_hint(session: Session) -> list[Strip]:
    app = PlayApp(session, Look())
    async with app.run_test(size=(COLUMNS, ROWS)) as pilot:
        await pilot.press("h")
        while not app.surface.hinted:
            await pilot.pause(0.05)
        await pilot.pause()
        return app.screen._compositor.render_strips()


def draw(strips: list[Strip]) -> Image.Image:
    image = Image.new("RGB", (COLUMNS * WIDTH, ROWS * HEIGHT))
    pen = ImageDraw.Draw(image)
    fonts = [ImageFont.truetype(_FONTS / f"DejaVuSansMono{w}.ttf", 16.6) for w in ("", "-Bold")]
    for row, strip in enumerate(strips):
        cells = [(letter, segment.style or Style()) for segment in strip for letter in segment.text]
        for column, (_, style) in enumerate(cells):
            _fill(pen, column * WIDTH, row * HEIGHT, WIDTH, HEIGHT, _rgb(style.bgcolor))
        for column, (letter, style) in enumerate(cells):
            x, y, ink = column * WIDTH, row * HEIGHT, _rgb(style.color)
            if letter not in _QUARTERS:
                pen.text((x, y), letter, ink, fonts[bool(style.bold)])
            for quarter, is_filled in enumerate(_QUARTERS.get(letter, "")):
                if is_filled == "1":
                    left, top = x + quarter % 2 * WIDTH // 2, y + quarter // 2 * HEIGHT // 2
                    _fill(pen, left, top, WIDTH // 2, HEIGHT // 2, ink)
    return image


def _rgb(colour: Color | None) -> tuple[int, ...]:
    return tuple((colour or Color.default()).get_truecolor())


def _fill(
    pen: ImageDraw.ImageDraw, x: int, y: int, width: int, height: int, colour: tuple[int, ...]
) -> None:
    pen.rectangle((x, y, x + width - 1, y + height - 1), colour)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        image = draw(asyncio.run(screen_with_hint(worth_showing(folder))))
    image.save(sys.argv[1] if sys.argv[1:] else Path(__file__).with_suffix(".png"), optimize=True)


if __name__ == "__main__":
    main()
