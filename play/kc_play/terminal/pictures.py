"""The pictures of the Rules page, drawn with the table's own cards."""

from rich.segment import Segment, Segments
from textual.geometry import Region, Size

from kc_play.rulebook import Rule
from kc_play.terminal import cards
from kc_play.terminal.canvas import Canvas, pen
from kc_play.terminal.look import Look

_CARD = Size(5, 3)


def picture(rule: Rule, look: Look) -> Segments:
    width = max(sum(_width(part) + 1 for part in row) for row in rule.picture) + 1
    canvas = Canvas(Size(width, _CARD.height * len(rule.picture)), look)
    for number, row in enumerate(rule.picture):
        x, y = 1, number * _CARD.height
        for part in row:
            _draw(canvas, x, y, part)
            x += _width(part) + 1
    lines = ([*canvas.strip(y), Segment.line()] for y in range(canvas.height))
    return Segments(segment for line in lines for segment in line)


def _is_pile(part: str) -> bool:
    return part[-1] in "SCHD"


def _width(part: str) -> int:
    if _is_pile(part):
        return _CARD.width + cards.STRIP * part.count(" ")
    return _CARD.width if part.startswith("[") else len(part)


def _draw(canvas: Canvas, x: int, y: int, part: str) -> None:
    if part.startswith("["):
        cards.draw_place(canvas, Region(x, y, *_CARD), part[1:-1])
    elif _is_pile(part):
        pile = part.split()
        for depth, card in enumerate(pile):
            region = Region(x + depth * cards.STRIP, y, *_CARD)
            cards.draw_card(canvas, region, card, is_covered=card != pile[-1])
    else:
        canvas.write(x, y + 1, part, pen())
