"""A sweep's result as a table, a spreadsheet and a picture."""

import csv
import io
import textwrap
import warnings

from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from kc_env.core import files
from kc_env.core.errors import printable
from kc_eval.reports.spreadsheet import as_text
from kc_eval.reports.tables import TextTable
from kc_training.runs.console import nonessential
from kc_training.sweeps.plan import describe, written
from kc_training.sweeps.results import Setting, Sweep

_MOST_PLOTTED = 50


def write_reports(sweep: Sweep) -> None:
    for name, text in {"results.json": sweep.to_json(), "results.csv": _spreadsheet(sweep)}.items():
        with nonessential(sweep.path / name):
            files.write_whole(sweep.path / name, text)
    picture = sweep.path / "results.png"
    with nonessential(picture), warnings.catch_warnings(), files.replacing(picture) as file:
        warnings.filterwarnings("ignore", "Glyph")
        _plot(sweep).savefig(file, format="png", dpi=120)


def measure(sweep: Sweep) -> str:
    if sweep.game == "solitaire":
        return "win rate"
    return f"share against {printable(sweep.opponent)}" if sweep.opponent else "share"


def table(sweep: Sweep) -> TextTable:
    rows = []
    for setting in sweep.settings:
        values = [printable(written(value)) for value in setting.values.values()]
        mean = "-" if setting.share is None else f"{setting.share:.2%}"
        interval = "-" if setting.low is None else f"{setting.low:.2%} to {setting.high:.2%}"
        rows.append([setting.name, *values, mean, interval, _status(setting)])
    first = sweep.settings[0]
    header = ["Setting", *map(printable, first.values), "Mean", "95% interval", "Training"]
    seeds = f"{len(first.trials)} seeds" if len(first.trials) > 1 else "one seed"
    note = f"The {measure(sweep)}, over {seeds} with {sweep.deals:,} deals each."
    return TextTable("Setting", header, rows, note)


def _status(setting: Setting) -> str:
    return f"stopped at {setting.budget:.0%}" if setting.status == "stopped" else setting.status


def _spreadsheet(sweep: Sweep) -> str:
    text, keys = io.StringIO(), sweep.settings[0].values
    columns = ("share", "low", "high", "status", "budget")
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(["setting", *map(as_text, keys), *columns, "seeds", "format", "version"])
    for setting in sweep.settings:
        values = (as_text(written(value)) for value in setting.values.values())
        figures = (getattr(setting, column) for column in columns)
        writer.writerow(
            [setting.name, *values, *figures, len(setting.trials), sweep.FORMAT, sweep.VERSION]
        )
    return text.getvalue()


def _plot(sweep: Sweep) -> Figure:
    """A row for each setting: its mean, the interval, and a mark for each seed."""
    settings = sweep.settings[:_MOST_PLOTTED]
    labels = [
        textwrap.wrap(printable(f"{s.name}: {describe(s.values)}"), 64, max_lines=4)
        for s in settings
    ]
    height = 1.2 + (0.2 + 0.16 * max(map(len, labels))) * len(settings)
    figure = Figure(figsize=(11, height), layout="constrained")
    axes = figure.add_subplot()
    for row, setting in enumerate(settings):
        colour = "C0" if setting.status == "finished" else "0.55"
        if setting.share is not None:
            shares = [trial.share or 0.0 for trial in setting.trials]
            axes.plot(shares, [row] * len(shares), "|", color=colour, markersize=9)
            axes.plot(setting.share, row, "o", color=colour)
        if setting.low is not None and setting.high is not None:
            axes.hlines(row, setting.low, setting.high, color=colour, linewidth=5, alpha=0.3)
        if setting.status != "finished":
            beside = axes.get_yaxis_transform()
            axes.text(1.01, row, _status(setting), transform=beside, color=colour, va="center")
    axes.set_yticks(range(len(settings)), map("\n".join, labels), parse_math=False)
    axes.set_ylim(len(settings) - 0.5, -0.5)
    axes.set_xlabel(f"{measure(sweep)}: mean, 95% interval and seeds", parse_math=False)
    if len(sweep.settings) > len(settings):
        axes.set_title(f"the best {len(settings)} of {len(sweep.settings)} settings")
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.grid(axis="x", alpha=0.3)
    axes.spines[["top", "right"]].set_visible(False)
    return figure
