"""The menus that drop from the toolbar. A settings menu's result is the settings to change."""

from collections.abc import Mapping, Sequence
from typing import Any

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.widgets import OptionList

from kc_play import words
from kc_play.session import Session
from kc_play.settings import LEVELS, Settings
from kc_play.terminal.pages import Dialog

_LEVEL_NOTES = {
    "easy": "plays every card it can",
    "medium": "trained, but has lapses",
    "hard": "trained by self-play",
    "expert": "trained, and looks ahead",
}
_HOUSE_RULES: dict[str, dict[str, dict[Any, str]]] = {
    "cross": {
        "draw": {"start": "before your moves", "end": "after your moves"},
        "kings": {"optional": "may be held back", "forced": "must be played"},
        "match": {0: "no, single games", 25: "to 25 points", 50: "to 50 points"},
    },
    "solitaire": {
        "win": {"clear": "only face cards are left", "faces": "all face cards are placed"},
        "removal": {"all": "every ten and pair", "optional": "may stop early"},
    },
}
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
        self._values = {rule: dict(values) for rule, values in _HOUSE_RULES[settings.game].items()}
        self._choices = {rule: getattr(settings, rule) for rule in self._values}
        if "match" in self._values:
            self._values["match"].setdefault(settings.match, f"to {settings.match} points")
        rules = [(self._label(rule), rule) for rule in self._values]
        super().__init__("House rules", [*rules, ("Play by these rules", self._choices)])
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


def players(session: Session) -> Menu:
    labels = {
        n: f"{n} computers"
        if session.watching
        else f"{n}: you and {words.counted(n - 1, 'computer')}"
        for n in (2, 3, 4)
    }
    return _setting("Players", session.settings, "players", labels)


def level(session: Session) -> Menu:
    labels = {(agent,): f"{name.title():8}{_LEVEL_NOTES[name]}" for name, agent in LEVELS.items()}
    return _setting("Level", session.settings, "opponents", labels)


def winnable(session: Session) -> Menu:
    labels = {False: "Any deal", True: "Only deals that can be won"}
    return _setting("Deals", session.settings, "winnable", labels)


def more(session: Session) -> Menu:
    """Its result is an action of the app."""
    other = "solitaire" if session.game.name == "cross" else "cross game"
    items = [
        (f"G  Play the {other}", "other_game"),
        ("O  House rules and match" if other == "solitaire" else "O  House rules", "house_rules"),
        ("W  Wins and scores", "scores"),
        ("?  Keys", "keys"),
        ("F  Only the table", "table_only"),
        ("Q  Quit", "quit"),
    ]
    return Menu("More", items)


def _setting(title: str, settings: Settings, name: str, labels: Mapping[Any, str]) -> Menu:
    values, current = list(labels), getattr(settings, name)
    items = [(label, {name: value}) for value, label in labels.items()]
    return Menu(title, items, values.index(current) if current in values else 0)
