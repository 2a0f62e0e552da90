"""Running slow jobs while the screen stays alive."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

from kc_cli import compiling

_Result = TypeVar("_Result")


async def in_background(job: Callable[[], _Result], say: Callable[[str], None]) -> _Result:
    """Run a job on a daemon thread, which quitting does not wait for as it would for a pool's.

    `say` is given the notice if the job has to compile.
    """
    future: Future[_Result] = Future()
    loop = asyncio.get_running_loop()

    def run() -> None:
        if future.set_running_or_notify_cancel():
            try:
                future.set_result(job())
            except BaseException as error:
                future.set_exception(error)

    with compiling.announced_by(lambda: loop.call_soon_threadsafe(say, compiling.NOTICE)):
        threading.Thread(target=run, daemon=True).start()
        return await asyncio.wrap_future(future)
