"""Corrections that bring the search's chances into line with what then happens."""

import numpy as np

from kc_agents.policy.agent import PolicyAgent
from kc_agents.search.appraisal import doubted
from kc_env.kernels.jit import Array

# A lead is kept more often than the look-ahead says. These are factors on its log-odds for 2, 3 and
# 4 players, by the network's features and by whether the chance is for a match. Each was fitted to
# the shipped network with those features, on seed 1 of eval/benchmarks/calibration.py.
_SHARPNESS = {
    ("features-v1", False): (1.27, 1.2, 1.11),
}
_UNFITTED = (1.0, 1.0, 1.0)


def sharpness(policy: PolicyAgent, for_match: bool, players: Array) -> Array:
    factors = _SHARPNESS.get((policy.network.encoding, for_match), _UNFITTED)
    return np.take(factors, players - 2)


def sharpen(chances: Array, players: Array, factors: Array) -> Array:
    """Stretch the estimates' log-odds away from those of an even share, which keeps their order."""
    opponents = players - 1.0
    wins, losses = (opponents * chances) ** factors, opponents * (1 - chances) ** factors
    return doubted(wins / (wins + losses))
