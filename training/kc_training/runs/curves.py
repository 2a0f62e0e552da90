"""The learning-curve picture of a run."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from kc_env.core import files
from kc_eval.reports.curves import Point, curves_of, title_of
from kc_eval.reports.plots import plot_curves


def draw_curves(path: Path, evaluations: Iterable[Mapping[str, Any]]) -> None:
    """One panel for each opponent, with a line for each table size."""
    opponents: dict[str, dict[str, list[Point]]] = defaultdict(dict)
    for (opponent, players), points in curves_of(evaluations).items():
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
