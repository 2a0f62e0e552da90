"""How much the server takes on at once."""

from collections.abc import Callable
from typing import TypeVar

from anyio import CapacityLimiter, to_thread
from starlette.exceptions import HTTPException

MAX_BODY_BYTES = 1024
MAX_TABLES = 64
MAX_SEARCHES = 2
"""Hints, and moves of the expert or of an agent that is no level."""
MAX_REVIEWS = 1
MAX_WAITING = 16
"""Searches that wait their turn, and as many reviews."""

_Result = TypeVar("_Result")


class JobQueue:
    """Runs slow jobs on threads, a few at once, so that they leave room for everybody's moves."""

    def __init__(self, running: int, waiting: int = MAX_WAITING) -> None:
        self._limiter = CapacityLimiter(running)
        self._room = running + waiting

    async def run(self, job: Callable[[], _Result]) -> _Result:
        if not self._room:
            raise HTTPException(503, "The server is busy thinking. Try again in a moment.")
        self._room -= 1
        try:
            return await to_thread.run_sync(job, limiter=self._limiter)
        finally:
            self._room += 1
