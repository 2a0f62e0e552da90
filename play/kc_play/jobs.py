"""Running slow jobs, such as a computer's move, while a front end stays alive."""

import asyncio
import os
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from typing import TypeVar

_THREAD_NAME = "kc-job"

_Result = TypeVar("_Result")


def start(job: Callable[[], _Result]) -> Future[_Result]:
    """Run a job on a daemon thread, which quitting does not wait for as it would for a pool's."""
    future: Future[_Result] = Future()

    def run() -> None:
        if future.set_running_or_notify_cancel():
            try:
                future.set_result(job())
            except BaseException as error:
                future.set_exception(error)

    threading.Thread(target=run, name=_THREAD_NAME, daemon=True).start()
    return future


async def in_background(job: Callable[[], _Result]) -> _Result:
    return await asyncio.wrap_future(start(job))


def exit_if_running(status: int) -> None:
    """End the process at once if a job is running: an orderly exit can crash one that compiles."""
    if any(thread.name == _THREAD_NAME for thread in threading.enumerate()):
        with suppress(OSError):  # the terminal may be gone
            sys.stdout.flush()
            sys.stderr.flush()
        os._exit(status)
