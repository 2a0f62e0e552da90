"""A review as steps to go through on the table, and to play on from."""

from dataclasses import dataclass, replace

from kc_env import Record
from kc_env.core.options import whole_number
from kc_play.tables import AnyTable, Play


@dataclass(frozen=True)
class Step:
    """One of the player's moves, judged from what they could see before it."""

    number: int
    """Its place among the player's own moves, from 1."""
    table: AnyTable
    """Before the move."""
    play: Play
    chance: float
    better: Play | None
    """The expert's move, if it is another."""
    better_chance: float
    reason: str
    """The reason for the expert's move."""
    is_mistake: bool
    text: str


@dataclass(frozen=True)
class GameReview:
    revision: int
    summary: str
    for_match: bool
    """Whether the chances are of winning the match."""
    steps: tuple[Step, ...]
    text: str
    """The whole review in sentences."""


def record_before(record: Record, step: int) -> Record:
    """A game up to one of its own seat's moves, which are numbered as a review's steps are."""
    game, places = record.replay(0), []
    for place, move in enumerate(record.moves):
        if game.seat == record.seat:
            places.append(place)
        game.play(move)
    place = places[whole_number("the step", step, 1, len(places)) - 1]
    return replace(record, moves=record.moves[:place])
