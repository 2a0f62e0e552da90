"""A table as a line in the list of your games."""

import time
from dataclasses import dataclass
from pathlib import PurePath

from kc_env.core.errors import printable
from kc_play import words
from kc_play.levels import CUSTOM
from kc_play.saves import Save


@dataclass(frozen=True)
class Listing:
    id: str
    game: str
    title: str
    state: str
    """One of "not started", "under way" and "finished"."""
    detail: str
    is_practice: bool
    is_shared: bool
    updated: float

    @property
    def line(self) -> str:
        """All but the id, for a terminal."""
        day = time.strftime("%Y-%m-%d %H:%M", time.localtime(self.updated))
        facts = [self.title, *["practice"] * self.is_practice, self.state, self.detail]
        return printable(f"{day}  {' - '.join(facts)}")


def badge_of(save: Save) -> str:
    """What is special about a table, if anything is."""
    names = {"day": f"Deal of {save.day}", "guide": "Guided deal"}
    return names.get(save.source, "Practice" * save.is_practice)


def listing_of(id: str, save: Save) -> Listing:
    names, settings = save.names(next(iter(save.seats_of("here")), None)), save.settings
    title = words.listed(names)
    if settings.game == "solitaire":
        title = "Solitaire"
    elif not (save.is_shared or save.is_watched):
        agents = [seat.name or seat.agent for seat in save.seats if seat.kind == "computer"]
        # A level that is chosen after the game is for the next one.
        level = save.column if save.column and save.winners is not None else save.level
        if level != CUSTOM:
            agents = [f"{len(agents)} at " * (len(agents) > 1) + str(level).title()]
        title = f"You against {words.listed([PurePath(a).name for a in agents])}"
    if save.source in ("day", "guide"):
        title = f"{badge_of(save)}: {title}"
    state, moves = "under way" if save.is_started else "not started", save.games[-1].get("moves")
    detail = words.counted(len(moves) if isinstance(moves, list) else 0, "move")
    match = f"Match to {settings.match}" if save.earlier_games else None
    if save.winners is not None:
        winners = words.listed([names[seat] for seat in save.winners])
        result = f"{winners} {'drew' if len(save.winners) > 1 else 'won'}" if winners else "Lost"
        state, detail = "finished", f"{match}: {result}" if match else result
    elif match:
        detail = f"{match}, game {len(save.sheet) + 1}"
    return Listing(
        id, settings.game, title, state, detail, save.is_practice, save.is_shared, save.updated
    )
