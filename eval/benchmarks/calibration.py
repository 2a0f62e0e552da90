"""The expert's chances in the cross game beside what then happens, by tenths of their range.

    python eval/benchmarks/calibration.py [--players 2] [--games 3000] [--throughout]

The games go on as the chances assume: `ppo` plays every seat, and the expert takes over both in a
two-player ending. Elsewhere it is asked now and then, and makes the move that it gives the chance
for. With `--throughout` it makes every move. A game counts once in a tenth, so that a tenth's
entries are independent.
"""

import argparse
import time

import numpy as np

from kc_agents import Expert
from kc_agents.policy.choices import candidates
from kc_agents.search.cross.ending import is_ending
from kc_env.batch.stepper import Lineup, Stepper
from kc_env.cross.view import CrossRules
from kc_env.kernels import streams
from kc_env.kernels.jit import Array

TENTHS = 10
BLOCK = 1000
ASKED = 0.3  # of the positions that may fill a tenth, so that they come from all through a game


def tenth_of(chances: Array) -> Array:
    tenths: Array = np.minimum(TENTHS * chances, TENTHS - 1).astype(int)
    return tenths


def play(expert: Expert, rules: CrossRules, seeds: Array, throughout: bool) -> Array:
    """For each game and tenth, a chance that was given, or NaN, and the share that followed it."""
    stepper = Stepper([(Lineup(rules, [None] * rules.seats), len(seeds))])
    chance = np.random.default_rng(int(seeds[0]))
    said, seats = np.full((len(seeds), TENTHS), np.nan), np.zeros((len(seeds), TENTHS), int)
    stepper.deal(stepper.everywhere, seeds)
    while len(games := np.flatnonzero(~stepper.over)):
        views, moves = stepper.views[games], np.empty(len(games), np.int64)
        choices = candidates("cross", views)
        is_new = np.isnan(said[games, tenth_of(expert.policy.chances(views))])
        asked = is_new & (choices.counts > 1) & (chance.random(len(games)) < ASKED)
        searched = is_ending(views) | throughout
        for agent, own in ((expert, ~asked & searched), (expert.policy, ~asked & ~searched)):
            moves[own] = agent.choose_batch(views[own], seeds[games[own]])
        choices = choices.select(asked)
        found = expert.appraise(views[asked], choices)
        best = choices.best(found.scores)
        moves[asked], chances = choices.moves[best], found.chances[best]
        first = np.isnan(said[games[asked], tenth_of(chances)])
        cells = games[asked][first], tenth_of(chances)[first]
        said[cells], seats[cells] = chances[first], views["seat"][asked][first]
        stepper.play(games, moves)
    return np.stack([said, np.take_along_axis(stepper.shares(stepper.everywhere), seats, axis=1)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--players", type=int, default=2)
    parser.add_argument("--games", type=int, default=3000)
    parser.add_argument("--count", type=int, help="the expert's budget")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--throughout", action="store_true")
    options = parser.parse_args()
    expert, rules = Expert(count=options.count), CrossRules(options.players)
    seeds = streams.evaluation_seeds(options.seed, options.games)
    blocks = np.array_split(seeds, -(-len(seeds) // BLOCK))
    said, got = np.hstack([play(expert, rules, block, options.throughout) for block in blocks])

    print("| Chance given, % | Games | Mean given | Happened | Difference |")
    print("|---" * 5 + "|")
    for tenth in range(TENTHS):
        kept = ~np.isnan(said[:, tenth])
        if kept.sum() > 1:
            given, won = 100 * said[kept, tenth], 100 * got[kept, tenth]
            margin = 1.96 * (won - given).std(ddof=1) / np.sqrt(len(won))
            print(
                f"| {10 * tenth} to {10 * tenth + 10} | {len(won):,} | {given.mean():.1f} "
                f"| {won.mean():.1f} | {(won - given).mean():+.1f} ± {margin:.1f} |"
            )
    print(f"{time.process_time():.0f} CPU seconds")


if __name__ == "__main__":
    main()
