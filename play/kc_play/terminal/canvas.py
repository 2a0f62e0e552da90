"""A grid of characters to draw on, which remembers what was drawn where."""

from functools import cache
from itertools import groupby

from rich.segment import Segment
from rich.style import Style
from textual.geometry import Offset, Region, Size
from textual.strip import Strip

from kc_play.terminal.look import CHALK, FELT, Look


@cache
def pen(colour: str = CHALK, on: str = FELT, **attributes: bool) -> Style:
    return Style(color=colour, bgcolor=on) + Style.parse(
        " ".join(name for name, is_set in attributes.items() if is_set)
    )


class Canvas:
    """Whatever falls outside it is left out. A *spot* is a named thing that can be chosen."""

    def __init__(self, size: Size, look: Look) -> None:
        self.width, self.height, self.look = size.width, size.height, look
        self.spots: dict[str, Region] = {}
        self._rows = [[(" ", pen())] * self.width for _ in range(self.height)]

    def write(self, x: int, y: int, text: str, style: Style) -> None:
        if 0 <= y < self.height:
            for column, character in enumerate(text, start=x):
                if 0 <= column < self.width:
                    self._rows[y][column] = character, style

    def centre(self, region: Region, row: int, text: str, style: Style) -> None:
        self.write(region.x + (region.width - len(text)) // 2, region.y + row, text, style)

    def spot_at(self, point: Offset) -> str | None:
        return next(
            (spot for spot, region in self.spots.items() if region.contains_point(point)), None
        )

    def strip(self, y: int) -> Strip:
        runs = groupby(self._rows[y], key=lambda cell: cell[1])
        return Strip([Segment("".join(c for c, _ in run), style) for style, run in runs])
