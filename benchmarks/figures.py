"""The figures that other implementations of these games give, measured on our engines.

`z` is the difference in standard errors, of both measurements together. The exit status is 1 if
any difference is larger than chance allows, or if heuristic players ever block a game.
"""

import math
import sys
from dataclasses import dataclass

from harness import run, table
from kc_eval import Estimate, evaluate
from kc_eval.statistics import Moments, Z

LARGEST_Z = 3.5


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

    def row(self) -> list[str]:
        ours = f"{self.ours.value:.3%} ± {50 * (self.ours.high - self.ours.low):.3f}"
        return [
            self.name,
            ours,
            f"{self.reference:.3%} ± {100 * self.margin:.3f}",
            f"{self.z:+.1f}",
        ]


def measure(deals: int, seed: int) -> tuple[list[Figure], float]:
    """Every figure, and how often games among heuristic players were blocked."""
    figures, blocked = [], 0.0
    for players, reference in ((2, 0.509), (3, 0.347), (4, 0.266)):
        result = evaluate("heuristic", players=players, deals=deals, seed=seed)
        figures.append(Figure(f"Seat 0 of {players} heuristics", result.seats[0], reference, 0.002))
        blocked = max(blocked, result.blocked or 0)
    result = evaluate("random", deals=deals, seed=seed)
    share = Estimate(result.share, result.low, result.high)
    figures.append(Figure("Random play against the heuristic", share, 0.056, 0.004))
    for win, exact in (("clear", 0.5138), ("faces", 0.5666)):  # their margin is that of rounding
        result = evaluate("random", None, game="solitaire", win=win, deals=deals, seed=seed)
        if win == "clear":
            figures.append(Figure("Solitaires won by random play", result.seats[0], 0.0022, 4e-5))
        count = round(deals * (result.winnable or 0))
        winnable = Moments(deals, count, count).estimate(1)
        figures.append(Figure(f"Winnable solitaires, win={win}", winnable, exact, 5e-5))
    return figures, blocked


def main(deals: int = 1_000_000, seed: int = 0) -> None:
    figures, blocked = measure(deals, seed)
    table(["Measure", "Ours", "Reference", "z"], map(Figure.row, figures))
    print(f"Blocked games among heuristic players: {blocked:.4%}")
    sys.exit(blocked > 0 or any(abs(figure.z) > LARGEST_Z for figure in figures))


if __name__ == "__main__":
    run(main)
