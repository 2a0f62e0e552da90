"""The open tables: one session for each browser, for as long as the browser is there."""

import asyncio
import threading
import time
import zlib
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from anyio import to_thread
from starlette.exceptions import HTTPException

from kc_play import words
from kc_play.opening import open_session
from kc_play.pool import AgentPool
from kc_play.session import Session
from kc_play.storage import Storage
from kc_play.web.limits import MAX_TABLES

SILENCE_SECONDS = 120
"""A table that is not heard from for this long is closed, which frees its saved game."""
FAREWELL_SECONDS = 5
"""The same once a page has said that it is leaving. It may be a reload, or one tab of two."""

_Result = TypeVar("_Result")


def _not_open() -> HTTPException:
    return HTTPException(404, "This table is not open.")


@dataclass(frozen=True)
class LastSeen:
    """What a browser remembers of its table, if anything."""

    game: str | None
    deal: str | None
    opponents_key: int | None
    """That of the lobby in which it saw them."""


class OpenTable:
    """`claim` is the deal that its browser asked for."""

    def __init__(self, session: Session, claim: str | None) -> None:
        self.session, self._claim = session, claim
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

    def has_borrowed(self, deal: str) -> bool:
        """Whether it took up this save without asking for it, and only computers have moved."""
        live = self.session.live
        latest = next((event.text for event in reversed(live.events) if not event.player), None)
        return live.name == deal != self._claim and latest == words.RESUMED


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
        self.opponents_key = zlib.crc32(ascii(opponents).encode())
        """Tells a restart with the same opponents from one with others, and gives no path away."""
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

    async def open(self, name: str, last: LastSeen) -> OpenTable:
        """A browser's table. If it has none, it gets back the deal that it saw last, if it can."""
        async with self._opening:
            if name not in self._tables:
                await self.sweep()
                if len(self._tables) >= MAX_TABLES:
                    raise HTTPException(429, f"All {MAX_TABLES} tables are taken. Please wait.")
                if last.deal:
                    await self._take_back(last.deal)
                session = await to_thread.run_sync(self._sit, last, name in self._closed)
                self._tables[name] = OpenTable(session, last.deal)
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

    async def _take_back(self, deal: str) -> None:
        """Close the table that has borrowed a save. Its page then asks for another."""
        for name, table in self._tables.items():
            if table.has_borrowed(deal):
                await self._tables.pop(name).close()
                return

    def _sit(self, last: LastSeen, has_sat_before: bool) -> Session:
        choices: dict[str, Any] = {"game": last.game} if last.game else {}
        if self.opponents and not (has_sat_before or self._goes_on(last)):
            choices = {"opponents": self.opponents}
        session = open_session(self._folder, choices, pool=self.pool, prefer=last.deal)
        session.save()
        return session

    def _goes_on(self, last: LastSeen) -> bool:
        """Whether a browser's game is still there, and no other opponents have been named since."""
        is_same_start = last.opponents_key in (None, self.opponents_key)
        return bool(is_same_start and last.deal and Storage(self._folder).is_free(last.deal))
