"""How a policy plays the cross game, and what it loses when one of its habits is changed.

With `--match`, shares are of matches, and the other figures count every game of them.
"""

from collections import Counter
from collections.abc import Callable
from itertools import product

import numpy as np

import kc_agents
import kc_eval
from harness import run, table
from kc_agents.policy.choices import candidates
from kc_agents.policy.inputs import as_single_games
from kc_env import BatchAgent
from kc_env.batch.players import Bot, ask
from kc_env.batch.stepper import Lineup, Stepper
from kc_env.core.cards import CARDS, KING, KINGS
from kc_env.cross.options import KINGS_RULE, CrossRules
from kc_env.cross.rules import BLOCKED, END, PILES
from kc_env.cross.scoring import KING_PENALTY
from kc_env.kernels import streams
from kc_env.kernels.jit import Array

SIZES = (2, 3, 4)
Habit = Callable[[BatchAgent, Array, Array], Array]
"""From the policy, views and seeds, the moves to make."""


class Altered(BatchAgent):
    """The policy with one habit changed. It still goes out whenever it can."""

    def __init__(self, policy: BatchAgent, habit: Habit) -> None:
        self.policy, self.habit = policy, habit

    def choose_batch(self, views: Array, seeds: Array) -> Array:
        choices = candidates("cross", views)
        return np.where(choices.counts > 1, self.habit(self.policy, views, seeds), choices.firsts)


def greedy(where: Callable[[Array], object]) -> Habit:
    """Make the heuristic's moves in these views."""
    return lambda policy, views, seeds: np.where(
        np.asarray(where(views)),
        Bot("heuristic").choose_batch(views, seeds),
        policy.choose_batch(views, seeds),
    )


def passing(where: Callable[[Array], object]) -> Habit:
    return lambda policy, views, seeds: np.where(
        np.asarray(where(views)), END, policy.choose_batch(views, seeds)
    )


def habits(plays: str, in_match: bool) -> dict[str, Habit]:
    found = {
        "plays everything at once": greedy(lambda views: True),
        "plays its kings at once": greedy(lambda views: views["hand"] & KINGS),
        "plays everything once the stock is gone": greedy(lambda views: views["stock"] == 0),
    }
    if plays == "optional":
        found["plays nothing while there is a stock"] = passing(lambda views: views["stock"])
        found["plays nothing, ever"] = passing(lambda views: True)
    if in_match:
        found["ignores the scores"] = lambda policy, views, seeds: policy.choose_batch(
            as_single_games(views), seeds
        )
    return found


def penalties(hands: Array) -> Array:
    points: Array = np.bitwise_count(hands) + (KING_PENALTY - 1) * np.bitwise_count(hands & KINGS)
    return points


def self_play(
    policy: BatchAgent, rules: CrossRules, episodes: int, target: int | None
) -> list[str]:
    """The cells of the first table, with the policy in every seat."""
    stepper = Stepper([(Lineup(rules, [None] * rules.players, target=target), episodes)])
    stepper.whole_matches = False
    live, count = stepper.everywhere, Counter[str]()
    stepper.deal(live, streams.evaluation_seeds(0, episodes))
    while len(live):
        views = stepper.views[live]
        moves = ask(policy, views, stepper.tables["move_stream"][live])
        has_stock, is_end = views["stock"] > 0, moves == END
        is_choice = (candidates("cross", views).counts > 1) & has_stock
        is_first = is_choice & (views["has_played"] == 0)
        is_king = (moves // PILES >= 4 * KING) & (moves // PILES < CARDS)
        count["turns"] += is_first.sum()
        count["passed"] += (is_first & is_end).sum()
        count["kings played"] += (is_choice & is_king).sum()
        count["kings held"] += (has_stock & is_end & (views["hand"] & KINGS > 0)).sum()
        stepper.play(live, moves)

        ended = live[stepper.over[live]]
        count["games"] += len(ended)
        count["blocked"] += (stepper.states["ending"][ended] == BLOCKED).sum()
        count["points"] += penalties(stepper.states["hands"][ended]).sum()
        if target:
            stepper.next_games(ended[stepper.tables["winners"][ended] == 0])
        live = live[~stepper.over[live]]
    return [
        f"{count['blocked'] / count['games']:.1%}",
        f"{stepper.shares(stepper.everywhere)[:, 0].mean():.1%}",
        f"{count['passed'] / count['turns']:.1%}",
        f"{count['kings played'] / (count['kings played'] + count['kings held']):.1%}",
        f"{count['points'] / count['games'] / rules.players:.1f}",
        f"{count['games'] / episodes:.1f}",
    ]


def mean_penalty(agent: BatchAgent, rules: CrossRules, games: int, target: int | None) -> float:
    """The points that an agent is left with against the heuristic, after a match's first game."""
    lineup = Lineup(rules, [agent, *["heuristic"] * (rules.players - 1)], target=target)
    stepper = Stepper([(lineup, games)])
    stepper.whole_matches = False
    stepper.deal(stepper.everywhere, streams.evaluation_seeds(0, games))
    return float(penalties(stepper.views["hand"]).mean())


def main(
    agent: str = "ppo", games: int = 12_000, match: int | None = None, plays: str = "optional"
) -> None:
    policy = kc_agents.load(agent)
    kings = KINGS_RULE if plays == "optional" else KINGS_RULE[:1]  # a king always has a place
    tables = [CrossRules(n, kings=rule, plays=plays) for n in SIZES for rule in kings]
    figures = "Blocked", "Seat 0's share", "Turns passed", "Kings played", "Points a game"
    table(
        ["Players", "`kings`", *figures, "Games an episode"],
        ([rules.players, rules.kings, *self_play(policy, rules, games, match)] for rules in tables),
    )
    opponents = policy, Bot("heuristic")
    columns = list(product(opponents, SIZES))

    def share(habit: Habit, other: BatchAgent, n: int) -> str:
        altered, deals = Altered(policy, habit), games // n
        result = kc_eval.evaluate(altered, other, match=match, players=n, plays=plays, deals=deals)
        return f"{result.share:.1%}"

    table(
        ["The policy, but it", *(f"against {other.name}, {n}" for other, n in columns)],
        (
            [name, *(share(habit, *column) for column in columns)]
            for name, habit in habits(plays, bool(match)).items()
        ),
    )
    sizes = [CrossRules(n, plays=plays) for n in SIZES]
    rows = (
        [player.name, *(f"{mean_penalty(player, rules, games, match):.1f}" for rules in sizes)]
        for player in opponents
    )
    table(["Penalty points a game", *SIZES], rows)


if __name__ == "__main__":
    run(main)
