"""What both games' surfaces share: a cursor, a choice, a hint, and the widget that shows them."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence

from textual import events
from textual.geometry import Offset, Region, Size
from textual.strip import Strip
from textual.widget import Widget

from kc_play.positions import Play
from kc_play.snapshot import Snapshot
from kc_play.terminal import cards
from kc_play.terminal.canvas import Canvas
from kc_play.terminal.cards import Frame
from kc_play.terminal.look import Look


class Surface(ABC):
    """Draws a snapshot's table, and turns the spots that the person chooses into moves.

    `attempt` is given a move's text. It makes the move, or says why not.
    """

    keys: str
    """A line of help."""

    def __init__(
        self, snapshot: Snapshot, attempt: Callable[[str], None], say: Callable[[str], None]
    ) -> None:
        self.snapshot, self.attempt, self.say = snapshot, attempt, say
        self.cursor: str | None = None
        self.chosen: str | None = None
        self.hinted: Sequence[str] = ()
        """The spots of a hint, while it is outlined."""
        self.advised: Sequence[str] = ()
        """The same, until the game changes: the cursor follows them after the outline fades."""
        self.moved: Sequence[str] = ()
        """The spots of a move that has been made."""

    @property
    def is_own_turn(self) -> bool:
        return self.snapshot.awaits == "person"

    def show(self, snapshot: Snapshot) -> None:
        """Catch up with a change in the game."""
        self.snapshot, self.chosen = snapshot, None
        self.hinted = self.advised = self.moved = ()
        self.settle()

    @abstractmethod
    def paint(self, canvas: Canvas, log_width: int) -> Region:
        """Draw the game, and return the room that is left for a log of this width."""

    @abstractmethod
    def settle(self) -> None:
        """Put the cursor where a move is likely to begin."""

    @abstractmethod
    def press(self, spot: str) -> None:
        """Choose a spot, or complete a move with it."""

    @abstractmethod
    def lift(self, spot: str) -> str | None:
        """Choose a spot to drag, and return the card to show under the pointer, if it has one."""

    @abstractmethod
    def step(self, across: int, down: int) -> None:
        """Follow an arrow key."""

    @abstractmethod
    def stops(self) -> Sequence[str]:
        """The spots that Tab goes through."""

    def tab(self, direction: int) -> None:
        if stops := self.stops():
            here = stops.index(self.cursor) if self.cursor in stops else -(direction > 0)
            self.cursor = stops[(here + direction) % len(stops)]

    @abstractmethod
    def drop_choice(self) -> None: ...

    def show_hint(self, play: Play) -> None:
        """Outline a move, with the cursor where the move begins."""
        self.chosen = None
        self.hinted = self.advised = spots_of(play)
        if self.hinted:
            self.point_at(self.hinted[0])

    def point_at(self, spot: str | None) -> None:
        self.cursor = spot

    def lead_on(self, spot: str, ends: Sequence[str]) -> None:
        """With `spot` just picked, go to where its move ends, if a hint or the rules settle it."""
        if spot in self.advised and (others := [end for end in ends if end in self.advised]):
            ends = others
        if len(ends) == 1:
            self.cursor = ends[0]

    def frame(self, spot: str, lit: Sequence[str]) -> Frame | None:
        if spot == self.chosen:
            return Frame.CHOSEN
        if spot in self.hinted:
            return Frame.HINT
        if spot in self.moved:
            return Frame.MOVED
        return Frame.LIT if spot in lit and not self.hinted else None  # both are gold


def spots_of(play: Play) -> Sequence[str]:
    """Where a move begins and ends."""
    if play.kind in ("card", "pile"):
        return play.source or play.cards[0], str(play.target)
    return play.slots


class PlayArea(Widget):
    """Shows a surface, and passes it the mouse's clicks and drags."""

    ALLOW_SELECT = False

    def __init__(self, surface: Surface, look: Look, log_panel: Widget) -> None:
        super().__init__()
        self.surface, self.look, self.log_panel = surface, look, log_panel
        self.has_log = True
        self.canvas = Canvas(Size(0, 0), look)
        self._pressed: str | None = None
        self._dragged: tuple[str, Offset] | None = None

    def repaint(self) -> None:
        width, surface = self.size.width, self.surface
        self.canvas = canvas = Canvas(self.size, self.look)
        log_width = min(max(24, width // 4), 40) if self.has_log and width >= 72 else 0
        self._place_log(surface.paint(canvas, log_width))
        if surface.is_own_turn and surface.cursor in canvas.spots:
            cards.draw_cursor(canvas, canvas.spots[surface.cursor])
        if self._dragged:
            card, pointer = self._dragged
            size = cards.card_size(width // 8, canvas.height // 4)
            region = Region(pointer.x - size.width // 2, pointer.y - 1, *size)
            cards.draw_card(canvas, region, card, Frame.CHOSEN)
        self.refresh()

    def _place_log(self, room: Region) -> None:
        panel = self.log_panel
        panel.display = bool(room.area)
        panel.styles.offset = room.x, room.y + self.region.y
        panel.styles.width, panel.styles.height = room.size

    def render_line(self, y: int) -> Strip:
        return self.canvas.strip(y) if y < self.canvas.height else Strip.blank(self.size.width)

    def on_resize(self) -> None:
        self.repaint()

    def on_mouse_down(self, event: events.MouseDown) -> None:
        self._pressed = self.canvas.spot_at(event.offset) if event.button == 1 else None
        self.capture_mouse()

    def on_mouse_move(self, event: events.MouseMove) -> None:
        if self._pressed:
            self._drag(self._pressed, event.offset)

    def on_mouse_up(self, event: events.MouseUp) -> None:
        self.release_mouse()
        pressed, spot = self._pressed, self.canvas.spot_at(event.offset)
        if pressed:
            self._drag(pressed, event.offset)
        is_drag, self._pressed, self._dragged = bool(self._dragged), None, None
        if spot and pressed and is_drag == (spot != pressed):
            self.surface.point_at(spot)
            self.surface.press(spot)
        elif not spot:
            self.surface.drop_choice()
        self.repaint()

    def _drag(self, pressed: str, pointer: Offset) -> None:
        """A drag begins when the pointer leaves the spot, so that a shaky click is still one."""
        if self._dragged:
            self._dragged = self._dragged[0], pointer
        elif self.canvas.spot_at(pointer) != pressed and (card := self.surface.lift(pressed)):
            self._dragged = card, pointer
        else:
            return
        self.repaint()
