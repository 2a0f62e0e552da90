"""The solitaire's game tree, grown for many positions at once.

A *node* is a state with no shown card. It waits for a draw, or, under `removal="optional"`, for the
player to go on removing or stop. Nodes are built from views, so no deck is in them.
"""

from typing import NamedTuple

import numpy as np

from kc_agents.policy.choices import Choices
from kc_agents.policy.features.solitaire.candidates import candidates
from kc_env.core.bits import size
from kc_env.core.cards import ACE, NO_CARD, RANKS
from kc_env.kernels.jit import Array, Struct, kernel
from kc_env.kernels.streams import mix
from kc_env.solitaire import rules
from kc_env.solitaire.rules import MOVES, STATE, VIEW, ZONE_SLOTS, ZONES

_ANY_MOVE = -1
_USUAL_BRANCHING = 32
_MOST_FROM_A_NODE = 8192  # one draw leads to at most about 4,000, by the ways to clear the board


class Forks(NamedTuple):
    """Choices that the player may face. Fork `i` offers `nodes[starts[i] : starts[i + 1]]`, and
    comes with the probability `odds[i]` after the node or move `parents[i]`."""

    nodes: Array
    starts: Array
    parents: Array
    odds: Array

    @property
    def choices(self) -> Choices:
        return Choices(self.nodes, self.starts)

    def expect(self, values: Array, parents: int) -> Array:
        """For each parent, the mean of a value for each fork. A draw that loses has no fork."""
        return np.bincount(self.parents, self.odds * values, parents)


def states_of(views: Array) -> Array:
    states = np.zeros(len(views), STATE)
    for field in set(VIEW.names or ()) & set(STATE.names or ()):
        states[field] = views[field]
    return states


def views_of(states: Array) -> Array:
    views = np.empty(len(states), VIEW)
    _redact(states, views)
    return views


def after_moves(states: Array, choices: Choices) -> Forks:
    """A fork for each move, among the ways to finish any clearing that must follow it."""
    return _grow(states[choices.owners], choices.moves)


def after_nodes(nodes: Array) -> Forks:
    """A fork for each rank that may be drawn, or one among a removing node's moves."""
    return _grow(nodes, np.full(len(nodes), _ANY_MOVE))


def distinct(nodes: Array, trees: Array) -> tuple[Array, Array]:
    """Where the distinct nodes first occur, and for each node which of those it is.

    Nodes are the same if they belong to one tree and differ only within zones.
    """
    keys = np.empty(len(nodes), np.uint64)
    _hash(nodes, trees, keys)
    return np.unique(keys, return_index=True, return_inverse=True)[1:]


def _grow(parents: Array, moves: Array) -> Forks:
    most = RANKS * len(parents)
    starts, owners, odds = np.zeros(most + 1, np.int64), np.empty(most, np.int64), np.empty(most)
    room, scratch = _USUAL_BRANCHING * len(parents), np.empty((2, MOVES), np.int16)
    while True:
        nodes = np.empty(room + _MOST_FROM_A_NODE, STATE)
        count = _branch(parents, moves, nodes, starts, owners, odds, scratch)
        if count >= 0:
            return Forks(nodes[: starts[count]], starts[: count + 1], owners[:count], odds[:count])
        room *= 4


@kernel
def show(node: Struct, rank: int) -> None:
    """Draw a card of this rank."""
    node["shown"] = 4 * rank
    node["to_come"][rank] -= 1


@kernel
def play_without_drawing(state: Struct, move: int) -> None:
    """Play a move. A node's deck is all aces, so any card drawn cannot lose, and is put back."""
    rules.play(state, move)
    if state["shown"] != NO_CARD:
        state["shown"] = NO_CARD
        state["to_come"][ACE] += 1


@kernel
def _add_outcomes(nodes: Array, at: int, move: int, scratch: Array) -> int:
    """Make a move in `nodes[at]`, list from there on the nodes it leads to, and return the end."""
    play_without_drawing(nodes[at], move)
    stop = at + 1
    while at < stop:
        node = nodes[at]
        if node["ending"] or not node["removing"] or (node["removal_optional"] and node["stock"]):
            at += 1
            continue
        for i in range(1, candidates(node, scratch)):
            nodes[stop] = node
            play_without_drawing(nodes[stop], np.int64(scratch[i]))  # type: ignore[arg-type]
            stop += 1
        play_without_drawing(node, np.int64(scratch[0]))  # type: ignore[arg-type]
    return stop


@kernel
def _branch(
    parents: Array,
    moves: Array,
    nodes: Array,
    starts: Array,
    owners: Array,
    odds: Array,
    scratch: Array,
) -> int:
    """Fill the arrays of `Forks` and count them, or return -1 if `nodes` is too short."""
    forks = at = 0
    last = len(nodes) - 1  # a kernel cannot allocate, so the parent is worked on in the last node
    source, options = nodes[last], scratch[1]
    for i in range(len(parents)):
        parent = parents[i]
        if at + _MOST_FROM_A_NODE > len(nodes):
            return -1
        draws = moves[i] == _ANY_MOVE and not parent["removing"]
        for rank in range(RANKS if draws else 1):
            nodes[last] = parent
            if draws:
                if not parent["to_come"][rank]:
                    continue
                show(source, rank)
            options[0] = moves[i]
            for j in range(candidates(source, options) if moves[i] == _ANY_MOVE else 1):
                nodes[at] = source
                at = _add_outcomes(nodes, at, np.int64(options[j]), scratch[0])  # type: ignore[arg-type]
            if at > starts[forks]:
                owners[forks] = i
                odds[forks] = parent["to_come"][rank] / parent["stock"] if draws else 1
                forks += 1
                starts[forks] = at
    return forks


@kernel
def _redact(states: Array, views: Array) -> None:
    for i in range(len(states)):
        rules.redact(states[i], 0, views[i])


@kernel
def _hash(nodes: Array, trees: Array, keys: Array) -> None:
    for i in range(len(nodes)):
        node = nodes[i]
        key = mix(np.uint64(16 * trees[i] + 2 * node["ending"] + node["removing"] + 1))
        for rank in range(RANKS):
            counts = node["to_come"][rank] + 1
            for zone in range(ZONES):
                counts = 8 * counts + size(node["slots"][rank] & ZONE_SLOTS[zone])
            key = mix(key + np.uint64(counts))
        keys[i] = key
