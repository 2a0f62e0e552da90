"""The review: the game once more on the table, move by move, beside a graph of its chances."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any, ClassVar

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Horizontal
from textual.screen import Screen
from textual.widgets import Static

from kc_play.snapshot import Snapshot
from kc_play.terminal.cross_surface import CrossSurface
from kc_play.terminal.look import CHALK, CYAN, FAINT, GOLD, RED_ON_DARK, Look
from kc_play.terminal.solitaire_surface import SolitaireSurface
from kc_play.terminal.surface import PlayArea, Surface, spots_of
from kc_play.terminal.widgets import Status, Tool, new_game_label

if TYPE_CHECKING:
    from kc_play.review import GameReview

SURFACES: dict[str, type[Surface]] = {"cross": CrossSurface, "solitaire": SolitaireSurface}

_KEYS = "←→ moves   ↑↓ mistakes   Enter play on from here   1 2 habits   Esc back"
_EIGHTHS = " ▁▂▃▄▅▆▇█"
_AXIS = len("100%┤")
_MOST_ROWS = 12


class ReviewScreen(Screen[str | None], inherit_bindings=False):
    """Its result is an action of the app."""

    BINDINGS: ClassVar[list[BindingType]] = [
        ("left", "step(-1)"),
        ("right,space", "step(1)"),
        ("up,shift+tab", "mistake(-1)"),
        ("down,tab", "mistake(1)"),
        ("1", "lesson(0)"),
        ("2", "lesson(1)"),
        ("home", "go_to(0)"),
        ("end", "go_to(-1)"),
        ("enter", "play_on"),
        ("escape,v,V", "dismiss"),
        ("n,N", "dismiss('new_game')"),
        ("w,W", "dismiss('scores')"),
        ("q,Q", "app.quit"),
    ]

    def __init__(self, ended: Snapshot, review: "GameReview", look: Look) -> None:
        super().__init__()
        self.review, self.look, self._ended = review, look, ended
        self.place = 0
        """The index of the step on show."""
        self.graph, self.status = Graph(self), Status()
        surface = SURFACES[ended.game](self._snapshot(), _ignore, _ignore)
        self.area = PlayArea(surface, look, self.graph)
        self.area.disabled = True

    def compose(self) -> ComposeResult:
        yield Horizontal(
            Tool("screen.step(-1)", "previous").label("← Back"),
            Tool("screen.step(1)", "next").label("Next →"),
            Tool("screen.mistake(1)", "mistake").label("Next mistake"),
            Tool("screen.play_on", "play_on").label("Play on from here"),
            Tool("screen.dismiss('new_game')", "new_game").label(new_game_label(self._ended), "n"),
            Tool("screen.dismiss", "close").label("Close (Esc)"),
        )
        yield from (self.area, self.graph, self.status)

    def on_mount(self) -> None:
        self.action_go_to(0)

    def _snapshot(self) -> Snapshot:
        """The position of the step on show, with nothing to play."""
        ended, position = self._ended, self.review.steps[self.place].position
        own = [player.seat for player in ended.players].index(self.review.seat)
        in_order = ended.players[own:] + ended.players[:own]
        players = tuple(replace(player, hand=None, points=None) for player in in_order)
        nothing_to_do: dict[str, Any] = {"awaits": None, "handover": None, "picks": {}}
        return replace(
            ended, position=position, players=players, events=(), turn=0, **nothing_to_do
        )

    def action_go_to(self, place: int) -> None:
        self.place = place % len(self.review.steps)
        step, surface = self.review.steps[self.place], self.area.surface
        surface.show(self._snapshot())
        surface.moved = spots_of(step.play)
        surface.hinted = spots_of(step.better) if step.better and step.is_mistake else ()
        colour = GOLD if step.is_mistake else CHALK
        self._say(f"Move {step.number}. {step.text}", colour)
        self.graph.border_subtitle = f"Move {step.number} of {len(self.review.steps)}"
        self.graph.refresh()
        self.area.repaint()

    def _say(self, text: str, colour: str) -> None:
        """The words pop up as well if the status line cannot show them all."""
        message = self.look.text(text, f"bold {colour}")
        self.status.show(message, _KEYS)
        self.app.clear_notifications()
        if self.status.region and not self.status.shows_all:
            self.notify(message.plain, markup=False, timeout=10)

    def action_step(self, direction: int) -> None:
        if 0 <= self.place + direction < len(self.review.steps):
            self.action_go_to(self.place + direction)

    def action_mistake(self, direction: int) -> None:
        steps = self.review.steps
        onward = ((self.place + direction * n) % len(steps) for n in range(1, len(steps) + 1))
        self.action_go_to(next((place for place in onward if steps[place].is_mistake), self.place))

    def action_lesson(self, index: int) -> None:
        if index < len(self.review.lessons):
            lesson = self.review.lessons[index]
            self.action_go_to(lesson.step - 1)
            advice = f"{lesson.name}. {lesson.advice} Enter lets you try this move again."
            self._say(advice, GOLD)

    def action_play_on(self) -> None:
        self.dismiss(f"play_from({self.review.steps[self.place].number})")


class Graph(Static):
    """The chance to win after each move, over the review's summary. A click goes to a move."""

    ALLOW_SELECT = False

    def __init__(self, screen: ReviewScreen) -> None:
        super().__init__()
        self._owner, self._review = screen, screen.review
        self.border_title = "To win the match" if screen.review.for_match else "Chance to win"

    def _spans(self) -> list[range]:
        """The steps that each column stands for."""
        steps, room = len(self._review.steps), max(self.size.width - _AXIS, 1)
        columns = steps * min(3, room // steps) or room
        starts = [column * steps // columns for column in range(columns + 1)]
        return [range(starts[i], max(starts[i + 1], starts[i] + 1)) for i in range(columns)]

    def render(self) -> Text:
        steps, spans = self._review.steps, self._spans()
        habits = (
            f"Habit {number}: {lesson.name.lower()} (move {lesson.step})."
            for number, lesson in enumerate(self._review.lessons, start=1)
        )
        said = Text(" ".join([self._review.summary, *habits]))
        summary = said.wrap(self.app.console, max(self.size.width, 1))
        rows = min(max(self.size.height - len(summary) - 2, 3), _MOST_ROWS)
        # The solitaire's chances are mostly small, so the scale shrinks to fit them.
        top = next(top for top in (0.1, 0.25, 1.0) if max(s.chance for s in steps) <= top)
        heights = [max(round(8 * rows * steps[span[-1]].chance / top), 1) for span in spans]
        marks = [self._mark(span) for span in spans]
        lines = []
        for row in reversed(range(rows)):
            line = Text({rows - 1: f"{top:4.0%}┤", 0: "  0%┤"}.get(row, "    │"), FAINT)
            for height, (_, colour) in zip(heights, marks, strict=True):
                line.append(_EIGHTHS[min(max(height - 8 * row, 0), 8)], colour)
            lines.append(line)
        return Text("\n").join([*lines, Text.assemble(" " * _AXIS, *marks), Text(), *summary])

    def _mark(self, span: range) -> tuple[str, str]:
        """What stands under a column, and the column's colour."""
        if self._owner.place in span:
            return "▲", CYAN
        if any(self._review.steps[place].is_mistake for place in span):
            return "!", RED_ON_DARK
        return " ", FAINT

    def on_click(self, event: events.Click) -> None:
        spans, point = self._spans(), event.get_content_offset(self)
        if point and 0 <= point.x - _AXIS < len(spans):
            steps = self._review.steps
            self._owner.action_go_to(max(spans[point.x - _AXIS], key=lambda p: steps[p].is_mistake))


def _ignore(_: str) -> None:
    pass
