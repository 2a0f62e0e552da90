"""Running the full-screen game in the process's own terminal."""

import os
import sys
import threading
from contextlib import closing

from textual.driver import Driver

from kc_env.core.errors import printable
from kc_play.session import Session
from kc_play.terminal.app import PlayApp
from kc_play.terminal.background import JOB
from kc_play.terminal.look import Look

_HEAD_START = 0.5  # seconds for the first frames, which the warm-up would slow


def run_app(session: Session, ascii_only: bool) -> int:
    """Play until the person quits, close the session, and return the exit status."""
    app = PlayApp(session, Look.of_terminal(ascii_only), _driver())
    warming_up = threading.Thread(target=session.pool.warm_up, name=JOB, daemon=True)

    async def warm_up_once_drawn(_: object) -> None:
        app.set_timer(_HEAD_START, warming_up.start)

    with closing(session):
        app.run(auto_pilot=warm_up_once_drawn)
    status = app.return_code or 0
    if app.failure and not status:
        print(f"kc: {printable(str(app.failure))}", file=sys.stderr, flush=True)
        status = 2
    if any(thread.name == JOB for thread in threading.enumerate()):
        os._exit(status)  # an orderly exit would pull LLVM from under a thread that is compiling
    return status


def _driver() -> type[Driver] | None:
    if sys.platform == "win32":
        return None
    from kc_play.terminal.driver import SturdyDriver  # it imports termios

    return SturdyDriver
