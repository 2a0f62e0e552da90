"""A run's logs: its CSV files, its TensorBoard events and the picture of its curves."""

import csv
import io
import re
import secrets
import threading
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure
from stable_baselines3.common.logger import KVWriter, TensorBoardOutputFormat
from tensorboard.backend.event_processing.event_file_loader import RawEventFileLoader
from tensorboard.compat.proto.event_pb2 import Event, SessionLog
from tensorboard.summary.writer.record_writer import RecordWriter

from kc_env.core import files
from kc_env.core.errors import FormatError, UnreadableFileError
from kc_eval.reports.curves import Point, read_curves, read_rows, title_of
from kc_eval.reports.plots import plot_curves
from kc_eval.reports.spreadsheet import as_text
from kc_training.runs.console import nonessential, warn

_MAX_BYTES = 2**30
_MAX_UNSAVED_ROWS = 20_000  # they travel in the checkpoint's header
# These metrics are logged after the next rollout, and belong to the step before it.
_BETWEEN_ROLLOUTS = re.compile(r"train/|eval/.+/\d$|eval/exploitability$")


class CsvLog(KVWriter):
    """A CSV file that is brought up to date after each checkpoint.

    The checkpoint holds the rows that the file does not have yet. So none is lost if the file
    cannot be written for a while, or if the run is killed between the two.
    """

    VERSION = 1

    def __init__(self, path: Path, steps_column: str, saved_to: int, unsaved: list[Any]) -> None:
        self.path, self.steps_column = path, steps_column
        self.saved_to, self.unsaved = saved_to, unsaved
        """The step up to which the file is right, and the rows that come after it."""

    def add(self, row: Mapping[str, Any]) -> None:
        self.unsaved.append({key: _cell(value) for key, value in row.items()})
        self.unsaved[-1]["version"] = self.VERSION
        del self.unsaved[:-_MAX_UNSAVED_ROWS]

    def write(self, key_values: dict[str, Any], key_excluded: Any, step: int = 0) -> None:
        keys = sorted(key for key in key_values if "csv" not in (key_excluded[key] or ()))
        if keys:
            self.add({self.steps_column: step} | {key: key_values[key] for key in keys})

    def close(self) -> None:
        """Nothing is held open."""

    def save(self, steps: int) -> None:
        if not self.unsaved:
            return
        with nonessential(self.path):
            rows, text = self._saved_rows() + self.unsaved, io.StringIO()
            writer = csv.DictWriter(text, list({key: None for row in rows for key in row}))
            writer.writeheader()
            writer.writerows(rows)
            files.write_whole(self.path, text.getvalue())
            self.saved_to, self.unsaved = steps, []

    def _saved_rows(self) -> list[dict[str, str]]:
        if not self.path.exists():
            return []
        column = self.steps_column
        try:
            rows = read_rows(self.path, [column], [column], _MAX_BYTES)
            return [row for row in rows if float(row[column]) <= self.saved_to]
        except UnreadableFileError:
            raise
        except (FormatError, KeyError):
            kept = self.path.rename(self.path.with_suffix(f".damaged-{secrets.token_hex(2)}.csv"))
            warn(f"{self.path} could not be read, so it was moved to {kept.name}")
            return []


def _cell(value: Any) -> Any:
    if isinstance(value, str):
        return as_text(value)
    with suppress(TypeError):
        return value if isinstance(value, int) else float(f"{value:.6g}")
    return str(value)


class TensorBoardLog(KVWriter):
    """Events from `steps` on, in which the steps of each curve only rise."""

    def __init__(self, folder: Path, steps: int) -> None:
        self.folder, self._last_step = folder, steps
        self._output: Any = None
        with nonessential(folder):
            dropped = sum(_drop_events_after(steps, file) for file in folder.glob("*tfevents*"))
            self._output = TensorBoardOutputFormat(str(folder))
            if dropped:  # which a TensorBoard that is open has already read
                restart = Event(session_log=SessionLog(status=SessionLog.START))
                self._output.writer.file_writer.add_event(restart, steps + 1)

    def write(self, key_values: dict[str, Any], key_excluded: Any, step: int = 0) -> None:
        earlier = set(filter(_BETWEEN_ROLLOUTS.match, key_values))
        with nonessential(self.folder), _quiet_writer_thread():
            for keys, at in (earlier, self._last_step), (key_values.keys() - earlier, step):
                if self._output:
                    values = {key: key_values[key] for key in keys}
                    self._output.write(values, {key: key_excluded[key] for key in keys}, at)
        self._last_step = step

    def close(self) -> None:
        with nonessential(self.folder), _quiet_writer_thread():
            if self._output:
                self._output.close()


def _drop_events_after(steps: int, file: Path) -> int:
    """Remove what a killed run logged beyond its last checkpoint, and say how many events."""
    events = list(RawEventFileLoader(str(file)).Load())
    kept = [event for event in events if Event.FromString(event).step <= steps]
    if len(kept) < len(events):
        with files.replacing(file) as output:
            writer = RecordWriter(output)
            for event in kept:
                writer.write(event)
    return len(events) - len(kept)


@contextmanager
def _quiet_writer_thread() -> Iterator[None]:
    """TensorBoard's thread would print a traceback for an error that its caller gets as well."""
    usual = threading.excepthook
    threading.excepthook = lambda failure: isinstance(failure.exc_value, OSError) or usual(failure)
    try:
        yield
    finally:
        threading.excepthook = usual


def draw_curves(path: Path, evaluations: Path) -> None:
    """One panel for each opponent, with a line for each table size."""
    opponents: dict[str, dict[str, list[Point]]] = defaultdict(dict)
    for (opponent, players), points in read_curves(evaluations).items():
        opponents[opponent][players] = points
    figure = Figure(figsize=(5 * len(opponents), 3.6), layout="constrained")
    panels = figure.subplots(1, len(opponents), squeeze=False)[0]
    for axes, (opponent, tables) in zip(panels, opponents.items(), strict=True):
        alone = list(tables) == ["1"]
        lines = plot_curves(axes, title_of(opponent, alone), tables)
        if not alone:
            axes.legend(lines.values(), [f"{players} players" for players in lines])
    with files.replacing(path) as file:
        figure.savefig(file, format="png", dpi=120)
