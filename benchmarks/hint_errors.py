"""How far the chances that hints showed were from the results, as rows of a table.

The *luck* of a draw is the network's chance after it, less the mean of that over the cards that
could have come. Its expectation is zero whatever the network says, so the part of the results that
it explains can be taken out. That keeps their mean, and narrows its interval.
"""

from typing import NamedTuple

import numpy as np

from harness import BINS, bin_of, table
from kc_env.kernels.jit import Array

FULL_BIN = 500
HEADER = ["Games", "Hints", "Mean shown", "Won minus shown", "Full bins", "Worst of them"]
HINT = np.dtype(
    [
        ("deal", int),
        ("game", int),
        ("shown", float),
        ("won", float),
        ("luck", float),  # of the draws after the hint
        ("counts", bool),  # if not, the hint is there for its luck alone
    ]
)


class Mean(NamedTuple):
    value: float
    margin: float
    """Of the 95% interval."""

    def __str__(self) -> str:
        return f"{100 * self.value:+.1f} ± {100 * self.margin:.1f}"


def mean_without_luck(values: Array, luck: Array, deals: Array, weights: Array | int = 1) -> Mean:
    """The entries of one deal need not be independent. Luck is weighed by least squares."""
    weights = np.broadcast_to(weights, len(values))
    values = weights * values
    gaps = values - weights * values.sum() / weights.sum()
    gaps, by_deal = np.bincount(deals, gaps), np.bincount(deals, luck)
    values = values - luck * (gaps @ by_deal) / (by_deal @ by_deal or 1)
    mean = values.sum() / weights.sum()
    spread = np.linalg.norm(np.bincount(deals, values - weights * mean)) / weights.sum()
    return Mean(float(mean), float(1.96 * spread))


def error(hints: Array) -> Mean:
    misses = hints["won"] - hints["shown"]
    return mean_without_luck(misses, hints["luck"], hints["deal"], hints["counts"])


def games_in(hints: Array) -> int:
    return len(np.unique(hints["game"][hints["counts"]]))


def summary(hints: Array, with_bins: bool) -> list[object]:
    """A row under `HEADER`. A probability bin is full if it has hints from `FULL_BIN` games."""
    bins = {
        f"{100 * n // BINS} to {100 * (n + 1) // BINS}": its
        for n in range(BINS)
        if games_in(its := hints[bin_of(hints["shown"]) == n]) > 1
    }
    if with_bins:
        rows = ([span, games_in(its), error(its)] for span, its in bins.items())
        table(["Shown, %", "Games", "Won minus shown"], rows)
    full = {span: error(its) for span, its in bins.items() if games_in(its) >= FULL_BIN}
    worst = max(full, key=lambda span: abs(full[span].value), default=None)
    shown = hints["shown"][hints["counts"]]
    return [
        f"{games_in(hints):,}",
        f"{len(shown):,}",
        f"{100 * shown.mean():.1f}",
        error(hints),
        len(full),
        f"{full[worst]} at {worst}" if worst else "",
    ]
