"""Information set Monte Carlo tree search (ISMCTS), with one tree for each decision.

python ismcts.py [DEALS] [--iterations N]
kc tournament heuristic ismcts.py:ISMCTS:iterations=50 --deals 20
"""

import argparse
import math
import random  # kc_eval seeds it, so an evaluation repeats
import time
from collections import defaultdict
from dataclasses import dataclass, field

import kc_env
import kc_eval


@dataclass
class Node:
    """A move's record, for the seat that makes it, over all the samples in which it was legal."""

    visits: int = 0
    available: int = 0
    wins: float = 0.0
    children: "dict[kc_env.CrossMove, Node]" = field(default_factory=lambda: defaultdict(Node))


class ISMCTS:
    game = "cross"

    def __init__(self, iterations: int = 100, exploration: float = 0.7) -> None:
        self.iterations, self.exploration = iterations, exploration

    def choose(self, view: kc_env.CrossView) -> kc_env.CrossMove:
        root, moves = Node(), view.legal_moves()
        if len(moves) > 1:
            for _ in range(self.iterations):
                self.search(root, view.sample(seed=random.getrandbits(63)))
        return max(moves, key=lambda move: root.children[move].visits)

    def search(self, node: Node, game: kc_env.CrossGame) -> None:
        """Follow the tree through one guess at the hidden cards, add a node, and play on."""
        path: list[tuple[Node, int]] = []
        while (moves := game.legal_moves()) and (node.visits or not path):
            for move in moves:
                node.children[move].available += 1
            move = max(moves, key=lambda move: self.upper_bound(node.children[move]))
            node = node.children[move]
            path.append((node, game.seat))
            game.play(move)
        while game.outcome is None:  # in the playout, a seat makes every move that it can
            game.play(min(reversed(game.legal_moves()), key=lambda move: move.is_end))
        winners = game.outcome.winners
        for node, seat in path:
            node.visits += 1
            node.wins += (seat in winners) / len(winners)

    def upper_bound(self, node: Node) -> float:
        if not node.visits:
            return math.inf
        doubt = math.sqrt(math.log(node.available) / node.visits)
        return node.wins / node.visits + self.exploration * doubt


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("deals", type=int, nargs="?", default=50)
    parser.add_argument("--iterations", type=int, default=100)
    arguments, start = parser.parse_args(), time.perf_counter()
    result = kc_eval.evaluate(ISMCTS(arguments.iterations), "heuristic", deals=arguments.deals)
    print(f"{result.games:,} games in {time.perf_counter() - start:.0f} s")
    print(f"share: {result.share:.1%} ({result.low:.1%} to {result.high:.1%})")
