"""The speed, memory and interval coverage of evaluation, and the rule-based players' figures.

python eval/benchmarks/evaluation.py speed [--agent heuristic] [--games 100000]
python eval/benchmarks/evaluation.py coverage [--seeds 1000]
python eval/benchmarks/evaluation.py players [--deals 1000000]
"""

import argparse
import resource
import sys
import time
from typing import Any

import kc_agents
from kc_eval import Estimate, Evaluation, evaluate

MATCHES: list[tuple[str, dict[str, Any], tuple[int, ...]]] = [
    ("patient", {}, (20, 100, 1000)),
    ("random", {}, (20, 100, 1000)),
    ("patient", {"players": 3}, (20, 100, 1000)),
    ("patient", {"players": 4}, (20, 100, 1000)),
    ("heuristic", {"game": "solitaire", "opponent": None}, (100, 1000)),
    ("random", {"game": "solitaire", "opponent": None}, (1000,)),
]


def speed(name: str, games: int) -> None:
    """Play `games` heads-up against the heuristic, and then ten times as many."""
    agent = kc_agents.load(name)
    evaluate(agent, deals=1)  # start-up
    for count in (games, 10 * games):
        wall, cpu = time.perf_counter(), time.process_time()
        result = evaluate(agent, deals=count // 2)
        wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        mebibytes = peak / (2**20 if sys.platform == "darwin" else 2**10)
        print(
            f"{result.games:>11,} games  {wall:7.2f} s  {cpu:7.2f} CPU s  peak {mebibytes:.1f} MiB"
        )


def coverage(seeds: int) -> None:
    """How often the interval holds the share of a million other deals."""
    for agent, options, sizes in MATCHES:
        truth = evaluate(agent, deals=1_000_000, seed=seeds, **options).share
        for deals in sizes:
            results = (evaluate(agent, deals=deals, seed=seed, **options) for seed in range(seeds))
            covered = sum(result.low <= truth <= result.high for result in results) / seeds
            print(f"{covered:6.1%}  {deals:>5} deals  {agent} {options or ''} scores {truth:.2%}")


def players(deals: int) -> None:
    print("patient, heads-up:", _share(evaluate("patient", deals=deals)))
    print(
        "solitaire heuristic:", _share(evaluate("heuristic", None, game="solitaire", deals=deals))
    )
    counter = evaluate("counter", "heuristic", deals=deals)
    assert counter.difference is not None
    print("solitaire counter:", _share(counter), "and ahead by", _percent(counter.difference))


def _share(result: Evaluation) -> str:
    return _percent(Estimate(result.share, result.low, result.high))


def _percent(estimate: Estimate) -> str:
    return f"{estimate.value:.2%} ({estimate.low:.2%} to {estimate.high:.2%})"


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("part", choices=["speed", "coverage", "players"])
    parser.add_argument("--agent", default="heuristic")
    parser.add_argument("--games", type=int, default=100_000)
    parser.add_argument("--seeds", type=int, default=1000)
    parser.add_argument("--deals", type=int, default=1_000_000)
    arguments = parser.parse_args()
    if arguments.part == "speed":
        speed(arguments.agent, arguments.games)
    elif arguments.part == "coverage":
        coverage(arguments.seeds)
    else:
        players(arguments.deals)


if __name__ == "__main__":
    main()
