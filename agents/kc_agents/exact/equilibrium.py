"""The equilibrium of a small game, from a linear program in sequence form.

Each first table starts a game of its own, which is solved alone. Three reductions keep the
programs small, and none changes the value:

- The program stops at settled positions, which are worth their minimax value.
- A whole turn is one action, known by the table that it leaves.
- A seat forgets the order of its own draws, which no other seat saw. So an information set, which
  is the tables so far and a hand, can have several parent sequences, whose probabilities add up.
"""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache, partial
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from kc_agents.exact.arrays import group, starts_of
from kc_agents.exact.graph import Graph, require_small
from kc_agents.exact.keys import Keys
from kc_env.cross.options import CrossRules
from kc_env.cross.rules import END
from kc_env.kernels.jit import Array

_NEGLIGIBLE = 1e-9  # a sequence's probability that is only the solver's rounding

Tables: TypeAlias = tuple[bytes, ...]
"""The `piles` of a view at the deal, and at the end of each turn since."""
Turn: TypeAlias = tuple[int, ...]
"""The codes of a turn's moves, with `END` last."""


@dataclass(frozen=True, eq=False)
class Equilibrium:
    rules: CrossRules
    share: float
    """Seat 0's."""
    information_sets: int
    """How many the programs had."""
    turns: dict[tuple[Tables, int], dict[Turn, float]] = field(repr=False)
    """By the tables so far and the hand, the probability of each turn. Only for sets it reaches."""
    endings: Array = field(repr=False)
    """The sorted keys of the positions with no stock."""
    ending_moves: Array = field(repr=False)
    """A best move for each."""


class _Sets(NamedTuple):
    """The information sets of one turn."""

    seat: int
    tables: list[Tables]
    histories: Array
    """The entry of `tables` for each set."""
    positions: Array
    """One position of each set."""
    sequences: Array
    """Where each set's actions begin among the seat's sequences, and where the last one's end."""
    links: tuple[Array, Array]
    """Pairs of a set and one of its parent sequences."""


def find_equilibrium(rules: CrossRules) -> Equilibrium:
    require_small(rules, "to solve")
    moves = Graph.explore(rules)
    graph, turn_ends = moves.by_turns(), cache(partial(_turns_from, moves))
    share, count, turns = 0.0, 0, {}
    for part, layers, plans in solve_each_table(graph):
        share += part
        for sets in layers:
            count += len(sets.positions)
            for tables, hand, position, chances in _played(graph, sets, plans[sets.seat]):
                ends = turn_ends(position)
                turns[tables, hand] = {ends[end]: chance for end, chance in chances.items()}
    return Equilibrium(rules, share, count, turns, *_best_endings(moves))


def solve_each_table(graph: Graph) -> Iterator[tuple[float, list[_Sets], tuple[Array, Array]]]:
    """For each first table: its part of seat 0's share, its information sets and both plans."""
    tables = group(*graph.coder.views(graph.keys[graph.roots])["piles"].T)
    for table in range(len(tables.first)):
        roots, chances = (
            part[tables.number == table] for part in (graph.roots, graph.root_chances)
        )
        # Weights near 1 suit the solver's tolerances.
        layers, payoffs = _sequence_form(graph, roots, chances / chances.min())
        value, plans = _solve(layers, payoffs)
        yield float(value * chances.min()), layers, plans


def _sequence_form(graph: Graph, positions: Array, weights: Array) -> tuple[list[_Sets], Any]:
    """Each turn's information sets, and seat 0's payoff for each pair of sequences.

    A row is a position at the start of a turn, with its history, each seat's last sequence, and
    the weight of the deals and draws that lead there. Sequence 0 is the empty one.
    """
    from scipy import sparse  # it is slow to import, and playing does not need it

    history, last = np.zeros(len(positions), np.int64), np.zeros((2, len(positions)), np.int64)
    tables: list[Tables] = [()]
    sizes, layers, payoffs = [1, 1], [], []

    def pay_settled() -> Array:
        """Record the payoffs of the rows that are settled, and return the others."""
        is_open: Array = np.isnan(shares := graph.shares[positions])
        payoffs.append((weights[~is_open] * shares[~is_open], *last[:, ~is_open]))
        return np.flatnonzero(is_open)

    while len(rows := pay_settled()):
        history, positions, last = history[rows], positions[rows], last[:, rows]
        first, longer = group(history, graph.seen.table[positions])
        latest = _piles(graph.coder, graph.keys[positions[first]])
        tables = [(*tables[i], piles) for i, piles in zip(history[first], latest, strict=True)]
        history, seat = longer, int(graph.seen.turn[positions[0]])

        sets = group(history, graph.seen.view[positions])
        links = group(sets.number, last[seat]).first
        parents = sets.number[links], last[seat, links]
        sequences = sizes[seat] + starts_of(graph.steps_from(positions[sets.first])[0])
        sizes[seat] = int(sequences[-1])
        layers.append(
            _Sets(seat, tables, history[sets.first], positions[sets.first], sequences, parents)
        )

        # The seat takes its turn. Rows that differ only in its parent sequence become one.
        merged = group(history, positions, last[1 - seat])
        parent_counts = np.bincount(parents[0])[sets.number[merged.first]]
        weights = np.bincount(merged.number, weights[rows]) / parent_counts
        counts, steps = graph.steps_from(positions[merged.first])
        rows, weights = np.repeat(merged.first, counts), np.repeat(weights, counts)
        last = last[:, rows]
        last[seat] = sequences[sets.number[rows]] + steps - graph.starts[positions[rows]]
        history, positions = history[rows], graph.targets[steps]

        # A card is drawn.
        rows = pay_settled()
        counts, steps = graph.steps_from(positions[rows])
        rows = np.repeat(rows, counts)
        history, positions, last = history[rows], graph.targets[steps], last[:, rows]
        weights = weights[rows] * graph.chances[steps]
    values, *sequence_pairs = map(np.concatenate, zip(*payoffs, strict=True))
    return layers, sparse.csr_array((values, tuple(sequence_pairs)), shape=sizes)


def _piles(coder: Keys, keys: Array) -> list[bytes]:
    return [piles.tobytes() for piles in coder.views(keys)["piles"]]


def _flow_constraints(layers: list[_Sets], sequences: int) -> Any:
    """The matrix C with C·plan = (1, 0, 0, ...): a set's actions add up to its parents."""
    from scipy import sparse

    blocks = [sparse.csr_array(([1.0], ([0], [0])), shape=(1, sequences))]
    for sets in layers:
        shape, counts = (len(sets.positions), sequences), np.diff(sets.sequences)
        actions = np.repeat(np.arange(len(counts)), counts), np.arange(*sets.sequences[[0, -1]])
        own, parents = (
            sparse.csr_array((np.ones(len(pairs[0])), pairs), shape=shape)
            for pairs in (actions, sets.links)
        )
        blocks.append(own - parents)
    return sparse.vstack(blocks)


def _solve(layers: list[_Sets], payoffs: Any) -> tuple[float, tuple[Array, Array]]:
    """The value, and each seat's realization plan: the probability that it plays each sequence.

    With seat 0's plan x and a value v for each of seat 1's sets, this maximises v[0] subject to
    C0·x = (1, 0, ...) and C1ᵀ·v ≤ payoffsᵀ·x. Seat 1's plan is the dual solution.
    """
    from scipy import optimize, sparse

    first, second = (
        _flow_constraints([sets for sets in layers if sets.seat == seat], payoffs.shape[seat])
        for seat in range(2)
    )
    (flows, plans), values = first.shape, second.shape[0]
    costs, totals, bounds = np.zeros(plans + values), np.zeros(flows), np.zeros((plans + values, 2))
    costs[plans], totals[0], bounds[:, 1], bounds[plans:, 0] = -1, 1, np.inf, -np.inf
    found = optimize.linprog(
        costs,
        A_ub=sparse.hstack([-payoffs.T, second.T]),
        b_ub=np.zeros(payoffs.shape[1]),
        A_eq=sparse.hstack([first, sparse.csr_array((flows, values))]),
        b_eq=totals,
        bounds=bounds,
    )
    if not found.success:
        raise RuntimeError(f"the linear program was not solved: {found.message}")
    return -found.fun, (found.x[:plans], -found.ineqlin.marginals)


def _played(
    graph: Graph, sets: _Sets, plan: Array
) -> Iterator[tuple[Tables, int, int, dict[int, float]]]:
    """For each set that a plan reaches: its tables, hand, a position, and its steps' chances."""
    flows = plan[sets.sequences[0] : sets.sequences[-1]].copy()
    flows[flows < _NEGLIGIBLE] = 0
    starts = sets.sequences - sets.sequences[0]
    reached = np.flatnonzero(np.add.reduceat(flows, starts[:-1]))
    hands = graph.coder.views(graph.keys[sets.positions[reached]])["hand"].tolist()
    for i, hand in zip(reached.tolist(), hands, strict=True):
        own, position = flows[starts[i] : starts[i + 1]].tolist(), int(sets.positions[i])
        ends = graph.targets[graph.starts[position] : graph.starts[position + 1]].tolist()
        chances = {end: flow / sum(own) for end, flow in zip(ends, own, strict=True) if flow}
        yield sets.tables[sets.histories[i]], hand, position, chances


def _turns_from(graph: Graph, start: int) -> dict[int, Turn]:
    """The fewest moves from the start of a turn to each of its ends."""
    waiting, ends = deque([start]), {}
    paths: dict[int, Turn] = {start: ()}
    while waiting:
        position = waiting.popleft()
        steps = slice(graph.starts[position], graph.starts[position + 1])
        for move, target in zip(
            graph.steps[steps].tolist(), graph.targets[steps].tolist(), strict=True
        ):
            if move == END:
                ends[target] = (*paths[position], END)
            elif target not in paths:
                paths[target] = (*paths[position], move)
                waiting.append(target)
    return ends


def _best_endings(graph: Graph) -> tuple[Array, Array]:
    positions = np.flatnonzero(~graph.seen.has_secrets)
    counts, steps = graph.steps_from(positions)
    keeps = np.flatnonzero(
        graph.shares[graph.targets[steps]] == np.repeat(graph.shares[positions], counts)
    )
    firsts = keeps[np.searchsorted(keeps, starts_of(counts)[:-1])]
    return graph.keys[positions], graph.steps[steps[firsts]]
