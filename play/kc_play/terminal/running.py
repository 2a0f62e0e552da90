"""Running the full-screen game in the process's own terminal."""

import sys
from contextlib import closing

from textual.driver import Driver

from kc_env.core.errors import printable
from kc_play import jobs
from kc_play.terminal.app import PlayApp
from kc_play.terminal.look import Look
from kc_play.terminal.session import Session

_HEAD_START = 0.5  # seconds for the first frames, which the warm-up would slow


def run_app(session: Session, ascii_only: bool) -> int:
    """Play until the person quits, close the session, and return the exit status."""
    app = PlayApp(session, Look.of_terminal(ascii_only), _driver())

    def warm_up() -> None:
        jobs.start(session.library.pool.warm_up)

    async def warm_up_once_drawn(_: object) -> None:
        app.set_timer(_HEAD_START, warm_up)

    with closing(session):
        app.run(auto_pilot=warm_up_once_drawn)
    status, messages = app.return_code or 0, session.take_notices()
    if session.table.failure and not status:
        messages.append(printable(str(session.table.failure)))
        status = 2
    for message in messages:
        print(f"kc: {message}", file=sys.stderr)
    jobs.exit_if_running(status)
    return status


def _driver() -> type[Driver] | None:
    if sys.platform == "win32":
        return None
    from kc_play.terminal.driver import SturdyDriver  # it imports termios

    return SturdyDriver
