"""The expert's share of the cross game in one seat, with `ppo` in all the others.

python eval/benchmarks/expert_strength.py [--agent expert:count=16] [--players 2] [--games 2000]
"""

import argparse

import kc_eval


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--agent", default="expert")
    parser.add_argument("--players", type=int, nargs="+", default=[2, 3, 4])
    parser.add_argument("--games", type=int, default=2000, help="for each table size")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--workers", type=int)
    options = parser.parse_args()

    print("| Players | Games | Share | 95% interval | An equal's share |")
    print("|---" * 5 + "|")
    for players in options.players:
        result = kc_eval.evaluate(
            options.agent,
            "ppo",
            players=players,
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
