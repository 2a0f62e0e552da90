"""Means of bounded scores, with 95% intervals."""

from __future__ import annotations

from dataclasses import dataclass
from math import sqrt

import numpy as np

from kc_env.jit import Array

Z = 1.959963984540054


@dataclass(frozen=True)
class Estimate:
    """A measured value and its 95% interval."""

    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Moments:
    """A sample of whole numbers, in sums that add up exactly however the sample was split."""

    count: int = 0
    total: int = 0
    squares: int = 0

    @classmethod
    def of(cls, sample: Array) -> Moments:
        sample = sample.astype(np.int64)
        return cls(len(sample), int(sample.sum()), int(sample @ sample))

    def __add__(self, other: Moments) -> Moments:
        return Moments(
            self.count + other.count, self.total + other.total, self.squares + other.squares
        )

    def estimate(self, unit: int, least: float = 0.0) -> Estimate:
        """The mean of the sample over `unit`, for scores that then lie between `least` and 1."""
        mean = self.total / (self.count * unit)
        variance = (self.count * self.squares - self.total**2) / (self.count * unit) ** 2
        return Estimate(
            mean,
            max(least, mean - _reach(mean - least, variance, self.count)),
            min(1.0, mean + _reach(1 - mean, variance, self.count)),
        )


def _reach(room: float, variance: float, count: int) -> float:
    """How far the interval reaches from the mean towards a bound that is `room` away.

    This is Wilson's score interval, widened from coin flips to any bounded score. A candidate
    mean is judged by the variance that the sample would have if enough of its weight were moved
    to the bound to give it that mean. So a sample without spread still gets an honest width.
    """
    if room <= 0:
        return 0.0
    a, b, c = (count + Z**2) * room**2, Z**2 * (variance - room**2), Z**2 * variance
    return room * (sqrt(b * b + 4 * a * c) - b) / (2 * a)
