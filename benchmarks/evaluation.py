"""The speed, memory and interval coverage of evaluation, and the rule-based players' figures.

python benchmarks/evaluation.py speed [--agent heuristic] [--games 100000]
python benchmarks/evaluation.py compare --checkout PATH [--agent ppo] [--games 100000]
python benchmarks/evaluation.py coverage [--seeds 1000]
python benchmarks/evaluation.py players [--deals 1000000]
"""

import argparse
import json
import os
import resource
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

import kc_agents
from kc_eval import Estimate, Evaluation, evaluate

CASES: list[tuple[str, dict[str, Any], tuple[int, ...]]] = [
    ("patient", {}, (20, 100, 1000)),
    ("random", {}, (20, 100, 1000)),
    ("patient", {"players": 3}, (20, 100, 1000)),
    ("patient", {"players": 4}, (20, 100, 1000)),
    ("patient", {"match": 25}, (20, 100, 1000)),
    ("heuristic", {"game": "solitaire", "opponent": None}, (100, 1000)),
    ("random", {"game": "solitaire", "opponent": None}, (1000,)),
]


def speed(name: str, games: int) -> None:
    """Play `games` heads-up against the heuristic on one core, and then ten times as many."""
    agent = kc_agents.load(name)
    evaluate(agent, deals=1)  # start-up
    for count in (games, 10 * games):
        wall, cpu = time.perf_counter(), time.process_time()
        result = evaluate(agent, deals=count // 2, workers=1)
        wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        mebibytes = peak / (2**20 if sys.platform == "darwin" else 2**10)
        print(
            f"{result.games:>11,} games  {wall:7.2f} s  {cpu:7.2f} CPU s  peak {mebibytes:.1f} MiB"
        )


def compare(checkout: Path, name: str, games: int, rounds: int) -> None:
    """Time the whole `kc eval` command here and in another checkout, taking turns."""
    roots = {"this checkout": Path(__file__).parents[1], str(checkout): checkout.resolve()}
    for root in roots.values():
        _timed_command(root, name, 2)  # compile first
    runs = [[_timed_command(root, name, games) for root in roots.values()] for _ in range(rounds)]
    for label, own in zip(roots, zip(*runs, strict=True), strict=True):
        wall, cpu = (statistics.median(run[key] for run in own) for key in ("wall", "cpu"))
        print(f"{wall:7.2f} s  {cpu:7.2f} CPU s  {own[0]['wins']:,} wins  {label}")
    for key in ("wall", "cpu"):
        ratio = statistics.median(other[key] / here[key] for here, other in runs)
        print(f"{ratio:.2f} times as fast in {key} time")
    here, other = runs[0]
    same = all(here[key] == other[key] for key in ("seats", "cards_left", "blocked"))
    print("the results are", "the same" if same else "not the same")


def _timed_command(root: Path, name: str, games: int) -> dict[str, Any]:
    """The JSON of `kc eval` as that checkout has it, with its `wall` and `cpu` seconds."""
    folders = [root, *(root / part for part in ("agents", "eval", "training", "play", "cli"))]
    path = os.pathsep.join([*map(str, folders), os.environ.get("PYTHONPATH", "")])
    command = [sys.executable, "-m", "kc_cli", "eval", name, f"--deals={games // 2}", "--json"]
    before = os.times()
    printed = subprocess.check_output(command, cwd=root, env=os.environ | {"PYTHONPATH": path})
    after = os.times()
    cpu = after.children_user + after.children_system
    cpu -= before.children_user + before.children_system
    return {**json.loads(printed), "wall": after.elapsed - before.elapsed, "cpu": cpu}


def coverage(seeds: int) -> None:
    """How often the interval holds the share of a million other deals."""
    for agent, options, sizes in CASES:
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
    parser.add_argument("part", choices=["speed", "compare", "coverage", "players"])
    parser.add_argument("--agent", help="by default heuristic, and for compare ppo")
    parser.add_argument("--checkout", type=Path, help="another checkout of this project")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--games", type=int, default=100_000)
    parser.add_argument("--seeds", type=int, default=1000)
    parser.add_argument("--deals", type=int, default=1_000_000)
    arguments = parser.parse_args()
    if arguments.part == "speed":
        speed(arguments.agent or "heuristic", arguments.games)
    elif arguments.part == "compare":
        if not (arguments.checkout and (arguments.checkout / "kc_env").is_dir()):
            parser.error("compare needs --checkout, with the path of another checkout")
        compare(arguments.checkout, arguments.agent or "ppo", arguments.games, arguments.rounds)
    elif arguments.part == "coverage":
        coverage(arguments.seeds)
    else:
        players(arguments.deals)


if __name__ == "__main__":
    main()
