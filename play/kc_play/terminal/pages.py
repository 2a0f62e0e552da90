"""The pages that open over the table: rules, keys, scores, notices and the end of a game."""

from collections.abc import Iterable, Sequence
from typing import Any, ClassVar

from rich import box
from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.screen import ModalScreen
from textual.widgets import Static

from kc_play import words
from kc_play.saves import COLUMNS, RESULTS
from kc_play.session import Session
from kc_play.settings import CUSTOM
from kc_play.summary import rules_summary
from kc_play.terminal.look import GOLD, Look
from kc_play.terminal.widgets import Tool

_GAME_KEYS = {
    "cross": [
        ("Arrows", "move along your hand"),
        ("Enter, Space", "pick a card or a side pile, then play it"),
        ("Tab, Shift+Tab", "move over the piles"),
        ("Esc", "drop the choice"),
        ("E", "end your turn"),
        ("H", "hint"),
        ("P, S, L", "players, speed, level"),
    ],
    "solitaire": [
        ("Arrows", "move over the board"),
        ("Enter, Space", "place the card, remove a ten, or pick one of a pair"),
        ("Tab, Shift+Tab", "move over the lit slots"),
        ("Esc", "drop the choice"),
        ("U", "undo"),
        ("H", "hint"),
        ("E", "end removing, where the house rule allows it"),
        ("D", "deal only winnable games, or any"),
    ],
}
_WATCHING_KEYS = [("Space", "pause, or go on"), ("P, S, L", "players, speed, level")]
_COMMON_KEYS = [
    ("N", "new game"),
    ("R, W, O", "rules, scores, house rules"),
    ("G", "the other game"),
    ("V", "review a finished game"),
    ("F", "hide or show everything but the table"),
    ("Q", "quit"),
]


class Dialog(ModalScreen[Any]):
    """Esc, or a click outside, closes it with no result."""

    BINDINGS: ClassVar[list[BindingType]] = [("escape", "close"), ("q,Q", "app.quit")]

    def action_close(self, result: Any = None) -> None:
        if self.is_active:
            self.dismiss(result)

    def on_click(self, event: events.Click) -> None:
        if event.widget is self:
            self.action_close()


class Page(Dialog):
    """Something to read. `offers` are (label, key, action); the result is the action chosen."""

    BINDINGS: ClassVar[list[BindingType]] = [("enter,space", "close")]

    def __init__(
        self, title: str, body: RenderableType, offers: Sequence[tuple[str, str, str]] = ()
    ) -> None:
        super().__init__()
        self.heading, self.body, self._offers = title, body, offers

    def compose(self) -> ComposeResult:
        with Vertical() as sheet:
            sheet.border_title = Text(self.heading, f"bold {GOLD}")
            with VerticalScroll():
                yield Static(self.body)
            with Horizontal():
                for label, key, action in self._offers:
                    yield Tool(f"screen.close('{action}')", f"offer_{action}").label(label, key)
                yield Tool("screen.close", "close").label("Close (Esc)")

    def on_key(self, event: events.Key) -> None:
        for _, key, action in self._offers:
            if event.key.lower() == key:
                event.stop()
                self.action_close(action)


def rules(session: Session) -> Page:
    return Page("Rules", _list(("-", rule) for rule in rules_summary(session.settings)))


def keys(session: Session) -> Page:
    own = _WATCHING_KEYS if session.watching else _GAME_KEYS[session.game.name]
    return Page("Keys", _list(own + _COMMON_KEYS))


def notices(texts: Sequence[str]) -> Page:
    return Page("Notice", Text("\n\n".join(texts)))


def scores(session: Session) -> Page:
    counts = _grid("Games", *map(str.title, RESULTS))
    for column in COLUMNS:
        if column != CUSTOM or session.tally.played(column):
            results = session.tally.counts.get(column, {})
            counts.add_row(column.title(), *(str(results.get(how, 0)) for how in RESULTS))
    return Page("Scores", Group(*_score_sheet(session), *[""] * bool(session.match), counts))


def ending(session: Session, look: Look) -> Page:
    outcome, match = session.game.outcome, session.match
    assert outcome is not None
    title = "Game over"
    if not session.watching and session.seat in outcome.winners:
        title = "You win!" if len(outcome.winners) == 1 else "A draw"
    if match and match.winner is not None:
        title = f"{words.does(session.names[match.winner], 'win')} the match"
    offers = [_going_on(session), ("Review", "v", "review")]
    if session.game.name == "solitaire" and not session.watching and not outcome.winners:
        offers.append(("Undo", "u", "undo"))
    body = Group(look.text(session.ending()), *[""] * bool(match), *_score_sheet(session))
    return Page(title, body, offers)


def review(session: Session, text: str) -> Page:
    return Page("Review", Text(text), [_going_on(session)])


def leaving_match(session: Session) -> Page:
    body = Group("A new game now gives up this match.", "", *_score_sheet(session))
    return Page("New game", body, [("Yes, give it up", "y", "leave_game")])


def _going_on(session: Session) -> tuple[str, str, str]:
    return "Next game" if session.match_goes_on else "New game", "n", "new_game"


def _score_sheet(session: Session) -> list[RenderableType]:
    if not (match := session.match):
        return []
    sheet = _grid(f"Match to {match.target}", *session.names)
    for number, row in enumerate(match.sheet, start=1):
        sheet.add_row(f"Game {number}", *map(str, row))
    sheet.add_row("Total", *map(str, match.totals), style=f"bold {GOLD}")
    return [sheet]


def _grid(corner: str, *headings: str) -> Table:
    table = Table(corner, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for heading in headings:
        table.add_column(heading, justify="right")
    return table


def _list(rows: Iterable[tuple[str, str]]) -> Table:
    table = Table.grid(padding=(0, 1))
    for head, text in rows:
        table.add_row(Text(head, f"bold {GOLD}"), Text(text))
    return table
