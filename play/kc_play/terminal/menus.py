"""The menus that drop from the toolbar. A settings menu's result is the settings to change."""

from collections.abc import Mapping, Sequence
from typing import Any

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.widgets import OptionList

from kc_play import words
from kc_play.levels import LEVELS
from kc_play.settings import HOUSE_RULES, Settings
from kc_play.snapshot import Snapshot
from kc_play.terminal.pages import Dialog
from kc_play.terminal.widgets import new_game_label

_RULE_WIDTH = 9


class Menu(Dialog):
    """`items` are (label, result). A label's first character is its key.

    A key that several items share moves the highlight among them.
    """

    column = 0
    """Where it hangs from the toolbar."""

    def __init__(self, title: str, items: Sequence[tuple[str, Any]], current: int = 0) -> None:
        super().__init__()
        self._heading, self._items, self._current = title, items, current
        self._width = max(len(title) + 2, *(len(label) for label, _ in items))

    def compose(self) -> ComposeResult:
        options = OptionList(*(Text(label) for label, _ in self._items))
        options.border_title, options.highlighted = self._heading, self._current
        options.styles.width = width = self._width + 4
        options.styles.offset = max(min(self.column, self.app.size.width - width), 0), 1
        yield options

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self._choose(event.option_index)

    def on_key(self, event: events.Key) -> None:
        key = (event.character or "").lower()
        found = [index for index, (label, _) in enumerate(self._items) if label[0].lower() == key]
        if found:
            event.stop()
            options = self.query_one(OptionList)
            later = (index for index in found if index > (options.highlighted or 0))
            options.highlighted = next(later, found[0])
        if len(found) == 1:
            self._choose(found[0])

    def _choose(self, index: int) -> None:
        self.action_close(self._items[index][1])


class HouseRules(Menu):
    """Choosing a rule steps through its values, and the last item takes them all up."""

    def __init__(self, settings: Settings) -> None:
        self._values = {rule: dict(values) for rule, values in HOUSE_RULES[settings.game].items()}
        self._choices = {rule: getattr(settings, rule) for rule in self._values}
        if "match" in self._values:
            self._values["match"].setdefault(settings.match, f"to {settings.match} points")
        rules = [(self._label(rule), rule) for rule in self._values]
        super().__init__("House rules", [*rules, ("Go: play by these rules", self._choices)])
        longest = max(len(text) for values in self._values.values() for text in values.values())
        self._width = _RULE_WIDTH + longest

    def _label(self, rule: str) -> str:
        return f"{rule.title():{_RULE_WIDTH}}{self._values[rule][self._choices[rule]]}"

    def _choose(self, index: int) -> None:
        if index == len(self._values):
            super()._choose(index)
            return
        rule = self._items[index][1]
        values = list(self._values[rule])
        self._choices[rule] = values[(values.index(self._choices[rule]) + 1) % len(values)]
        self.query_one(OptionList).replace_option_prompt_at_index(index, Text(self._label(rule)))


def players(snapshot: Snapshot) -> Menu:
    labels = {
        n: f"{n} computers"
        if snapshot.is_watched
        else f"{n}: you and {words.counted(n - 1, 'computer')}"
        for n in (2, 3, 4)
    }
    return _setting("Players", snapshot.settings, "players", labels)


def level(snapshot: Snapshot) -> Menu:
    labels = {(each.agent,): f"{name.title():8}{each.note}" for name, each in LEVELS.items()}
    title = "Choose a level; L changes it later" if snapshot.asks_level else "Level"
    return _setting(title, snapshot.settings, "opponents", labels)


def winnable(snapshot: Snapshot) -> Menu:
    labels = {False: "Any deal", True: "Only deals that can be won"}
    return _setting("Deals", snapshot.settings, "winnable", labels)


def more(snapshot: Snapshot) -> Menu:
    """Every action that the game offers now, for keyboards that lack its letter."""
    is_cross, is_over = snapshot.game == "cross", snapshot.ending is not None
    is_playing = not (snapshot.is_watched or is_over)
    may_end = is_playing and (is_cross or snapshot.settings.removal == "optional")
    items = [
        (may_end, "E  End turn" if is_cross else "E  End removing", "end_turn"),
        (is_playing, "H  Hint", "hint"),
        (snapshot.can_undo, "U  Undo", "undo"),
        (snapshot.can_review, "V  Review", "review"),
        (True, f"N  {new_game_label(snapshot)}", "new_game"),
        (is_cross, "P  Players", "players"),
        (is_cross or snapshot.is_watched, "S  Speed", "speed"),
        (is_cross, "L  Level", "level"),
        (not is_cross, "D  Deals", "winnable"),
        (True, "R  Rules", "rules"),
        (True, f"G  Play the {'solitaire' if is_cross else 'cross game'}", "other_game"),
        (True, "O  House rules and match" if is_cross else "O  House rules", "house_rules"),
        (True, "W  Wins and scores", "scores"),
        (True, "?  Keys", "keys"),
        (True, "F  Only the table", "table_only"),
        (True, "Q  Quit", "quit"),
    ]
    return Menu("More", [(label, action) for is_offered, label, action in items if is_offered])


def _setting(title: str, settings: Settings, name: str, labels: Mapping[Any, str]) -> Menu:
    values, current = list(labels), getattr(settings, name)
    items = [(label, {name: value}) for value, label in labels.items()]
    return Menu(title, items, values.index(current) if current in values else 0)
