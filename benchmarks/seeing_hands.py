"""What seeing the other hand is worth in the small games, in points of share.

    python benchmarks/seeing_hands.py [--search MAX_DEALS]

Each game is solved three times: as it is, and with each seat in turn seeing the other's hand, but
not the stock's order. The other seat knows that it is seen. The worth is the mean of the two gains.
With --search it tries every game of up to so many deals, which takes hours at the limit.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import product

import numpy as np

from harness import run, table
from kc_agents.exact.equilibrium import solve_each_table
from kc_agents.exact.graph import Graph, deal_count
from kc_env import OptionError
from kc_env.cross.options import DRAW, CrossRules

LISTED = [
    *({"size": size} for size in CrossRules.sizes),
    {"size": "medium", "draw": "end", "plays": "forced"},
    {"size": "large", "plays": "forced"},
]
# Forced plays force kings too.
HOLDING_BACK = (("optional", "optional"), ("forced", "optional"), ("optional", "forced"))


def every_game(max_deals: int) -> Iterator[CrossRules]:
    sizes = product(range(2, 8), (2, 4), range(1, 6), range(1, 5))
    for size, draw, (kings, plays) in product(sizes, DRAW, HOLDING_BACK):
        with suppress(OptionError):  # the deck could run out in the deal
            rules = CrossRules(2, draw, kings, plays, *size)
            if deal_count(rules) <= max_deals:
                yield rules


def share(graph: Graph, shown: int | None = None) -> float:
    """Seat 0's share at equilibrium, if the hand of the seat `shown` lies face up."""
    if shown is not None:
        seen, keys = graph.seen, graph.keys[: len(graph.kinds)]
        hand = np.where(seen.turn == shown, seen.view - seen.table, keys - seen.view)
        graph = replace(graph, seen=seen._replace(table=seen.table + hand))
    return sum(part for part, _, _ in solve_each_table(graph))


def worth(rules: CrossRules) -> tuple[float, float, float]:
    """Seat 0's share, and what each seat gains by seeing the other hand."""
    graph = Graph.explore(rules).by_turns()
    blind = share(graph)
    return blind, share(graph, shown=1) - blind, blind - share(graph, shown=0)


def row(rules: CrossRules) -> list[str]:
    blind, *gains = (100 * abs(value) for value in worth(rules))
    size = f"{rules.ranks}, {rules.suits}, {rules.hand_size}, {rules.sides}"
    house = f"{rules.draw}, {rules.kings}, {rules.plays}"
    return [rules.size or "", size, house, *(f"{x:.2f}" for x in (blind, *gains, np.mean(gains)))]


def main(search: int = 0) -> None:
    games = every_game(search) if search else map(CrossRules.from_options, LISTED)
    headings = ["Size", "Ranks, suits, hand, sides", "Draw, kings, plays", "Seat 0's share"]
    table([*headings, "Seat 0 gains", "Seat 1 gains", "Worth"], map(row, games))


if __name__ == "__main__":
    run(main)
