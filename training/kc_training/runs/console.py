"""A run's progress bar and messages."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

from kc_env.core.errors import KingsCornerError, one_line, printable

if TYPE_CHECKING:
    from kc_training.runs.run import Run


class _IgnoringErrors:
    """A stream whose failures are ignored: a closed pipe or a lost terminal must not end a run."""

    def __init__(self, stream: Any) -> None:
        self._stream = stream

    def write(self, text: str) -> None:
        with suppress(OSError, ValueError):
            self._stream.write(text)

    def flush(self) -> None:
        with suppress(OSError, ValueError):
            self._stream.flush()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


def on_stderr(quiet: bool) -> Console:
    stream: Any = _IgnoringErrors(sys.stderr)
    quiet = quiet or sys.stderr is None
    return Console(
        file=stream, quiet=quiet, markup=False, highlight=False, emoji=False, soft_wrap=True
    )


@cache  # once is enough
def warn(message: str) -> None:
    on_stderr(quiet=False).print(printable(f"kc: {message}"))


@contextmanager
def nonessential(path: Path) -> Iterator[None]:
    """For writing a log or a plot: a failure is reported, and training goes on."""
    try:
        yield
    except KingsCornerError as error:
        warn(f"{error}; going on without it")
    except Exception as error:
        warn(f"cannot write {path}: {one_line(error)}; going on without it")


@contextmanager
def progress_bar(console: Console) -> Iterator[Callable[["Run"], None]]:
    """A bar on a terminal, and a line for each evaluation anywhere else."""
    text = TextColumn("{task.description}", markup=False)
    columns = BarColumn(), TaskProgressColumn(), TimeRemainingColumn(), text
    with Progress(
        *columns, console=console, disable=console.quiet or not console.is_terminal
    ) as bar:
        task, told = bar.add_task("starting", total=1), None
        start: tuple[int, float] | None = None

        def report(run: "Run") -> None:
            nonlocal told, start
            steps, seconds = run.model.num_timesteps, run.so_far.seconds
            if start is None or seconds == start[1]:  # the first rollout is not on the clock
                start = steps, seconds
            timed = seconds - start[1]
            parts = [
                f"{steps:,} steps",
                f"{(steps - start[0]) / timed:,.0f}/s" if timed > 3 else "",
            ]
            status = ", ".join(filter(None, [*parts, printable(run.headline)]))
            bar.update(task, completed=min(1, run.progress()), description=status)
            if bar.disable and run.headline and told != run.so_far.evaluated_at:
                told = run.so_far.evaluated_at
                console.print(f"{min(1, run.progress()):4.0%}  {status}")

        yield report
