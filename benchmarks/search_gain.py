"""Where the expert's gain over its network comes from, by the size of the stock.

The expert plays each opponent. Wherever its move is not the network's, the game is finished twice
from the true cards, once after each move, with the network in the expert's seat. Over a game these
differences add up to exactly what the expert gained on the network in that deal and seat.
"""

import numpy as np

import kc_agents
from harness import percent, run, table
from kc_agents.search.cross.playouts import play, shares
from kc_env import BatchAgent
from kc_env.batch.stepper import Lineup, Stepper
from kc_env.cross.options import CrossRules
from kc_env.kernels.jit import Array
from kc_env.kernels.streams import evaluation_seeds

STOCKS = ((0, 0), (1, 2), (3, 6), (7, 14), (15, 52))


def moves_of(own: BatchAgent, rival: BatchAgent, views: Array, is_own: Array) -> Array:
    moves = np.empty(len(views), np.int64)
    for agent, its in ((own, is_own), (rival, ~is_own)):
        if its.any():
            moves[its] = agent.choose_batch(views[its], np.zeros(its.sum(), np.uint64))
    return moves


def finish(own: BatchAgent, rival: BatchAgent, states: Array, moves: Array) -> Array:
    """The share of each state's seat to move, after its move and `own`'s play from there on."""
    states, seats, games = states.copy(), states["turn"].copy(), np.arange(len(states))
    while len(games):
        views = play(states, games, moves, goes_out=False)
        games, views = games[views["ending"] == 0], views[views["ending"] == 0]
        moves = moves_of(own, rival, views, views["seat"] == seats[games])
    return shares(states, seats)


def gains(expert: kc_agents.Expert, rival: BatchAgent, players: int, deals: int) -> Array:
    """For each deal and each of `STOCKS`, the gain as a mean over the seats."""
    stepper = Stepper([(Lineup(CrossRules(players), [None] * players), deals * players)], True)
    stepper.deal(stepper.everywhere, evaluation_seeds(1, deals).repeat(players))
    departures = []
    while len(games := np.flatnonzero(stepper.to_move)):
        is_own = stepper.views["seat"][games] == games % players
        moves = moves_of(expert.policy, rival, stepper.views[games], is_own)
        if len(own := games[is_own]):
            plain = moves[is_own]
            searched = expert.choose_with_history(stepper.histories(own), own.astype(np.uint64))
            moves[is_own], differs = searched, searched != plain
            departures.append([a[differs] for a in (own, stepper.states[own], searched, plain)])
        stepper.play(games, moves)
    games, states, searched, plain = map(np.concatenate, zip(*departures, strict=True))
    gained = finish(expert.policy, rival, states, searched)
    gained -= finish(expert.policy, rival, states, plain)
    found = np.zeros((deals, len(STOCKS)))
    phases = np.searchsorted([most for _, most in STOCKS], states["stock"])
    np.add.at(found, (games // players, phases), gained / players)
    return found


def main(
    opponents: list[str],
    players: int = 2,
    deals: int = 500,
) -> None:
    expert = kc_agents.Expert()

    def row(name: str) -> list[str]:
        found = gains(expert, kc_agents.load(name), players, deals)
        return [name, *(percent(each, "+") for each in (found.sum(axis=1), *found.T))]

    spans = (f"Stock {least} to {most}" if most else "No stock" for least, most in STOCKS)
    table(["Against", "In all", *spans], map(row, opponents))


if __name__ == "__main__":
    run(main)
