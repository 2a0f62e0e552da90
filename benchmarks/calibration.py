"""The expert's chances in the cross game beside what then happens, by probability bin.

The games go on as the chances assume: the policy plays every seat, and the expert takes over both
in a two-player ending. Elsewhere it is asked now and then, and makes the move that it gives the
chance for. A game, or a match, counts once in each bin, so that a bin's entries are independent.
With `--no-search` the chances are the network's own, outside the endings that hints play out.

The last line gives the sharpness that would fit best, for kc_agents/search/cross/calibration.py.
Report the table from a seed that it was not fitted on.
"""

import sys

import numpy as np

from harness import BINS, bin_of, calibration_table, run
from kc_agents import Expert
from kc_agents.policy.choices import candidates
from kc_agents.search.appraisal import MIN_CHANCE
from kc_agents.search.cross.calibration import sharpen, sharpness
from kc_agents.search.cross.ending import is_ending
from kc_agents.search.cross.forecast import own_chances
from kc_env.batch.stepper import Lineup, Stepper
from kc_env.cross.view import CrossRules
from kc_env.kernels import streams
from kc_env.kernels.jit import Array

BLOCK = 1000
ASKED = 0.3  # of the positions that may fill a bin, so that they come from all through a game
FACTORS = np.arange(0.6, 1.8, 0.01)


def play(
    expert: Expert,
    rules: CrossRules,
    seeds: Array,
    target: int | None = None,
    searches: bool = True,
) -> Array:
    """For each episode and bin, a chance that was given, or NaN, and the share that followed."""
    stepper = Stepper([(Lineup(rules, [None] * rules.seats, target=target), len(seeds))], True)
    random = np.random.default_rng(int(seeds[0]))
    said, seats = np.full((len(seeds), BINS), np.nan), np.zeros((len(seeds), BINS), int)
    stepper.deal(stepper.everywhere, seeds)
    while len(games := np.flatnonzero(~stepper.over)):
        views, moves = stepper.views[games], np.empty(len(games), np.int64)
        choices = candidates("cross", views)
        is_new = np.isnan(said[games, bin_of(expert.policy.chances(views))])
        asked = is_new & (choices.counts > 1) & (random.random(len(games)) < ASKED)
        asked &= searches | ~is_ending(views)
        searched = is_ending(views) & searches
        for agent, own in ((expert, ~asked & searched), (expert.policy, ~asked & ~searched)):
            moves[own] = agent.choose_batch(views[own], seeds[games[own]])

        choices = choices.select(asked)
        if searches:
            pasts = [view._moves for view in stepper.histories(games[asked])]
            found = expert.appraise(views[asked], choices, pasts)
            best = choices.best(found.scores)
            moves[asked], chances = choices.moves[best], found.chances[best]
        else:
            moves[asked] = expert.policy.choose_batch(views[asked], seeds[games[asked]])
            chances = own_chances(expert.policy, views[asked])
        first = np.isnan(said[games[asked], bin_of(chances)])
        cells = games[asked][first], bin_of(chances)[first]
        # A match's results go by the seats that its players began in.
        starting_seats = (views["seat"] + stepper.tables["rotation"][games]) % rules.seats
        said[cells], seats[cells] = chances[first], starting_seats[asked][first]
        stepper.play(games, moves)
    return np.stack([said, np.take_along_axis(stepper.shares(stepper.everywhere), seats, axis=1)])


def best_factor(said: Array, got: Array, players: int) -> float:
    """The further sharpening under which what happened is likeliest."""
    is_estimate = (said > MIN_CHANCE) & (said < 1 - MIN_CHANCE)
    chances = sharpen(said[is_estimate], np.array(players), FACTORS[:, None])
    won = got[is_estimate]
    likelihoods = (won * np.log(chances) + (1 - won) * np.log(1 - chances)).sum(axis=1)
    return float(FACTORS[likelihoods.argmax()])


def main(
    policy: str = "ppo",
    players: int = 2,
    games: int = 3000,
    match: int | None = None,
    plays: str = "optional",
    count: int | None = None,
    seed: int = 0,
    search: bool = True,
) -> None:
    expert = Expert(count=count, policy=policy)
    if match and not expert.plays_for_match:
        sys.exit(f"{policy} does not see the scores, so it gives no chance of a match")
    rules, seeds = CrossRules(players, plays=plays), streams.evaluation_seeds(seed, games)
    blocks = np.array_split(seeds, -(-games // BLOCK))
    said, got = np.hstack([play(expert, rules, block, match, search) for block in blocks])
    calibration_table(said, {"Difference": got})
    now = sharpness(expert.policy, bool(match), np.array(players), search, plays == "forced")
    fitted = now * best_factor(said, got, players)
    print(f"Sharpness for {expert.policy.encoding}: {now:.2f} now, {fitted:.2f} fitted")


if __name__ == "__main__":
    run(main)
