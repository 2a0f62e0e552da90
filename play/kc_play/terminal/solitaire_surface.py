"""The solitaire's surface: the stock, the shown card, and the board."""

from collections.abc import Sequence

from textual.geometry import Region

from kc_env.solitaire.rules import SLOT_NAMES
from kc_play import words
from kc_play.picks import SHOWN
from kc_play.positions import SolitairePosition
from kc_play.terminal import cards, look
from kc_play.terminal.canvas import Canvas, pen
from kc_play.terminal.cards import Frame
from kc_play.terminal.surface import Surface

_SIDE = 4


class SolitaireSurface(Surface):
    """Its spots are the slots, by name, and `SHOWN`."""

    keys = "Arrows move   Tab lit slots   Enter place, pair   U undo   ? all keys"

    @property
    def position(self) -> SolitairePosition:
        assert isinstance(self.snapshot.position, SolitairePosition)
        return self.snapshot.position

    def settle(self) -> None:
        row, column = self._cursor_place()

        def distance(slot: str) -> int:
            other_row, other_column = divmod(SLOT_NAMES.index(slot), _SIDE)
            return abs(other_row - row) + abs(other_column - column)

        self.cursor = min(self.stops(), key=distance, default=self.cursor)

    def can_take(self, spot: str) -> bool:
        return spot != SHOWN

    def step(self, across: int, down: int) -> None:
        row, column = self._cursor_place()
        self.cursor = SLOT_NAMES[(row + down) % _SIDE * _SIDE + (column + across) % _SIDE]

    def stops(self) -> Sequence[str]:
        """The slots that a move can use: once something is chosen, those where it can go."""
        if self.chosen:
            return [slot for slot in SLOT_NAMES if slot in self.targets(self.chosen)]
        picks = self.snapshot.picks
        return [slot for slot in SLOT_NAMES if slot in picks and not picks[slot].refusal]

    def _cursor_place(self) -> tuple[int, int]:
        return divmod(SLOT_NAMES.index(self.cursor if self.cursor in SLOT_NAMES else "b2"), _SIDE)

    def paint(self, canvas: Canvas, log_width: int) -> Region:
        position, width = self.position, canvas.width - log_width
        size = cards.card_size((width - 12) // 5 - 1, (canvas.height - 1) // _SIDE)
        pitch = size.width + 2 if width >= 5 * size.width + 20 else size.width
        aside = size.width + min(max(width - size.width - _SIDE * pitch - 4, 4), size.width)
        left = max(width - aside - _SIDE * pitch + 2, 2) // 2
        top = 1 + max(canvas.height - 1 - _SIDE * size.height, 0) // 2
        self._paint_stock(canvas, Region(left, top, *size), position)

        lit = self.stops()
        for number, (slot, card) in enumerate(position.board.items()):
            row, column = divmod(number, _SIDE)
            region = Region(left + aside + column * pitch, top + row * size.height, *size)
            if card:
                is_dim = position.is_removing and bool(lit) and slot not in (*lit, self.chosen)
                cards.draw_card(canvas, region, card, self.frame(slot, lit), is_dim=is_dim)
                if position.marks[slot] not in ("", card[:-1]):  # it takes up a face card's slot
                    mark = position.marks[slot].lower()
                    canvas.write(region.right, region.y + 1, mark, pen(look.FAINT, bold=True))
            else:
                cards.draw_place(canvas, region, position.marks[slot], self.frame(slot, lit))
            canvas.spots[slot] = region
            if not row:
                canvas.centre(region, -1, slot[0], pen(look.FAINT, bold=True))
            if not column:
                y = region.y + size.height // 2
                canvas.write(region.x - 2, y, slot[1], pen(look.FAINT, bold=True))
        return Region(width, 0, log_width, canvas.height)

    def _paint_stock(self, canvas: Canvas, stock: Region, position: SolitairePosition) -> None:
        size = stock.size
        canvas.centre(stock, -1, "Stock", pen(bold=True))
        if hidden := position.stock - bool(position.shown):
            cards.draw_back(canvas, stock, str(hidden))
        else:
            cards.draw_place(canvas, stock, "")
        shown = stock.translate((0, size.height + size.height // 2))
        if position.shown:
            canvas.centre(shown, -1, "Place", pen(bold=True))
            cards.draw_card(canvas, shown, position.shown, self.frame(SHOWN, ()) or Frame.DRAWN)
            canvas.spots[SHOWN] = shown
        else:
            cards.draw_place(canvas, shown, "")
        moves = words.counted(position.moves, "move")
        canvas.centre(shown, size.height + 1, moves, pen(bold=True))
