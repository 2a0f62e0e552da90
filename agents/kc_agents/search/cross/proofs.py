"""What the exact search proves of the moves in a two-player ending."""

from typing import NamedTuple

import numpy as np

from kc_agents.policy.choices import Choices
from kc_agents.policy.guide import Guide
from kc_agents.search.cross.ending import SHARES, UNSOLVED, Payoffs, Solver, is_ending
from kc_agents.search.cross.hidden import any_states
from kc_env.cross.rules import BLOCKED, play
from kc_env.cross.scoring import KING_PENALTY, penalty
from kc_env.kernels.jit import Array, Struct

NODES_PER_COUNT = 2000
DEEP_NODES = 7_000_000
"""The most spare positions that one ending gets, which take under a second."""
_DEEP_MOVE_NODES = 1_000_000  # for all of its moves together


class Proofs(NamedTuple):
    """The mover's payoffs under best play, or `UNSOLVED`."""

    of_moves: Array
    of_views: Array
    is_decisive: Array
    """For each move, whether it is proved so good that no other need be looked at."""


def prove(
    policy: Guide,
    views: Array,
    choices: Choices,
    logits: Array,
    count: int,
    only_best: bool,
    solver: Solver | None = None,
) -> Proofs:
    """Solve the views that are endings and, where that works, their moves from the likeliest down.

    With `only_best`, a view's other moves are skipped once one is decisive. A `solver` with
    spare positions proves more than the `count` would.
    """
    of_views, of_moves = np.full(len(views), UNSOLVED), np.full(len(choices.moves), UNSOLVED)
    is_decisive = np.zeros(len(of_moves), np.bool_)
    if not len(endings := np.flatnonzero(is_ending(views))):
        return Proofs(of_moves, of_views, is_decisive)
    solver = solver or Solver(count * NODES_PER_COUNT)
    for i, state in zip(endings, any_states(views[endings]), strict=True):
        payoffs = match_payoffs(policy, state) if state["target"] else SHARES
        of_views[i] = best = solver.value(state, int(state["turn"]), payoffs, DEEP_NODES)
        moves = np.arange(choices.starts[i], choices.starts[i + 1])
        if best <= 0:  # every move is then as unsolved, or as lost, as the position
            of_moves[moves] = best
            continue
        extra = _DEEP_MOVE_NODES // len(moves)
        for move in moves[np.argsort(-logits[moves], kind="stable")]:
            of_moves[move] = value_after(solver, state, int(choices.moves[move]), payoffs, extra)
            # Among the moves that draw a single game, one may still offer more chances to win.
            is_decisive[move] = of_moves[move] == (best if state["target"] else 1)
            if only_best and is_decisive[move]:
                break
    return Proofs(of_moves, of_views, is_decisive)


def value_after(
    solver: Solver, state: Struct, move: int, payoffs: Payoffs, extra: int = 0
) -> float:
    """The mover's payoff after a legal move, or `UNSOLVED`."""
    after = state.copy()
    play(after, move)
    return solver.value(after, int(state["turn"]), payoffs, extra)


def match_payoffs(policy: Guide, state: Struct) -> Payoffs:
    """The mover's chance to win the match for each pair of penalties that the game can end with.

    It is exact where they decide the match, and the network's estimate elsewhere.
    """
    seats = int(state["turn"]), 1 - int(state["turn"])
    penalties = np.indices([penalty(state["hands"][seat]) + 1 for seat in seats])
    ends = np.full(penalties[0].size, state)
    ends["hands"], ends["ending"] = 0, BLOCKED
    ends["scores"][:, seats] += penalties.reshape(2, -1).T
    chances = policy.match_chances(ends)[:, seats[0]].reshape(penalties[0].shape)
    # The search relies on a point never being a gain, which an estimate does not guarantee.
    table = np.minimum.accumulate(np.maximum.accumulate(chances, axis=1), axis=0)
    return Payoffs(table, KING_PENALTY)
