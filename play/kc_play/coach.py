"""The hints and reviews that a seat may ask for, as jobs that any thread can run."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from kc_env import IllegalMoveError, OptionError, Record
from kc_play.hints import EXPERT, Hint, hint
from kc_play.levels import LEVELS
from kc_play.table import Table

if TYPE_CHECKING:
    from kc_play.review import GameReview


def allows_hints(table: Table) -> bool:
    return table.save.hints or not table.save.is_shared


def hint_job(
    table: Table, seat: int | None, revision: int, expert: bool = False, giver: str | None = None
) -> Callable[[], Hint]:
    """The job of finding the move of `giver`, or else of the table's level, or of the expert."""
    with table.mutex:
        table.refresh()
        table.check_revision(revision)
        table.check_turn(seat)
        if not allows_hints(table):
            raise IllegalMoveError("hints are off at this table")
        if table.save.is_shared:
            with table.changing(revision):
                table.announce("hint", seat or 0)
        pool, view = table.pool, table.game.view()
        level = None if expert or giver else LEVELS.get(table.save.level or "")
    name = level.agent if level else giver if giver and not expert else EXPERT
    return lambda: hint(pool.get(name, view.game), view, bool(level), revision)


def finished_games(table: Table) -> list[int]:
    """The numbers of the games that can be reviewed. Earlier releases kept only the latest."""
    latest = len(table.save.sheet) + 1
    earliest = max(latest - len(table.save.games) + 1, 1)
    return list(range(earliest, latest + bool(table.game.outcome)))


def finished_record(table: Table, seat: int, number: int | None = None) -> tuple[int, Record]:
    """A finished game, by default the last, as a record of this seat's, with its number."""
    with table.mutex:
        numbers, save = finished_games(table), table.save
        if not numbers:
            raise IllegalMoveError("a game can be reviewed once it is over")
        number = numbers[-1] if number is None else number
        if number not in numbers:
            raise OptionError(f"this table has no finished game {number}")
        back = len(save.sheet) + 1 - number
        record = Record.from_dict(save.games[-1 - back]) if back else table.record()
        # The record has the place of the host's seat, and the others follow it in order.
        place = ((record.seat or 0) + seat - save.own_seat) % len(save.seats)
        names = tuple("you" if n == place else name for n, name in enumerate(record.names))
        return number, replace(record, seat=place, names=names)


def review_job(table: Table, seat: int, number: int | None = None) -> Callable[[], "GameReview"]:
    number, record = finished_record(table, seat, number)
    from kc_play.review import review

    return partial(review, record, number, seat)
