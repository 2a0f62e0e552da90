"""Bradley-Terry ratings, with intervals from a bootstrap over deals."""

from collections.abc import Sequence
from math import log

import numpy as np

from kc_env.jit import Array
from kc_eval.statistics import Estimate

ELO = 400 / log(10)
RESAMPLES = 2000
_IMAGINED = 0.5  # deals won, and deals lost, in every match: a clean sweep gets a finite rating


def rate(
    pairs: Sequence[tuple[int, int]], scores: Array, sizes: Array, rivals: int, seed: int
) -> tuple[tuple[Estimate, ...], float]:
    """Each agent's rating, and the widest gap between a share and the ratings' prediction of it.

    In each match, the first of a pair met `rivals` copies of the second. `scores[match, group]`
    sums its shares of the `sizes[group]` deals in a group. The model gives every seat a share in
    proportion to its strength, which for two seats is Bradley and Terry's.
    """
    design = np.zeros((len(pairs), np.max(pairs) + 1))
    for match, pair in enumerate(pairs):
        design[match, list(pair)] = 1, -1
    # Rubin's Bayesian bootstrap. All matches share their deals, so they share the weights, too.
    random = np.random.default_rng(seed)
    weights = random.exponential(size=(RESAMPLES + 1, len(sizes)))
    imagined = random.gamma(_IMAGINED, size=(2, RESAMPLES + 1, len(pairs)))
    weights[0], imagined[:, 0] = 1, _IMAGINED  # the first sample is the one that was played
    won = weights @ scores.T + imagined[0]
    played = (weights @ sizes)[:, None] + imagined.sum(axis=0)
    strengths = np.array(
        [_fit(design, *sample, rivals) for sample in zip(won, played, strict=True)]
    )
    shares = scores.sum(axis=1) / sizes.sum()
    misfit = np.abs(shares - _predict(design, strengths[0], rivals)).max()
    low, high = np.quantile(strengths, [0.025, 0.975], axis=0)
    ratings = ELO * np.stack([strengths[0], low, high], axis=1)
    return tuple(Estimate(*rating) for rating in ratings.tolist()), float(misfit)


def _predict(design: Array, strengths: Array, rivals: int) -> Array:
    shares: Array = 1 / (1 + rivals * np.exp(-design @ strengths))
    return shares


def _fit(design: Array, won: Array, played: Array, rivals: int) -> Array:
    """The log strengths of greatest likelihood, with a mean of 0, by Newton's method."""
    strengths = np.zeros(design.shape[1])
    for _ in range(200):
        shares = _predict(design, strengths, rivals)
        curvature = (design.T * (played * shares * (1 - shares))) @ design
        # Only differences count, so the matrix is singular; adding 1 pins the mean.
        step = np.linalg.solve(curvature + 1, design.T @ (won - played * shares))
        longest = np.abs(step).max()
        strengths += step / max(longest, 1)
        if longest < 1e-7:
            break
    return strengths
