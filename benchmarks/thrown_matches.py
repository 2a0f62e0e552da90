"""Count the matches of three and four that an agent loses by going out with another move open.

The agent plays every seat. A loss is *certain* if it is one wherever the hidden kings lie.
Otherwise the agent took a risk. The script exits 1 if any loss was certain. It also seats one
player who takes no such risk among the others, to show what that caution is worth.
"""

from collections import Counter
from itertools import product

import numpy as np

import kc_agents
import kc_eval
from harness import run, table
from kc_env import BatchAgent, CrossGame, CrossMove, CrossView, Match
from kc_env.cross.rules import END, VIEW
from kc_env.cross.totals import leader
from kc_env.kernels.jit import Array
from kc_env.kernels.streams import evaluation_seeds

TARGET = 25


def winners_if_out(view: CrossView) -> set[int | None]:
    """Who may win the match if the seat goes out, over all the ways to hide the kings."""
    kings = sum(card.startswith("K") for card in view.unseen)
    sizes = [0 if seat == view.seat else held for seat, held in enumerate(view.hand_sizes)]
    winners = set()
    for held in product(*(range(size + 1) for size in sizes)):
        if 0 <= kings - sum(held) <= view.stock_size:
            hands = zip(view.scores or (), sizes, held, strict=True)
            winners.add(leader([score + size + 9 * k for score, size, k in hands], TARGET))
    return winners


class Wary(BatchAgent):
    """An agent that keeps its last card whenever playing it could lose the match."""

    def __init__(self, name: str) -> None:
        self.agent = kc_agents.load(name)

    def choose_batch(self, views: Array, seeds: Array) -> Array:
        moves = self.agent.choose_batch(views, seeds)
        for i in np.flatnonzero((np.bitwise_count(views["hand"]) == 1) & (moves != END)):
            view = CrossView(views[i : i + 1])
            if CrossMove(int(moves[i])).card and winners_if_out(view) - {None, view.seat}:
                moves[i] = END
        return moves


def kind_of_loss(before: CrossGame, match: Match) -> str | None:
    """Whether the move that followed `before` lost `match` by going out, with `end` open."""
    view, ended = before.view(), before.copy()
    ended.play("end")
    player = (view.seat + len(match.sheet) - 1) % match.players
    if match.sheet[-1][player] or ended.outcome or match.winner in (None, player):
        return None
    return "a risk" if winners_if_out(view) & {None, view.seat} else "certain"


def count(name: str, players: int, matches: int) -> Counter[str | None]:
    """Play the matches side by side, so that the agent is asked in batches."""
    agent, losses = kc_agents.load(name), Counter[str | None]()
    seeds = iter(evaluation_seeds(players, 100 * matches).tolist())
    start = Match(players, TARGET)
    tables = [(start, start.next_game(seed=next(seeds))) for _ in range(matches)]
    while tables:
        views = np.concatenate([game.view().array for _, game in tables], dtype=VIEW)
        moves = agent.choose_batch(views, evaluation_seeds(0, len(views)))
        playing, tables = tables, []
        for (match, game), move in zip(playing, moves.tolist(), strict=True):
            before = game.copy()
            game.play(CrossMove(move))
            if not game.outcome:
                tables.append((match, game))
                continue
            match = match.after(game)
            losses[kind_of_loss(before, match)] += 1
            if match.winner is None:
                tables.append((match, match.next_game(seed=next(seeds))))
    return losses


def main(agent: str = "ppo", matches: int = 5000) -> None:
    found = {players: count(agent, players, matches) for players in (3, 4)}

    def row(players: int) -> list[object]:
        wary = kc_eval.evaluate(
            Wary(agent), agent, players=players, match=TARGET, deals=matches // players, workers=1
        )
        share = f"{wary.share:.1%} ({wary.low:.1%} to {wary.high:.1%})"
        return [players, f"{matches:,}", found[players]["certain"], found[players]["a risk"], share]

    losses = ["Lost by going out: certain", "A risk that was taken"]
    table(["Players", "Matches", *losses, "Share with no risk"], map(row, found))
    raise SystemExit(any(each["certain"] for each in found.values()))


if __name__ == "__main__":
    run(main)
