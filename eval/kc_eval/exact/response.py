"""The value of a best response to an agent, by a walk over the public histories.

A *row* of the walk is a history and an unsettled position that it can have led to. A row's weight
is the probability of the deal, the draws and the agent's moves. The responder cannot tell apart the
rows that have the same history and show it the same view, so it takes one step for all of those:
the one with the best weighted share. No symmetry of the game is assumed of the agent.
"""

from typing import NamedTuple

import numpy as np

from kc_agents.exact.arrays import Groups, group, ranges, starts_of
from kc_agents.exact.graph import FREE, REMEMBERS, Graph, TooLargeError
from kc_agents.policy.choices import Choices
from kc_env.core.agent import BatchAgent
from kc_env.cross.options import CrossRules
from kc_env.cross.view import CrossView
from kc_env.kernels.jit import Array
from kc_eval.exact.asking import Asker

MAX_QUESTIONS = 3_000_000
"""To an agent that reads the history, in one seat."""

_BATCH = 200_000  # rows at a time, which bounds the memory
_SAMPLE = 100  # histories of each length, from which the number of questions is estimated
_DRAW = -1  # in a list of moves
_DRAW_BASE = 64


class _Rows(NamedTuple):
    history: Array
    position: Array
    weight: Array
    draws: Array
    """The agent's draws in order, as digits of card + 1, if it reads the history."""

    def take(self, some: Array | slice) -> "_Rows":
        return _Rows(*(column[some] for column in self))


def best_response(agent: BatchAgent, rules: CrossRules, seat: int) -> float:
    """The share of the best possible player in `seat`, against the agent in the other."""
    share = _Walk(agent, rules, 1 - seat).first_seats_share()
    return 1 - share if seat else share


class _Walk:
    def __init__(self, agent: BatchAgent, rules: CrossRules, agents_seat: int) -> None:
        self._name, self._asker, self._seat = agent.name, Asker(agent), agents_seat
        self._draws_at_end = rules.draw == "end"
        graph = Graph.explore(rules, agents_seat, self._asker.without_history)
        self._remembers = bool((graph.kinds == REMEMBERS).any())
        self._graph = graph if self._remembers else graph.by_turns()

    def first_seats_share(self) -> float:
        graph = self._graph
        shares = graph.shares[graph.roots]
        is_open = np.isnan(shares)
        roots, weights = graph.roots[is_open], graph.root_chances[is_open]
        draws = np.zeros(len(roots), np.int64)
        if self._remembers and self._seat == 0:
            draws += graph.coder.views(graph.keys[roots])["drawn"] + 1
        tables = group(graph.seen.table[roots])
        no_moves = np.empty((len(tables.first), 0), np.int16)
        rows = _Rows(tables.number, roots, weights, draws)
        if self._remembers:
            self._refuse_too_many_questions(rows, no_moves)
        shares[is_open] = self._merged(rows, no_moves)
        return float(graph.root_chances @ shares)

    def _refuse_too_many_questions(self, rows: _Rows, moves: Array) -> None:
        """Estimate their number by a walk that follows only a sample of the histories."""
        graph, chance = self._graph, np.random.default_rng(0)
        questions, scale = 0.0, 1.0
        while len(rows.history):
            histories = np.unique(rows.history)
            scale *= max(1, len(histories) / _SAMPLE)
            rows = rows.take(np.isin(rows.history, chance.permutation(histories)[:_SAMPLE]))
            rows = rows.take(group(rows.history, rows.position, rows.draws).first)
            asked = rows.take(graph.kinds[rows.position] == REMEMBERS)
            questions += scale * len(self._information_sets(asked).first)
            _, owners, steps, chances = self._steps(rows, moves)
            going = np.isnan(graph.shares[graph.targets[steps]]) & (chances > 0)
            rows, moves = self._children(rows, moves, owners[going], steps[going], chances[going])
        if questions > MAX_QUESTIONS:
            raise TooLargeError(
                f"this game is too large for an exact best response to {self._name}, which reads "
                f"the history: it has about {float(f'{questions:.2g}'):,.0f} information sets, and "
                f"the limit is {MAX_QUESTIONS:,}"
            )

    def _steps(self, rows: _Rows, moves: Array) -> tuple[Array, Array, Array, Array]:
        """How many steps each row has, and for each step its row, its number and its chance."""
        counts, steps = self._graph.steps_from(rows.position)
        owners, chances = np.repeat(np.arange(len(counts)), counts), self._graph.chances[steps]
        if self._remembers:
            asked = self._graph.kinds[rows.position] == REMEMBERS
            chances[asked[owners]] = self._ask(rows.take(asked), moves)
        return counts, owners, steps, chances

    def _information_sets(self, rows: _Rows) -> Groups:
        return group(rows.history, self._graph.seen.view[rows.position], rows.draws)

    def _merged(self, rows: _Rows, moves: Array) -> Array:
        """Seat 0's share in each of some rows, which need not be sorted or distinct.

        `moves` has those of each history, if the agent reads them.
        """
        first, number = group(rows.history, rows.position, rows.draws)
        rows = rows.take(first)._replace(weight=np.bincount(number, rows.weight))
        cuts = np.unique(np.searchsorted(rows.history, rows.history[::_BATCH]))
        shares = np.empty(len(first))
        for start, stop in zip(cuts, [*cuts[1:], len(first)], strict=False):
            shares[start:stop] = self._shares(rows.take(slice(start, stop)), moves)
        return shares[number]

    def _shares(self, rows: _Rows, moves: Array) -> Array:
        graph = self._graph
        counts, owners, steps, chances = self._steps(rows, moves)
        starts, kinds = starts_of(counts), graph.kinds[rows.position]
        shares = np.where(chances, graph.shares[graph.targets[steps]], 0)
        if len(going := np.flatnonzero(np.isnan(shares))):
            children = self._children(rows, moves, owners[going], steps[going], chances[going])
            shares[going] = self._merged(*children)
        result: Array = np.add.reduceat(chances * shares, starts[:-1])
        if len(free := np.flatnonzero(kinds == FREE)):
            sets = group(rows.history[free], graph.seen.view[rows.position[free]])
            places = starts_of(counts[free[sets.first]])
            own = np.flatnonzero((kinds == FREE)[owners])
            slots = own + np.repeat(places[sets.number] - starts[free], counts[free])
            gains = shares[own] if self._seat else 1 - shares[own]
            totals = np.bincount(slots, gains * rows.weight[owners[own]])
            best = Choices(np.arange(len(totals)), places).best(totals) - places[:-1]
            result[free] = shares[starts[free] + best[sets.number]]
        return result

    def _children(
        self, rows: _Rows, moves: Array, owners: Array, steps: Array, chances: Array
    ) -> tuple[_Rows, Array]:
        """The rows that these steps lead to. A step shows nothing but the table that it leaves."""
        graph = self._graph
        targets, draws = graph.targets[steps], rows.draws[owners]
        histories = group(rows.history[owners], graph.seen.table[targets])
        if self._remembers:
            sources = rows.position[owners]
            is_draw = graph.seen.is_draw[sources]
            is_own = is_draw & ((graph.seen.turn[sources] == self._seat) == self._draws_at_end)
            draws = np.where(is_own, draws * _DRAW_BASE + graph.steps[steps] + 1, draws)
            latest = np.where(is_draw, _DRAW, graph.steps[steps])[histories.first]
            moves = np.column_stack([moves[rows.history[owners[histories.first]]], latest])
        return _Rows(histories.number, targets, rows.weight[owners] * chances, draws), moves

    def _ask(self, rows: _Rows, moves: Array) -> Array:
        """The probability of each step from these rows. Each information set is asked once."""
        graph = self._graph
        first, number = self._information_sets(rows)
        pasts = (
            (CrossView._moves_of(move for move in made if move != _DRAW), _cards_in(draws))
            for made, draws in zip(
                moves[rows.history[first]].tolist(), rows.draws[first].tolist(), strict=True
            )
        )
        counts, steps = graph.steps_from(rows.position[first])
        views = graph.coder.views(graph.keys[rows.position[first]])
        answers = self._asker.with_history(views, counts, graph.steps[steps], pasts)
        return answers[ranges(starts_of(counts)[number], counts[number])]


def _cards_in(draws: int) -> bytes:
    return _cards_in(draws // _DRAW_BASE) + bytes([draws % _DRAW_BASE - 1]) if draws else b""
