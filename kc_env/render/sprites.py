"""Cards and slots as small pictures, each drawn once, oversized and then shrunk to smooth it."""

from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Literal, TypeAlias

from PIL import Image, ImageDraw, ImageFont

from kc_env.core.cards import JACK, SUIT_NAMES, is_red, rank_of

WIDTH, HEIGHT = 88, 120
INDEX_WIDTH, INDEX_HEIGHT = 46, 80
"""How much of a card's top left corner has to show for its rank and suit to be read."""

_PAPER, _FACE_PAPER, _EDGE = "#ffffff", "#fff6dc", "#39433f"
_RED, _BLACK, _BACK = "#c8102e", "#14171a", "#28477f"
_PIPS = dict(zip(SUIT_NAMES, "♠♣♥♦", strict=True))
_OVERSIZE = 4
_TALLEST = 0.84  # of the font size: J and Q have tails, which would run into the suit

Showing: TypeAlias = Literal["all", "index", "edge"]


@cache
def font(size: int) -> ImageFont.FreeTypeFont:
    """The DejaVu Sans Bold that matplotlib ships, found without the cost of importing that."""
    package = find_spec("matplotlib")
    if not (package and package.origin):
        raise ModuleNotFoundError("No module named 'matplotlib'", name="matplotlib")
    path = Path(package.origin).parent / "mpl-data/fonts/ttf/DejaVuSans-Bold.ttf"
    return ImageFont.truetype(path, size, layout_engine=ImageFont.Layout.BASIC)


class _Sheet:
    """A rounded rectangle to draw on, in the pixels of the finished sprite."""

    def __init__(self, fill: str | None, edge: str, line: float, margin: int = 0) -> None:
        self.size = (WIDTH + 2 * margin, HEIGHT + 2 * margin)
        self.image = Image.new("RGBA", (self.size[0] * _OVERSIZE, self.size[1] * _OVERSIZE))
        self.frame(0, 9 + margin, fill, edge, line)

    def frame(self, inset: int, radius: int, fill: str | None, edge: str, line: float) -> None:
        near = inset * _OVERSIZE
        box = (near, near, self.image.width - near - 1, self.image.height - near - 1)
        ImageDraw.Draw(self.image).rounded_rectangle(
            box, radius * _OVERSIZE, fill, edge, round(line * _OVERSIZE)
        )

    def stamp(self, text: str, x: int, y: int, size: int, ink: str, widest: int = WIDTH) -> None:
        """Text centred on a point, and squeezed if it is too wide or tall."""
        face = font(size * _OVERSIZE)
        mask = Image.new("L", self.image.size)
        ImageDraw.Draw(mask).text((mask.width / 2, mask.height / 2), text, 255, face, "mm")
        mask = mask.crop(mask.getbbox())
        mask.thumbnail((mask.width, round(size * _TALLEST * _OVERSIZE)))
        mask = mask.resize((min(mask.width, widest * _OVERSIZE), mask.height))
        corner = (x * _OVERSIZE - mask.width // 2, y * _OVERSIZE - mask.height // 2)
        self.image.paste(ink, corner, mask)

    def finish(self, scale: float = 1) -> Image.Image:
        size = (round(self.size[0] * scale), round(self.size[1] * scale))
        return self.image.resize(size, Image.Resampling.BOX)


@cache
def card(name: str, showing: Showing = "all", scale: float = 1) -> Image.Image:
    """A card's face. One that others will cover is drawn without what they would cut in two."""
    sheet = _Sheet(_FACE_PAPER if rank_of(name) >= JACK else _PAPER, _EDGE, 1.25)
    ink, pip = _RED if is_red(name) else _BLACK, _PIPS[name[-1]]
    if showing != "edge":
        sheet.stamp(name[:-1], INDEX_WIDTH // 2 + 1, 24, 40, ink, widest=INDEX_WIDTH - 7)
        sheet.stamp(pip, INDEX_WIDTH // 2 + 1, 59, 34, ink)
    if showing == "all":
        sheet.stamp(pip, 60, 94, 54, ink)
    return sheet.finish(scale)


@cache
def back(scale: float = 1) -> Image.Image:
    sheet = _Sheet(_PAPER, _EDGE, 1.25)
    sheet.frame(6, 5, _BACK, _BACK, 1)
    return sheet.finish(scale)


@cache
def slot(mark: str, ink: str, fill: str | None = None, margin: int = 0) -> Image.Image:
    """An outline the size of a card, or `margin` larger, with a letter or none."""
    sheet = _Sheet(fill, ink, 3 if margin else 2, margin)
    if mark:
        sheet.stamp(mark, sheet.size[0] // 2, sheet.size[1] // 2, 48, ink)
    return sheet.finish()
