"""The `medium` player: the trained network, which sometimes makes the heuristic's move instead."""

import numpy as np

from kc_agents.policy.choices import losing_ways_out
from kc_env.core.agent import BatchAgent
from kc_env.core.arrays import valid_batch
from kc_env.kernels.jit import Array

MEDIUM_LAPSES = 0.25
_GRADES = 2**16


class Blend(BatchAgent):
    """Makes the weak agent's move a fraction `lapses` of the time, and else the strong one's."""

    _is_quick = True

    def __init__(self, strong: BatchAgent, weak: BatchAgent, lapses: float, name: str) -> None:
        self.strong, self.weak, self.lapses = strong, weak, lapses
        self.name, self.game = name, strong.game
        self.plays_small_games = strong.plays_small_games

    @property
    def plays_for_match(self) -> bool:
        return bool(getattr(self.strong, "plays_for_match", False))

    def choose_batch(self, views: Array, seeds: Array) -> Array:
        views, seeds = valid_batch(self.game, views, seeds)
        # The low bits decide, since agents that play by chance draw on the high ones.
        is_lapse = (seeds % _GRADES < self.lapses * _GRADES) & ~losing_ways_out(views)
        moves = np.empty(len(views), np.int64)
        for agent, its in ((self.weak, is_lapse), (self.strong, ~is_lapse)):
            if its.any():
                moves[its] = agent.choose_batch(views[its], seeds[its])
        return moves
