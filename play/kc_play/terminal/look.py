"""Colours, and what stands in for them and for Unicode where a terminal has neither."""

import os
import re
import sys
from dataclasses import dataclass
from typing import Self

from rich.cells import cell_len
from rich.segment import Segment
from rich.text import Text
from textual.color import Color
from textual.filter import LineFilter

from kc_env.core.cards import is_red

FELT, CHALK, FAINT = "#0b5a3c", "#eef7f0", "#7dbb9d"
PAPER, BLACK, RED = "#ffffff", "#101010", "#d00018"
DIM_PAPER, DIM_BLACK, DIM_RED = "#98aca2", "#26302b", "#96101e"
BACK, BACK_PATTERN = "#1f3f9c", "#7f9cf0"
GOLD, BLUE, CYAN = "#ffc400", "#3f7dff", "#2ee6ff"
RED_ON_DARK = "#ff8585"

_CARD = re.compile(r"(?<![\w/.-])(?:10|[2-9AJQK])[SCHD](?![\w/-])")
_STAND_INS = {
    "-": "─━−",
    "|": "│┃▮",
    "+": "╭╮╰╯┌┐└┘┤",
    ".": "▁▂▃…",
    ":": "▄▅",
    "#": "▆▇█▌",
    "^": "▲↑",
    "v": "↓",
    "<": "←",
    ">": "→",
    "x": "×",
    "~": "±",
}
_TO_ASCII = {ord(shape): plain for plain, shapes in _STAND_INS.items() for shape in shapes}


@dataclass(frozen=True)
class Look:
    has_colour: bool = True
    is_ascii: bool = False

    @classmethod
    def of_terminal(cls, ascii_only: bool = False) -> Self:
        has_unicode = "utf" in (sys.stdout.encoding or "").lower()
        # Python writes UTF-8 even in the C locale, and the Linux console lacks the block shapes.
        locale = os.environ.get("LC_ALL") or os.environ.get("LC_CTYPE")
        is_bare = locale in ("C", "POSIX") or os.environ.get("TERM") in ("linux", "vt100", "vt220")
        return cls(not os.environ.get("NO_COLOR"), ascii_only or is_bare or not has_unicode)

    def suit(self, card: str) -> str:
        """Without colour, the red suits are hollow."""
        symbols = "SCHD" if self.is_ascii else "♠♣♥♦" if self.has_colour else "♠♣♡♢"
        return symbols["SCHD".index(card[-1])]

    def text(self, words: str, style: str = "") -> Text:
        """Words in which each card is written as it is drawn."""
        text = Text(_CARD.sub(lambda card: card[0][:-1] + self.suit(card[0]), words), style)
        for card in _CARD.finditer(words):
            text.stylize(f"bold {RED_ON_DARK if is_red(card[0]) else PAPER}", *card.span())
        return text


class AsciiFilter(LineFilter):
    """Catches what Textual itself draws, such as borders and scroll bars."""

    def apply(self, segments: list[Segment], background: Color) -> list[Segment]:
        return [
            segment if segment.text.isascii() else segment._replace(text=_in_ascii(segment.text))
            for segment in segments
        ]


def _in_ascii(text: str) -> str:
    return "".join(c if c.isascii() else "?" * cell_len(c) for c in text.translate(_TO_ASCII))
