"""An agent's share of the cross game at each table size, against some opponents and house rules.

python benchmarks/cross_players.py ppo --games 100000
python benchmarks/cross_players.py ppo --opponents ppo-v1 heuristic --match 25 \\
    --games 10000 --draw start --kings optional --plays optional forced
"""

import argparse
from itertools import product

import kc_eval

RULES = {"draw": ["start", "end"], "kings": ["optional", "forced"], "plays": ["optional"]}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("agent")
    parser.add_argument("--opponents", nargs="+", default=["heuristic", "patient"])
    for rule, values in RULES.items():
        parser.add_argument(f"--{rule}", nargs="+", default=values, help=f"by default {values}")
    parser.add_argument("--match", type=int, metavar="TARGET", help="play whole matches")
    parser.add_argument("--games", type=int, default=100_000, help="or matches, for each figure")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--workers", type=int)
    args = parser.parse_args()

    options = {"match": args.match, "seed": args.seed, "workers": args.workers}
    print("| Opponent | `draw` | `kings` | `plays` | 2 players | 3 players | 4 players |")
    print("|---|---|---|---|---|---|---|")
    for opponent, *values in product(args.opponents, *(getattr(args, rule) for rule in RULES)):
        options.update(zip(RULES, values, strict=True))
        cells = [f"`{opponent}`", *values]
        for players in (2, 3, 4):
            deals = -(-args.games // players)
            result = kc_eval.evaluate(args.agent, opponent, players=players, deals=deals, **options)
            cells.append(f"{result.share:.1%} ± {50 * (result.high - result.low):.1f}")
        print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
