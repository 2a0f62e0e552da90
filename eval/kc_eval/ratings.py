"""Bradley-Terry ratings, with intervals from a bootstrap over deals."""

from collections.abc import Sequence
from math import log

import numpy as np

from kc_env.kernels.jit import Array
from kc_eval.statistics import Estimate

ELO = 400 / log(10)
RESAMPLES = 2000
_PRIOR = 0.5  # wins, and losses, added to every pairing, so that a clean sweep has a finite rating


def rate(
    pairs: Sequence[tuple[int, int]], scores: Array, sizes: Array, opponents: int, seed: int
) -> tuple[tuple[Estimate, ...], float]:
    """Each agent's rating, and the widest gap between a share and the ratings' prediction of it.

    The first of each pair met `opponents` copies of the second. `scores[pairing, group]` sums
    its shares of the `sizes[group]` deals in a group. The model gives every seat a share in
    proportion to its strength, which for two seats is Bradley and Terry's.
    """
    design = np.zeros((len(pairs), np.max(pairs) + 1))
    for pairing, pair in enumerate(pairs):
        design[pairing, list(pair)] = 1, -1
    # Rubin's Bayesian bootstrap. All pairings share their deals, so they share the weights, too.
    random = np.random.default_rng(seed)
    weights = random.exponential(size=(RESAMPLES + 1, len(sizes)))
    prior = random.gamma(_PRIOR, size=(2, RESAMPLES + 1, len(pairs)))
    weights[0], prior[:, 0] = 1, _PRIOR  # the first sample is the one that was played
    won = weights @ scores.T + prior[0]
    played = (weights @ sizes)[:, None] + prior.sum(axis=0)
    strengths = _fit(design, won, played, opponents)
    shares = scores.sum(axis=1) / sizes.sum()
    misfit = np.abs(shares - _predict(design, strengths[0], opponents)).max()
    low, high = np.quantile(strengths, [0.025, 0.975], axis=0)
    ratings = ELO * np.stack([strengths[0], low, high], axis=1)
    return tuple(Estimate(*rating) for rating in ratings.tolist()), float(misfit)


def _predict(design: Array, strengths: Array, opponents: int) -> Array:
    shares: Array = 1 / (1 + opponents * np.exp(-strengths @ design.T))
    return shares


def _fit(design: Array, won: Array, played: Array, opponents: int) -> Array:
    """Each sample's log strengths of greatest likelihood, with a mean of 0, by Newton's method."""
    samples, agents = len(won), design.shape[1]
    first, second = design.argmax(axis=1), design.argmin(axis=1)
    strengths, links = np.zeros((samples, agents)), np.zeros((samples, agents, agents))
    for _ in range(200):
        shares = _predict(design, strengths, opponents)
        links[:, first, second] = played * shares * (1 - shares)
        both = links + links.mT
        # Only differences count, so the curvature is singular; adding 1 pins the mean.
        curvature = np.eye(agents) * both.sum(axis=2, keepdims=True) - both + 1
        slope = (won - played * shares) @ design
        step = np.linalg.solve(curvature, slope[..., None])[..., 0]
        longest = np.abs(step).max(axis=1, keepdims=True)
        strengths += step / np.maximum(longest, 1)
        if longest.max() < 1e-7:
            break
    return strengths
