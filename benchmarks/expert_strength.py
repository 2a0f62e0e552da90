"""The expert's share of the cross game in one seat, with its own policy in all the others.

python benchmarks/expert_strength.py [--policy ppo] [--count 16] [--players 2] [--games 2000]
python benchmarks/expert_strength.py --match 25 --plays forced
"""

import argparse

import kc_eval
from kc_agents import Expert


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--policy", default="ppo", help="a name, a run folder or a weights file")
    parser.add_argument("--count", type=int, help="the expert's budget")
    parser.add_argument("--match", type=int, help="play matches to this many points")
    parser.add_argument("--plays", choices=["optional", "forced"], default="optional")
    parser.add_argument("--players", type=int, nargs="+", default=[2, 3, 4])
    parser.add_argument("--games", type=int, default=2000, help="or matches, for each table size")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--workers", type=int)
    options = parser.parse_args()
    expert = Expert(count=options.count, policy=options.policy)

    episodes = "Matches" if options.match else "Games"
    print(f"| Players | {episodes} | Share | 95% interval | An equal's share |")
    print("|---" * 5 + "|")
    for players in options.players:
        result = kc_eval.evaluate(
            expert,
            expert.policy,
            match=options.match,
            players=players,
            plays=options.plays,
            deals=-(-options.games // players),
            seed=options.seed,
            workers=options.workers,
        )
        print(
            f"| {players} | {result.games:,} | {result.share:.1%} "
            f"| {100 * result.low:.1f} to {result.high:.1%} | {1 / players:.1%} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
