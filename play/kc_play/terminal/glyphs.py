"""Ranks and suits seven pixels high, for cards that are large enough to show them."""

from functools import cache

from kc_env.core.cards import RANK_NAMES

_RANKS = """
.###. .###. ####. ...#. ##### .###. ##### .###. .###. .#..##. ..### .###. #...#
#...# #...# ....# ..##. #.... #.... ....# #...# #...# .#.#..# ...#. #...# #..#.
#...# ....# ....# .#.#. ####. #.... ...#. #...# #...# .#.#..# ...#. #...# #.#..
##### ...#. .###. #..#. ....# ####. ..#.. .###. .#### .#.#..# ...#. #...# ##...
#...# ..#.. ....# ##### ....# #...# ..#.. #...# ....# .#.#..# ...#. #.#.# #.#..
#...# .#... ....# ...#. #...# #...# ..#.. #...# ....# .#.#..# #..#. #..#. #..#.
#...# ##### ####. ...#. .###. .###. ..#.. .###. .###. .#..##. .##.. .##.# #...#
"""
_SUITS = """
...#... ..###.. .##.##. ...#... .##.##. ...#...
..###.. ..###.. ####### ..###.. #..#..# ..#.#..
.#####. ##.#.## ####### .#####. #.....# .#...#.
####### ####### ####### ####### #.....# #.....#
####### ##.#.## .#####. .#####. .#...#. .#...#.
.#.#.#. ...#... ..###.. ..###.. ..#.#.. ..#.#..
..###.. ..###.. ...#... ...#... ...#... ...#...
"""
_PIXELS = {
    name: rows
    for names, sheet in ((RANK_NAMES, _RANKS), ("♠♣♥♦♡♢", _SUITS))
    for name, *rows in zip(names, *map(str.split, sheet.strip().splitlines()), strict=True)
}


@cache
def glyph(name: str, is_ascii: bool = False) -> tuple[str, ...]:
    """Four lines of half blocks, or seven of ASCII."""
    rows = _PIXELS[name]
    if is_ascii:
        return tuple(row.replace(".", " ") for row in rows)
    rows = [*rows, "." * len(rows[0])]
    return tuple(
        "".join(" ▀▄█"[(top == "#") + 2 * (low == "#")] for top, low in zip(*pair, strict=True))
        for pair in zip(rows[::2], rows[1::2], strict=True)
    )
