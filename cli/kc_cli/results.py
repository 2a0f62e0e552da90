"""What `kc eval` and `kc tournament` share: flags, the progress bar, and showing a result."""

from __future__ import annotations

import io
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from kc_cli.outputs import check_outputs

if TYPE_CHECKING:
    from kc_eval import Evaluation, Tournament
    from kc_eval.reports.tables import TextTable

Game = Annotated[
    str | None,
    typer.Option(metavar="cross|solitaire", help="Which game. [default: the agents', or cross]"),
]
Match = Annotated[
    int | None,
    typer.Option(metavar="TARGET", help="Play whole matches to this many points, usually 25."),
]
Deals = Annotated[int, typer.Option(metavar="N", help="Deals; each is played from every seat.")]
Seed = Annotated[
    int, typer.Option(metavar="S", help="Which deals, and the agents' random choices.")
]
Workers = Annotated[
    int | None,
    typer.Option(metavar="N", help="Processes to play in; 1 keeps to one core. [default: threads]"),
]
Ray = Annotated[
    str | None,
    typer.Option(metavar="ADDRESS", help="Play on Ray: local, auto, host:port or ray://host:port."),
]
Csv = Annotated[Path | None, typer.Option(metavar="FILE", help="Write the figures as CSV.")]
Html = Annotated[Path | None, typer.Option(metavar="FILE", help="Write a report with plots.")]


@contextmanager
def progress_bar(unit: str = "games") -> Iterator[Callable[[int, int], None]]:
    """A bar on a terminal's stderr. Whatever agents print meanwhile goes to stderr, too."""
    from rich import progress
    from rich.console import Console

    console = Console(stderr=True)
    bar = progress.Progress(
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TextColumn("{task.description}"),
        progress.TimeRemainingColumn(),
        console=console,
        transient=True,
        speed_estimate_period=600,
        disable=not console.is_interactive,
    )
    task = bar.add_task("starting", total=None)
    with redirect_stdout(sys.stderr), bar:
        yield lambda done, total: bar.update(
            task, completed=done, total=total, description=f"{done:,} of {total:,} {unit}"
        )


@contextmanager
def shown(result: Evaluation | Tournament, as_json: bool) -> Iterator[None]:
    """Print the result after the block, even if that fails: a full disk must not lose it."""
    try:
        yield
    finally:
        if as_json:
            print(result.to_json(), end="")
        else:
            _print_tables(result)


def write_reports(result: Evaluation | Tournament, csv: Path | None, html: Path | None) -> None:
    from kc_env.core.files import write_whole
    from kc_eval import csv_report, html_report

    check_outputs(csv=csv, html=html)  # again, since the games may have taken hours
    if csv:
        write_whole(csv, csv_report(result))
    if html:
        write_whole(html, html_report(result))


def _print_tables(result: Evaluation | Tournament) -> None:
    from kc_eval.reports import tables

    print_tables(tables.headline(result), tables.conditions(result), tables.tables(result))


def print_tables(headline: str, conditions: list[str], tables: list[TextTable]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table

    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    # Wider than any table: a figure may wrap on a small screen, but it is never cut short.
    console = Console(markup=False, emoji=False, highlight=False, width=100_000)
    spelling = {ord("±"): "+/-"} if console.options.ascii_only else {}
    console.print(headline, style="bold")
    console.print(*conditions, sep="\n")
    for table in tables:
        figures = (Column(name, justify="right") for name in table.header[1:])
        drawn = Table(table.title, *figures, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
        for row in table.rows:
            drawn.add_row(*(cell.translate(spelling) for cell in row))
        console.print()
        console.print(drawn)
        if table.note:
            console.print(table.note.translate(spelling), style="dim")
