"""The `kc` command. Nothing heavy is imported here, so that `kc --help` is instant."""

import re
import sys
from contextlib import suppress
from importlib import metadata
from typing import Annotated

import typer

from kc_cli import process
from kc_cli.commands.benchmark import benchmark
from kc_cli.commands.compare import compare
from kc_cli.commands.evaluate import evaluate, tournament
from kc_cli.commands.export import export
from kc_cli.commands.games import games
from kc_cli.commands.hint import hint
from kc_cli.commands.play import play
from kc_cli.commands.replay import replay
from kc_cli.commands.review import review
from kc_cli.commands.serve import serve
from kc_cli.commands.solve import solve
from kc_cli.commands.sweep import sweep
from kc_cli.commands.train import exploit, train
from kc_cli.compiling import announced

REFUSED, INTERRUPTED = 2, 130
_PROJECT = "kings-corner-rl"
_KILLED = 128  # plus the signal's number, as shells report it
# torch and Python's threads report these as a RuntimeError.
_OUT_OF_MEMORY = re.compile("can't allocate memory|out of memory|can't start new thread")

app = typer.Typer(
    help="Kings in the Corner: train agents, evaluate them, and play against them.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(_PROJECT, metadata.version(_PROJECT))
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version and exit.")
    ] = False,
) -> None:
    pass


app.command()(play)
app.command()(serve)
app.command()(announced(games))
app.command()(announced(hint))
app.command()(announced(review))
app.command()(announced(replay))
app.command("eval")(announced(evaluate))
app.command()(announced(tournament))
app.command()(announced(benchmark))
app.command()(announced(train))
app.command()(announced(exploit))
app.command()(announced(solve))
app.command()(announced(sweep))
app.command()(compare)
app.command()(announced(export))


def main() -> None:
    """Run a command. Bad input, or a failure from outside, exits 2 with its cause on one line."""
    with process.signals_interrupt() as signals:
        try:
            status = _run()
        except Exception:
            if not signals:  # or else it is a library's answer to being interrupted
                raise
    if signals:
        _say(f"stopped by {signals[0].name}")
        status = _KILLED + signals[0]
    with suppress(OSError):  # what a command that failed had printed so far
        print(end="", flush=True)
    sys.exit(status)


def _run() -> int:
    try:
        process.guard_streams()
        status = app(prog_name="kc", standalone_mode=False)
        process.finish_output()
    except KeyboardInterrupt:
        return INTERRUPTED
    except (Exception, SystemExit) as error:
        if isinstance(error, process.OutputError) and isinstance(error.__cause__, BrokenPipeError):
            return 0  # the reader, such as `head`, has closed the pipe
        if (cause := _cause(error)) is None:
            raise
        _say(cause)
        return REFUSED
    return status if isinstance(status, int) else 0


def _cause(error: BaseException) -> str | None:
    """The message for a user's or the system's error. A bug has none, and keeps its traceback."""
    if package := _missing_package(error):
        return f'{package} is not installed: run "make install" or "pip install ." in the project'
    if isinstance(error, SystemExit | typer.Abort):  # typer's for a broken pipe or an EOFError
        return None if error.__context__ is None else _cause(error.__context__)
    if isinstance(error, typer.TyperException):
        return error.format_message()
    if isinstance(error, MemoryError):
        return f"out of memory: {error}".removesuffix(": ")
    if isinstance(error, RuntimeError) and _OUT_OF_MEMORY.search(str(error)):
        return f"out of memory: {error}"
    if isinstance(error, EOFError):
        return "the input ended too soon"
    if isinstance(error, OSError):
        cause = error.strerror or str(error)
        return cause if error.filename is None else f"{error.filename}: {cause}"
    if isinstance(error, ValueError):
        from kc_env import KingsCornerError

        return str(error) if isinstance(error, KingsCornerError) else None
    return None


def _missing_package(error: BaseException | None) -> str | None:
    """The dependency whose absence caused the error. `make play` leaves the large ones out."""
    while error and not isinstance(error, ModuleNotFoundError):
        error = error.__cause__
    if not isinstance(error, ModuleNotFoundError):
        return None
    package = (error.name or "").partition(".")[0].replace("_", "-")
    needs = metadata.requires(_PROJECT) or []
    required = {re.split(r"[^\w-]", need)[0] for need in needs if "extra ==" not in need}
    return package if package in required else None


def _say(cause: str) -> None:
    lines = (
        cause.split("\n") if cause.startswith("Usage: kc") else [f"kc: {' '.join(cause.split())}"]
    )
    with suppress(OSError):
        for line in lines:
            # Not kc_env's `printable`: importing that is slow, and can fail if memory has run out.
            print("".join(c if c.isprintable() else ascii(c)[1:-1] for c in line), file=sys.stderr)
