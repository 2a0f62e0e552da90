"""Learning curves, from the evaluations that a run made while it trained."""

import csv
from collections import defaultdict
from collections.abc import Iterable, Mapping
from math import isfinite
from pathlib import Path
from typing import Any, TypeAlias

from kc_agents.loading.names import weights_file
from kc_agents.loading.paths import RUN_WEIGHTS
from kc_env.core import files
from kc_env.core.errors import FormatError
from kc_eval.results import Entrant

MAX_BYTES = 20_000_000
_NUMBERS = ("steps", "share", "low", "high")
_COLUMNS = ("opponent", "players", *_NUMBERS)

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
    """Read the file as it was written, or as a spreadsheet has saved it since."""
    lines = files.read_text(path, MAX_BYTES).split("\n")
    start = next((n for n, line in enumerate(lines) if _is_header(line)), None)
    if start is None:
        raise FormatError(f"{path} lacks the columns {', '.join(_COLUMNS)}")
    try:
        separator = csv.Sniffer().sniff(lines[start], delimiters=",;\t").delimiter
    except csv.Error:
        raise FormatError(
            f"{path} parts its columns by neither commas, semicolons nor tabs"
        ) from None
    reader = csv.reader(lines[start:], delimiter=separator)
    try:
        header = [name.strip().lower() for name in next(reader)]
        rows = ([cell.strip() for cell in cells] for cells in reader)
        return curves_of(dict(zip(header, row, strict=False)) for row in rows if any(row))
    except (KeyError, ValueError, csv.Error):
        raise FormatError(f"{path}, line {start + reader.line_num}: not a row of figures") from None


def curves_of(evaluations: Iterable[Mapping[str, Any]]) -> Curves:
    curves: Curves = defaultdict(list)
    for row in evaluations:
        point = tuple(_number(str(row[column])) for column in _NUMBERS)
        curves[row["opponent"], str(row["players"])].append(point)
    return {key: sorted(points) for key, points in curves.items()}


def title_of(opponent: str, alone: bool) -> str:
    if alone:
        return "Wins"
    return "Against its best weights so far" if opponent == "best" else f"Against {opponent}"


def _is_header(line: str) -> bool:
    return all(column in line.lower() for column in _COLUMNS)


def _number(text: str) -> float:
    number = float(text.replace(",", "."))  # where semicolons part cells, commas part decimals
    if not isfinite(number):
        raise ValueError(text)
    return number
