"""The table's keys, on any keyboard layout."""

from typing import ClassVar

from textual import events
from textual.binding import BindingType
from textual.screen import Screen

ACTIONS = {
    "e": "end_turn",
    "h": "hint",
    "n": "new_game",
    "u": "undo",
    "r": "rules",
    "v": "review",
    "p": "players",
    "s": "speed",
    "l": "level",
    "d": "deals",
    "a": "switch('auto_end')",
    "b": "switch('take_back')",
    "m": "more",
    "o": "house_rules",
    "w": "scores",
    "g": "other_game",
    "y": "games",
    "t": "table_hints",
    "f": "table_only",
    "q": "quit",
    "question_mark": "keys",
    "f1": "keys",
    # The menu holds every action, so these two reach them all from any layout.
    "f2": "more",
    "0": "more",
}
"""The app's action for each key."""

MOVING = ("enter", "space", "e", "E")
"""The keys that can make a move."""

_LATIN = "qwertyuiopasdfghjklzxcvbnm"
_LAYOUTS = (
    "йцукенгшщзфывапролдячсмить",
    "йцукенгшщзфівапролдячсмить",
    " ςερτυθιοπασδφγηξκλζχψωβνμ",
)
"""What the same keys type in Russian, Ukrainian and Greek."""
_SAME_KEY = {
    letter: latin
    for layout in _LAYOUTS
    for letter, latin in zip(layout, _LATIN, strict=True)
    if letter.isalpha()
}


def in_latin(event: events.Event) -> events.Event:
    """A Cyrillic or Greek letter becomes the Latin one that is printed on the same key."""
    if isinstance(event, events.Key) and (latin := _SAME_KEY.get((event.character or "").lower())):
        return events.Key(latin, latin)
    return event


class TableScreen(Screen[None], inherit_bindings=False):
    """The keys are bound here and not in the app, so that they rest while a dialog is open."""

    BINDINGS: ClassVar[list[BindingType]] = [
        ("left", "app.step(-1, 0)"),
        ("right", "app.step(1, 0)"),
        ("up", "app.step(0, -1)"),
        ("down", "app.step(0, 1)"),
        ("tab", "app.tab(1)"),
        ("shift+tab", "app.tab(-1)"),
        ("enter,space", "app.press"),
        ("escape", "app.drop_choice"),
        *((key, f"app.{action}") for key, action in ACTIONS.items()),
        *((key.upper(), f"app.{action}") for key, action in ACTIONS.items() if key in _LATIN),
    ]
