"""The hints and reviews that a seat may ask for, as jobs that any thread can run."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from kc_env import BatchAgent, IllegalMoveError, KingsCornerError, OptionError, Record
from kc_play import deals
from kc_play.hints import EXPERT, Hint, hint
from kc_play.levels import LEVELS
from kc_play.pool import AgentPool, is_level
from kc_play.saves import GivenHint, position_key
from kc_play.settings import HINTS_WIN
from kc_play.table import Table

if TYPE_CHECKING:
    from kc_play.review import GameReview


def allows_hints(table: Table) -> bool:
    if table.save.source == "guide":  # it points out its own moves, until the last step
        return bool((step := table.guide_step) and not step.is_shown)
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
            step = table.guide_step
            raise IllegalMoveError(step.text if step else "hints are off at this table")
        if table.save.is_shared:
            with table.changing(revision):
                table.announce("hint", seat or 0)
        pool, view = table.pool, table.game.view()
        expert |= (hints_win := _hints_win(table))
        level = None if expert or giver else LEVELS.get(table.save.level or "")
        record, others, winnable = table.record(), _others(table, seat or 0), _is_winnable(table)
    name = level.agent if level else giver if giver and not expert else EXPERT

    def job() -> Hint:
        found = hint(
            pool.get(name, view.game),
            view,
            bool(level),
            revision,
            opponents=_loaded(pool, others),
            winnable=winnable,
            winning=deals.winning_moves(record) if hints_win else None,
        )
        turn = (found.play.text, *found.then)
        given = GivenHint(position_key(record.deck, record.moves), found.giver, turn)
        with table.mutex:  # it is stored with the next move, before which it does not matter
            if given not in table.save.given_hints:
                table.save.given_hints.append(given)
        return found

    return job


def circumstances(table: Table, seat: int, record: Record) -> dict[str, Any]:
    """What `kc_agents.review` should know of a game that this seat played at the table."""
    with table.mutex:
        others, given = _others(table, seat), list(table.save.given_hints)
        seats = table.save.seats
    for ahead in range(1, len(record.names)):  # the level may have changed since that game
        now = seats[(seat + ahead) % len(seats)]
        then = record.names[((record.seat or 0) + ahead) % len(seats)]
        if now.kind == "computer" and then != (now.name or now.agent):
            others[ahead - 1] = then if is_level(then, "cross") else ""
    hinted = {}
    for made in range(len(record.moves)):
        key = position_key(record.deck, record.moves[:made])
        for each in (each for each in given if each.position == key):
            for number, move in enumerate(each.turn, start=made + 1):
                if record.moves[number - 1 : number] != (move,):
                    break
                hinted[number] = each.giver
    opponents = _loaded(table.pool, others)
    return {"opponents": opponents, "winnable": _is_winnable(table), "hinted": hinted}


def _others(table: Table, seat: int) -> list[str]:
    """The agents of the other seats in the order of play, with "" for a person.

    Advice names its opponents, so where guests are, the host's own agents pass for people.
    """
    seats, has_guests = table.save.seats, bool(table.save.invitation)
    agents = [other.agent for other in seats[seat + 1 :] + seats[:seat]]
    return ["" if has_guests and not is_level(agent, "cross") else agent for agent in agents]


def _loaded(pool: AgentPool, names: list[str]) -> list[BatchAgent | None] | None:
    """None stands for a person, and for an agent whose code would have to be run to load it."""
    from kc_agents.loading.names import is_built_in, weights_file

    def agent(name: str) -> BatchAgent | None:
        with suppress(KingsCornerError):
            if is_built_in(name) or str(weights_file(name)).endswith(".safetensors"):
                return pool.get(name, "cross")
        return pool.loaded(name, "cross")

    return [agent(name) if name else None for name in names] or None


def _is_winnable(table: Table) -> bool:
    return table.settings.game == "solitaire" and bool(table.settings.winnable)


def _hints_win(table: Table) -> bool:
    return table.settings.game == "solitaire" and table.settings.winnable == HINTS_WIN


def review_note(table: Table) -> str:
    """Why a review's figures are not those that the hints gave, in a deal that they win."""
    return _hints_win(table) * (
        "They leave out that this deal was picked for the hints to win, so they are lower than "
        "the hints' own 100%."
    )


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
        record = Record.from_dict(save.games[-1 - back])  # its seats may have changed since
        # The record has the place of the host's seat, and the others follow it in order.
        place = ((record.seat or 0) + seat - save.own_seat) % len(save.seats)
        names = tuple("you" if n == place else name for n, name in enumerate(record.names))
        return number, replace(record, seat=place, names=names)


def review_job(table: Table, seat: int, number: int | None = None) -> Callable[[], "GameReview"]:
    number, record = finished_record(table, seat, number)
    from kc_play.review import review

    return lambda: review(
        record, number, seat, review_note(table), **circumstances(table, seat, record)
    )
