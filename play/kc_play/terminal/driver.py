"""Textual's driver for POSIX terminals, made to survive signals, stray bytes and a hang-up."""

import asyncio
import os
import select
import signal
import termios
from codecs import getincrementaldecoder
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import IO, Any, cast

from textual._xterm_parser import XTermParser
from textual.app import App
from textual.drivers.linux_driver import LinuxDriver

_ENDING_SIGNALS = (signal.SIGTERM, signal.SIGHUP, signal.SIGINT, signal.SIGQUIT)
_TICK_SECONDS = 0.1


class SturdyDriver(LinuxDriver):
    """However the game ends or stops, the terminal gets its modes back first."""

    def __init__(self, app: App[Any], **options: Any) -> None:
        super().__init__(app, **options)
        self._game, self._event_loop = app, asyncio.get_running_loop()
        self._file = cast(Any, _Unfailing(cast(IO[str], self._file)))
        self._handlers: dict[signal.Signals, Callable[[], None]] = {
            signal.SIGTSTP: self._suspend,
            signal.SIGCONT: self._start_afresh,
        }
        for number in _ENDING_SIGNALS:
            if signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
                self._handlers[number] = partial(self._end, number)

    def start_application_mode(self) -> None:
        for number, handler in self._handlers.items():
            self._event_loop.add_signal_handler(number, handler)
        super().start_application_mode()  # type: ignore[no-untyped-call]

    def _end(self, number: int) -> None:
        self._game.exit(return_code=128 + number)

    def _suspend(self) -> None:
        self.suspend_application_mode()
        for number in self._handlers:  # a stopped game can then be killed outright
            self._event_loop.remove_signal_handler(number)
        signal.signal(signal.SIGTSTP, signal.SIG_IGN)
        os.killpg(0, signal.SIGTSTP)  # as the terminal would: the shell waits on make, say
        os.kill(os.getpid(), signal.SIGSTOP)
        self._resume()

    def _start_afresh(self) -> None:
        """After a stop that could not be caught, the shell may have changed anything."""
        if self._game.return_code is None:
            self.suspend_application_mode()
            self._resume()

    def _resume(self) -> None:
        with suppress(termios.error):
            termios.tcdrain(self.fileno)  # in the background, this stops the game until `fg`
        self.resume_application_mode()
        self._game.refresh(layout=True)

    def run_input_thread(self) -> None:
        """Unlike Textual's, it skips bytes that are not UTF-8, and ends with the terminal."""
        parser, decoder = XTermParser(), getincrementaldecoder("utf-8")(errors="ignore")
        while not self.exit_event.is_set():
            if select.select([self.fileno], [], [], _TICK_SECONDS)[0]:
                if not (typed := _read(self.fileno)):
                    self._event_loop.call_soon_threadsafe(self._end, signal.SIGHUP)
                    return
                if text := decoder.decode(typed):  # to the parser, no text is the end of the input
                    for event in parser.feed(text):
                        self.process_message(event)
            for event in parser.tick():
                self.process_message(event)


def _read(terminal: int) -> bytes:
    """What has been typed, or nothing if the terminal is gone."""
    try:
        return os.read(terminal, 4096)
    except OSError:
        return b""


class _Unfailing:
    """The screen's file. An error would end Textual's writer, and the app would wait for it."""

    def __init__(self, file: IO[str]) -> None:
        self._terminal, self._encoding = file.fileno(), getattr(file, "encoding", "utf-8")

    def write(self, text: str) -> None:
        data = text.encode(self._encoding, "replace")
        with suppress(OSError):
            while data:
                data = data[os.write(self._terminal, data) :]

    def flush(self) -> None:
        pass
