"""Checks on a match's target and totals."""

from collections.abc import Sequence

import numpy as np

from kc_env.core.errors import OptionError, brief
from kc_env.core.options import whole_number

TARGET, MAX_TARGET = 25, 1000
MAX_SCORE = 10_000  # ties for lowest can carry a total past the target


def valid_target(target: object) -> int:
    return whole_number("a match's target", target, 1, MAX_TARGET)


def leader(totals: Sequence[int], target: int) -> int | None:
    """The place of the lowest total, once any has reached the target. A tie for lowest plays on."""
    if max(totals) < target or totals.count(min(totals)) > 1:
        return None
    return totals.index(min(totals))


def valid_scores(scores: object, players: int, target: int) -> tuple[int, ...]:
    """The totals, by seat, of a match that still has a game to play."""
    listed = scores.tolist() if isinstance(scores, np.ndarray) else scores
    if not isinstance(listed, list | tuple) or len(listed) != players:
        raise OptionError(
            f"scores must hold a total for each of {players} seats, not {brief(scores)}"
        )
    totals = tuple(whole_number("a score", score, 0, MAX_SCORE) for score in listed)
    if leader(totals, target) is not None:
        raise OptionError(f"a score of {max(totals)} has already ended a match to {target}")
    return totals
