"""Statistics across seeds: a group's mean, and tests of the differences between groups."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations
from math import comb, sqrt
from statistics import fmean, stdev, variance
from typing import Any, Self

from kc_eval.reports.curves import Point

_MOST_FOR_ALL_PAIRS = 10
_NO_SPREAD = 1e-12


@dataclass(frozen=True, kw_only=True)
class Group:
    """Runs that differ only by seed."""

    name: str
    values: dict[str, Any]
    """Its value for each setting in which the groups differ."""
    shares: dict[str, float]
    """Each seed's score."""
    share: float | None
    low: float | None
    high: float | None
    runs: tuple[str, ...] = ()
    curve: tuple[Point, ...] = field(default=(), repr=False)
    """The mean and its interval at each of the common steps."""

    @classmethod
    def of(cls, shares: dict[str, float], **others: Any) -> Self:
        share, low, high = mean_and_interval(list(shares.values()))
        return cls(shares=shares, share=share, low=low, high=high, **others)


@dataclass(frozen=True)
class Difference:
    """The mean of the `first` group less that of the `second`, with a two-sided t-test.

    The interval and the p-values are None if the seeds give no estimate of their spread.
    """

    first: str
    second: str
    paired: bool
    """Whether the groups have the same seeds, and are paired by them. If not, it is Welch's."""
    value: float
    low: float | None = None
    high: float | None = None
    p: float | None = None
    adjusted_p: float | None = None
    """By Holm's method, for the number of pairs of groups."""


def mean_and_interval(shares: Sequence[float]) -> tuple[float | None, float | None, float | None]:
    """Student's 95% interval across seeds. One seed shows no spread, so it has none."""
    if len(shares) < 2:
        return shares[0] if shares else None, None, None
    from scipy.special import stdtrit

    mean = fmean(shares)
    margin = float(stdtrit(len(shares) - 1, 0.975)) * stdev(shares) / sqrt(len(shares))
    return mean, max(mean - margin, 0.0), min(mean + margin, 1.0)


def differences(groups: Sequence[Group]) -> tuple[Difference, ...]:
    """Each pair of these groups, or if there are many, the first against each other one."""
    pairs = list(combinations(groups, 2)) if len(groups) <= _MOST_FOR_ALL_PAIRS else []
    found = [_difference(*pair) for pair in pairs or [(groups[0], each) for each in groups[1:]]]
    tested = sorted((each.p, place) for place, each in enumerate(found) if each.p is not None)
    adjusted = 0.0
    for rank, (p, place) in enumerate(tested):
        adjusted = max(adjusted, min(1.0, p * (comb(len(groups), 2) - rank)))
        found[place] = replace(found[place], adjusted_p=adjusted)
    return tuple(found)


def _difference(first: Group, second: Group) -> Difference:
    from scipy import stats

    is_paired = first.shares.keys() == second.shares.keys()
    a, b = ([group.shares[seed] for seed in sorted(group.shares)] for group in (first, second))
    untested = Difference(first.name, second.name, is_paired, fmean(a) - fmean(b))
    samples = [[x - y for x, y in zip(a, b, strict=True)]] if is_paired else [a, b]
    if min(map(len, samples)) < 2 or sum(map(variance, samples)) < _NO_SPREAD**2:
        return untested
    test = stats.ttest_rel(a, b) if is_paired else stats.ttest_ind(a, b, equal_var=False)
    low, high = map(float, test.confidence_interval())
    return replace(untested, low=low, high=high, p=float(test.pvalue))
