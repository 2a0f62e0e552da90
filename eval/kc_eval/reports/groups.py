"""Groups of runs as tables and a figure. `kc compare` and `kc sweep` both report through this."""

import io
import textwrap
import warnings
from collections.abc import Mapping, Sequence
from typing import Any

from kc_env.core.errors import printable
from kc_eval.comparing.comparison import Comparison
from kc_eval.comparing.seeds import Difference, Group
from kc_eval.reports.tables import TextTable, written

FIGURE_FORMATS = ("png", "svg", "pdf")
_MOST_PLOTTED, _MOST_CURVES = 50, 10


def describe(values: Mapping[str, Any]) -> str:
    return ", ".join(f"{key}={written(value)}" for key, value in values.items())


def measure(opponent: str | None, is_solitaire: bool) -> str:
    if is_solitaire:
        return "win rate"
    if opponent and opponent.startswith("exploitability"):
        return "share of a best response"
    return f"share against {printable(opponent)}" if opponent else "share"


def groups_table(
    title: str, groups: Sequence[Group], last_column: str, cells: Sequence[str], note: str
) -> TextTable:
    rows = [
        [
            printable(group.name),
            *(printable(written(value)) for value in group.values.values()),
            "-" if group.share is None else f"{group.share:.2%}",
            "-" if group.low is None else f"{group.low:.2%} to {group.high:.2%}",
            cell,
        ]
        for group, cell in zip(groups, cells, strict=True)
    ]
    header = [title, *map(printable, groups[0].values), "Mean", "95% interval", last_column]
    return TextTable(title, header, rows, note)


def differences_tables(differences: Sequence[Difference]) -> list[TextTable]:
    """One table, or none if there is only one group."""
    rows = [
        [
            printable(f"{each.first} - {each.second}"),
            f"{100 * each.value:+.2f}",
            "-" if each.low is None else f"{100 * each.low:+.2f} to {100 * (each.high or 0):+.2f}",
            "paired" if each.paired else "Welch",
            *("-" if p is None else f"{p:.2g}" for p in (each.p, each.adjusted_p)),
        ]
        for each in differences
    ]
    header = ["", "Points", "95% interval", "t-test", "p", "Adjusted p"]
    note = "Groups with the same seeds are paired by seed. Holm's method adjusts p for all pairs."
    return [TextTable("Difference", header, rows, note)] if rows else []


def figure(groups: Sequence[Group], measured: str, form: str, notes: Sequence[str] = ()) -> bytes:
    """The groups' curves, if they have any, above a row for each: its mean, interval and seeds.

    A group that has a note is greyed, with the note beside it.
    """
    import matplotlib as mpl
    from matplotlib.figure import Figure
    from matplotlib.ticker import PercentFormatter

    from kc_eval.reports.plots import STYLE, plot_curves

    shown = groups[:_MOST_PLOTTED]
    texts = (f"{each.name}: {describe(each.values)}".removesuffix(": ") for each in shown)
    labels = [textwrap.wrap(printable(text), 48, max_lines=4) for text in texts]
    curves = {printable(each.name): each.curve for each in shown[:_MOST_CURVES] if each.curve}
    heights = [3.6] * bool(curves) + [0.9 + (0.16 + 0.16 * max(map(len, labels))) * len(shown)]
    with warnings.catch_warnings(), mpl.rc_context(STYLE):
        warnings.filterwarnings("ignore", "Glyph")
        picture = Figure(figsize=(8, sum(heights)), layout="constrained")
        panels = picture.subfigures(len(heights), squeeze=False, height_ratios=heights)[:, 0]
        if curves:
            lines = plot_curves(axes := panels[0].add_subplot(), "", curves, markers=False)
            axes.set_ylabel(measured)
            axes.legend(lines.values(), lines, frameon=False)
        axes = panels[-1].add_subplot()
        for row, group in enumerate(shown):
            note = notes[row] if notes else ""
            colour = "0.55" if note else f"C{row}" if row < len(curves) else "C0"
            seeds = list(group.shares.values())
            axes.plot(seeds, [row] * len(seeds), "|", color=colour, markersize=9)
            if group.share is not None:
                axes.plot(group.share, row, "o", color=colour)
            if group.low is not None and group.high is not None:
                axes.hlines(row, group.low, group.high, color=colour, linewidth=5, alpha=0.3)
            beside = axes.get_yaxis_transform()
            axes.text(1.01, row, note, transform=beside, color=colour, va="center")
        axes.set_yticks(range(len(shown)), map("\n".join, labels))
        axes.set(ylim=(len(shown) - 0.5, -0.5), xlabel=f"{measured}: mean, 95% interval and seeds")
        if len(groups) > len(shown):
            axes.set_title(f"the best {len(shown)} of {len(groups)}")
        axes.xaxis.set_major_formatter(PercentFormatter(1))
        axes.grid(axis="x", alpha=0.3)
        metadata = {"Creator": "kings-corner-rl"}  # by which a later figure may replace this one
        picture.savefig(file := io.BytesIO(), format=form, dpi=150, metadata=metadata)
    return file.getvalue()


def comparison_headline(result: Comparison) -> str:
    runs, groups = sum(len(group.shares) for group in result.groups), len(result.groups)
    return f"{runs} run{'s' * (runs != 1)} in {groups} group{'s' * (groups != 1)}"


def comparison_tables(result: Comparison) -> list[TextTable]:
    seeds = [str(len(group.shares)) for group in result.groups]
    note = f"The {_measured(result)} at step {result.steps:,}, the last that every run has reached."
    table = groups_table("Group", result.groups, "Seeds", seeds, note)
    return [table, *differences_tables(result.differences)]


def comparison_figure(result: Comparison, form: str) -> bytes:
    return figure(result.groups, _measured(result), form)


def _measured(result: Comparison) -> str:
    table = f" with {result.players} players" if (result.players or 0) > 2 else ""
    return measure(result.opponent, result.players == 1) + table
