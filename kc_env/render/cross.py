"""The cross game as one seat sees it: the other hands above, the piles, and its own hand below."""

from collections.abc import Sequence
from math import ceil

from kc_env.cross.view import CrossView
from kc_env.render import sprites
from kc_env.render.sprites import INDEX_HEIGHT, INDEX_WIDTH, WIDTH
from kc_env.render.table import FAINT, GOLD, HEADING_HEIGHT, MARGIN, PALE, Table

SIZE = (896, 784)

_GRID = (("NW", "N", "NE"), ("W", "stock", "E"), ("SW", "S", "SE"))
_GRID_TOP, _COLUMN, _ROW = 146, 282, 161
_PILE_SPREAD = 3 * INDEX_WIDTH + 22
_RAIL_TOP, _HAND_TOP = 602, 642
_OTHERS_HEIGHT = 56
_SMALL, _TINY = 0.66, 0.3


def draw(view: CrossView, caption: str | None) -> Table:
    table = Table(SIZE, _heading(view) if caption is None else caption)
    _other_hands(table, view)
    piles = view.piles
    for row, names in enumerate(_GRID):
        for column, name in enumerate(names):
            if name != "stock" and name not in piles:
                continue
            x, top = SIZE[0] / 2 + (column - 1) * _COLUMN, _GRID_TOP + row * _ROW
            table.write(name, x, top - (18 if name == "stock" else 13), 20)
            if name == "stock":
                table.stock(view.stock_size, x - WIDTH / 2, top)
            elif piles[name]:
                _pile(table, piles[name], x, top)
            else:
                table.lay(sprites.slot("K" if len(name) == 2 else "", FAINT), x - WIDTH / 2, top)
    _hand(table, view)
    return table


def _heading(view: CrossView) -> str:
    sizes = view.hand_sizes
    if view.ending == "blocked":
        *others, last = (str(seat) for seat, size in enumerate(sizes) if size == min(sizes))
        if others:
            return f"Blocked: seats {', '.join(others)} and {last} draw"
        return f"Blocked: seat {last} wins with the fewest cards"
    if view.ending:
        return f"Seat {view.turn} " + ("forfeits" if view.ending == "forfeit" else "wins")
    idle = f" (idle turns: {view.idle_turns} of {len(sizes)})" if view.idle_turns else ""
    return f"Seat {view.turn} to move{idle}"


def _seat_label(table: Table, view: CrossView, seat: int, x: float, y: float) -> None:
    size = view.hand_sizes[seat]
    ink = GOLD if seat == view.turn and not view.is_over else PALE
    table.write(f"Seat {seat}: {size} card{'s' * (size != 1)}", x, y, 20, ink, "lm")


def _other_hands(table: Table, view: CrossView) -> None:
    sizes, back = view.hand_sizes, sprites.back(_TINY)
    table.rail(HEADING_HEIGHT, HEADING_HEIGHT + _OTHERS_HEIGHT)
    room = (SIZE[0] - MARGIN) / (len(sizes) - 1)
    for ahead in range(1, len(sizes)):
        seat, left = (view.seat + ahead) % len(sizes), MARGIN + (ahead - 1) * room
        _seat_label(table, view, seat, left, HEADING_HEIGHT + 24)
        step = min(12, (room - 200 - back.width - 12) / max(sizes[seat] - 1, 1))
        for place in range(sizes[seat]):
            table.lay(back, left + 200 + place * step, HEADING_HEIGHT + 6)


def _pile(table: Table, cards: Sequence[str], x: float, top: float) -> None:
    """Fan a pile to the right. In a long one, only the edges of the middle cards show."""
    showing: list[sprites.Showing] = ["index"] * (len(cards) - 1)
    steps: list[float] = [INDEX_WIDTH] * len(showing)
    if sum(steps) > _PILE_SPREAD:
        middle = len(cards) - 2
        showing[1:] = ["edge"] * middle
        steps[1:] = [min(12, (_PILE_SPREAD - INDEX_WIDTH) / middle)] * middle
    left = x - (sum(steps) + WIDTH) / 2
    for card, shows, step in zip(cards, showing, steps, strict=False):
        table.lay(sprites.card(card, shows), left, top)
        left += step
    table.lay(sprites.card(cards[-1]), left, top)


def _hand(table: Table, view: CrossView) -> None:
    """One row of cards, or two rows of smaller ones if their indices would not all show."""
    table.rail(_RAIL_TOP, SIZE[1])
    _seat_label(table, view, view.seat, MARGIN, _RAIL_TOP + 20)
    hand, room = view.hand, SIZE[0] - 2 * MARGIN
    rows = 1 if (len(hand) - 1) * INDEX_WIDTH + WIDTH <= room else 2
    scale, across = 1 if rows == 1 else _SMALL, ceil(len(hand) / rows)
    width = WIDTH * scale
    step = min(width + 8, (room - width) / max(across - 1, 1))
    for place, card in enumerate(hand):
        row, column = divmod(place, across)
        covered = row < rows - 1 or (step < width and place < len(hand) - 1)
        left = (SIZE[0] - (across - 1) * step - width) / 2 + column * step
        top = _HAND_TOP + row * INDEX_HEIGHT * scale
        table.lay(sprites.card(card, "index" if covered else "all", scale), left, top)
