"""A run folder: its files, and the rules that keep a run from being overwritten."""

import csv
import io
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from kc_env import files
from kc_env.errors import FormatError, OptionError
from kc_eval.reports.spreadsheet import as_text

_LOCK = ".lock"
_MAX_LOG_BYTES = 2**30


@dataclass(frozen=True)
class RunFolder:
    path: Path

    @property
    def recipe(self) -> Path:
        return self.path / "recipe.toml"

    @property
    def checkpoint(self) -> Path:
        return self.path / "checkpoint.safetensors"

    @property
    def latest(self) -> Path:
        return self.path / "latest.safetensors"

    @property
    def best(self) -> Path:
        return self.path / "best.safetensors"

    def check_unused(self) -> None:
        if self.recipe.exists():
            raise OptionError(
                f"{self.path} already holds a run: resume it, or choose another folder"
            )
        if self.path.exists() and not (self.path.is_dir() and self._is_empty()):
            raise OptionError(f"{self.path} is not an empty folder: choose another")

    def _is_empty(self) -> bool:
        return all(entry.name == _LOCK or entry.match(".*.tmp") for entry in self.path.iterdir())

    @contextmanager
    def held(self) -> Iterator[None]:
        """Keep other processes out. The system frees the lock even after kill -9."""
        lock = FileLock(self.path / _LOCK, timeout=0)
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            lock.acquire()
        except Timeout:
            raise OptionError(f"another process is training in {self.path}") from None
        except OSError as error:
            raise FormatError(f"cannot write {self.path}: {error.strerror}") from None
        try:
            for draft in self.path.glob(".*.tmp"):  # left by a kill in mid-write
                draft.unlink()
            yield
        finally:
            lock.release()


class Log:
    """A CSV file that is rewritten whole with each checkpoint, and cut back to it on resuming."""

    VERSION = 1

    def __init__(self, path: Path, steps_column: str, steps: int) -> None:
        self.path = path
        self.rows: list[dict[str, Any]] = []
        if path.exists():
            for row in csv.DictReader(io.StringIO(files.read_text(path, _MAX_LOG_BYTES))):
                try:
                    if float(row[steps_column]) <= steps:
                        self.rows.append(row)
                except (KeyError, TypeError, ValueError):
                    raise FormatError(
                        f"{path} has a row with no number under {steps_column}: "
                        "mend the file, or move it away"
                    ) from None

    def add(self, row: Mapping[str, Any]) -> None:
        self.rows.append(
            {**{key: _cell(value) for key, value in row.items()}, "version": self.VERSION}
        )

    def save(self) -> None:
        if self.rows:
            text = io.StringIO()
            writer = csv.DictWriter(text, list({key: None for row in self.rows for key in row}))
            writer.writeheader()
            writer.writerows(self.rows)
            files.write_whole(self.path, text.getvalue())


def _cell(value: Any) -> Any:
    if isinstance(value, str):
        return as_text(value)
    with suppress(TypeError):
        return value if isinstance(value, int) else float(f"{value:.6g}")
    return str(value)
