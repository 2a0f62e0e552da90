"""The `kc` command. Nothing heavy is imported here, so that `kc --help` is instant."""

import os
import sys
from typing import NoReturn

import typer

from kc_cli import compiling
from kc_cli.commands.evaluate import evaluate
from kc_cli.commands.export import export
from kc_cli.commands.hint import hint
from kc_cli.commands.play import play
from kc_cli.commands.replay import replay
from kc_cli.commands.review import review
from kc_cli.commands.serve import serve
from kc_cli.commands.sweep import sweep
from kc_cli.commands.tournament import tournament
from kc_cli.commands.train import exploit, train

app = typer.Typer(
    help="Kings in the Corner: train agents, evaluate them, and play against them.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)

app.command()(play)
app.command()(serve)
app.command()(hint)
app.command()(review)
app.command()(replay)
app.command("eval")(evaluate)
app.command()(tournament)
app.command()(train)
app.command()(exploit)
app.command()(sweep)
app.command()(export)


def main() -> None:
    """Run a command. Bad input exits 2, with its cause on one line."""
    compiling.announce()
    try:
        status = app(prog_name="kc", standalone_mode=False)
        sys.stdout.flush()
    except typer.TyperException as error:
        _refuse(error.format_message())
    except (typer.Abort, KeyboardInterrupt):
        sys.exit(130)
    except BrokenPipeError:  # the reader, such as `head`, has had enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(0)
    except ValueError as error:
        from kc_env import KingsCornerError

        if not isinstance(error, KingsCornerError):
            raise
        _refuse(str(error))
    sys.exit(status if isinstance(status, int) else 0)


def _refuse(cause: str) -> NoReturn:
    print(
        cause if cause.startswith("Usage:") else f"kc: {' '.join(cause.split())}", file=sys.stderr
    )
    sys.exit(2)
