"""The menus that drop from the toolbar. A settings menu's result is the settings to change."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.widgets import OptionList
from textual.widgets.option_list import Option

from kc_play import offers, words
from kc_play.levels import LEVELS
from kc_play.listings import Listing
from kc_play.settings import HOUSE_RULES, Settings
from kc_play.snapshot import Snapshot
from kc_play.terminal.pages import Dialog

_RULE_WIDTH = 11


class Menu(Dialog):
    """`items` are (label, result). A label's first character is its key, and a note has no result.

    A key that several items share moves the highlight among them.
    """

    column = 0
    """Where it hangs from the toolbar."""

    def __init__(self, title: str, items: Sequence[tuple[str, Any]], current: int = 0) -> None:
        super().__init__()
        self._heading, self._items, self._current = title, items, current
        self._width = max(len(title) + 2, *(len(label) for label, _ in items))

    def compose(self) -> ComposeResult:
        options = OptionList(*self._options())
        options.border_title, options.highlighted = self._heading, self._current
        options.styles.width = width = min(self._width + 5, self.app.size.width)
        options.styles.max_height = self.app.size.height - 1
        options.styles.offset = max(min(self.column, self.app.size.width - width), 0), 1
        yield options

    def _options(self) -> list[Option]:
        return [Option(Text(label), disabled=result is None) for label, result in self._items]

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self._choose(event.option_index)

    def on_key(self, event: events.Key) -> None:
        key = (event.character or "").lower()
        found = [index for index, (label, _) in enumerate(self._items) if label[0].lower() == key]
        if found and key != " ":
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


class Levels(Menu):
    """The ladder. P changes the rule that it is for, which is then chosen with the level."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._plays, self._level = snapshot.settings.plays, snapshot.level
        self._plays_now = self._plays
        title = "Choose a level; L changes it later" if snapshot.asks else "Level"
        super().__init__(title, *self._ladder())

    def _ladder(self) -> tuple[list[tuple[str, Any]], int]:
        """The items, and the place of the current level among them."""
        levels, is_changed = offers.levels(self._plays), self._plays != self._plays_now
        rule = {"plays": self._plays} if is_changed else {}
        items: list[tuple[str, Any]] = []
        for each in levels:
            label = f"{each.label:7}{each.place} of {each.places}  {each.note}"
            choices = {"opponents": (LEVELS[str(each.value)].agent,)} | rule
            items.append((label + " *" * each.wants_forced, choices))
        is_forced = self._plays == offers.FORCED.value
        state = "on" if is_forced else "off, so cards may be held back"
        items += [(" ", None), (f"{offers.FORCED.label}: {state}. P changes it.", "plays")]
        starred = "* Turning it on is recommended with these levels, which hold cards back."
        items.append((f" {offers.FORCED.note}" if is_forced else starred, None))
        items.append((" Now choose a level, for a game by that rule." if is_changed else " ", None))
        return items, next((n for n, each in enumerate(levels) if each.value == self._level), 0)

    def _choose(self, index: int) -> None:
        if self._items[index][1] != "plays":
            super()._choose(index)
            return
        self._plays = "optional" if self._plays == "forced" else "forced"
        self._items, current = self._ladder()
        self.query_one(OptionList).set_options(self._options()).highlighted = current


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


def welcome(_: Snapshot) -> Menu:
    items = [(offers.GUIDE, "learn"), *((game, {"game": game.value}) for game in offers.GAMES)]
    return Menu("Welcome! What would you like to play?", _noted(items), 0)


def deals(snapshot: Snapshot) -> Menu:
    ways = offers.DEALS if snapshot.game == "solitaire" else ()
    items: list[tuple[offers.Offer, Any]] = [(way, {"winnable": way.value}) for way in ways]
    if snapshot.asks == "deals":
        return Menu("This game is seldom won. Which deals? D changes it later", _noted(items))
    items += [(offers.DAILY, "daily"), (offers.NUMBER, "ask_for_number"), (offers.GUIDE, "learn")]
    current = [way.value for way in ways].index(snapshot.settings.winnable) if ways else 0
    return Menu("Deals", _noted(items), current)


QUESTIONS: dict[str, Callable[[Snapshot], Menu]] = {
    "game": welcome,
    "level": Levels,
    "deals": deals,
}
"""The menu for each thing that a snapshot `asks`."""


def _noted(items: Sequence[tuple[offers.Offer, Any]]) -> list[tuple[str, Any]]:
    width = max(len(offer.label) for offer, _ in items) + 2
    return [(f"{offer.label:{width}}{offer.note}", result) for offer, result in items]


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
        (True, "D  Deals: today's, by number, or guided", "deals"),
        *(
            (
                is_cross and not snapshot.is_watched,
                f"{key}  {each.label}: {on_or_off(snapshot.settings, each)}",
                f"switch({each.value!r})",
            )
            for key, each in zip("AB", offers.SWITCHES, strict=True)
        ),
        (True, "R  Rules", "rules"),
        (True, f"G  Play the {'solitaire' if is_cross else 'cross game'}", "other_game"),
        (True, "O  House rules and match" if is_cross else "O  House rules", "house_rules"),
        (True, "W  Wins and scores", "scores"),
        (True, "?  Keys", "keys"),
        (True, "F  Only the table", "table_only"),
        (True, "Q  Quit", "quit"),
    ]
    return Menu("More", [(label, action) for is_offered, label, action in items if is_offered])


def on_or_off(settings: Settings, switch: offers.Offer) -> str:
    return "on" if getattr(settings, str(switch.value)) else "off"


def _setting(title: str, settings: Settings, name: str, labels: Mapping[Any, str]) -> Menu:
    values, current = list(labels), getattr(settings, name)
    items = [(label, {name: value}) for value, label in labels.items()]
    return Menu(title, items, values.index(current) if current in values else 0)
