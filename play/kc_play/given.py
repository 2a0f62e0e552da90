"""Tables whose cards are given: the guided deal, the deal of the day, and a deal by its number.

Each is for one person, since whoever knows a deal's number can look up everybody's cards.
"""

from dataclasses import replace
from datetime import date
from typing import Any

from kc_env import OptionError
from kc_play import deals, guide
from kc_play.library import Library
from kc_play.saves import News
from kc_play.settings import HUMAN, PERSONAL, Settings
from kc_play.table import Table


def guided(library: Library, choices: dict[str, Any], id: str | None = None) -> Table:
    personal = {name: value for name, value in choices.items() if name in PERSONAL}
    settings = Settings(opponents=(guide.OPPONENT,)).changed(personal)
    _check(settings, choices, "the guided deal")
    settings = replace(
        settings, speed=(library.storage.choices() | personal).get("speed", "normal")
    )
    library.remember(settings, "game", *personal)
    record = guide.guided_deal()
    return library.create(settings, None, record, id=id, source="guide", is_practice=True)


def numbered(
    library: Library, number: str, choices: dict[str, Any], id: str | None = None
) -> Table:
    """The cards are the number's, and the level and the house rules stay the player's own."""
    seed, fixed = deals.read_number(number)
    return _dealt(library, seed, fixed, choices, "that deal", id=id, source="number")


def of_the_day(library: Library, choices: dict[str, Any], day: date | None = None) -> Table:
    """Today's deal. Each game has one table a day, which is opened again if it is there."""
    day = day or date.today()
    game = (library.storage.choices() | choices).get("game", "cross")
    id, what = f"{game}-{day}", "today's deal"
    seed, fixed = deals.of_the_day(game, day)
    if not library.has(id):
        was_played = f"{id}.1" in library.storage.win_counts().latest  # and then deleted
        fields = {"id": id, "source": "day", "day": str(day), "is_practice": was_played}
        return _dealt(library, seed, fixed, choices, what, **fields)
    table = library.open(id)
    free = {name: value for name, value in choices.items() if name in (*PERSONAL, "opponents")}
    _check(table.settings.changed(free), choices, what)
    return library.change(table, free)


def _dealt(
    library: Library,
    seed: int,
    fixed: dict[str, Any],
    choices: dict[str, Any],
    what: str,
    **fields: Any,
) -> Table:
    settings, may_ask = library.settings_for(choices | fixed)
    _check(settings, choices, what)
    record = deals.deal(settings, seed)
    if library.has_played(record):  # with its cards known, a win would say nothing
        fields |= {"is_practice": True, "news": [News(0, "practice")]}
    table = library.create(settings, None, record, may_ask=may_ask, **fields)
    library.remember(settings, "game", *(choices.keys() - fixed))
    return table


def _check(settings: Settings, choices: dict[str, Any], what: str) -> None:
    """Refuse choices that the deal leaves no room for."""
    if HUMAN in choices.get("opponents", ()):
        raise OptionError(f"{what} is played against computers, as its cards are no secret")
    for name, value in choices.items():
        if (own := getattr(settings, name)) != value:
            own = ",".join(own) if name == "opponents" else own
            raise OptionError(f"{what} has {name.replace('_', ' ')} {own}, which cannot change")
