"""The open tables: one session for each browser, for as long as the browser is there."""

import asyncio
import threading
import time
from collections import deque
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from anyio import to_thread
from starlette.exceptions import HTTPException

from kc_play.opening import open_session
from kc_play.pool import AgentPool
from kc_play.session import Session
from kc_play.web.limits import MAX_TABLES

SILENCE_SECONDS = 120
"""A table that is not heard from for this long is closed, which frees its saved game."""
FAREWELL_SECONDS = 5
"""The same once a page has said that it is leaving. It may be a reload, or one tab of two."""

_Result = TypeVar("_Result")


def _not_open() -> HTTPException:
    return HTTPException(404, "This table is not open.")


class OpenTable:
    def __init__(self, session: Session) -> None:
        self.session = session
        self.closes_at = 0.0
        self._lock = asyncio.Lock()
        self._is_closed = False

    async def use(self, work: Callable[[Session], _Result]) -> _Result:
        """Do one thing at a time with the session, on a thread, since it writes to disk."""
        async with self._lock:
            if self._is_closed:
                raise _not_open()
            return await to_thread.run_sync(work, self.session)

    async def close(self) -> None:
        async with self._lock:
            self._is_closed = True
            self.session.close()

    @property
    def holds_a_save(self) -> bool:
        return bool(self.session.awaits or self.session.live.match_goes_on)


class Lobby:
    """`opponents` are the agents that were named at the start, whom each new browser meets."""

    def __init__(
        self,
        folder: Path,
        pool: AgentPool,
        opponents: tuple[str, ...] = (),
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self.pool, self.opponents = pool, opponents
        self.has_opened = threading.Event()
        """Set once any table has been opened."""
        self._folder, self._clock = folder, clock
        self._tables: dict[str, OpenTable] = {}
        self._closed: deque[str] = deque(maxlen=16 * MAX_TABLES)
        self._opening = asyncio.Lock()

    def find(self, name: str, patience: float = SILENCE_SECONDS) -> OpenTable:
        """An open table, which now stays open for `patience` seconds."""
        if name not in self._tables:
            raise _not_open()
        table = self._tables[name]
        table.closes_at = self._clock() + patience
        return table

    async def open(self, name: str, game: str | None, deal: str | None) -> OpenTable:
        """A browser's table. If it has none, it gets back the saved `deal` if that is free."""
        async with self._opening:
            if name not in self._tables:
                await self.sweep()
                if len(self._tables) >= MAX_TABLES:
                    raise HTTPException(429, f"All {MAX_TABLES} tables are taken. Please wait.")
                choices: dict[str, Any] = {"game": game} if game else {}
                if self.opponents and name not in self._closed:
                    choices = {"opponents": self.opponents}
                session = await to_thread.run_sync(self._sit, choices, deal)
                self._tables[name] = OpenTable(session)
                self.has_opened.set()
            return self.find(name)

    async def sweep(self) -> None:
        """Close the silent tables. A finished game stays for its review while there is room."""
        for name, table in list(self._tables.items()):
            is_in_the_way = table.holds_a_save or len(self._tables) >= MAX_TABLES
            if is_in_the_way and table.closes_at <= self._clock() and name in self._tables:
                self._closed.append(name)
                await self._tables.pop(name).close()

    async def close(self) -> None:
        while self._tables:
            await self._tables.popitem()[1].close()

    def _sit(self, choices: dict[str, Any], deal: str | None) -> Session:
        session = open_session(self._folder, choices, pool=self.pool, prefer=deal)
        session.save()
        return session
