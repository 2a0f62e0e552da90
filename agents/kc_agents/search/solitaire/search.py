"""Expectimax for the solitaire, over the cards still to come, with the network at its leaves.

The budget, counted in positions given to the network, is handed down the tree: to each draw by its
probability, and evenly among the moves that look close to the best. A node is expanded if its part
is large enough, so likely lines go deepest, and an ending with few cards left is solved exactly.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from kc_agents.policy.choices import Choices, candidates
from kc_agents.policy.guide import Guide
from kc_agents.search.appraisal import Appraisal, Pasts, clip_estimates
from kc_agents.search.solitaire.tree import (
    Forks,
    after_moves,
    after_nodes,
    distinct,
    states_of,
    views_of,
)
from kc_env.core.cards import NO_CARD, RANKS
from kc_env.kernels.jit import Array
from kc_env.solitaire.rules import FACES_PLACED

DEFAULT_COUNT = 4096

_CLOSE = 0.06  # a move is searched if the network puts it within this fraction of the best
_ENDING = 6  # with so few cards to place, every move is searched
_COST_PER_RANK = 2  # the positions that opening a node takes, for each rank that may be drawn
_ERROR = 0.01  # the network's standard error on the log-odds of one move against another
_ROUNDING = 2e-6  # a node's place in its batch moves the network's chance by less than this
_NEARLY = 1e-5  # so that an estimate that rounds to 0 or 1 is not taken for a proof
_NODES_AT_ONCE = 200_000
_BLOCK = 1024
# The shipped network learned its chances from sampled moves, so they are too low for its best ones.
_ODDS_FACTORS: dict[str | None, float] = {
    "12484dd4133a6ead5d7397c51d58c995e23cd95c112e5999008d79ad2f694b80": 1.08
}


class Estimates(NamedTuple):
    chances: Array
    sensitivities: Array
    """How far each chance would move with the network's log-odds: 0 where it is exact."""


def appraise(
    policy: Guide,
    views: Array,
    choices: Choices,
    count: int,
    pasts: Pasts = (),
    only_best: bool = False,
) -> Appraisal:
    """The chance to win after each of `choices`, from about `count` positions for each view.

    The last two arguments make no difference in the solitaire.
    """
    chances, sensitivities = np.empty((2, len(choices.moves)))
    step = max(1, _NODES_AT_ONCE // count)
    for block, moves, part in choices.blocks(step):
        chances[moves], sensitivities[moves] = _search(policy, views[block], part, count)
    best = choices.best(chances)[choices.owners]
    # Moves that mirror each other must tie, or rounding would choose between them.
    scores = np.where(chances > chances[best] - _ROUNDING, chances[best], chances)
    chances = np.where(sensitivities > 0, _calibrated(policy, scores), chances)
    return Appraisal(chances, _ERROR * np.hypot(sensitivities, sensitivities[best]), scores)


def own_chances(policy: Guide, views: Array) -> Array:
    """The chances that a network gives without a search."""
    return _calibrated(policy, policy.chances(views))


def _calibrated(policy: Guide, chances: Array) -> Array:
    wins = chances * _ODDS_FACTORS.get(policy.sha256, 1)
    return clip_estimates(wins / (wins + 1 - chances))


def guess(policy: Guide, nodes: Array) -> Array:
    """Each node's chance to win by the network alone, or its result if the game is over."""
    chances = (nodes["ending"] <= FACES_PLACED).astype(np.float64)
    live, views = np.flatnonzero(nodes["ending"] == 0), views_of(nodes)
    for first in range(0, len(live), _BLOCK):
        block = live[first : first + _BLOCK]
        # Only the networks of `kc train` have learned to judge a position before its draw.
        judge = policy.chances if policy.encoding else partial(_over_draws, policy)
        chances[block] = judge(views[block])
    return chances


def _over_draws(policy: Guide, views: Array) -> Array:
    """The chances of nodes, as the mean of those after each draw."""
    # A node's cards have no suits of their own, and a user's agent may check that they differ.
    holds = views["board"][:, :, None] >> 2 == np.arange(RANKS)
    views["board"] += (holds * holds.cumsum(axis=1)).sum(axis=2) - 1 - (views["board"] & 3)
    views["board"][~holds.any(axis=2)] = NO_CARD
    parents, ranks = np.nonzero(views["to_come"] * (views["removing"] == 0)[:, None])
    drawn = views[parents]
    odds = drawn["to_come"][np.arange(len(drawn)), ranks] / drawn["stock"]
    drawn["to_come"][np.arange(len(drawn)), ranks] -= 1
    drawn["shown"] = 4 * ranks + holds.sum(axis=1)[parents, ranks]
    has_a_place = candidates("solitaire", drawn).counts > 0
    wins = odds[has_a_place] * policy.chances(drawn[has_a_place])
    chances = np.bincount(parents[has_a_place], wins, len(views)).astype(np.float64)
    chances[views["removing"] != 0] = policy.chances(views[views["removing"] != 0])
    return chances


def best_of(forks: Forks, chances: Array) -> Array:
    """The highest of each fork's chances."""
    return np.maximum.reduceat(chances, forks.starts[:-1]) if len(chances) else chances


def _search(policy: Guide, views: Array, choices: Choices, count: int) -> Estimates:
    forks = after_moves(states_of(views), choices)
    trees = choices.owners[forks.choices.owners]
    # All of a view's moves compete for its budget, as if they were one fork.
    roots = Forks(forks.nodes, forks.starts[choices.starts], *np.ones((2, len(views))))
    found = _descend(policy, roots, trees, np.full(len(views), float(count)), is_root=True)
    best = forks.choices.best(found.chances)
    return Estimates(found.chances[best], found.sensitivities[best])


def _descend(
    policy: Guide, forks: Forks, trees: Array, budgets: Array, is_root: bool = False
) -> Estimates:
    """Estimates for the nodes of `forks`, given a budget for each fork and each node's tree."""
    firsts, copies = distinct(forks.nodes, trees)
    nodes = forks.nodes[firsts]
    chances, is_live = guess(policy, nodes), nodes["ending"] == 0
    chances[is_live] = chances[is_live].clip(_NEARLY, 1 - _NEARLY)
    sensitivities = chances * (1 - chances)

    parts = np.bincount(copies, _share_out(forks, chances[copies], budgets, is_root))
    spare = parts - _COST_PER_RANK * np.count_nonzero(nodes["to_come"], axis=1)
    opened = np.flatnonzero(is_live & (spare >= 0))
    below = after_nodes(nodes[opened])
    chances[opened] = sensitivities[opened] = 0
    if len(below.nodes):
        parents = opened[below.parents]
        their_trees = trees[firsts[parents]][below.choices.owners]
        found = _descend(policy, below, their_trees, spare[parents] * below.odds)
        best = below.choices.best(found.chances)
        chances[opened] = below.expect(found.chances[best], len(opened))
        sensitivities[opened] = below.expect(found.sensitivities[best], len(opened))
    return Estimates(chances[copies], sensitivities[copies])


def _share_out(forks: Forks, chances: Array, budgets: Array, is_root: bool) -> Array:
    """Each node's part of its fork's budget, which goes evenly to those worth searching."""
    owners = forks.choices.owners
    is_ending = forks.nodes["stock"] < _ENDING
    is_close = chances >= (1 - _CLOSE) * best_of(forks, chances)[owners]
    is_wanted = is_close | is_ending
    wanted = np.bincount(owners, is_wanted)[owners]
    if is_root:  # a clear choice needs no search
        is_wanted &= is_ending | (wanted > 1)
    parts: Array = is_wanted * budgets[owners] / wanted
    return parts
