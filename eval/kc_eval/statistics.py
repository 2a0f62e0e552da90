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
        """The mean of the sample over `unit`, for scores that then lie between `least` and 1.

        The interval is Agresti and Coull's, widened from coin flips to any bounded score: the
        normal one, after Z²/2 imagined scores are added at each bound. Without them, a short or
        lopsided sample would have no spread, and claim a certainty that it has not earned.
        """
        value, imagined = self.total / (self.count * unit), Z**2 / 2
        count = self.count + 2 * imagined
        centre = (self.total / unit + imagined * (least + 1)) / count
        variance = (self.squares / unit**2 + imagined * (least**2 + 1)) / count - centre**2
        reach = Z * sqrt(variance / count)
        low, high = min(centre - reach, value), max(centre + reach, value)  # despite rounding
        return Estimate(value, max(low, float(least)), min(high, 1.0))
