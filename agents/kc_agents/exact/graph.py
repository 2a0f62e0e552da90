"""The graph of every position that a small two-player game can reach.

The graph is far smaller than the game's tree, because it has each position once, however it came
about. Once the stock is gone both seats know every card, so the value of a position no longer
depends on the way there. Such positions are *settled* in one backward pass, and only the rest
need a walk over histories.
"""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import combinations, permutations
from math import factorial
from typing import Self

import numpy as np

from kc_agents.exact.arrays import group, ranges, starts_of
from kc_agents.exact.keys import NOBODY, RESULT_SHARES, RESULTS, Keys, Seen
from kc_env.core.bits import members
from kc_env.core.errors import OptionError
from kc_env.cross.options import CrossRules
from kc_env.cross.rules import END
from kc_env.kernels.jit import Array, kernel

MAX_DEALS = 1_000_000

# Who takes the step from a position: a seat that plays its best, chance (a draw, or an agent whose
# probabilities are known), or an agent whose move there depends on the history.
FREE, CHANCE, REMEMBERS = range(3)

Policy = Callable[[Array, Array, Array], Array]
"""From views, the number of legal moves in each, and those moves, the probability of each move.

It is NaN for the moves of a view in which the choice depends on the history.
"""

_BLOCK = 50_000  # positions at a time


class TooLargeError(OptionError):
    """A game is too large for an exact answer."""


def deal_count(rules: CrossRules) -> int:
    """The number of different deals. The order in which a hand was dealt makes no difference."""
    return factorial(rules.ranks * rules.suits) // int(factorial(rules.hand_size) ** rules.players)


def require_small(rules: CrossRules, task: str) -> None:
    if rules.players != 2:
        raise OptionError(f"exact answers are for two players, not {rules.players}")
    if (deals := deal_count(rules)) > MAX_DEALS:
        count = f"{deals:,}" if deals < 10**12 else f"about {deals:.1e}".replace("e+", "e")
        raise TooLargeError(
            f"this game is too large {task}: it has {count} deals, and the limit is {MAX_DEALS:,}. "
            "Choose a size such as small, or fewer ranks"
        )


@dataclass(frozen=True, eq=False)
class Graph:
    """Positions in the order of play, each with its steps. The three results come last."""

    coder: Keys
    keys: Array
    seen: Seen
    kinds: Array
    shares: Array
    """Seat 0's share from each settled position, and NaN for the others."""
    starts: Array
    """Where each position's steps begin in the next three arrays."""
    steps: Array
    """A move's code, or the card that is drawn."""
    targets: Array
    chances: Array
    """The probability of each step from a `CHANCE` position, and 1 for the others."""
    roots: Array
    """The positions that a game can begin in."""
    root_chances: Array

    @classmethod
    def explore(cls, rules: CrossRules, seat: int = NOBODY, policy: Policy | None = None) -> Self:
        """The graph in which `seat` makes the moves of `policy`, and the other seat any move."""
        coder = Keys(rules, seat)
        roots, deals = np.unique(_first_positions(coder), return_counts=True)
        waiting: defaultdict[int, list[Array]] = defaultdict(list)
        _file_by_stage(roots, coder, waiting)
        parts = []
        while waiting:
            stage = _distinct(np.concatenate(waiting.pop(min(waiting))))
            seen = coder.seen(stage)
            parts.append((stage, *seen, *_expand(coder, stage, seen, policy)))
            _file_by_stage(_distinct(parts[-1][-1]), coder, waiting)
        columns = [np.concatenate(column) for column in zip(*parts, strict=True)]
        parts.clear()
        keys, *facts, kinds, counts, steps, chances, children = columns
        seen, starts = Seen(*facts), starts_of(counts)
        keys = np.append(keys, RESULTS)
        targets = np.searchsorted(keys, children).astype(np.int32)
        shares = np.append(np.empty(len(kinds)), RESULT_SHARES)
        _settle(kinds, seen.turn, seen.has_secrets, starts, steps, targets, chances, shares)
        roots = np.searchsorted(keys, roots)
        return cls(
            coder,
            keys,
            seen,
            kinds,
            shares,
            starts,
            steps,
            targets,
            chances,
            roots,
            deals / deals.sum(),
        )

    def steps_from(self, positions: Array) -> tuple[Array, Array]:
        """How many steps each of these positions has, and the numbers of all those steps."""
        counts = self.starts[positions + 1] - self.starts[positions]
        return counts, ranges(self.starts[positions], counts)

    def by_turns(self) -> Self:
        """The same graph, but a `FREE` seat takes each unsettled turn as one step.

        Different orders of moves that leave the same table become the same step. Nothing is lost
        unless the other seat's play depends on the order.
        """
        begins_turn = np.zeros(len(self.keys), bool)
        begins_turn[self.roots] = True
        begins_turn[self.targets[self.steps_from(np.flatnonzero(self.seen.is_draw))[1]]] = True
        is_open = np.isnan(self.shares[: len(self.kinds)])
        is_free = self.kinds == FREE
        turns = np.flatnonzero(is_open & is_free & begins_turn[: len(self.kinds)])
        others = np.flatnonzero(is_open & ~is_free)
        counts = np.zeros(len(self.kinds), np.int64)
        counts[others], kept = self.steps_from(others)
        search = self.starts, self.steps, self.targets, np.empty((2, len(self.keys)), np.int32)
        _end_turns(*search, turns, counts, np.empty(0, np.int64), np.empty(0, np.int32))
        starts = starts_of(counts)
        steps, chances = np.full(starts[-1], END, np.int16), np.ones(starts[-1])
        targets = np.empty(starts[-1], np.int32)
        _end_turns(*search, turns, counts, starts, targets)
        places = ranges(starts[others], counts[others])
        steps[places], targets[places] = self.steps[kept], self.targets[kept]
        chances[places] = self.chances[kept]
        return replace(self, starts=starts, steps=steps, targets=targets, chances=chances)


def _first_positions(coder: Keys) -> Array:
    cards, held = list(members(coder.rules.cards)), coder.rules.hand_size
    decks = []
    for first in combinations(cards, held):
        others = [card for card in cards if card not in first]
        for second in combinations(others, held):
            dealt = [card for pair in zip(first, second, strict=True) for card in pair]
            decks.append(dealt + [card for card in others if card not in second])
    orders = list(permutations(range(len(cards) - 2 * held)))
    return coder.of_decks(np.array(decks, np.int8), np.array(orders, np.int8))


def _distinct(keys: Array) -> Array:
    """`np.unique` hashes plain numbers, which is several times slower than sorting them."""
    keys = np.sort(keys)
    is_new: Array = np.append(True, keys[1:] != keys[:-1])
    return keys[is_new]


def _file_by_stage(keys: Array, coder: Keys, waiting: defaultdict[int, list[Array]]) -> None:
    keys = keys[keys < RESULTS[0]]
    for part in np.split(keys, np.flatnonzero(np.diff(keys // coder.stage_size)) + 1):
        if len(part):
            waiting[part[0] // coder.stage_size].append(part)


def _expand(coder: Keys, keys: Array, seen: Seen, policy: Policy | None) -> tuple[Array, ...]:
    """The kinds of one stage's positions, and the steps from them that can be taken."""
    blocks = [coder.steps(keys[i : i + _BLOCK]) for i in range(0, len(keys), _BLOCK)]
    counts, steps = map(np.concatenate, zip(*blocks, strict=True))
    kinds, chances = np.full(len(keys), FREE, np.int8), np.ones(len(steps))
    starts = starts_of(counts)
    if seen.is_draw[0]:
        kinds[:], chances = CHANCE, chances / np.repeat(counts, counts)
    elif policy is not None:
        kinds[seen.turn == coder.seat] = CHANCE
        asked = np.flatnonzero((seen.turn == coder.seat) & (counts > 1))
        views = group(seen.view[asked])
        shown = asked[views.first]
        moves = steps[ranges(starts[shown], counts[shown])]
        answers = policy(coder.views(keys[shown]), counts[shown], moves)
        places = starts_of(counts[shown])[views.number]
        chances[ranges(starts[asked], counts[asked])] = answers[ranges(places, counts[asked])]
        kinds[np.isnan(chances[starts[:-1]])] = REMEMBERS
        taken = chances != 0
        counts = np.add.reduceat(taken, starts[:-1], dtype=np.int64)
        steps, chances = steps[taken], np.nan_to_num(chances[taken], nan=1)
    return kinds, counts, steps, chances, coder.after(keys, counts, steps)


@kernel
def _settle(
    kinds: Array,
    turns: Array,
    has_secrets: Array,
    starts: Array,
    steps: Array,
    targets: Array,
    chances: Array,
    shares: Array,
) -> None:
    for position in range(len(kinds) - 1, -1, -1):
        win = 1 - turns[position]  # seat 0's share if the seat to move wins
        mean, least, most, is_known, can_win = 0.0, 1.0, 0.0, True, False
        for step in range(starts[position], starts[position + 1]):
            share = shares[targets[step]]
            mean += chances[step] * share
            is_known &= not np.isnan(share)
            least, most = min(least, share), max(most, share)
            # While anything is hidden, only going out is a win that the seat can be sure of.
            can_win |= share == win and not (has_secrets[position] and steps[step] == END)
        if kinds[position] == CHANCE:
            shares[position] = mean
        elif kinds[position] == REMEMBERS:
            shares[position] = least if is_known and least == most else np.nan
        elif can_win:
            shares[position] = win
        elif is_known and not has_secrets[position]:
            shares[position] = most if win else least
        else:
            shares[position] = np.nan


@kernel
def _end_turns(
    starts: Array,
    steps: Array,
    targets: Array,
    room: Array,
    turns: Array,
    counts: Array,
    places: Array,
    ends: Array,
) -> None:
    """Count the ways in which each turn can end. Given their `places`, write them to `ends` too.

    They come in the same order for all positions in which the seat has the same view.
    """
    queue, visitor = room[0], room[1]
    for position in range(len(visitor)):
        visitor[position] = -1
    for turn in turns:
        queue[0], done, queued, count = turn, 0, 1, 0
        while done < queued:
            position = queue[done]
            done += 1
            for step in range(starts[position], starts[position + 1]):
                target = targets[step]
                if visitor[target] == turn:
                    continue
                visitor[target] = turn
                if steps[step] != END:
                    queue[queued] = target
                    queued += 1
                    continue
                if len(places):
                    ends[places[turn] + count] = target
                count += 1
        counts[turn] = count
