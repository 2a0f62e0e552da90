"""How the shipped policy plays the cross game, and what it loses when a habit is taken from it.

python eval/benchmarks/strategy.py --games 12000
"""

import argparse
from collections.abc import Callable

import numpy as np

import kc_agents
import kc_eval
from kc_agents.policy.choices import candidates
from kc_env import BatchAgent
from kc_env.batch.players import Bot, ask
from kc_env.batch.stepper import Lineup, Stepper
from kc_env.core.cards import CARDS, KINGS
from kc_env.cross.rules import END, PILES
from kc_env.cross.scoring import KING_PENALTY
from kc_env.cross.view import CrossRules
from kc_env.kernels import streams
from kc_env.kernels.jit import Array

SIZES = (2, 3, 4)
Rule = Callable[[Array, Array, Array], Array]
"""From views, the policy's moves and the heuristic's, the moves to make."""


class Altered(BatchAgent):
    """The policy with a rule laid over it. It still goes out whenever it can."""

    def __init__(self, policy: BatchAgent, rule: Rule) -> None:
        self.policy, self.rule = policy, rule

    def choose_batch(self, views: Array, seeds: Array) -> Array:
        own, greedy = (
            agent.choose_batch(views, seeds) for agent in (self.policy, Bot("heuristic"))
        )
        return np.where(candidates("cross", views).counts > 1, self.rule(views, own, greedy), own)


RULES: dict[str, Rule] = {
    "plays everything at once": lambda views, own, greedy: greedy,
    "plays its kings at once": lambda views, own, greedy: np.where(
        views["hand"] & KINGS, greedy, own
    ),
    "plays everything once the stock is gone": lambda views, own, greedy: np.where(
        views["stock"], own, greedy
    ),
    "plays nothing while there is a stock": lambda views, own, greedy: np.where(
        views["stock"], END, own
    ),
    "plays nothing, ever": lambda views, own, greedy: np.full(len(views), END),
}


def self_play(policy: BatchAgent, rules: CrossRules, games: int) -> list[float]:
    """Blocked games, seat 0's share, playable turns passed with a stock, and early king plays."""
    stepper = Stepper([(Lineup(rules, [None] * rules.players), games)])
    live = stepper.everywhere
    stepper.deal(live, streams.evaluation_seeds(0, games))
    passed = chances = kings_played = kings_held = 0
    while len(live := live[~stepper.over[live]]):
        views, seeds = stepper.views[live], stepper.tables["move_stream"][live]
        moves = ask(policy, views, seeds)
        choosing = (candidates("cross", views).counts > 1) & (views["stock"] > 0)
        opening = choosing & (views["has_played"] == 0)
        chances += opening.sum()
        passed += (opening & (moves == END)).sum()
        kings_played += (choosing & (moves // PILES >= CARDS - 4) & (moves // PILES < CARDS)).sum()
        kings_held += ((views["stock"] > 0) & (moves == END) & (views["hand"] & KINGS > 0)).sum()
        stepper.play(live, moves)
    blocked = (stepper.states["ending"] == stepper.spec.kernels.BLOCKED).mean()
    first = stepper.shares(stepper.everywhere)[:, 0].mean()
    return [blocked, first, passed / chances, kings_played / (kings_played + kings_held)]


def penalties(agent: BatchAgent, players: int, games: int) -> float:
    """The match points that an agent is left with after a game against the heuristic."""
    stepper = Stepper(
        [(Lineup(CrossRules(players), [agent, *["heuristic"] * (players - 1)]), games)]
    )
    stepper.deal(stepper.everywhere, streams.evaluation_seeds(0, games))
    hands = stepper.views["hand"]
    kings = np.bitwise_count(hands & KINGS).mean()
    return float(np.bitwise_count(hands).mean() + (KING_PENALTY - 1) * kings)


def row(*cells: object) -> None:
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--agent", default="ppo")
    parser.add_argument("--games", type=int, default=12_000, help="for each figure")
    args = parser.parse_args()
    policy = kc_agents.load(args.agent)

    row("Players", "`kings`", "Blocked", "Seat 0's share", "Turns passed", "Kings played")
    for players in SIZES:
        for kings in ("optional", "forced"):
            figures = self_play(policy, CrossRules(players, kings=kings), args.games)
            row(players, kings, *(f"{figure:.1%}" for figure in figures))

    row(
        "The policy, but it",
        *(f"against {who}, {n}" for who in ("itself", "heuristic") for n in SIZES),
    )
    for name, rule in RULES.items():
        results = (
            kc_eval.evaluate(Altered(policy, rule), opponent, players=n, deals=args.games // n)
            for opponent in (policy, "heuristic")
            for n in SIZES
        )
        row(name, *(f"{result.share:.1%}" for result in results))

    row("Penalty points a game", *SIZES)
    for agent in (policy, Bot("heuristic")):
        row(agent.name, *(f"{penalties(agent, n, args.games):.1f}" for n in SIZES))


if __name__ == "__main__":
    main()
