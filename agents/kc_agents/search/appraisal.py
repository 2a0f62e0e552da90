"""A search's estimates for the moves that it was asked about.

Each game has a module `kc_agents.search.<game>.search` with `DEFAULT_COUNT` and
`appraise(policy, views, choices, count, pasts, only_best) -> Appraisal`. Its work is roughly
proportional to `count`, and its answer for a view does not depend on the rest of the batch.
"""

from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

from kc_env.core.position import Move
from kc_env.kernels.jit import Array

Pasts: TypeAlias = Sequence[Sequence[Move] | None]
"""For each view, the moves that led to it. It is empty if no view's are known."""

MIN_CHANCE = 0.001
"""An estimate stays this far from 0 and 1, which are reserved for certain results."""


class Appraisal(NamedTuple):
    """Three numbers for each move of a `Choices`."""

    chances: Array
    """The chance to win after the move, with a k-way draw counted as 1/k.

    In a match it is the chance to win the match, if the policy `plays_for_match`."""
    noise: Array
    """The standard error of the gap between this chance and that of the view's best move."""
    scores: Array
    """What the moves are ranked by: the chances, with ties broken."""


def clip_estimates(chances: Array) -> Array:
    """Keep estimates away from 0 and 1, so that they are not mistaken for certain results."""
    return chances.clip(MIN_CHANCE, 1 - MIN_CHANCE)
