"""What the exact search proves of the moves in a two-player ending."""

from typing import NamedTuple

import numpy as np

from kc_agents.policy.choices import Choices
from kc_agents.search.cross.ending import UNSOLVED, is_ending, solve
from kc_agents.search.cross.hidden import any_states
from kc_agents.search.cross.playouts import play, shares
from kc_env.kernels.jit import Array

NODES_PER_COUNT = 2000


class Proofs(NamedTuple):
    """Shares under best play, or `UNSOLVED`."""

    of_moves: Array
    of_views: Array


def is_solvable(views: Array) -> Array:
    """The endings of single games. In a match the points count, and the solver knows only wins."""
    found: Array = is_ending(views) & (views["target"] == 0)
    return found


def prove(views: Array, choices: Choices, logits: Array, count: int, only_best: bool) -> Proofs:
    """Solve the views that can be and then, where that works, their moves from the likeliest down.

    With `only_best`, a view's other moves are left once one is proved to win.
    """
    owners, nodes = choices.owners, count * NODES_PER_COUNT
    of_views, solvable = np.full(len(views), UNSOLVED), is_solvable(views)
    if not solvable.any():
        return Proofs(of_views[owners], of_views)
    states = any_states(views)
    of_views[solvable] = solve(states[solvable], nodes)
    of_moves = np.where(of_views[owners] == 0, 0, UNSOLVED)  # every move of a lost ending loses

    by_logit, is_open = np.lexsort((-logits, owners)), of_views > 0
    for place in range(choices.counts.max()):
        asked = np.flatnonzero(is_open & (place < choices.counts))
        if not len(asked):
            break
        moves = by_logit[choices.starts[asked] + place]
        of_moves[moves] = _solve_moves(states[asked], choices.moves[moves], nodes)
        if only_best:
            is_open[asked] = of_moves[moves] != 1
    return Proofs(of_moves, of_views)


def _solve_moves(states: Array, moves: Array, nodes: int) -> Array:
    """The mover's share after a move in each state, or `UNSOLVED`."""
    seats, values = states["turn"].copy(), np.empty(len(states))
    is_over = play(states, np.arange(len(states)), moves)["ending"] != 0
    values[is_over] = shares(states[is_over], seats[is_over])
    values[~is_over] = solve(states[~is_over], nodes)
    is_opponents = ~is_over & (states["turn"] != seats) & (values != UNSOLVED)
    return np.where(is_opponents, 1 - values, values)
