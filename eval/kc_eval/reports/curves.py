"""Learning curves, from the evaluations that a run made while it trained."""

import csv
from collections import defaultdict
from math import isfinite
from pathlib import Path
from typing import TypeAlias

from kc_agents.loading import RUN_WEIGHTS, weights_file
from kc_env import files
from kc_env.errors import FormatError
from kc_eval.results import Entrant

MAX_BYTES = 20_000_000
_NUMBERS = ("steps", "share", "low", "high")
_COLUMNS = ("opponent", "players", *_NUMBERS)

Curves: TypeAlias = dict[tuple[str, str], list[tuple[float, ...]]]
"""By opponent and number of players: steps, share, low and high, in order of steps."""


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
    reader = csv.reader(lines[start:], delimiter=max(",;\t", key=lines[start].count))
    curves: Curves = defaultdict(list)
    try:
        header = [name.strip().lower() for name in next(reader)]
        for cells in reader:
            if any(cell.strip() for cell in cells):
                row = dict(zip(header, map(str.strip, cells), strict=False))
                point = tuple(_number(row[column]) for column in _NUMBERS)
                curves[row["opponent"], row["players"]].append(point)
    except (KeyError, ValueError, csv.Error):
        raise FormatError(f"{path}, line {start + reader.line_num}: not a row of figures") from None
    return {key: sorted(points) for key, points in curves.items()}


def _is_header(line: str) -> bool:
    return all(column in line.lower() for column in _COLUMNS)


def _number(text: str) -> float:
    number = float(text.replace(",", "."))  # where semicolons part cells, commas part decimals
    if not isfinite(number):
        raise ValueError(text)
    return number
