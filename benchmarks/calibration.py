"""The expert's chances in the cross game beside what then happens, by tenths of their range.

    python benchmarks/calibration.py [--policy ppo] [--players 2] [--games 3000] [--throughout]
    python benchmarks/calibration.py --match 25 --plays forced

The games go on as the chances assume: the policy plays every seat, and the expert takes over both
in a two-player ending. Elsewhere it is asked now and then, and makes the move that it gives the
chance for. With `--throughout` it makes every move. A game, or a match, counts once in a tenth, so
that a tenth's entries are independent. With `--no-search` the chances are the network's own.

The last line gives the sharpness that would fit best, for kc_agents/search/cross/calibration.py.
Report the table from a seed that it was not fitted on.
"""

import argparse
import time

import numpy as np

from kc_agents import Expert
from kc_agents.policy.choices import candidates
from kc_agents.search.appraisal import LEAST_DOUBT
from kc_agents.search.cross.calibration import own_chances, sharpen, sharpness
from kc_agents.search.cross.ending import is_ending
from kc_env.batch.stepper import Lineup, Stepper
from kc_env.cross.view import PLAYS_RULE, CrossRules
from kc_env.kernels import streams
from kc_env.kernels.jit import Array

TENTHS = 10
BLOCK = 1000
ASKED = 0.3  # of the positions that may fill a tenth, so that they come from all through a game
FACTORS = np.arange(0.6, 1.8, 0.01)


def tenth_of(chances: Array) -> Array:
    tenths: Array = np.minimum(TENTHS * chances, TENTHS - 1).astype(int)
    return tenths


def play(
    expert: Expert,
    rules: CrossRules,
    seeds: Array,
    throughout: bool = False,
    target: int | None = None,
    searches: bool = True,
) -> Array:
    """For each episode and tenth, a chance that was given, or NaN, and the share that followed."""
    stepper = Stepper([(Lineup(rules, [None] * rules.seats, target=target), len(seeds))])
    random = np.random.default_rng(int(seeds[0]))
    said, seats = np.full((len(seeds), TENTHS), np.nan), np.zeros((len(seeds), TENTHS), int)
    stepper.deal(stepper.everywhere, seeds)
    while len(games := np.flatnonzero(~stepper.over)):
        views, moves = stepper.views[games], np.empty(len(games), np.int64)
        choices = candidates("cross", views)
        is_new = np.isnan(said[games, tenth_of(expert.policy.chances(views))])
        asked = is_new & (choices.counts > 1) & (random.random(len(games)) < ASKED)
        searched = (is_ending(views) | throughout) & searches
        for agent, own in ((expert, ~asked & searched), (expert.policy, ~asked & ~searched)):
            moves[own] = agent.choose_batch(views[own], seeds[games[own]])

        choices = choices.select(asked)
        if searches:
            found = expert.appraise(views[asked], choices)
            best = choices.best(found.scores)
            moves[asked], chances = choices.moves[best], found.chances[best]
        else:
            moves[asked] = expert.policy.choose_batch(views[asked], seeds[games[asked]])
            chances = own_chances(expert.policy, views[asked])
        first = np.isnan(said[games[asked], tenth_of(chances)])
        cells = games[asked][first], tenth_of(chances)[first]
        # A match's results go by the seats that its players began in.
        starting_seats = (views["seat"] + stepper.tables["rotation"][games]) % rules.seats
        said[cells], seats[cells] = chances[first], starting_seats[asked][first]
        stepper.play(games, moves)
    return np.stack([said, np.take_along_axis(stepper.shares(stepper.everywhere), seats, axis=1)])


def best_factor(said: Array, got: Array, players: int) -> float:
    """The further sharpening under which what happened is likeliest."""
    is_estimate = (said > LEAST_DOUBT) & (said < 1 - LEAST_DOUBT)
    chances = sharpen(said[is_estimate], np.array(players), FACTORS[:, None])
    won = got[is_estimate]
    likelihoods = (won * np.log(chances) + (1 - won) * np.log(1 - chances)).sum(axis=1)
    return float(FACTORS[likelihoods.argmax()])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--policy", default="ppo", help="a name, a run folder or a weights file")
    parser.add_argument("--players", type=int, default=2)
    parser.add_argument("--games", type=int, default=3000, help="or matches")
    parser.add_argument("--match", type=int, help="play matches to this many points")
    parser.add_argument("--plays", choices=PLAYS_RULE, default="optional")
    parser.add_argument("--count", type=int, help="the expert's budget")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--throughout", action="store_true")
    parser.add_argument("--no-search", dest="searches", action="store_false")
    options = parser.parse_args()
    expert = Expert(count=options.count, policy=options.policy)
    if options.match and not expert.plays_for_match:
        parser.error(f"{options.policy} does not see the scores, so it gives no chance of a match")
    rules = CrossRules(options.players, plays=options.plays)
    seeds = streams.evaluation_seeds(options.seed, options.games)
    blocks = np.array_split(seeds, -(-len(seeds) // BLOCK))
    manner = options.throughout, options.match, options.searches
    said, got = np.hstack([play(expert, rules, block, *manner) for block in blocks])

    episodes = "Matches" if options.match else "Games"
    print(f"| Chance given, % | {episodes} | Mean given | Happened | Difference |")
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
    now = sharpness(expert.policy, bool(options.match), np.array(options.players), options.searches)
    fitted = now * best_factor(said, got, options.players)
    print(f"Sharpness for {expert.policy.network.encoding}: {now:.2f} now, {fitted:.2f} fitted")


if __name__ == "__main__":
    main()
