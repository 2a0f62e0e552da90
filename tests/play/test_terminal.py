"""`kc play` in a real terminal, which can go away, be suspended, or send anything."""

import fcntl
import os
import pty
import re
import select
import signal
import struct
import subprocess
import sys
import termios
from contextlib import contextmanager, suppress

import pytest

from playing import WORKED_EXAMPLE, come_back

PATIENCE = 600
ENTERS, LEAVES = b"\x1b[?1049h", b"\x1b[?1049l"
# Takes the terminal as its own, as a shell's child would, and becomes the game.
LAUNCH = """
import fcntl, os, signal, sys, termios
fcntl.ioctl(0, termios.TIOCSCTTY, 0)
signal.signal(signal.SIGHUP, getattr(signal, sys.argv[1]))
signal.signal(signal.SIGINT, signal.SIG_DFL)
signal.signal(signal.SIGQUIT, signal.SIG_DFL)
os.execv(sys.executable, [sys.executable, "-m", "kc_cli", "play", *sys.argv[2:]])
"""


class Terminal:
    def __init__(self, flags, on_hang_up):
        self.screen, line = pty.openpty()
        fcntl.ioctl(line, termios.TIOCSWINSZ, struct.pack("4H", 24, 80, 0, 0))
        self.modes, self.shown, self._read_to = termios.tcgetattr(self.screen), b"", 0
        self.process = subprocess.Popen(
            [sys.executable, "-c", LAUNCH, on_hang_up, "--deck", WORKED_EXAMPLE, *flags],
            stdin=line,
            stdout=line,
            stderr=line,
            start_new_session=True,
            env=os.environ | {"TERM": "xterm-256color", "LC_ALL": "C.UTF-8"},
        )
        os.close(line)

    def _read(self):
        assert select.select([self.screen], [], [], PATIENCE)[0], self.shown[-2000:]
        with suppress(OSError):
            self.shown += (more := os.read(self.screen, 65536))
            return more
        return b""

    def expect(self, text):
        while (found := self.shown.find(text, self._read_to)) < 0:
            assert self._read(), self.shown[-2000:]
        self._read_to = found + len(text)

    def type(self, keys):
        os.write(self.screen, keys)

    def status(self):
        while self._read():
            pass
        return self.process.wait(PATIENCE)

    def is_as_it_was(self):
        """Its line discipline is back, and each mode that was switched is switched back."""
        last = dict(re.findall(rb"\x1b\[\?(\d+)([hl])", self.shown))
        on_by_default = {b"7", b"25"}  # line wrap, and the cursor
        are_reset = all((state == b"h") == (mode in on_by_default) for mode, state in last.items())
        return b"1049" in last and are_reset and termios.tcgetattr(self.screen) == self.modes


@contextmanager
def playing(*flags, opponent="easy", on_hang_up="SIG_DFL"):
    terminal = Terminal(["--opponent", opponent, *flags], on_hang_up)
    try:
        terminal.expect(b"Your turn")
        yield terminal
    finally:
        terminal.process.kill()
        terminal.process.wait()
        with suppress(OSError):
            os.close(terminal.screen)


@pytest.mark.parametrize("on_hang_up", ["SIG_IGN", "SIG_DFL"])
def test_when_the_terminal_goes_away_the_game_is_saved_and_ends(data_folder, on_hang_up):
    with playing(on_hang_up=on_hang_up) as terminal:
        terminal.type(b"e")
        terminal.expect(b"thinking")
        with open(os.devnull) as nothing:  # noqa: PTH123
            os.dup2(nothing.fileno(), terminal.screen)
        assert terminal.process.wait(PATIENCE) == 128 + signal.SIGHUP
    assert come_back().table.record().moves[0] == "end"


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGQUIT])
def test_a_signal_leaves_the_terminal_as_it_was(number):
    with playing() as terminal:
        terminal.process.send_signal(number)
        assert terminal.status() == 128 + number
        assert terminal.is_as_it_was()


def test_bytes_that_are_not_utf_8_are_ignored_and_cyrillic_keys_work():
    with playing() as terminal:
        terminal.type(b"\xff\xe9\xc3" + "к".encode())  # the key of R
        terminal.expect(b"Only a king starts a corner")
        terminal.type("й".encode())  # and that of Q
        assert terminal.status() == 0
        assert terminal.is_as_it_was()


def test_ctrl_z_suspends_and_any_stop_is_followed_by_a_redraw():
    with playing() as terminal:
        terminal.type(b"\x1a")
        terminal.expect(b"\x1b[?1004l")  # the last that is switched off
        assert os.WIFSTOPPED(os.waitpid(terminal.process.pid, os.WUNTRACED)[1])
        assert terminal.is_as_it_was()
        terminal.process.send_signal(signal.SIGCONT)
        terminal.expect(ENTERS)
        terminal.expect(b"Your turn")
        terminal.process.send_signal(signal.SIGSTOP)
        assert os.WIFSTOPPED(os.waitpid(terminal.process.pid, os.WUNTRACED)[1])
        terminal.process.send_signal(signal.SIGCONT)
        terminal.expect(ENTERS)
        terminal.expect(b"Your turn")
        terminal.type(b"q")
        assert terminal.status() == 0
        assert terminal.is_as_it_was()


def test_an_opponent_that_ends_the_program_is_named_with_status_2(tmp_path):
    (tmp_path / "quitter.py").write_text("import sys\ndef agent(view): sys.exit()\n")
    with playing(opponent=f"{tmp_path}/quitter.py:agent") as terminal:
        terminal.type(b"e")
        assert terminal.status() == 2
        assert b"quitter.py:agent" in terminal.shown.rpartition(LEAVES)[2]
        assert terminal.is_as_it_was()
