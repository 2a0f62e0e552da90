"""The report's plots, as SVG. They use no pyplot, so they need no display and keep no state."""

import io
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import TwoSlopeNorm
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import EngFormatter, PercentFormatter

from kc_eval.reports.curves import EXPLOITABILITY, Point
from kc_eval.reports.tables import label, ranking
from kc_eval.results import Evaluation, Tournament
from kc_eval.statistics import Estimate

_LONGEST_LABEL = 36
_COLOURS, _DASHES = 10, ("-", "--", ":", "-.")
STYLE: dict[Any, Any] = {
    "text.parse_math": False,  # names stay text
    "text.usetex": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "kc",
    "pdf.fonttype": 42,  # publishers refuse Type 3 fonts
}
_EXPLOITED, _NEAR_EVEN = (0.5, 0.502, 0.505, 0.51, 0.52, 0.55, 0.6, 0.7, 1), 0.002


@contextmanager
def _axes(svg: io.StringIO, width: float, height: float) -> Iterator[Axes]:
    with warnings.catch_warnings(), mpl.rc_context(STYLE):
        warnings.filterwarnings("ignore", "Glyph")  # the browser draws the text, in its own fonts
        figure = Figure(figsize=(width, height), layout="constrained")
        yield figure.add_subplot()
        figure.savefig(svg, format="svg", metadata=dict.fromkeys(("Date", "Creator", "Type")))


def _short(name: str) -> str:
    """The end of a long name, which is where runs differ."""
    return name if len(name) <= _LONGEST_LABEL else f"…{name[1 - _LONGEST_LABEL :]}"


def heat_map(result: Tournament) -> str:
    order = ranking(result)
    names = [_short(label(result.agents[place])) for place in order]
    cells = [[result.table[row][column] for column in order] for row in order]
    shares = np.array([[cell.value if cell else np.nan for cell in row] for row in cells])
    even = 1 / max(result.rules.seats, 2)
    reach = max(np.nanmax(np.abs(shares - even)), 0.01)
    colours = TwoSlopeNorm(even, max(even - reach, 0), min(even + reach, 1))
    side, margin = 0.55 * len(order) + 1.2, 0.075 * max(map(len, names))
    with _axes(svg := io.StringIO(), side + margin + 1.2, side + 0.7 * margin) as axes:
        mesh = axes.pcolormesh(shares, cmap="RdBu", norm=colours, edgecolors="white")
        for (row, column), share in np.ndenumerate(shares):
            if row != column:
                ink = "white" if abs(colours(share) - 0.5) > 0.3 else "black"
                text = f"{100 * share:.1f}"
                axes.text(column + 0.5, row + 0.5, text, color=ink, ha="center", va="center")
        middles = np.arange(len(order)) + 0.5
        axes.set_xticks(middles, names, rotation=40, ha="right", rotation_mode="anchor")
        axes.set_yticks(middles, names)
        axes.invert_yaxis()
        axes.spines[:].set_visible(False)
        axes.figure.colorbar(mesh, format=PercentFormatter(1), label="the row's share")
    return svg.getvalue()


def ratings(result: Tournament) -> str:
    named = {label(result.agents[place]): result.ratings[place] for place in ranking(result)}
    with _axes(svg := io.StringIO(), 7, 0.9 + 0.35 * len(named)) as axes:
        _intervals(axes, named)
        axes.set_xlabel("rating")
    return svg.getvalue()


def shares(result: Evaluation) -> str:
    share = Estimate(result.share, result.low, result.high)
    if result.game == "cross":
        named = {"all seats": share} | {f"seat {n}": seat for n, seat in enumerate(result.seats)}
    else:
        named = {"all deals": share}
        named |= {"winnable deals": result.winnable_won} if result.winnable_won else {}
    with _axes(svg := io.StringIO(), 7, 0.9 + 0.35 * len(named)) as axes:
        _intervals(axes, named)
        axes.xaxis.set_major_formatter(PercentFormatter(1))
        measure = "share of matches" if result.match else "share"
        axes.set_xlabel(measure if result.game == "cross" else "win rate")
    return svg.getvalue()


def _intervals(axes: Axes, named: Mapping[str, Estimate]) -> None:
    for row, estimate in enumerate(named.values()):
        axes.plot([estimate.low, estimate.high], [row, row], "|-", color="C0")
        axes.plot(estimate.value, row, "o", color="C0", markersize=4)
    axes.set_yticks(range(len(named)), [_short(name) for name in named])
    axes.set_ylim(len(named) - 0.5, -0.5)
    axes.grid(axis="x", alpha=0.3)


def learning_curves(title: str, runs: Mapping[str, Sequence[Point]]) -> str:
    with _axes(svg := io.StringIO(), 7, max(3.2, 0.25 * len(runs))) as axes:
        lines = plot_curves(axes, title, runs)
        names = map(_short, lines)
        axes.figure.legend(lines.values(), names, loc="outside right upper", frameon=False)
    return svg.getvalue()


def plot_curves(
    axes: Axes, title: str, curves: Mapping[str, Sequence[Point]], markers: bool = True
) -> dict[str, Line2D]:
    """A line with its 95% band for each curve. A run's own picture is drawn by this too.

    A curve without points still uses up a colour, so each curve has the same one in every panel.
    """
    lines = {}
    for place, (name, points) in enumerate(curves.items()):
        if not points:
            continue
        steps, share, low, high = np.transpose(points)
        colour, dashes = f"C{place % _COLOURS}", _DASHES[place // _COLOURS % len(_DASHES)]
        marker = "." if (markers and len(steps) < 60) or len(steps) == 1 else ""
        (lines[name],) = axes.plot(steps, share, dashes, color=colour, marker=marker, clip_on=False)
        if len(steps) > 1:
            axes.fill_between(steps, low, high, color=colour, alpha=0.2, linewidth=0)
        else:
            axes.vlines(steps, low, high, color=colour, alpha=0.2, linewidth=6)
    axes.set_title(title, parse_math=False)
    axes.set(xlabel="steps", ylabel="share", xlim=(0, None))
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.grid(alpha=0.3)
    if title.lower().startswith(EXPLOITABILITY):
        scale_for_exploitability(axes)
    return lines


def scale_for_exploitability(axes: Axes) -> None:
    """Make the y axis logarithmic in the distance from 50%, which is an equilibrium's share."""
    scale = (lambda y: np.arcsinh((y - 0.5) / _NEAR_EVEN), lambda y: 0.5 + _NEAR_EVEN * np.sinh(y))
    axes.set_yscale("function", functions=scale)
    axes.set_yticks(_EXPLOITED, [f"{100 * share:g}%" for share in _EXPLOITED])
    axes.set(ylim=(0.5, 1), ylabel="a best response's share")
