"""The learning-curve picture of a run."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, PercentFormatter

from kc_env import files


def draw_curves(path: Path, evaluations: Iterable[Mapping[str, Any]]) -> None:
    """One panel for each opponent, with a line and its 95% band for each table size."""
    lines: dict[str, dict[int, list[list[float]]]] = defaultdict(lambda: defaultdict(list))
    for row in evaluations:
        point = [float(row[column]) for column in ("steps", "share", "low", "high")]
        lines[row["opponent"]][int(row["players"])].append(point)
    figure = Figure(figsize=(5 * len(lines), 3.6), layout="constrained")
    panels = figure.subplots(1, len(lines), squeeze=False)[0]
    for axes, (opponent, tables) in zip(panels, lines.items(), strict=True):
        for players, points in tables.items():
            steps, share, low, high = np.transpose(points)
            (line,) = axes.plot(steps, share, marker=".", label=f"{players} players")
            axes.fill_between(steps, low, high, color=line.get_color(), alpha=0.2, linewidth=0)
        alone = list(tables) == [1]
        axes.set_title("games won" if alone else f"share against {opponent}", parse_math=False)
        axes.set_xlabel("steps")
        axes.xaxis.set_major_formatter(EngFormatter(sep=""))
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        axes.grid(alpha=0.3)
        if not alone:
            axes.legend()
    with files.replacing(path) as file:
        figure.savefig(file, format="png", dpi=120)
