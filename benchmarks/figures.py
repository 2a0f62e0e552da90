"""The figures that other implementations of these games give, measured on our engines.

    python benchmarks/figures.py [--deals N] [--seed S]

`z` is the gap in standard errors, of both measurements together. The exit status is 1 if any gap
is wider than chance allows, or if heuristic players ever block a game.
"""

import argparse
import math
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from kc_env.batch.stepper import Lineup, Stepper
from kc_env.core.position import Rules
from kc_env.cross.rules import BLOCKED
from kc_env.cross.view import CrossRules
from kc_env.kernels import streams
from kc_env.kernels.jit import Array
from kc_env.solitaire.rules import is_winnable
from kc_env.solitaire.view import SolitaireRules
from kc_eval.statistics import Estimate, Moments, Z

BLOCK = 20_000
WHOLE_WIN = 12  # so that a draw among two, three or four is a whole number too
WIDEST_Z = 3.5


@dataclass(frozen=True)
class Figure:
    """A share as we measure it, beside the reference value and its 95% margin."""

    name: str
    ours: Estimate
    reference: float
    margin: float

    @property
    def z(self) -> float:
        margin = math.hypot(self.margin, (self.ours.high - self.ours.low) / 2)
        return Z * (self.ours.value - self.reference) / margin

    def __str__(self) -> str:
        ours = f"{self.ours.value:.3%} ({self.ours.low:.3%} to {self.ours.high:.3%})"
        reference = f"{self.reference:.3%} ± {100 * self.margin:.3f}"
        return f"{self.name:38} {ours:>30} {reference:>17}   z = {self.z:+.1f}"


def played(rules: Rules, players: Sequence[str], seat: int, seeds: Array) -> Iterator[Stepper]:
    """Finished games, a block at a time, with the first of `players` in `seat`."""
    for start in range(0, len(seeds), BLOCK):
        block = seeds[start : start + BLOCK]
        stepper = Stepper([(Lineup(rules, players, seat), len(block))])
        stepper.deal(stepper.everywhere, block)
        yield stepper


def points(games: Stepper, seat: int) -> Array:
    return (WHOLE_WIN * games.shares(games.everywhere)[:, seat]).round()


def first_seat(players: int, seeds: Array) -> tuple[Estimate, int]:
    """Seat 0's share among heuristic players, and how many of their games were blocked."""
    sample, blocked = Moments(), 0
    for games in played(CrossRules(players), ["heuristic"] * players, 0, seeds):
        sample += Moments.of(points(games, 0))
        blocked += int((games.states["ending"] == BLOCKED).sum())
    return sample.estimate(WHOLE_WIN), blocked


def random_against_heuristic(seeds: Array) -> Estimate:
    """Each deal is played from both seats, and the pair is one sample."""
    first, second = (played(CrossRules(), ["random", "heuristic"], seat, seeds) for seat in (0, 1))
    pairs = (points(one, 0) + points(other, 1) for one, other in zip(first, second, strict=True))
    return sum(map(Moments.of, pairs), Moments()).estimate(2 * WHOLE_WIN)


def solitaire(win: str, seeds: Array) -> tuple[Estimate, Estimate]:
    """The share of deals that random play wins, and the share that could be won."""
    won = winnable = Moments()
    for games in played(SolitaireRules(win), ["random"], 0, seeds):
        won += Moments.of(games.rewards)
        winnable += Moments.of(np.array([is_winnable(state) for state in games.states]))
    return won.estimate(1), winnable.estimate(1)


def measure(deals: int, seed: int) -> tuple[list[Figure], int]:
    """Every figure, and the number of blocked games among heuristic players."""
    seeds = streams.evaluation_seeds(seed, deals)
    figures, blocked = [], 0
    for players, reference in ((2, 0.509), (3, 0.347), (4, 0.266)):
        share, count = first_seat(players, seeds)
        figures.append(Figure(f"heuristic in {players} seats: seat 0", share, reference, 0.002))
        blocked += count
    won, winnable = solitaire("clear", seeds)
    # The winnable shares are exact, and their margin is that of rounding.
    figures += [
        Figure("random against heuristic", random_against_heuristic(seeds), 0.056, 0.004),
        Figure("solitaire: random play", won, 0.0022, 0.00004),
        Figure("solitaire: winnable", winnable, 0.5138, 0.00005),
        Figure("solitaire: winnable with win=faces", solitaire("faces", seeds)[1], 0.5666, 0.00005),
    ]
    return figures, blocked


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--deals", type=int, default=1_000_000)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    if not (1 <= arguments.deals <= 10**8 and 0 <= arguments.seed < 2**64):
        parser.error("--deals must be from 1 to 100,000,000, and --seed from 0 to 2**64 - 1")
    figures, blocked = measure(arguments.deals, arguments.seed)
    print(f"{f'{arguments.deals:,} deals':38} {'ours (95% interval)':>30} {'reference':>17}")
    print(*figures, f"blocked games among heuristic players: {blocked}", sep="\n")
    sys.exit(int(blocked > 0 or any(abs(figure.z) > WIDEST_Z for figure in figures)))


if __name__ == "__main__":
    main()
