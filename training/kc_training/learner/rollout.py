"""A rollout of steps in which any seat may be the one that moves, and its advantages."""

from dataclasses import dataclass, field

import torch
from torch import Tensor

from kc_training.learner.decisions import Decisions
from kc_training.learner.networks import OUTCOMES
from kc_training.learner.standings import MatchGames


@dataclass
class RolloutStep:
    """One move in each of many games. It is also one minibatch: its games are independent."""

    games: Tensor
    seats: Tensor
    """For each of the critic's outputs, the seat that it is for. The mover comes first."""
    decisions: Decisions
    unseen: Tensor
    values: Tensor
    chosen: Tensor
    log_probabilities: Tensor
    results: list[tuple[Tensor, Tensor]] = field(default_factory=list)
    """The games that ended before the next step, with their shares by seat."""
    match_games: MatchGames | None = None
    returns: Tensor = field(init=False)

    @property
    def advantages(self) -> Tensor:
        return self.returns[:, 0] - self.values[:, 0]


def compute_returns(
    steps: list[RolloutStep], last: RolloutStep, games: int, gae_lambda: float
) -> None:
    """Give each step its λ-return: every seat's share of the win, from the mover onwards.

    Carrying all the seats' returns back through every move credits each seat with its own result,
    whoever moved in between. `last` holds the values at which the games were left. A game that it
    lacks keeps the value of its latest step.
    """
    ahead = last.values.new_zeros(games, OUTCOMES)
    for step in (*steps, last):
        ahead[step.games] = _by_seat(step, step.values)
    for step in reversed(steps):
        for ended, shares in reversed(step.results):
            ahead[ended] = shares
        step.returns = ahead[step.games].gather(1, step.seats)
        ahead[step.games] = _by_seat(step, step.values.lerp(step.returns, gae_lambda))


def _by_seat(step: RolloutStep, from_mover: Tensor) -> Tensor:
    return torch.empty_like(from_mover).scatter_(1, step.seats, from_mover)
