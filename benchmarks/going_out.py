"""The expert against brute force at going out, and against a redeal of the cards it cannot see.

The positions come from games of the policy, `heuristic`, `patient` and `random` under every set of
rules, and half of them have a match's scores. It exits 1 if the expert misses a way out, takes a
longer one, or claims one that is not there, or if a redeal changes its move.
"""

import sys
from itertools import product

import numba
import numpy as np

import kc_agents
from harness import run
from kc_agents.search.cross.way_out import first_steps
from kc_env import BatchAgent
from kc_env.batch.stepper import Lineup, Stepper
from kc_env.core.bits import highest, lowest, members
from kc_env.core.cards import CARDS
from kc_env.cross import rules
from kc_env.cross.options import DRAW, KINGS_RULE, PLAYS_RULE, CrossRules
from kc_env.cross.rules import CORNERS, END, MOVES, PILES, WENT_OUT, legal_moves, move_cards
from kc_env.cross.totals import TARGET
from kc_env.kernels import streams
from kc_env.kernels.jit import Array
from kc_env.kernels.streams import mix

RULES = [CrossRules(*options) for options in product((2, 3, 4), DRAW, KINGS_RULE, PLAYS_RULE)]
BOTS = ("heuristic", "patient", "random")


def sampled_states(policy: BatchAgent, count: int, chance: np.random.Generator) -> Array:
    """States from anywhere in a game. A third are from its last five moves, where ways out are."""
    stepper = Stepper([(Lineup(r, [None] * r.seats), 1 + count // 120) for r in RULES])
    stepper.deal(stepper.everywhere, streams.evaluation_seeds(0, len(stepper)))
    agents = [policy, *map(kc_agents.load, BOTS)]
    seated = chance.integers(len(agents), size=(len(stepper), rules.MAX_SEATS))
    states, owners = [], []
    while len(games := np.flatnonzero(~stepper.over)):
        states.append(stepper.states[games])
        owners.append(games)
        views, seeds = stepper.views[games], streams.spawn(len(states), len(games))
        offers = np.stack([agent.choose_batch(views, seeds) for agent in agents])
        stepper.play(games, offers[seated[games, views["seat"]], np.arange(len(games))])
    steps = np.repeat(np.arange(len(owners)), [len(games) for games in owners])
    everyone = np.concatenate(owners)
    is_late = np.bincount(everyone)[everyone] - steps <= 5
    late = chance.choice(np.flatnonzero(is_late), count // 3, replace=False)
    early = chance.choice(np.flatnonzero(~is_late), count - len(late), replace=False)
    picked: Array = np.concatenate(states)[chance.permutation([*late, *early])]
    in_match = picked[::2]
    is_seated = np.arange(rules.MAX_SEATS) < in_match["players"][:, None]
    in_match["scores"] = is_seated * chance.integers(TARGET, size=is_seated.shape)
    in_match["target"] = TARGET
    return picked


def views_of(states: Array) -> Array:
    views = np.zeros(len(states), rules.VIEW)
    for state, view in zip(states, views, strict=True):
        rules.redact(state, int(state["turn"]), view)
    return views


@numba.njit  # type: ignore[untyped-decorator]
def brute_force(start: Array) -> int:
    """The fewest moves that empty the hand, or 0, from a breadth-first search of legal moves."""
    layer, seen, moves, depth = [start], {np.uint64(0)}, np.empty(MOVES, np.int16), 0
    while layer:
        before, layer, depth = layer, [start][:0], depth + 1
        for view in before:
            for move in moves[: legal_moves(view[0], moves)]:
                if move == END:
                    continue
                then = view.copy()
                hand = then[0]["hand"] = move_cards(view[0]["hand"], then[0]["piles"], move)
                if not hand:
                    return depth
                key = mix(np.uint64(hand))
                for place in range(PILES):  # a pile is its two ends, wherever it lies
                    pile = then[0]["piles"][place]
                    ends = (highest(pile << 1 | 1) * 128 + lowest(pile)) * 2 + (place < CORNERS)
                    key += mix(~np.uint64(ends))
                if key not in seen:
                    seen.add(key)
                    layer.append(then)
    return 0


def moves_taken(agent: BatchAgent, states: Array) -> Array:
    """The moves in which the agent goes out in this turn, or 0 where it does not."""
    states, taken, games = states.copy(), np.zeros(len(states), int), np.arange(len(states))
    while len(games):
        moves = agent.choose_batch(views_of(states[games]), streams.spawn(0, len(games)))
        games, moves = games[moves != END], moves[moves != END]
        for game, move in zip(games, moves, strict=True):
            rules.play(states[game], move)
        taken[games] += 1
        games = games[states["ending"][games] == 0]
    counts: Array = taken * (states["ending"] == WENT_OUT)
    return counts


def redealt(states: Array, chance: np.random.Generator) -> Array:
    """The same states, with the stock and the other hands shuffled together."""
    states = states.copy()
    for state, view in zip(states, views_of(states), strict=True):
        hidden = chance.permutation(np.array([*members(rules.unseen(view))], np.int64))
        for seat in set(range(state["players"])) - {state["turn"]}:
            hand, hidden = np.split(hidden, [view["hand_sizes"][seat]])
            state["hands"][seat] = (1 << hand).sum()
        state["deck"][CARDS - len(hidden) :] = hidden
    return states


def main(policy: str = "ppo", positions: int = 10_000, redeals: int = 500) -> None:
    expert, chance = kc_agents.Expert(policy=policy), np.random.default_rng(0)
    states = sampled_states(expert.policy, positions, chance)
    views = views_of(states)
    fewest = np.array([brute_force(views[i : i + 1]) for i in range(len(views))])
    can = fewest > 0
    taken = moves_taken(expert, states[can])
    some = states[~can][:redeals]
    seeds = streams.spawn(0, len(some))
    before = expert.choose_batch(views_of(some), seeds)
    after = expert.choose_batch(views_of(redealt(some, chance))[::-1].copy(), seeds)[::-1]
    faults = {
        "ways out missed": (taken == 0).sum(),
        "ways out longer than the shortest": (taken > fewest[can]).sum(),
        "ways out claimed in error": (first_steps(views[~can]) != END).sum(),
        f"moves changed by {len(some):,} redeals": (before != after).sum(),
    }
    largest = np.bitwise_count(views["hand"]).max()
    print(f"{len(views):,} positions, with hands of up to {largest} cards")
    print(f"{can.sum():,} can go out, in up to {fewest.max()} moves")
    missed = moves_taken(kc_agents.load("heuristic"), states[can]) == 0
    print(f"heuristic: {missed.sum():,} ways out missed")
    for name, count in faults.items():
        print(f"expert: {count} {name}")
    sys.exit(any(faults.values()))


if __name__ == "__main__":
    run(main)
