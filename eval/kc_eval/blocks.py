"""The unit of work: a block of deals, played from every seat, and its sums in whole numbers.

A block's result depends on nothing but the block, and sums add up exactly. So it does not matter
where or in what order blocks are played, and memory does not grow with their number.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from kc_env.core.agent import BatchAgent
from kc_env.core.position import Rules
from kc_env.core.record import Record
from kc_env.cross.totals import TARGET
from kc_env.kernels import streams
from kc_env.kernels.jit import Array
from kc_eval.episodes import PairedEpisodes, is_quick
from kc_eval.statistics import Moments

MAX_DEALS = 10**9
WIN = 12
"""The points for winning an episode, which any draw of up to four seats divides evenly."""
GROUPS = 1024
"""Deals are summed in this many groups, by their number, for the bootstrap to resample."""
KEEPS = {"all": (0, WIN), "wins": (WIN, WIN), "draws": (1, WIN - 1), "losses": (0, 0)}
"""The episodes whose records can be kept, by the least and the most points that they scored."""

_FULL_BLOCK, _LEAST_SLOW_BLOCKS = 512, 64


@dataclass(frozen=True)
class Block:
    """Some deals for a `lineup`: places in the list of agents, of which the first is measured.

    In the solitaire, a second player has the same deals for comparison. With a `match`, a deal
    stands for the series of them that a match goes through.
    """

    rules: Rules
    match: int | None
    lineup: tuple[int, ...]
    seed: int
    deals: range
    wanted: int = 0
    """How many episodes of the kind `keep` to return as records, with the players' `names`."""
    keep: str = "all"
    names: tuple[str, ...] = ()


@dataclass
class Sums:
    """What the measured player did in some deals."""

    points: Moments = field(default_factory=Moments)
    """For each deal, over all its seats."""
    seats: tuple[Moments, ...] = ()
    lead: Moments = field(default_factory=Moments)
    """The solitaire's points, less those of the second player."""
    winnable: Moments = field(default_factory=Moments)
    """The solitaire's points, in the deals that can be won."""
    counts: Counter[str] = field(default_factory=Counter)
    """The `wins` and `losses` of episodes, and what `PairedEpisodes.counts` has of their games."""
    groups: Array = field(default_factory=lambda: np.zeros(GROUPS, np.int64))
    """The points, or in a comparison the lead, of each group of deals."""
    kept: list[list[Record]] = field(default_factory=list)
    """The games of each episode that was kept."""
    by_deal: bytes = b""
    """One block's points, a byte for each deal. `add` leaves these out."""

    def add(self, other: Sums) -> None:
        self.points += other.points
        seats = self.seats or [Moments()] * len(other.seats)
        self.seats = tuple(a + b for a, b in zip(seats, other.seats, strict=True))
        self.lead += other.lead
        self.winnable += other.winnable
        self.counts.update(other.counts)
        self.groups += other.groups
        self.kept += other.kept


def split(deals: int, agents: Sequence[BatchAgent], match: int | None) -> Iterator[range]:
    """The blocks of a pairing.

    They never depend on the workers, because a network's last bits depend on what else is in its
    batch. Long matches, and agents that may be slow, get small blocks, which show progress and
    share out evenly.
    """
    size = _FULL_BLOCK
    if match and match > TARGET:
        size = size * TARGET // match
    if not all(map(is_quick, agents)):
        size = min(deals // _LEAST_SLOW_BLOCKS, size)
    size = max(size, 1)
    return (range(first, min(first + size, deals)) for first in range(0, deals, size))


def play(block: Block, agents: Sequence[BatchAgent]) -> Sums:
    players, seats = [agents[place] for place in block.lineup], block.rules.seats
    seeds = streams.evaluation_seeds(block.seed, len(block.deals), block.deals.start)
    episodes = PairedEpisodes(block.rules, block.match, players[:seats], seeds, block.wanted > 0)
    points = _points(episodes.play())
    by_deal = points.sum(axis=0)
    sums = Sums(Moments.of(by_deal), tuple(map(Moments.of, points)), counts=episodes.counts)
    sums.by_deal = by_deal.astype(np.uint8).tobytes()
    sums.counts.update(wins=int((points == WIN).sum()), losses=int((points == 0).sum()))
    if block.rules.game == "solitaire":
        sums.winnable = Moments.of(by_deal[episodes.winnable()])
        if len(players) > 1:
            by_deal = (
                by_deal - _points(PairedEpisodes(block.rules, None, players[1:], seeds).play())[0]
            )
            sums.lead = Moments.of(by_deal)
    np.add.at(sums.groups, np.arange(block.deals.start, block.deals.stop) % GROUPS, by_deal)
    if block.wanted:
        sums.kept = _kept(block, episodes, points)
    return sums


def _points(shares: Array) -> Array:
    points: Array = np.rint(shares * WIN).astype(np.int64)
    return points


def _kept(block: Block, episodes: PairedEpisodes, points: Array) -> list[list[Record]]:
    """The first episodes of the wanted kind, deal by deal."""
    least, most = KEEPS[block.keep]
    is_wanted = (least <= points) & (points <= most)
    deals_and_seats = np.argwhere(is_wanted.T)[: block.wanted].tolist()
    numbers = [seat * len(block.deals) + deal for deal, seat in deals_and_seats]
    return [[_named(game, block.names) for game in games] for games in episodes.records(numbers)]


def _named(record: Record, names: tuple[str, ...]) -> Record:
    """The record with the players' names by seat. Player 0 has the record's own."""
    assert record.seat is not None
    by_seat = tuple(names[(seat - record.seat) % len(names)] for seat in range(record.rules.seats))
    return replace(record, names=by_seat)
