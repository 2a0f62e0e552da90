"""Showing a command's progress and its result."""

from __future__ import annotations

import io
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING

from kc_cli.outputs import check_outputs

if TYPE_CHECKING:
    from kc_eval import Evaluation, Tournament
    from kc_eval.reports.tables import TextTable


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


def report(
    result: Evaluation | Tournament,
    as_json: bool,
    csv: Path | None,
    html: Path | None,
    save_more: Callable[[], None] = lambda: None,
) -> None:
    """Write the files, and print the result even if that fails: a full disk must not lose it."""
    from kc_env.core.files import write_whole
    from kc_eval import csv_report, html_report
    from kc_eval.reports import tables

    try:
        check_outputs(csv=csv, html=html)  # again, since the games may have taken hours
        if csv:
            write_whole(csv, csv_report(result))
        if html:
            write_whole(html, html_report(result))
        save_more()
    finally:
        if as_json:
            print(result.to_json(), end="")
        else:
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
    for line in conditions:
        console.print(line)
    for table in tables:
        figures = (Column(name, justify="right") for name in table.header[1:])
        drawn = Table(table.title, *figures, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
        for row in table.rows:
            drawn.add_row(*(cell.translate(spelling) for cell in row))
        console.print()
        console.print(drawn)
        if table.note:
            console.print(table.note.translate(spelling), style="dim")
