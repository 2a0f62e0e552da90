"""Who sits at a table: guests who join, computers that stand in, and changes of level."""

import secrets
from collections.abc import Sequence
from dataclasses import replace

from kc_env import KingsCornerError, OptionError
from kc_env.core.errors import brief
from kc_env.core.options import whole_number
from kc_play.levels import CUSTOM, easiest
from kc_play.pool import AgentPool, is_level
from kc_play.saves import Save, Seat, person_name
from kc_play.settings import DEFAULT_OPPONENTS
from kc_play.table import Table


def computer(agent: str, game: str, pool: AgentPool) -> Seat:
    """A seat for an agent. One that is not a level's is loaded now, so that it can be refused."""
    if is_level(agent, game):
        return Seat("computer", agent, agent)
    return Seat("computer", pool.get(agent, game).name, agent, pool.digest(agent, game))


def resized(seats: Sequence[Seat], count: int, agent: str) -> list[Seat]:
    """These seats with computers added, or with computers and then guests taken away."""
    kept = list(seats)
    while len(kept) > count:
        kinds = [("computer", "guest", "here").index(seat.kind) for seat in kept]
        del kept[min(reversed(range(len(kept))), key=kinds.__getitem__)]
    is_pass_and_play = all(seat.kind == "here" for seat in kept)
    added = Seat("here") if is_pass_and_play else Seat("computer", agent=agent)
    return kept + [replace(added) for _ in range(count - len(kept))]


def check_names(save: Save) -> None:
    names = [name.casefold() for name in save.names()]
    if twice := [name for name in save.names() if names.count(name.casefold()) > 1]:
        raise OptionError(f"someone at this table is already called {brief(twice[0])}")


def is_key(given: str, key: str) -> bool:
    return bool(key) and secrets.compare_digest(given.encode(errors="replace"), key.encode())


def seat_with(save: Save, secret: str) -> int | None:
    return next((n for n, seat in enumerate(save.seats) if is_key(secret, seat.secret)), None)


def why_closed(save: Save) -> str | None:
    """Why nobody can join."""
    if save.winners is not None:
        return "this table's game is finished"
    return None if any(seat.is_open for seat in save.seats) else "this table is full"


def join(table: Table, name: str, secret: str, wanted: int | None = None) -> int:
    """Give a guest an open seat, and return its number. The same request again finds that seat."""
    with table.changing():
        save = table.save
        if (taken := seat_with(save, secret)) is not None:
            return taken
        if why := why_closed(save):
            raise OptionError(f"{why}, so you can only watch")
        if is_key(secret, save.invitation):
            raise OptionError("a seat needs a secret of its own, not the invitation's")
        free = [n for n, seat in enumerate(save.seats) if seat.is_open and wanted in (None, n)]
        if not free:
            raise OptionError("that seat is taken")
        seats = list(save.seats)
        seats[free[0]] = Seat("guest", person_name(name), secret=secret)
        check_names(replace(save, seats=seats))
        save.seats = seats
        table.announce("join", free[0])
        return free[0]


def change_seat(table: Table, number: int, kind: str, agent: str | None = None) -> None:
    """The host's say over one seat. `kind` is computer, stand-in, wait or open."""
    with table.changing():
        save = table.save
        seat = save.seats[whole_number("the seat", number, 0, len(save.seats) - 1)]
        name, agent = save.names()[number], agent or save.settings.opponents[0]
        if kind == "computer":
            if not (seat.is_open or seat.kind == "computer"):
                raise OptionError(f"{name} has that seat")
            _seat_computers(table, {number: agent})
        elif not seat.secret:
            raise OptionError("no guest has taken that seat")
        elif kind == "open":
            save.seats[number] = Seat("guest")
        elif kind == "wait":
            save.seats[number] = replace(seat, agent="", digest="")
        elif number in table.away:
            table.pool.get(agent, table.game.name)
            save.seats[number] = replace(seat, agent=agent, digest="")
            table.announce("stand-in", number)
        else:
            raise OptionError(f"{name} is at the table, and plays their own cards")
        table.failure = None


def welcome_back(table: Table, number: int) -> None:
    """End the turn of the computer that stands in for a guest, if there is one."""
    with table.changing():
        seat = table.save.seats[number]
        if seat.kind == "guest" and seat.agent:
            table.save.seats[number] = replace(seat, agent="", digest="")
            table.failure = None
            table.announce("return", number)


def change_computers(table: Table, agents: Sequence[str]) -> None:
    """Have these agents play the computers' seats from the next move on: one for all, or each."""
    with table.changing():
        numbers = table.save.seats_of("computer")
        _seat_computers(table, {seat: agents[n % len(agents)] for n, seat in enumerate(numbers)})
        table.save.settings = replace(table.settings, opponents=(agents[0],))
        table.save.may_ask, table.failure = False, None


def load_agents(table: Table) -> None:
    """Load the agents that are no level's. Hard takes over from one that can't be loaded."""
    save, game = table.save, table.game.name
    for number, seat in enumerate(save.seats):
        if not seat.agent or is_level(seat.agent, game) or save.winners is not None:
            continue
        try:
            digest = table.pool.digest(seat.agent, game)
        except KingsCornerError as error:
            table.storage.notices.append(f"The Hard level takes over, because {error}.")
            with table.changing():
                save = table.save
                save.seats[number] = replace(seat, agent=DEFAULT_OPPONENTS[0], digest="")
                if seat.kind == "computer":
                    save.seats[number].name = DEFAULT_OPPONENTS[0]
                save.settings = replace(save.settings, opponents=DEFAULT_OPPONENTS)
                save.column = save.column and CUSTOM
        else:
            if digest != seat.digest:
                with table.changing():
                    table.pin_agent(number)


def _seat_computers(table: Table, agents: dict[int, str]) -> None:
    save = table.save
    seats = {n: computer(agent, table.game.name, table.pool) for n, agent in agents.items()}
    save.seats = [seats.get(number, seat) for number, seat in enumerate(save.seats)]
    if save.column and save.level and table.turn is not None:
        # A game counts under the easiest level that took part in it.
        has_played = any(map(table.has_moved, save.seats_of("computer")))
        lowest = easiest(save.settings.plays, save.level, save.column)
        save.column = lowest if has_played else save.level
