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

DOUBLE_CLICK_SECONDS = 0.5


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
        self.advised: Play | None = None
        """The hinted move, which the cursor follows even after the outline fades."""
        self.is_at_hint = False
        """Whether the cursor is where the hint put it, so that Enter makes the hinted move."""
        self.moved: Sequence[str] = ()
        """The spots of a move that has been made."""

    @property
    def is_own_turn(self) -> bool:
        return self.snapshot.awaits == "you"

    def show(self, snapshot: Snapshot) -> None:
        """Catch up with a change in the game."""
        self.snapshot, self.chosen = snapshot, None
        self.hinted = self.moved = ()
        self.advised, self.is_at_hint = None, False
        self.settle()

    @abstractmethod
    def paint(self, canvas: Canvas, log_width: int) -> Region:
        """Draw the game, and return the room that is left for a log of this width."""

    @abstractmethod
    def settle(self) -> None:
        """Put the cursor where a move is likely to begin."""

    @abstractmethod
    def can_take(self, spot: str) -> bool:
        """Whether a spot is of the kind that what is chosen goes to, rightly or wrongly."""

    def targets(self, spot: str | None) -> dict[str, str]:
        """The places where a spot can go, each with its move."""
        pick = self.snapshot.picks.get(spot or "")
        return pick.targets if pick else {}

    def enter(self) -> None:
        if self.is_at_hint and self.advised:
            self.attempt(self.advised.text)
        elif self.cursor:
            self.press(self.cursor)

    def press(self, spot: str) -> None:
        """Choose a spot, or complete a move with it."""
        self.is_at_hint = False
        picks = self.snapshot.picks
        if spot == self.chosen:
            self.drop_choice()
        elif self.chosen and self.can_take(spot):
            self.attempt(picks[self.chosen].prefix + spot)
        elif spot not in picks:
            self.say("The game is over." if self.snapshot.ending else self.snapshot.status)
        elif move := picks[spot].move:
            self.attempt(move)
        elif self.lift(spot):
            advised = spots_of(self.advised) if self.advised else ()
            ends = [end for end in self.targets(spot) if spot in advised and end in advised]
            self.cursor = next(iter(ends), picks[spot].only or spot)
        else:
            self.say(picks[spot].prompt)

    def press_again(self, spot: str) -> None:
        """The second click of a double one plays what has one kind of place."""
        pick = self.snapshot.picks.get(spot)
        if spot == self.chosen and pick and pick.only:
            self.attempt(pick.targets[pick.only])
        else:
            self.press(spot)

    def lift(self, spot: str) -> str | None:
        """Choose a spot to drag, and return the card to show under the pointer, if it has one."""
        if not ((pick := self.snapshot.picks.get(spot)) and pick.card):
            return None
        self.chosen, self.is_at_hint = spot, False
        self.point_at(spot)
        self.say(pick.prompt)
        return pick.card

    def drop(self, spot: str | None) -> None:
        """End a drag over a spot, or over none. A card that leaves alone goes wherever it lands."""
        pick = self.snapshot.picks.get(self.chosen or "")
        if pick and pick.move and spot != self.chosen:
            self.attempt(pick.move)
        elif spot is None:
            self.drop_choice()
        elif spot != self.chosen:
            self.point_at(spot)
            self.press(spot)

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

    def drop_choice(self) -> None:
        if self.chosen:
            self.say("")
        self.chosen = None

    def show_hint(self, play: Play) -> None:
        """Outline a move, which Enter then makes."""
        self.point_out(play)
        self.is_at_hint = True

    def point_out(self, play: Play) -> None:
        """Outline a move, with the cursor where it begins."""
        self.chosen, self.hinted, self.advised = None, spots_of(play), play
        if self.hinted:
            self.point_at(self.hinted[0])

    def point_at(self, spot: str | None) -> None:
        self.cursor = spot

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
        self._clicked = 0.0
        """When the latest click ended."""

    def show(self, snapshot: Snapshot) -> None:
        """Catch up with the game. A press that began on the earlier position no longer counts."""
        self._pressed = self._dragged = None
        self.surface.show(snapshot)
        self.repaint()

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
        if is_drag:
            self.surface.drop(spot)
        elif spot and spot == pressed:
            self.surface.point_at(spot)
            is_double, self._clicked = event.time - self._clicked < DOUBLE_CLICK_SECONDS, event.time
            (self.surface.press_again if is_double else self.surface.press)(spot)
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
