"""The unit of work: a block of deals, played from every seat, and its tally in whole numbers.

A block's result depends on nothing but the block, and tallies add up exactly. So it does not
matter where or in what order blocks are played, and memory does not grow with their number.
"""

from __future__ import annotations

import random
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, nullcontext
from dataclasses import dataclass, field, replace

import numpy as np

from kc_env.batch.stepper import Lineup, Stepper
from kc_env.core.agent import BatchAgent
from kc_env.core.position import Rules
from kc_env.core.record import Record
from kc_env.cross.rules import BLOCKED
from kc_env.kernels import streams
from kc_env.kernels.jit import Array, kernel
from kc_env.solitaire.rules import is_winnable
from kc_eval.statistics import Moments

WIN = 12
"""A game's points, which any draw of up to four seats divides evenly."""
GROUPS = 1024
"""Deals are summed in this many groups, by their number, for the bootstrap to resample."""
KEEPS = {"all": (0, WIN), "wins": (WIN, WIN), "draws": (1, WIN - 1), "losses": (0, 0)}
"""The games whose records can be kept, by the least and the most points that they scored."""

_FULL_BLOCK, _LEAST_SLOW_BLOCKS = 512, 64


@dataclass(frozen=True)
class Block:
    """Some deals of a match. `chairs` are places in the list of agents; the first is measured.

    In the solitaire, a second chair plays the same deals for comparison.
    """

    rules: Rules
    chairs: tuple[int, ...]
    seed: int
    deals: range
    records: int = 0
    """How many of the games that `keep` names to bring back, with the chairs' `names`."""
    keep: str = "all"
    names: tuple[str, ...] = ()


@dataclass
class Tally:
    """What the first chair did in some deals."""

    points: Moments = field(default_factory=Moments)
    """For each deal, over all its seats."""
    seats: tuple[Moments, ...] = ()
    lead: Moments = field(default_factory=Moments)
    """The solitaire's points, less those of the second chair."""
    winnable: Moments = field(default_factory=Moments)
    """The solitaire's points, in the deals that can be won."""
    counts: Counter[str] = field(default_factory=Counter)
    groups: Array = field(default_factory=lambda: np.zeros(GROUPS, np.int64))
    """The points, or in a comparison the lead, of each group of deals."""
    records: list[Record] = field(default_factory=list)

    def add(self, other: Tally) -> None:
        self.points += other.points
        seats = self.seats or [Moments()] * len(other.seats)
        self.seats = tuple(a + b for a, b in zip(seats, other.seats, strict=True))
        self.lead += other.lead
        self.winnable += other.winnable
        self.counts.update(other.counts)
        self.groups += other.groups
        self.records += other.records


def split(deals: int, agents: Sequence[BatchAgent]) -> Iterator[range]:
    """The blocks of a match.

    They never depend on the workers, because a network's last bits depend on what else is in its
    batch. Agents that may be slow get small blocks, which show progress and share out evenly.
    """
    size = _FULL_BLOCK
    if not all(map(_is_quick, agents)):
        size = min(max(deals // _LEAST_SLOW_BLOCKS, 1), size)
    return (range(first, min(first + size, deals)) for first in range(0, deals, size))


def _is_quick(agent: BatchAgent) -> bool:
    """Whether its own class says so: a subclass of a quick agent may be slow."""
    return bool(vars(type(agent)).get("_is_quick"))


def play(block: Block, agents: Sequence[BatchAgent]) -> Tally:
    chairs = [agents[place] for place in block.chairs]
    seats, deals = block.rules.seats, len(block.deals)
    seeds = streams.evaluation_seeds(block.seed, deals, block.deals.start)
    stepper, points = _play_out(block, chairs[:seats], seeds)
    tally = Tally(Moments.of(points.sum(axis=0)), tuple(map(Moments.of, points)))
    tally.counts.update(wins=int((points == WIN).sum()), losses=int((points == 0).sum()))
    scores = points.sum(axis=0)
    if block.rules.game == "cross":
        hands = stepper.states["hands"][stepper.everywhere, stepper.tables["seat"]]
        blocked = stepper.states["ending"] == BLOCKED
        tally.counts.update(cards=int(np.bitwise_count(hands).sum()), blocked=int(blocked.sum()))
    else:
        winnable = np.empty(deals, np.bool_)
        _find_winnable(stepper.states, winnable)
        tally.winnable = Moments.of(scores[winnable])
        tally.counts.update(cards=int(stepper.states["stock"].sum()))
        if len(chairs) > 1:
            scores = scores - _play_out(replace(block, records=0), chairs[1:], seeds)[1][0]
            tally.lead = Moments.of(scores)
    np.add.at(tally.groups, np.arange(block.deals.start, block.deals.stop) % GROUPS, scores)
    tally.records = _records(block, stepper, points)
    return tally


def _play_out(block: Block, chairs: Sequence[BatchAgent], seeds: Array) -> tuple[Stepper, Array]:
    """The finished games, and the first chair's points by seat and deal."""
    seats = block.rules.seats
    lineups = [(Lineup(block.rules, chairs, seat), len(seeds)) for seat in range(seats)]
    stepper = Stepper(lineups, keep_moves=block.records > 0)
    with nullcontext() if all(map(_is_quick, chairs)) else _seeded_globals(int(seeds[0])):
        stepper.deal(stepper.everywhere, np.tile(seeds, seats))
    shares = stepper.shares(stepper.everywhere)[stepper.everywhere, stepper.tables["seat"]]
    return stepper, np.rint(shares * WIN).astype(np.int64).reshape(seats, -1)


@contextmanager
def _seeded_globals(seed: int) -> Iterator[None]:
    """Make an agent that draws from a global generator repeatable, and then put them all back."""
    with ExitStack() as stack:
        stack.callback(random.setstate, random.getstate())
        stack.callback(np.random.set_state, np.random.get_state())
        random.seed(seed)
        np.random.seed(seed % 2**32)
        if (torch := sys.modules.get("torch")) is not None:
            stack.callback(torch.set_rng_state, torch.get_rng_state())
            torch.default_generator.manual_seed(seed)
        yield


def _records(block: Block, stepper: Stepper, points: Array) -> list[Record]:
    least, most = KEEPS[block.keep]
    seats, deals = points.shape
    records = []
    for deal, seat in np.argwhere((least <= points.T) & (most >= points.T))[: block.records]:
        names = tuple(block.names[(other - seat) % seats] for other in range(seats))
        records.append(replace(stepper.record(seat * deals + deal), names=names))
    return records


@kernel
def _find_winnable(states: Array, winnable: Array) -> None:
    for i in range(len(states)):
        winnable[i] = is_winnable(states[i])
