"""An agent's share of the cross game against rule-based players, under every house rule.

python eval/benchmarks/cross_players.py ppo --games 100000
"""

import argparse
from itertools import product

import kc_eval


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("agent")
    parser.add_argument("--opponents", nargs="+", default=["heuristic", "patient"])
    parser.add_argument("--games", type=int, default=100_000, help="for each figure")
    parser.add_argument("--workers", type=int)
    args = parser.parse_args()

    print("| Opponent | `draw` | `kings` | 2 players | 3 players | 4 players |")
    print("|---|---|---|---|---|---|")
    for opponent, draw, kings in product(args.opponents, ("start", "end"), ("optional", "forced")):
        cells = [f"`{opponent}`", draw, kings]
        for players in (2, 3, 4):
            deals = -(-args.games // players)
            rules = {"players": players, "draw": draw, "kings": kings}
            result = kc_eval.evaluate(
                args.agent, opponent, deals=deals, workers=args.workers, **rules
            )
            cells.append(f"{result.share:.1%} ± {50 * (result.high - result.low):.1f}")
        print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
