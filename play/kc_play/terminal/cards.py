"""Drawing a card, its back and an empty place, at any size and in any look."""

from enum import Enum
from math import ceil

from rich.style import Style
from textual.geometry import Region, Size

from kc_env.core.cards import is_red
from kc_play.terminal import look
from kc_play.terminal.canvas import Canvas, pen
from kc_play.terminal.glyphs import glyph

STRIP = 3
"""The columns of a covered card that are enough to name it."""

# An outline is written clockwise from its top left corner.
_SOLID = "▗▄▖▌▘▀▝▐"
_MAX_HEIGHT = 12


class Frame(Enum):
    """An outline that means something. Each differs from the rest in shape, for want of colour."""

    PLAIN = look.PAPER, "╭─╮│╯─╰│", "+-+|+-+|"
    DIM = look.DIM_PAPER, "╭╌╮╎╯╌╰╎", "...:...:"
    EMPTY = look.FAINT, "╭╌╮╎╯╌╰╎", "...:...:"
    DRAWN = look.GOLD, "╔═╗║╝═╚║", "+=+|+=+|"
    MOVED = look.CYAN, "╓─╖║╜─╙║", "+~+|+~+|"
    CHOSEN = look.BLUE, "▛▀▜▐▟▄▙▌", "@@@@@@@@"
    LIT = look.GOLD, "┏━┓┃┛━┗┃", "########"
    HINT = look.GOLD, "********", "********"

    def __init__(self, colour: str, lines: str, ascii_lines: str) -> None:
        self.colour, self.lines, self.ascii_lines = colour, lines, ascii_lines


def card_size(width: int, height: int) -> Size:
    """The largest card that fits, or else the smallest there is."""
    sizes = [Size(ceil(1.3 * rows) | 1, rows) for rows in range(_MAX_HEIGHT, 3, -1)]
    return next((s for s in sizes if s.width <= width and s.height <= height), Size(5, 3))


def draw_card(
    canvas: Canvas,
    region: Region,
    card: str,
    frame: Frame | None = None,
    *,
    is_dim: bool = False,
    is_covered: bool = False,
) -> None:
    """A covered card is named down its left edge, and leaves the rest blank."""
    colours = (look.DIM_BLACK, look.DIM_RED) if is_dim else (look.BLACK, look.RED)
    ink = pen(colours[is_red(card)], look.DIM_PAPER if is_dim else look.PAPER, bold=not is_dim)
    face = _outline(canvas, region, frame or (Frame.DIM if is_dim else Frame.PLAIN), ink)
    rank, suit = card[:-1], canvas.look.suit(card)
    colour = "" if canvas.look.has_colour else "red" if is_red(card) else "black"
    if is_covered:
        lines = [rank, suit, colour[:1]] if face.height > 1 else [rank + suit]
        for row, line in enumerate(lines[: face.height]):
            canvas.write(face.x, face.y + row, line, ink)
        return
    picture = _picture(rank, suit, face.size, canvas.look.is_ascii)
    if picture:
        for row, line in enumerate(picture, start=(face.height - len(picture) + 1) // 2):
            canvas.centre(face, row, line, ink)
    else:
        canvas.centre(face, face.height // 2, colour if face.height == 3 and colour else suit, ink)
    canvas.write(face.x, face.y, rank + suit if face.height < 8 else rank, ink)
    if face.height >= 8:
        canvas.write(face.x, face.y + 1, suit, ink)
    if colour and face.height > 3:
        canvas.write(face.x, face.bottom - 1, colour[: 1 if picture else None], ink)
    elif face.height > 2 and not picture:
        canvas.write(face.right - len(card), face.bottom - 1, rank + suit, ink)


def draw_back(canvas: Canvas, region: Region, label: str) -> None:
    pattern = "/" if canvas.look.is_ascii else "▚" if canvas.look.has_colour else "░"
    face = _outline(canvas, region, Frame.PLAIN, pen(look.BACK_PATTERN, look.BACK), pattern)
    band = label.center(face.width)
    canvas.centre(face, face.height // 2, band, pen(look.PAPER, look.BACK, bold=True))


def draw_place(canvas: Canvas, region: Region, mark: str, frame: Frame | None = None) -> None:
    """An empty place, marked with the rank that it is kept for."""
    face = _outline(canvas, region, frame or Frame.EMPTY, pen(), is_solid=False)
    is_large = mark and face.height >= 5 and not canvas.look.is_ascii
    lines = glyph(mark) if is_large else (mark,)
    ink = pen(look.FAINT, bold=not is_large, dim=not canvas.look.has_colour)
    for row, line in enumerate(lines, start=(face.height - len(lines) + 1) // 2):
        canvas.centre(face, row, line, ink)


def draw_cursor(canvas: Canvas, region: Region) -> None:
    """The keyboard's place, on the bottom edge of a spot."""
    marker = " ▲ " if region.width > STRIP + 1 else "▲"
    ink = pen(look.BLACK, look.GOLD, bold=True, reverse=not canvas.look.has_colour)
    canvas.centre(region, region.height - 1, marker, ink)


def _picture(rank: str, suit: str, room: Size, is_ascii: bool) -> tuple[str, ...]:
    if is_ascii:
        return glyph(rank, True) if room.height >= 8 else ()
    if room.height >= 8:
        return glyph(rank) + glyph(suit)
    return glyph(rank) if room.height >= 5 else ()


def _outline(
    canvas: Canvas, region: Region, frame: Frame, ink: Style, fill: str = " ", is_solid: bool = True
) -> Region:
    """Draw an outline, fill it, and return the inside."""
    lines = frame.ascii_lines if canvas.look.is_ascii else frame.lines
    if canvas.look.has_colour and not canvas.look.is_ascii and frame is not Frame.EMPTY:
        lines = _SOLID if is_solid or frame is not Frame.LIT else lines
    is_faint = frame in (Frame.DIM, Frame.EMPTY) and not canvas.look.has_colour
    edge, face = pen(frame.colour, dim=is_faint), region.shrink((1, 1, 1, 1))
    canvas.write(region.x, region.y, lines[0] + lines[1] * face.width + lines[2], edge)
    for y in face.line_range:
        canvas.write(region.x, y, lines[7], edge)
        canvas.write(face.x, y, fill * face.width, ink)
        canvas.write(face.right, y, lines[3], edge)
    canvas.write(region.x, face.bottom, lines[6] + lines[5] * face.width + lines[4], edge)
    return face
