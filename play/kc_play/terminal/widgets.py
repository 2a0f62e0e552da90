"""What stands around the table: the toolbar, the log and the status line."""

from collections.abc import Sequence
from itertools import groupby

from rich.containers import Lines
from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Horizontal, VerticalScroll
from textual.widgets import Static

from kc_play.events import Event
from kc_play.levels import CUSTOM
from kc_play.offers import deals_label
from kc_play.snapshot import Snapshot
from kc_play.terminal.look import FAINT, GOLD, Look

_LOG_LINES = 300
_ROOM_FOR_ALL = 86  # columns in which the toolbar holds both Speed and Undo
_HOW_TO_MOVE = "Click a card and then its place. Or press Enter on each."
_BORDER_ENDS = 6  # the columns of a border that its title cannot have


class Tool(Static):
    """A button on one line. The letter of its label that is its key is underlined."""

    ALLOW_SELECT = False

    def __init__(self, action: str, id: str | None = None) -> None:
        super().__init__(id=id)
        self._action = action
        self._label: tuple[str, str, str] | None = None

    def label(self, label: str, key: str = "", value: str = "") -> "Tool":
        if self._label != (label, key, value):
            self._label = label, key, value
            text = Text.assemble(label, (f" {value}" * bool(value), f"bold {GOLD}"))
            if len(key) == 1 and (place := label.lower().find(key)) >= 0:
                text.stylize("underline", place, place + 1)
            self.update(text)
        return self

    async def on_click(self) -> None:
        await self.press()

    async def press(self) -> None:
        await self.run_action(self._action)


class Toolbar(Horizontal):
    """Each tool's id is the name of the app's action that it runs."""

    _TOOLS = "players speed level deals rules pause hint review undo uncover end_turn new_game more"

    def compose(self) -> ComposeResult:
        return (Tool(f"app.{name}", name) for name in self._TOOLS.split())

    def show(self, snapshot: Snapshot, is_paused: bool) -> None:
        settings, is_cross = snapshot.settings, snapshot.game == "cross"
        can_pause = snapshot.is_watched and not snapshot.ending
        offered = {action.name: (action.label, action.key) for action in snapshot.actions}
        level = (snapshot.level or "").title()
        labels = {
            "players": is_cross and ("Players", "p", str(settings.players)),
            "speed": bool(level) and ("Speed", "s", settings.speed.title()),
            "level": is_cross and bool(level) and ("Level", "l", level),
            "deals": not is_cross and ("Deals", "d", deals_label(settings.winnable)),
            "rules": ("Rules", "r"),
            "pause": can_pause and ("Go on" if is_paused else "Pause", ""),
            "hint": offered.get("hint"),
            "review": bool(snapshot.ending) and offered.get("review"),
            "undo": offered.get("undo"),
            "uncover": offered.get("uncover"),
            "end_turn": offered.get("end"),
            "new_game": (new_game_label(snapshot), "n"),
            "more": ("More", "m"),
        }
        if snapshot.awaits in ("computer", "person") and not snapshot.is_watched:
            # These stay in place, or a click meant for End turn would land on New game.
            labels["hint"] = snapshot.allows_hints and ("Hint", "h")
            labels["end_turn"] = ("End turn", "e")
        if is_cross and settings.take_back and not (snapshot.ending or snapshot.is_watched):
            labels["undo"] = ("Undo", "u")
            labels["speed"] = self.app.size.width >= _ROOM_FOR_ALL and labels["speed"]
        for tool in self.query(Tool):
            label = labels[str(tool.id)]
            tool.display = bool(label)
            if isinstance(label, tuple):
                tool.label(*label)


def new_game_label(snapshot: Snapshot) -> str:
    return next(action.label for action in snapshot.actions if action.key == "n")


class Log(VerticalScroll, can_focus=False):
    """The moves so far, under the name of whoever made them."""

    def __init__(self) -> None:
        self._text = Static()
        self._scores = [""]
        """The win count, worded from the fullest to the shortest."""
        super().__init__(self._text)

    def on_resize(self) -> None:
        self.scroll_end(animate=False)
        room = self.outer_size.width - _BORDER_ENDS
        self.border_subtitle = next((text for text in self._scores if len(text) <= room), "")

    def show(self, snapshot: Snapshot, look: Look, title: str) -> None:
        news = [_HOW_TO_MOVE] if snapshot.taught else []
        if snapshot.is_watched or snapshot.level == CUSTOM:  # no level says who is playing
            news += snapshot.agent_lines
        if snapshot.match and snapshot.match.aim:
            news.append(snapshot.match.aim)
        log = [*map(Event, news), *snapshot.events, *map(Event, snapshot.hands_left)]
        lines = []
        for player, events in groupby(log[-_LOG_LINES:], key=lambda event: event.player):
            name = None if player is None else snapshot.names[player]
            lines += _log_lines(list(events), name, look)
        self._text.update(Text("\n").join(lines))
        self.border_title, self._scores = title, _score_wordings(snapshot)
        self.on_resize()


def _score_wordings(snapshot: Snapshot) -> list[str]:
    if snapshot.is_practice:
        return [snapshot.badge, snapshot.badge.partition(":")[0]]
    if (column := snapshot.column) is None:
        return [""]
    counts = snapshot.counts[column]
    won, played = counts["won"], sum(counts.values())
    named = [] if column == "solitaire" else [f"{column.title()}: won {won} of {played}"]
    return [*named, f"Won {won} of {played}", f"{won}/{played}"]


def _log_lines(events: Sequence[Event], name: str | None, look: Look) -> list[Text]:
    if name is None:
        return [look.text(event.text, f"italic {FAINT}") for event in events]
    deeds = (look.text(event.text.removeprefix(name).removesuffix(".")) for event in events)
    notes = (look.text(event.note, f"italic {FAINT}") for event in events if event.note)
    return [Text(name, f"bold {GOLD}"), *deeds, *notes]


class Status(Static):
    """What has just happened or is to be done, over a line of keys when there is room."""

    _message = Text()
    _keys = ""

    def show(self, message: Text, keys: str) -> None:
        self._message, self._keys = message, keys
        self.refresh()

    @property
    def shows_all(self) -> bool:
        return self.display and len(self._lines()) <= self.size.height

    def _lines(self) -> Lines:
        return self._message.wrap(self.app.console, max(self.size.width, 1))

    def render(self) -> Text:
        lines = self._lines()
        rows = max(self.size.height, 1)
        if len(lines) > rows:
            lines[rows - 1].rstrip()
            lines[rows - 1].truncate(self.size.width - 1)
            lines[rows - 1].append("…")
        return Text("\n").join([*lines, Text(self._keys, FAINT, no_wrap=True)][:rows])
