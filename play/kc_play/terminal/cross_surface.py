"""The cross game's surface: the seats, the eight piles around the stock, and the hand."""

from collections.abc import Sequence

from rich.cells import cell_len
from textual.geometry import Region, Size

from kc_play import words
from kc_play.levels import CUSTOM
from kc_play.positions import CrossPosition
from kc_play.terminal import cards, look
from kc_play.terminal.canvas import Canvas, pen
from kc_play.terminal.cards import STRIP, Frame
from kc_play.terminal.surface import Surface

_GRID = ("NW", "N", "NE", "W", "", "E", "SW", "S", "SE")
_PILES = ("N", "E", "S", "W", "NW", "NE", "SE", "SW")
_LABEL = 3


class CrossSurface(Surface):
    """Its spots are the cards of the hand and the piles, by name."""

    keys = "←→ hand   Enter pick, play   Tab piles   Esc drop   E end turn   ? all keys"
    _place_in_hand = 0

    @property
    def position(self) -> CrossPosition:
        assert isinstance(self.snapshot.position, CrossPosition)
        return self.snapshot.position

    def settle(self) -> None:
        hand, events = self.position.hand, self.snapshot.events
        movable = [spot for spot in (*hand, *_PILES) if self.targets(spot)]
        self.point_at(next(iter(movable or hand), None))
        if events and (latest := events[-1].play) and latest.target and not self.is_own_turn:
            self.moved = [latest.target]

    def can_take(self, spot: str) -> bool:
        return spot in _PILES

    def drop_choice(self) -> None:
        if self.chosen:
            self.say("")
        if self.chosen or self.cursor in _PILES:
            self.chosen = None
            self.step(0, 0)

    def step(self, across: int, down: int) -> None:
        if hand := self.position.hand:
            moved = across + down if self.cursor in hand else 0
            self.point_at(hand[(self._place_in_hand + moved) % len(hand)])

    def stops(self) -> Sequence[str]:
        return list(self.targets(self.chosen)) or _PILES

    def point_at(self, spot: str | None) -> None:
        self.cursor = spot
        if spot in (hand := self.position.hand):
            self._place_in_hand = hand.index(spot)

    def paint(self, canvas: Canvas, log_width: int) -> Region:
        position, width = self.position, canvas.width - log_width
        room = canvas.height - (3 if canvas.height >= 30 else 1)
        size = cards.card_size(width // 3 - _LABEL - STRIP - 1, room // 4)
        spare = max(canvas.height - 1 - 4 * size.height, 0)
        seat_rows, lift = 1 + (spare >= 2), int(spare >= 1)
        gap = (spare - lift - seat_rows + 1) // 4
        hand_y = canvas.height - size.height - gap
        self._paint_seats(canvas, position, has_backs=seat_rows > 1)

        cell_width = min(width // 3, 3 * size.width)
        pitch = size.height + gap
        top = seat_rows + max(hand_y - lift - seat_rows - 3 * pitch + gap + 1, 0) // 2
        for number, name in enumerate(_GRID):
            row, column = divmod(number, 3)
            x = (width - 3 * cell_width) // 2 + column * cell_width
            cell = Region(x, top + row * pitch, cell_width, size.height)
            if name:
                self._paint_pile(canvas, cell, size, name, list(self.targets(self.chosen)))
            else:
                self._paint_stock(canvas, cell, size, position)
        self._paint_hand(canvas, hand_y, size, lift)
        return Region(width, seat_rows, log_width, hand_y - lift - seat_rows)

    def _paint_seats(self, canvas: Canvas, position: CrossPosition, has_backs: bool) -> None:
        counts = position.hand_sizes
        wordings = [self._seat_wordings(player, count) for player, count in enumerate(counts)]
        for labels in zip(*wordings, strict=True):
            spare = canvas.width - sum(len(label) + 2 for label in labels)
            if spare >= 0:
                break
        x = 0
        for player, (label, count) in enumerate(zip(labels, counts, strict=True)):
            width = len(label) + 2 + spare // len(labels)
            room, ink = Region(x, 0, width, 2), pen()
            x += width
            if player == self.snapshot.turn:
                ink = pen(look.BLACK, look.GOLD, bold=True, reverse=not canvas.look.has_colour)
            canvas.centre(room, 0, f" {label} ", ink)
            if has_backs:
                canvas.centre(room, 1, "▮" * min(count, width - 2), pen(look.BACK_PATTERN))

    def _seat_wordings(self, player: int, count: int) -> list[str]:
        """From the fullest to the shortest."""
        snapshot, held = self.snapshot, words.counted(count, "card")
        who = snapshot.players[player]
        # The canvas has one cell for each character, which some scripts and emoji don't fit.
        is_narrow = all(cell_len(letter) == 1 for letter in who.name)
        name, agent = who.name if is_narrow else f"Player {who.seat + 1}", who.agent
        # The toolbar names a level. Only agents that were asked for by name are named here.
        is_named = bool(agent) and (snapshot.is_watched or snapshot.level == CUSTOM)
        is_shown = is_named and cell_len(agent) == len(agent)
        points = "" if who.points is None else f", {words.counted(who.points, 'point')}"
        short_points = "" if who.points is None else f", {words.counted(who.points, 'pt')}"
        return [
            f"{name}{f' ({agent})' * is_shown}: {held}{points}",
            f"{name}: {held}{points}",
            f"{name}: {held}{short_points}",
            f"{name.replace('Computer', 'Comp.')}: {held}{short_points}",
            f"{name}: {held}",
            f"{name}: {count}",
        ]

    def _paint_pile(
        self, canvas: Canvas, cell: Region, size: Size, name: str, lit: Sequence[str]
    ) -> None:
        pile, frame = self.position.piles[name], self.frame(name, lit)
        offsets = _fan(len(pile), cell.width - _LABEL - 1 - size.width)
        width = offsets[-1] + size.width
        x = cell.x + max((cell.width - width + 1) // 2, _LABEL)
        ink = pen(frame.colour if frame else look.CHALK, bold=True)
        canvas.write(x - len(name) - 1, cell.y + size.height // 2, name, ink)
        if not pile:
            cards.draw_place(canvas, Region(x, cell.y, *size), "K" * (len(name) == 2), frame)
        for card, offset in zip(pile, offsets, strict=False):
            region = Region(x + offset, cell.y, *size)
            cards.draw_card(canvas, region, card, frame, is_covered=card != pile[-1])
        canvas.spots[name] = Region(x, cell.y, width, size.height)

    def _paint_stock(
        self, canvas: Canvas, cell: Region, size: Size, position: CrossPosition
    ) -> None:
        if position.stock:
            x = cell.x + (cell.width - size.width + 1) // 2
            cards.draw_back(canvas, Region(x, cell.y, *size), str(position.stock))
            return
        middle = cell.height // 2
        canvas.centre(cell, middle - 1, "No stock", pen(look.FAINT))
        ink = pen(look.GOLD, bold=True) if position.idle_turns else pen(look.FAINT)
        canvas.centre(cell, middle, "Idle turns", ink)
        canvas.centre(cell, middle + 1, f"{position.idle_turns} of {len(position.hand_sizes)}", ink)

    def _paint_hand(self, canvas: Canvas, top: int, size: Size, lift: int) -> None:
        position, is_turn = self.position, self.is_own_turn
        if self.snapshot.handover:
            row = Region(0, top, canvas.width, size.height)
            text = f"{words.counted(position.hand_sizes[0], 'card')}, face down. Enter shows them."
            canvas.centre(row, size.height // 2, text, pen(look.GOLD, bold=True))
        gaps = max(len(position.hand) - 1, 1)
        stride = min((canvas.width - size.width) // gaps, size.width + 1)
        width = (len(position.hand) - 1) * stride + size.width
        x = (canvas.width - width) // 2
        for card in position.hand:
            is_drawn = is_turn and card == position.drawn and not self.hinted  # both are gold
            frame = self.frame(card, ()) or (Frame.DRAWN if is_drawn else None)
            shown = size.width if card == position.hand[-1] else min(stride, size.width)
            y = top - lift * (card == self.chosen)
            cards.draw_card(
                canvas,
                Region(x, y, *size),
                card,
                frame,
                is_dim=is_turn and not self.targets(card),
                is_covered=shown < size.width - 1,
            )
            canvas.spots[card] = Region(x, y, shown, top + size.height - y)
            x += stride


def _fan(count: int, room: int) -> list[int]:
    """How far along each card of a pile lies. The first and the top always show.

    The cards between follow from those two, so they shrink to their edges when room is short.
    """
    if STRIP * (count - 1) <= room or count < 2:
        return [STRIP * card for card in range(max(count, 1))]
    return [0, *(min(STRIP + card, max(room, STRIP)) for card in range(count - 1))]
