"""However the outside fails a command, it ends with one line that gives the cause."""

import errno
import os
import signal
import subprocess
import sys

import pytest
import typer

from kc_cli import main
from kc_env import FormatError

# The real entry point around commands that need no heavy import.
TOY = """
import contextlib, sys, typer
from kc_cli import main

main.app = typer.Typer()

@main.app.command()
def toy(action: str):
    if action == "rich":
        from rich.console import Console
        Console().print("result")
    elif action == "careless":
        with contextlib.suppress(OSError):
            print("result", flush=True)
    elif action == "wait":
        try:
            print("ready", flush=True)
            sys.stdin.read()
        finally:
            print("tidied")
    else:
        print("working", file=sys.stderr) if action == "chatty" else None
        print("♠ result\\n" * (100_000 if action == "long" else 1), end="")

main.main()
"""


def toy(action, redirect="", encoding="utf-8", **streams):
    command = ["sh", "-c", f'exec "$@" {redirect}', "sh", sys.executable, "-c", TOY, action]
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE) | streams
    buffered = os.environ | {"PYTHONUNBUFFERED": "", "PYTHONIOENCODING": encoding}
    return subprocess.Popen(command, encoding="utf-8", env=buffered, **streams)


def ending(process):
    out, err = process.communicate()
    return process.returncode, out, err


@pytest.fixture
def closed_pipe():
    reader, writer = os.pipe()
    os.close(reader)
    yield writer
    os.close(writer)


@pytest.mark.parametrize("action", ["short", "long", "rich", "--help"])
def test_a_closed_pipe_ends_quietly(action, closed_pipe):
    assert ending(toy(action, stdout=closed_pipe)) == (0, None, "")


@pytest.mark.skipif(not os.access("/dev/full", os.W_OK), reason="needs /dev/full")
@pytest.mark.parametrize("action", ["short", "long", "rich", "careless", "--help"])
def test_a_full_device_is_named(action):
    cause = "kc: cannot write to standard output: No space left on device\n"
    assert ending(toy(action, "> /dev/full")) == (2, "", cause)


def test_a_closed_standard_output_is_named():
    assert ending(toy("short", ">&-")) == (2, "", "kc: standard output is closed\n")


def test_a_lost_standard_error_neither_costs_the_result_nor_joins_it(closed_pipe):
    assert ending(toy("chatty", "2>&-"))[:2] == (0, "♠ result\n")
    assert ending(toy("chatty", stderr=closed_pipe))[:2] == (0, "♠ result\n")


def test_output_that_the_locale_cannot_spell_is_escaped():
    process = toy("short", encoding="ascii")
    assert ending(process) == (0, "\\u2660 result\n", "")


def test_a_signal_unwinds_the_command_and_is_named():
    with toy("wait") as process:
        assert process.stdout.readline() == "ready\n"
        process.terminate()
        assert process.wait() == 128 + signal.SIGTERM
        assert ending(process)[1:] == ("tidied\n", "kc: stopped by SIGTERM\n")


@pytest.fixture
def failing(monkeypatch, capsys):
    """Runs a command that raises an error, and gives its exit status and standard error."""

    def run(error, *arguments):
        def command():
            raise error

        monkeypatch.setattr(main, "app", typer.Typer(pretty_exceptions_enable=False))
        main.app.command()(command)
        monkeypatch.setattr(sys, "argv", ["kc", *arguments])
        for stream in ("stdout", "stderr"):  # typer replaces them after a broken pipe
            monkeypatch.setattr(sys, stream, getattr(sys, stream))
        with pytest.raises(SystemExit) as caught:
            main.main()
        return caught.value.code, capsys.readouterr().err

    return run


@pytest.mark.parametrize(
    ("error", "cause"),
    [
        (MemoryError(), "out of memory"),
        (MemoryError("Unable to allocate 9 TiB"), "out of memory: Unable to allocate 9 TiB"),
        (RuntimeError("can't allocate memory:\n9"), "out of memory: can't allocate memory: 9"),
        (OSError(errno.EMFILE, "Too many open files"), "Too many open files"),
        (OSError(errno.EACCES, "Permission denied", "runs/a"), "runs/a: Permission denied"),
        (BrokenPipeError(errno.EPIPE, "Broken pipe"), "Broken pipe"),  # a worker's, say
        (FormatError("cannot read \x1b[2J\x07é"), r"cannot read \x1b[2J\x07é"),
    ],
)
def test_a_failure_from_outside_gets_one_line(failing, error, cause):
    assert failing(error) == (2, f"kc: {cause}\n")


def test_an_escape_code_in_a_flag_stays_text(failing):
    status, message = failing(None, "--\x1b]0;title\x07")
    assert status == 2 and message[:-1].isprintable() and r"\x1b" in message


@pytest.mark.parametrize(
    "bug",
    [ValueError("bug"), RuntimeError("bug"), KeyError("bug"), ModuleNotFoundError(name="bug")],
)
def test_a_bug_keeps_its_traceback(failing, bug):
    with pytest.raises(type(bug)):
        failing(bug)
