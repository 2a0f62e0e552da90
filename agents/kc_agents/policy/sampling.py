"""A network that samples its moves, as in `ppo:temperature=1`."""

from typing import Any

import numpy as np

from kc_env.core.agent import BatchAgent
from kc_env.core.arrays import valid_batch
from kc_env.core.histories import Histories
from kc_env.core.position import Move, View
from kc_env.core.rules import Rules
from kc_env.kernels.jit import Array


class Sampler(BatchAgent):
    """Draws each move from the softmax of a network's logits divided by `temperature`.

    `policy` has `move_logits(views)`, with a column for each move code and -inf for the moves that
    it never makes. One that reads the history takes `Histories` instead.
    """

    def __init__(self, policy: Any, temperature: float) -> None:
        self.policy, self.temperature = policy, temperature
        self.name, self.game = f"{policy.name}:temperature={temperature:g}", policy.game
        self.sha256, self.plays_small_games = policy.sha256, policy.plays_small_games

    @property
    def plays_for_match(self) -> bool:
        return bool(getattr(self.policy, "plays_for_match", False))

    @property
    def reads_history(self) -> bool:
        return bool(self.policy.reads_history)

    def check_rules(self, rules: Rules) -> None:
        self.policy.check_rules(rules)

    def probabilities_batch(self, views: Array | Histories) -> Array:
        logits = self.policy.move_logits(views).astype(np.float64)
        with np.errstate(over="ignore"):
            odds: Array = np.exp((logits - logits.max(axis=1, keepdims=True)) / self.temperature)
        odds /= odds.sum(axis=1, keepdims=True)
        return odds

    def choose_batch(self, views: Array, seeds: Array) -> Array:
        views, seeds = valid_batch(self.game, views, seeds)
        return _drawn(self.probabilities_batch(views), seeds)

    def choose_with_history(self, histories: Histories, seeds: Array) -> Array:
        views, seeds = valid_batch(self.game, histories.views, seeds)
        return _drawn(self.probabilities_batch(histories if self.reads_history else views), seeds)

    def probabilities(self, view: View[Any]) -> dict[Move, float]:
        (row,) = self.probabilities_batch(
            Histories.of([view]) if self.reads_history else view.array
        )
        return {move: row[move.code] for move in view.legal_moves()}


class QuickSampler(Sampler):
    """One whose network is quick, and safe to ask from several threads."""

    _is_quick = True


def with_temperature(policy: BatchAgent, temperature: float) -> BatchAgent:
    """At a temperature of 0 a network plays its best move, as it does by itself."""
    if not temperature:
        return policy
    is_quick = vars(type(policy)).get("_is_quick") and not policy.reads_history
    return (QuickSampler if is_quick else Sampler)(policy, temperature)


def _drawn(probabilities: Array, seeds: Array) -> Array:
    """A column of each row."""
    uniform = (seeds >> np.uint64(11)) / 2**53
    totals = probabilities.cumsum(axis=1)
    columns: Array = (totals > uniform[:, None] * totals[:, -1:]).argmax(axis=1)
    return columns
