"""The pages that open over the table: rules, keys, scores, notices and the end of a game."""

from collections.abc import Iterable, Sequence
from typing import Any, ClassVar

from rich import box
from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.screen import ModalScreen
from textual.widgets import Input, Static

from kc_play.levels import CUSTOM, RESULTS
from kc_play.offers import NUMBER
from kc_play.rulebook import rulebook
from kc_play.snapshot import Snapshot
from kc_play.terminal.keys import ACTIONS
from kc_play.terminal.look import GOLD, Look
from kc_play.terminal.pictures import picture
from kc_play.terminal.widgets import Tool, new_game_label

_WATCHING_KEYS = [("Space", "pause, or go on")]
_MENU_KEYS = {
    "cross": [
        ("P, S, L", "players, speed, level"),
        ("A, B", "end a turn with no move by itself; allow taking back"),
    ],
    "solitaire": [],
}
_TERMINAL_KEYS = [
    ("D", "deals: today's, by number, or guided"),
    ("Y", "your games: resume, review or delete one"),
    ("R, W, O", "rules, scores, house rules"),
    ("G", "the other game"),
    ("F", "hide or show everything but the table"),
    ("M, 0, F2", "a menu of every action"),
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

    BINDINGS: ClassVar[list[BindingType]] = [
        ("enter,space", "press"),
        Binding("left,shift+tab", "point(-1)", priority=True),
        Binding("right,tab", "point(1)", priority=True),
    ]

    def __init__(
        self, title: str, body: RenderableType, offers: Sequence[tuple[str, str, str]] = ()
    ) -> None:
        super().__init__(classes="page")
        self.heading, self.body = title, body
        self.shortcuts = {key: action for _, key, action in offers}
        self._buttons = [
            Tool(f"screen.close({action!r})", f"offer_{action.partition('(')[0]}").label(label, key)
            for label, key, action in offers
        ]
        self._buttons.append(Tool("screen.close", "close").label("Close (Esc)"))
        self._current = len(offers)

    def compose(self) -> ComposeResult:
        with Vertical() as sheet:
            sheet.border_title = Text(self.heading, f"bold {GOLD}")
            with VerticalScroll():
                yield Static(self.body)
            yield Horizontal(*self._buttons)

    def on_mount(self) -> None:
        self.action_point(0)

    def action_point(self, direction: int) -> None:
        self._current = (self._current + direction) % len(self._buttons)
        for place, button in enumerate(self._buttons):
            button.set_class(place == self._current, "current")

    async def action_press(self) -> None:
        await self._buttons[self._current].press()

    def on_key(self, event: events.Key) -> None:
        if action := self.shortcuts.get(event.key.lower()):
            event.stop()
            self.action_close(action)


class NumberPage(Dialog):
    """Tells this deal's number, and asks for another."""

    def __init__(self, own: str) -> None:
        super().__init__(classes="page")
        self._own = own

    def compose(self) -> ComposeResult:
        with Vertical() as sheet:
            sheet.border_title = Text(NUMBER.label, f"bold {GOLD}")
            yield Static(Text(f"{self._own}\n\nType a deal's number and press Enter, or Esc."))
            yield Input(placeholder="2-48213", max_length=40)

    def on_input_submitted(self, event: Input.Submitted) -> None:
        self.action_close(f"deal({event.value!r})" if event.value.strip() else None)


def rules(snapshot: Snapshot, look: Look) -> Page:
    book, rows = rulebook(snapshot.settings), list[tuple[str, RenderableType]]()
    for rule in book.rules:
        rows.append(("-", rule.text))
        rows += [("", picture(rule, look))] if rule.picture else []
    body = _stacked(_list(rows), Text("Words", f"bold {GOLD}"), _list(book.words))
    offers = [("How to play well", "h", "strategy")]
    offers += [("Learn in a guided deal", "l", "learn")] * (snapshot.game == "cross")
    return Page("Rules (↓ for more)", body, offers)


def strategy(snapshot: Snapshot) -> Page:
    advice = rulebook(snapshot.settings).advice
    tips = (Text.assemble((tip, f"bold {GOLD}"), f" {why}") for tip, why in advice)
    return Page("How to play well", _stacked(*tips), [("Rules", "r", "rules")])


def keys(snapshot: Snapshot) -> Page:
    rows = [*_WATCHING_KEYS * snapshot.is_watched, *snapshot.keys, *_MENU_KEYS[snapshot.game]]
    rows += [("T", "turn hints on or off at this table")] * snapshot.is_shared
    return Page("Keys", _list(rows + _TERMINAL_KEYS))


def notices(texts: Sequence[str]) -> Page:
    return Page("Notice", Text("\n\n".join(texts)))


def scores(snapshot: Snapshot) -> Page:
    counts = _grid("Games", *map(str.title, RESULTS))
    for column, results in snapshot.counts.items():
        if column != CUSTOM or any(results.values()):
            counts.add_row(column.title(), *(str(results[how]) for how in RESULTS))
    return Page("Scores", _stacked(_score_sheet(snapshot), counts))


def ending(snapshot: Snapshot, look: Look) -> Page:
    assert snapshot.ending is not None
    offers = [(new_game_label(snapshot), "n", "new_game")]
    if snapshot.action("review"):
        offers.append(("Review", "v", "review"))
    if snapshot.action("undo") and snapshot.ending.result == "lost":
        offers.append(("Undo", "u", "undo"))
    hands = look.text("\n".join(snapshot.hands_left))
    number = snapshot.ending.number and Text(snapshot.sharing)
    body = _stacked(look.text(snapshot.ending.text), hands, _score_sheet(snapshot), number)
    page = Page(snapshot.ending.title, body, offers)
    page.shortcuts |= ACTIONS  # it opens unasked, so it must not swallow the table's keys
    return page


def deleting(id: str, label: str) -> Page:
    body = Text(f"Delete this game for good? Your win counts stay as they are.\n\n{label}")
    return Page("Delete", body, [("Yes, delete it", "y", f"delete({id!r})")])


def _stacked(*parts: RenderableType | None) -> Group:
    """Those parts that hold anything, with a blank line between them."""
    lines = [line for part in parts if part for line in ("", part)]
    return Group(*lines[1:])


def _score_sheet(snapshot: Snapshot) -> Table | None:
    if not (match := snapshot.match):
        return None
    sheet = _grid(f"Match to {match.target}", *snapshot.names)
    for number, row in enumerate(match.rows, start=1):
        sheet.add_row(f"Game {number}", *map(str, row))
    sheet.add_row("Total", *map(str, match.totals), style=f"bold {GOLD}")
    return sheet


def _grid(corner: str, *headings: str) -> Table:
    table = Table(corner, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for heading in headings:
        table.add_column(Text(heading), justify="right")
    return table


def _list(rows: Iterable[tuple[str, RenderableType]]) -> Table:
    table = Table.grid(padding=(0, 1))
    for head, text in rows:
        table.add_row(Text(head, f"bold {GOLD}"), Text(text) if isinstance(text, str) else text)
    return table
