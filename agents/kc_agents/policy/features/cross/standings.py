"""What a network is told of a match between two games, to judge who will win it.

Backgammon programs keep a match equity table for this. With four players a table would be too
large, so a small layer corrects a rule of thumb. It belongs to version 2 of the features.
"""

from typing import NamedTuple

import numpy as np

from kc_env.cross.rules import MAX_SEATS
from kc_env.cross.scoring import carry_scores, winners
from kc_env.kernels.jit import Array, kernel

_ROOMS = np.array([2, 4, 7, 11, 16])
SIZE = 17 + 2 * len(_ROOMS)
_ABSENT = -1e4  # the logit of a seat that the table lacks


class Standings(NamedTuple):
    """A row for each seat of the game about to be dealt, and a first guess at its logit."""

    rows: Array
    guesses: Array


def describe(states: Array) -> Standings:
    """The standings with which these games of a match begin."""
    seats, players = np.arange(MAX_SEATS), states["players"][:, None]
    is_seated = seats < players
    totals = states["scores"].astype(np.float32)
    rooms = np.maximum(states["target"][:, None] - totals, 0)

    others = np.where(is_seated[:, None] & (seats[:, None] != seats), totals[:, None], np.nan)
    best_other, worst_other = np.nanmin(others, axis=2), np.nanmax(others, axis=2)
    next_seat = np.take_along_axis(totals, (seats + 1) % players, axis=1)
    other_rooms = np.maximum(states["target"][:, None] - worst_other, 0)
    # A lead is worth less the longer the match still has to run.
    spread = 1.5 * np.sqrt(np.minimum(rooms, other_rooms) + 6)
    leads = [best_other, worst_other, np.nanmean(others, axis=2), next_seat]
    columns = [
        *(np.clip((other - totals) / spread, -4, 4) for other in leads),
        totals < best_other,
        totals == best_other,
        *(5 / (room + 5) for room in (rooms, other_rooms)),
        *(np.minimum(room, 75) / 25 for room in (rooms, other_rooms)),
        *(room >= level for room in (rooms, other_rooms) for level in _ROOMS),
        *(seats == seat for seat in seats),
        *(players == size for size in range(2, MAX_SEATS + 1)),
    ]
    rows = np.stack(np.broadcast_arrays(*columns), axis=2, dtype=np.float32)
    return Standings(rows, np.where(is_seated, -totals / spread, _ABSENT).astype(np.float32))


@kernel
def score_games(states: Array, won: Array) -> None:
    """Write who has won each match, if anyone, and carry the scores over to its next game."""
    for i in range(len(states)):
        won[i] = winners(states[i])
        carry_scores(states[i])
