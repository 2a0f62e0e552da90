"""What a search makes of the moves that it was asked about.

Each game has a module `kc_agents.search.<game>.search` with `DEFAULT_COUNT` and
`appraise(policy, views, choices, count) -> Appraisal`. Its work grows about in step with `count`,
and its answer for a view depends on nothing but that view, its choices and the count.
"""

from typing import NamedTuple

from kc_env.kernels.jit import Array

LEAST_DOUBT = 0.001
"""An estimate stays this far from 0 and 1, which are kept for what is certain."""


class Appraisal(NamedTuple):
    """Three numbers for each move of a `Choices`."""

    chances: Array
    """The chance to win after the move, with a k-way draw counted as 1/k.

    In a match it is the chance to win the match, if the policy `plays_for_match`."""
    noise: Array
    """The standard error of the gap between this chance and that of the view's best move."""
    scores: Array
    """What the moves are ranked by: the chances, with ties broken."""


def doubted(chances: Array) -> Array:
    """Estimates that cannot pass for certainties."""
    return chances.clip(LEAST_DOUBT, 1 - LEAST_DOUBT)
