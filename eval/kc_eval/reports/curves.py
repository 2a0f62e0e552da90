"""Learning curves, from the evaluations that a run made while it trained."""

import csv
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from math import isfinite
from pathlib import Path
from typing import TypeAlias

from kc_agents.loading.names import weights_file
from kc_agents.loading.paths import RUN_WEIGHTS
from kc_env.core import files
from kc_env.core.errors import FormatError, brief
from kc_eval.results import Entrant

MAX_BYTES = 20_000_000
EXPLOITABILITY = "exploitability"
"""In the place of an opponent, for the rows whose share is an exact best response's."""
_NUMBERS = ("steps", "share", "low", "high")
_COLUMNS = ("opponent", "players", *_NUMBERS)
_DECIMAL = re.compile(r"-?\d+([.,])\d+(?:[eE][-+]?\d+)?(?:\s?%)?")
_IN_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}([.,'’\s])\d{3}(?:\1\d{3})*")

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
    names = ({cell.strip('" ') for cell in re.split("[,;\t]", line.lower())} for line in lines)
    headers = (number for number, found in enumerate(names) if found.issuperset(columns))
    if (start := next(headers, None)) is None:
        raise FormatError(f"{path} lacks the columns {', '.join(columns)}")
    separator = max(",;\t", key=lines[start].count)
    reader = csv.reader(lines[start:], delimiter=separator)
    try:
        header = [name.strip() for name in next(reader)]
        table = [(start + reader.line_num, [*map(str.strip, cells)]) for cells in reader]
    except csv.Error as error:
        raise FormatError(f"{path}, line {start + reader.line_num}: {error}") from None
    lower, rows = [name.lower() for name in header], []
    if lacking := [name for name in columns if name not in lower]:
        raise FormatError(f"{path} lacks the column {lacking[0]}")
    mark = _decimal_mark(cell for _, cells in table for cell in cells)
    for line, cells in table:
        if any(cells):
            cells = [_plain(cell, mark) for cell in cells] + [""] * len(header)
            for place in map(lower.index, numbers):
                if (number := _number(cells[place])) is None:
                    cause = f"{header[place]} must be a number, not {brief(cells[place])}"
                    raise FormatError(f"{path}, line {line}: {cause}")
                cells[place] = number
            rows.append(dict(zip(header, cells, strict=False)))
    return rows


def _decimal_mark(cells: Iterable[str]) -> str:
    """The mark of the numbers that can be read only one way. It tells what 1,500 means."""
    numbers = (_DECIMAL.fullmatch(cell) for cell in cells if not _IN_THOUSANDS.fullmatch(cell))
    marks = Counter(number[1] for number in numbers if number)
    return max(".,", key=marks.__getitem__)


def _plain(cell: str, decimal_mark: str) -> str:
    """A number that a spreadsheet has formatted, as Python writes it. Other text is unchanged."""
    grouped = _IN_THOUSANDS.fullmatch(cell)
    if grouped and cell.count(decimal_mark) != 1:
        return cell.replace(grouped[1], "")
    return cell.replace(",", ".") if _DECIMAL.fullmatch(cell) else cell


def _number(cell: str) -> str | None:
    """The cell, with a percentage as a fraction, or None if it is not a finite number."""
    with suppress(ValueError):
        if isfinite(value := float(cell.removesuffix("%"))):
            return f"{value / 100:.15g}" if cell.endswith("%") else cell
    return None


def title_of(opponent: str, alone: bool) -> str:
    if alone:
        return "Wins"
    if opponent == EXPLOITABILITY:
        return "Exploitability"
    return "Against its best weights so far" if opponent == "best" else f"Against {opponent}"
