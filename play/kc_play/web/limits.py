"""How much the server takes on at once."""

import asyncio
from collections.abc import Callable
from typing import TypeVar

from starlette.exceptions import HTTPException

from kc_play.jobs import in_background

MAX_BODY_BYTES = 2048
MAX_SEARCHES = 2
"""Hints at once; and as many moves of the expert, or of agents that are no level."""
MAX_REVIEWS = 1
MAX_WAITING = 16
"""Hints that wait their turn, and as many reviews."""

_Result = TypeVar("_Result")


class JobQueue:
    """Runs slow jobs on threads, a few at once, so that they leave room for everybody's moves."""

    def __init__(self, running: int, waiting: int = MAX_WAITING) -> None:
        self._running = asyncio.Semaphore(running)
        self._room = running + waiting
        self._tasks: set[asyncio.Task[object]] = set()

    async def run(self, job: Callable[[], _Result]) -> _Result:
        if len(self._tasks) >= self._room:
            raise HTTPException(503, "The server is busy thinking. Try again in a moment.")
        task = asyncio.create_task(self._run(job))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        await asyncio.wait([task])
        if task.cancelled():
            raise HTTPException(503, "The server is stopping.")
        return task.result()

    async def _run(self, job: Callable[[], _Result]) -> _Result:
        async with self._running:
            return await in_background(job)

    def abandon(self) -> None:
        """Answer everyone who waits, without waiting for their jobs."""
        for task in self._tasks:
            task.cancel()
