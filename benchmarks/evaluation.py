"""The speed and memory of an evaluation, and how often its interval holds the true share."""

from functools import partial
from typing import Any

from harness import peak_kib, run, seconds_for, table
from kc_eval import evaluate

SOLITAIRE = {"game": "solitaire", "opponent": None}
CASES: list[tuple[str, dict[str, Any]]] = [
    *(("patient", {"players": players}) for players in (2, 3, 4)),
    ("patient", {"match": 25}),
    ("random", {"players": 2}),
    ("heuristic", SOLITAIRE),
    ("random", SOLITAIRE),
]
DEALS = (20, 100, 1000)


def speed(agent: str = "heuristic", games: int = 100_000) -> None:
    """Play two-player games against the heuristic on one core, and then ten times as many."""

    def row(games: int) -> list[str]:
        seconds = seconds_for(partial(evaluate, agent, deals=games // 2, workers=1))
        return [f"{games:,}", f"{seconds:.2f} s", f"{peak_kib() / 1024:.0f} MiB"]

    evaluate(agent, deals=1)  # compiles
    table(["Games", "Time", "Peak memory"], map(row, (games, 10 * games)))


def coverage(seeds: int = 1000) -> None:
    """How often the interval holds the share of a million other deals."""

    def row(agent: str, options: dict[str, Any]) -> list[str]:
        truth, cells = evaluate(agent, deals=1_000_000, seed=seeds, **options).share, []
        for deals in DEALS:
            results = (evaluate(agent, deals=deals, seed=seed, **options) for seed in range(seeds))
            cells.append(f"{sum(each.low <= truth <= each.high for each in results) / seeds:.1%}")
        return [f"`{agent}`, {options}", *cells]

    table(["Agent", *(f"{deals:,} deals" for deals in DEALS)], (row(*case) for case in CASES))


if __name__ == "__main__":
    run(speed, coverage)
