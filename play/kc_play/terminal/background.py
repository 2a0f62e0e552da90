"""Running slow jobs while the screen stays alive."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

from kc_env.kernels.compiling import NOTICE, on_first_compile

JOB = "kc-job"
"""The name of every thread that works behind the screen."""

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

    def explain_the_wait() -> None:
        if not future.done():
            say(NOTICE)

    with on_first_compile(lambda: loop.call_soon_threadsafe(explain_the_wait)):
        threading.Thread(target=run, name=JOB, daemon=True).start()
        return await asyncio.wrap_future(future)
