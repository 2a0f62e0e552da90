"""Make the set of solved endings that `kc benchmark` scores agents on.

Two copies of ppo-v2 play single games, with a random move now and then for variety. One position
is drawn from each game's ending. It is kept if every move is proved, some move gives away the
result, and the hand cannot simply go out. The shipped set is fixed: a new one needs a new version.
"""

import json
import random
from collections.abc import Iterator
from itertools import count, islice
from pathlib import Path
from typing import Any

import kc_agents
from harness import run
from kc_env import CrossGame
from kc_env.cross.going_out import can_go_out
from kc_env.kernels.streams import evaluation_seeds

SEED = 52
RANDOM_MOVES = 0.03
NODES = 500_000  # for the position, and for each move


def candidates() -> Iterator[CrossGame]:
    agent, chance = kc_agents.load("ppo-v2"), random.Random(SEED)
    for number in count():
        game, positions = CrossGame(seed=int(evaluation_seeds(SEED, 1, number)[0])), []
        while not game.outcome:
            view = game.view()
            moves, fields = view.legal_moves(), view.array[0]
            has_choice = len(moves) > 1 and not can_go_out(fields["hand"], fields["piles"])
            if has_choice and not view.stock_size:
                positions.append(game.copy())
            is_random = chance.random() < RANDOM_MOVES
            game.play(chance.choice(moves) if is_random else agent.choose(view, 0))
        if positions:
            yield chance.choice(positions)


def proved(games: Iterator[CrossGame]) -> Iterator[dict[str, Any]]:
    """The positions that are kept, as the file has them."""
    for game in games:
        solved = kc_agents.solve_ending(game.view(), nodes=NODES)
        values = set(solved.moves.values())
        if None not in values and len(values) > 1:
            yield {
                "seed": game.seed,
                "moves": ",".join(map(str, game.moves)),
                "share": solved.share,
                "best": ",".join(map(str, solved.best_moves)),
                "nodes": solved.nodes,
            }


def main(out: Path, endings: int = 2000) -> None:
    with out.open("w", buffering=1, newline="\n") as file:
        print(json.dumps({"format": "kings-corner-endings", "version": 1}), file=file)
        for ending in islice(proved(candidates()), endings):
            print(json.dumps(ending, separators=(",", ":")), file=file)


if __name__ == "__main__":
    run(main)
