"""The menus that drop from the toolbar. A settings menu's result is the settings to change."""

from collections.abc import Mapping, Sequence
from typing import Any

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.widgets import OptionList

from kc_play import words
from kc_play.levels import LEVELS
from kc_play.listings import Listing
from kc_play.settings import HOUSE_RULES, Settings
from kc_play.snapshot import Snapshot
from kc_play.terminal.pages import Dialog

_RULE_WIDTH = 11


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
        options.styles.width = width = min(self._width + 5, self.app.size.width)
        options.styles.max_height = self.app.size.height - 1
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
            cards = settings.hand_size
            self._values["hand_size"].setdefault(cards, f"dealt {cards} cards")
        rules = [(self._label(rule), rule) for rule in self._values]
        super().__init__("House rules", [*rules, ("Go: play by these rules", self._choices)])
        longest = max(len(text) for values in self._values.values() for text in values.values())
        self._width = _RULE_WIDTH + longest

    def _label(self, rule: str) -> str:
        name = rule.replace("_", " ").capitalize()
        return f"{name:{_RULE_WIDTH}}{self._values[rule][self._choices[rule]]}"

    def _choose(self, index: int) -> None:
        if index == len(self._values):
            super()._choose(index)
            return
        rule = self._items[index][1]
        values = list(self._values[rule])
        self._choices[rule] = values[(values.index(self._choices[rule]) + 1) % len(values)]
        self.query_one(OptionList).replace_option_prompt_at_index(index, Text(self._label(rule)))


class Games(Menu):
    """Your games. Enter opens one, where V reviews it if it is finished."""

    def __init__(self, listings: Sequence[Listing], total: int, current: str) -> None:
        self._ids = [listing.id for listing in listings]
        items = [(listing.line, f"resume({listing.id!r})") for listing in listings]
        title = "Your games" if total == len(items) else f"Your latest {len(items)} games"
        place = self._ids.index(current) if current in self._ids else 0
        super().__init__(f"{title}: Enter opens, D deletes", items, place)

    def on_key(self, event: events.Key) -> None:
        event.prevent_default()  # a letter chooses no game
        if event.key.lower() in ("d", "delete"):
            place = self.query_one(OptionList).highlighted or 0
            self.action_close(f"ask_to_delete({self._ids[place]!r}, {self._items[place][0]!r})")


def players(snapshot: Snapshot) -> Menu:
    counts = (2, 3, 4)
    if snapshot.is_watched:
        labels = {n: f"{n} computers" for n in counts}
        return _setting("Players", snapshot.settings, "players", labels)
    items = [
        (f"{n}: you and {words.counted(n - 1, 'computer')}", f"seat_players({n}, False)")
        for n in counts
    ]
    items += [(f"Pass and play: {n} people", f"seat_players({n}, True)") for n in counts]
    return Menu("Players", items, snapshot.settings.players - 2 + len(counts) * snapshot.is_shared)


def reviewers(snapshot: Snapshot) -> Menu:
    items = [(person.name, f"review({person.seat})") for person in snapshot.reviewers]
    return Menu("Whose game?", items)


def level(snapshot: Snapshot) -> Menu:
    labels = {(each.agent,): f"{name.title():8}{each.note}" for name, each in LEVELS.items()}
    title = "Choose a level; L changes it later" if snapshot.asks_level else "Level"
    return _setting(title, snapshot.settings, "opponents", labels)


def winnable(snapshot: Snapshot) -> Menu:
    labels = {False: "Any deal", True: "Only deals that can be won"}
    return _setting("Deals", snapshot.settings, "winnable", labels)


def more(snapshot: Snapshot) -> Menu:
    """Every action that the game offers now, for keyboards that lack its letter."""
    is_cross, has_computers = snapshot.game == "cross", snapshot.level is not None
    names = {"end": "end_turn", "next": "new_game", "new": "new_game"}
    items = [
        *(
            (
                len(each.key) == 1,
                f"{each.key.upper()}  {each.label}",
                names.get(each.name, each.name),
            )
            for each in snapshot.actions
        ),
        (True, "Y  Your games", "games"),
        (
            snapshot.is_shared,
            f"T  Turn hints {'off' if snapshot.allows_hints else 'on'}",
            "table_hints",
        ),
        (is_cross, "P  Players", "players"),
        (has_computers, "S  Speed", "speed"),
        (is_cross and has_computers, "L  Level", "level"),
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
