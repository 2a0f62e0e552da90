"""Corrections that make estimated chances match the observed win rates."""

import numpy as np

from kc_agents.policy.guide import Guide
from kc_agents.search.appraisal import clip_estimates
from kc_agents.search.cross.ending import is_ending
from kc_env.kernels.jit import Array

# Factors on the look-ahead's log-odds, by the network's features and by whether the chance is for a
# match: for 2, 3 and 4 players, with free and with forced plays. Each was fitted to the shipped
# network's results, as benchmarks/calibration.py does.
_SHARPNESS = {
    ("features-v1", False): [(1.27, 1.2, 1.11)] * 2,
    ("features-v2", False): [(1.16, 1.07, 1.08), (0.92, 0.87, 0.82)],
    ("features-v2", True): [(0.95, 0.96, 0.98)] * 2,
}
# A further factor for three or four players once the stock is gone. The result then hangs on how
# the others reply, and the search is too sure of that.
_WITHOUT_STOCK = {("features-v2", False): 0.67}
# Factors for a network's own chances, which it learned from sampled moves and not from its best.
_OWN_SHARPNESS = {
    ("features-v2", False): [(1.12, 1.08, 1.04), (0.92, 1.12, 1.14)],
    ("features-v2", True): [(0.98, 0.91, 0.92)] * 2,
}
_UNFITTED = [(1.0, 1.0, 1.0)] * 2
# The log-odds by which the expert does better than its policy in a single game, for 2, 3 and 4
# players, from its shares against `ppo`. Under forced plays it does no better.
_EDGES = np.array([0.31, 0.18, 0.1])


def sharpness(
    policy: Guide,
    for_match: bool,
    players: Array,
    searched: bool = True,
    forced: Array | bool = False,
) -> Array:
    fitted = _SHARPNESS if searched else _OWN_SHARPNESS
    table = np.array(fitted.get((policy.encoding, for_match), _UNFITTED))
    factors: Array = table[np.asarray(forced, int), players - 2]
    return factors


def search_sharpness(policy: Guide, views: Array) -> Array:
    """The factor for each view's look-ahead. All the views are of matches, or none is."""
    for_match, players = bool(views["target"].any()), views["players"]
    factors = sharpness(policy, for_match, players, True, views["plays_forced"])
    late = _WITHOUT_STOCK.get((policy.encoding, for_match), 1)
    return np.where((players > 2) & (views["stock"] == 0), late * factors, factors)


def edge(views: Array) -> Array:
    """What looking ahead adds to a seat's log-odds. In an ending, the proofs account for it."""
    has_none = is_ending(views) | (views["target"] > 0) | (views["plays_forced"] > 0)
    return np.where(has_none, 0, _EDGES[views["players"] - 2])


def log_odds(chances: Array) -> Array:
    found: Array = np.log(chances / (1 - chances))
    return found


def shift(chances: Array, gains: Array) -> Array:
    """Add to the log-odds of chances. A certainty stays certain."""
    wins = chances * np.exp(gains)
    shifted: Array = wins / (wins + 1 - chances)
    return shifted


def sharpen(chances: Array, players: Array, factors: Array) -> Array:
    """Stretch the estimates' log-odds away from those of an even share, which keeps their order."""
    opponents = players - 1.0
    wins, losses = (opponents * chances) ** factors, opponents * (1 - chances) ** factors
    return clip_estimates(wins / (wins + losses))
