"""The tables that browsers have open: who is there, the computers' moves, and waking readers."""

import asyncio
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from typing import TypeVar

from anyio import to_thread

from kc_env import AgentError, KingsCornerError
from kc_play import seating
from kc_play.jobs import in_background
from kc_play.levels import CUSTOM, level_of
from kc_play.library import Library
from kc_play.settings import PAUSES
from kc_play.stored_table import NoTableError
from kc_play.table import Table
from kc_play.web.limits import MAX_SEARCHES

AWAY_SECONDS = 3.0
"""A person is away once their page has asked for nothing for this long."""
_IDLE_SECONDS = 60.0
_SWEEP_SECONDS = 0.5

_Result = TypeVar("_Result")


class Room:
    """A table that is open. Its computers move whether or not anybody is looking."""

    def __init__(self, table: Table, rooms: "Rooms") -> None:
        self.table, self._rooms = table, rooms
        self.last_used = self._opened = time.monotonic()
        self._waiting: Counter[int | None] = Counter()
        """The requests that are being held, by seat."""
        self._last_seen: dict[int | None, float] = {}
        self._changed = asyncio.Event()
        self._announced = 0
        self._thinking: tuple[tuple[int, str], asyncio.Task[None]] | None = None

    async def use(self, work: Callable[[], _Result]) -> _Result:
        """Work on the table, on a thread since that may write to the disk, and tell everyone."""
        self.last_used = time.monotonic()
        try:
            return await to_thread.run_sync(work)
        finally:
            self.announce()

    async def look(self, work: Callable[[], _Result]) -> _Result:
        """Read the table. That is quicker without a thread, unless it would have to wait."""
        if not self.table.mutex.acquire(blocking=False):
            return await self.use(work)
        try:
            return work()
        finally:
            self.table.mutex.release()
            self.announce()

    def announce(self) -> None:
        """If the table has changed, wake those who wait for that, and prompt the computer."""
        table = self.table
        # If another thread is changing the table, its own announcement follows.
        if table.version == self._announced or not table.mutex.acquire(blocking=False):
            return
        try:
            self._announced, question = table.version, None
            if table.awaits == "computer" and table.turn is not None and not table.failure:
                question = table.revision, table.save.seats[table.turn].agent
        finally:
            table.mutex.release()
        self.wake()
        if self._thinking and self._thinking[0] != question:
            self.stop_thinking()
        if question and not self._thinking and not self._rooms.is_closing:
            self._thinking = question, asyncio.create_task(self._move_computer(question[1]))

    def wake(self) -> None:
        self._changed.set()
        self._changed = asyncio.Event()

    def stop_thinking(self) -> None:
        if self._thinking and self._thinking[1] is not asyncio.current_task():
            self._thinking[1].cancel()
        self._thinking = None

    async def change_from(self, version: int) -> None:
        """Wait until the table has another version, or is gone."""
        while self.table.version == version and self._rooms.holds(self):
            await self._changed.wait()

    @contextmanager
    def attending(self, seats: list[int]) -> Iterator[None]:
        """The context of a request from the device of these seats, which is therefore there."""
        readers: list[int | None] = [None, *seats]
        self._waiting.update(readers)
        self.note_who_is_away()
        try:
            yield
        finally:
            self._waiting.subtract(readers)
            self.last_used = time.monotonic()
            self._last_seen |= dict.fromkeys(readers, self.last_used)

    def note_who_is_away(self) -> None:
        table, long_ago = self.table, time.monotonic() - AWAY_SECONDS
        away = frozenset(
            number
            for number, seat in enumerate(table.save.seats)
            if table.save.invitation and seat.kind != "computer" and not self._waiting[number]
            if self._last_seen.get(number, self._opened) < long_ago
        )
        if away != table.away:
            table.away = away
            table.touch()
        self.announce()

    @property
    def is_idle(self) -> bool:
        is_in_use = self._waiting[None] or self._thinking
        return not is_in_use and time.monotonic() - self.last_used > _IDLE_SECONDS

    async def _move_computer(self, agent: str) -> None:
        table, rooms = self.table, self._rooms
        due = time.monotonic() + rooms.pauses[table.settings.speed]
        try:
            job = await to_thread.run_sync(table.computer_job)
            async with rooms.searches if level_of([agent]) in ("expert", CUSTOM) else nullcontext():
                reply = await in_background(job)
            await asyncio.sleep(due - time.monotonic())
            await self.use(lambda: table.apply(reply))
        except AgentError as error:
            table.failure = error
            table.touch()
        except KingsCornerError:  # the table has been deleted, or it is no longer this turn
            pass
        if self._thinking and self._thinking[1] is asyncio.current_task():
            self._thinking, self._announced = None, 0 if table.failure else self._announced
            self.announce()


class Rooms:
    """`opponents` are the agents that were named at the start."""

    def __init__(
        self, library: Library, opponents: tuple[str, ...] = (), pauses: dict[str, float] = PAUSES
    ) -> None:
        self.library, self.opponents, self.pauses = library, opponents, pauses
        self.searches = asyncio.Semaphore(MAX_SEARCHES)
        self.is_closing = False
        self.first: str | None = None
        """The table that a flag asked for, until a page has opened it."""
        self._rooms: dict[str, Room] = {}

    def find(self, id: str) -> Room | None:
        return self._rooms.get(id)

    def holds(self, room: Room) -> bool:
        return self._rooms.get(room.table.id) is room

    async def enter(self, table: Table) -> Room:
        """A table's room, which is opened if need be."""
        if table.id not in self._rooms:
            await to_thread.run_sync(seating.load_agents, table)
        if table.id not in self._rooms:
            self._rooms[table.id] = Room(table, self)
        room = self._rooms[table.id]
        room.announce()
        return room

    def close(self, id: str) -> None:
        if room := self._rooms.pop(id, None):
            room.stop_thinking()
            room.wake()

    def close_all(self) -> None:
        self.is_closing = True
        for id in list(self._rooms):
            self.close(id)

    async def keep_up(self) -> None:
        """For as long as the server runs, follow other processes and retry failed writes."""
        while True:
            await asyncio.sleep(_SWEEP_SECONDS)
            deleted = await to_thread.run_sync(self._refresh, list(self._rooms.values()))
            for room in list(self._rooms.values()):
                room.note_who_is_away()
                if room in deleted or room.is_idle:
                    self.close(room.table.id)
                    self.library.release(room.table)

    def _refresh(self, rooms: list[Room]) -> list[Room]:
        """Returns those whose tables have been deleted."""
        self.library.retry_saving()
        kept = []
        for room in rooms:
            with suppress(NoTableError):
                room.table.refresh()
                kept.append(room)
        return [room for room in rooms if room not in kept]
