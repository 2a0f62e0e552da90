"""Learning curves, from the evaluations that a run made while it trained."""

import csv
import re
from collections import defaultdict
from collections.abc import Sequence
from math import isfinite
from pathlib import Path
from typing import TypeAlias

from kc_agents.loading.names import weights_file
from kc_agents.loading.paths import RUN_WEIGHTS
from kc_env.core import files
from kc_env.core.errors import FormatError
from kc_eval.results import Entrant

MAX_BYTES = 20_000_000
EXPLOITABILITY = "exploitability"
"""In the place of an opponent, for the rows whose share is an exact best response's."""
_NUMBERS = ("steps", "share", "low", "high")
_COLUMNS = ("opponent", "players", *_NUMBERS)
_DECIMAL_COMMA = re.compile(r"^(-?\d+),(\d+(?:[eE][-+]?\d+)?)$")

Point: TypeAlias = tuple[float, ...]
"""Steps, share, low and high."""
Curves: TypeAlias = dict[tuple[str, str], list[Point]]
"""By opponent and number of players, in order of steps."""


def curves_file(entrant: Entrant) -> Path | None:
    """The evaluations of the run that this agent came from, if it came from one."""
    weights = None if entrant.source is None else weights_file(entrant.source)
    if weights is None or weights.name not in RUN_WEIGHTS:
        return None
    path = weights.with_name("evaluations.csv")
    return path if path.is_file() else None


def read_curves(path: Path) -> Curves:
    curves: Curves = defaultdict(list)
    for written in read_rows(path, _COLUMNS, _NUMBERS, MAX_BYTES):
        row = {name.lower(): cell for name, cell in written.items()}
        curves[row["opponent"], row["players"]].append(tuple(float(row[n]) for n in _NUMBERS))
    return {key: sorted(points) for key, points in curves.items()}


def read_rows(
    path: files.PathLike, columns: Sequence[str], numbers: Sequence[str], limit: int
) -> list[dict[str, str]]:
    """The rows of a CSV file, as it was written or as a spreadsheet has saved it since.

    It must have these `columns`, and a finite number in each cell under `numbers`.
    """
    lines = files.read_text(path, limit).split("\n")
    headers = (n for n, line in enumerate(lines) if all(name in line.lower() for name in columns))
    if (start := next(headers, None)) is None:
        raise FormatError(f"{path} lacks the columns {', '.join(columns)}")
    separator = max(",;\t", key=lines[start].count)
    reader, rows = csv.reader(lines[start:], delimiter=separator), []
    try:
        header = [name.strip() for name in next(reader)]
        lower = [name.lower() for name in header]
        for cells in (each for each in reader if "".join(each).strip()):
            cells = [_DECIMAL_COMMA.sub(r"\1.\2", cell.strip()) for cell in cells]
            if not all(isfinite(float(cells[lower.index(name)])) for name in numbers):
                raise ValueError
            rows.append(dict(zip(header, [*cells, *[""] * len(header)], strict=False)))
    except (IndexError, ValueError, csv.Error):
        raise FormatError(f"{path}, line {start + reader.line_num}: not a row of figures") from None
    return rows


def title_of(opponent: str, alone: bool) -> str:
    if alone:
        return "Wins"
    if opponent == EXPLOITABILITY:
        return "Exploitability"
    return "Against its best weights so far" if opponent == "best" else f"Against {opponent}"
