"""Means of bounded scores, with 95% intervals."""

from __future__ import annotations

from dataclasses import dataclass
from math import sqrt

import numpy as np

from kc_env.kernels.jit import Array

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

    def estimate(self, unit: int, least: int = 0, games: int = 1) -> Estimate:
        """The mean score of a game, from `least` to 1. Each number sums `games` scores in `unit`s.

        The interval is Agresti and Coull's, for as many coin flips as would be this precise.
        """
        value, span = self.total / (self.count * unit * games), 1 - least
        # From here on, scores are scaled to lie between 0 and 1, as a coin's do.
        mean = (value - least) / span
        spread = (self.squares * self.count - self.total**2) / self.count
        spread /= (unit * games * span) ** 2
        low, high = _agresti_coull(mean, _effective_flips(mean, spread, self.count, games))
        low, high = least + span * low, least + span * high
        return Estimate(value, min(low, value), max(high, value))  # despite rounding


def _effective_flips(mean: float, spread: float, count: int, games: int) -> float:
    """How many coin flips give as precise a mean as `count` numbers with this sum of squares.

    A short sample may show no spread, and would get an interval of zero width. So its spread is
    pooled with that of Z² pseudo-observations whose games are independent flips.
    """
    prior = Z**2 * _flip_variance(_adjusted(mean, count))
    spread_of_flips = count * _flip_variance(mean)
    return count * (spread_of_flips + prior) / (spread + prior / games)


def _agresti_coull(mean: float, flips: float) -> tuple[float, float]:
    centre = _adjusted(mean, flips)
    margin = Z * sqrt(_flip_variance(centre) / (flips + Z**2))
    return max(centre - margin, 0.0), min(centre + margin, 1.0)


def _adjusted(mean: float, flips: float) -> float:
    """The mean after Z²/2 heads and as many tails are added."""
    return (mean * flips + Z**2 / 2) / (flips + Z**2)


def _flip_variance(chance: float) -> float:
    return chance * (1 - chance)
