"""Win rates of solitaire players on the same deals, raw and with the luck of the draw taken out.

The luck of a draw is the network's chance to win after it, less the mean of that over all the cards
that could have come. Its expectation is zero whatever the network says, so taking it from each
result leaves the win rate unbiased and makes it far more precise.
"""

import sys
import time

import numpy as np

import kc_agents
from harness import BINS, bin_of, calibration_table, percent, run, table
from kc_agents import Expert
from kc_agents.policy.agent import PolicyAgent
from kc_agents.policy.choices import candidates
from kc_agents.policy.guide import Guide
from kc_agents.search.solitaire.search import best_of, guess, own_chances
from kc_agents.search.solitaire.tree import after_nodes, states_of
from kc_env.batch.players import ask
from kc_env.batch.stepper import Lineup, Stepper
from kc_env.core.agent import BatchAgent
from kc_env.core.cards import NO_CARD
from kc_env.kernels import streams
from kc_env.kernels.jit import Array
from kc_env.solitaire.view import SolitaireRules

BLOCK = 1000
PLAYED = np.dtype(
    [
        ("won", float),
        ("luck", float),
        ("said", float, BINS),  # the agent's first chance in each probability bin, or NaN
        ("luck_before", float, BINS),  # the luck up to that moment
    ]
)


def luck_of_draws(judge: Guide, views: Array) -> Array:
    """How much better each view's shown card is than the average one."""
    nodes, ranks, everyone = states_of(views), views["shown"] >> 2, np.arange(len(views))
    nodes["shown"], nodes["ending"] = NO_CARD, 0
    nodes["to_come"][everyone, ranks] += 1
    forks = after_nodes(nodes)
    chances = best_of(forks, guess(judge, forks.nodes))
    came = (forks.nodes["to_come"][forks.starts[:-1]] == views["to_come"][forks.parents]).all(1)
    actual = np.bincount(forks.parents, came * chances, len(views))
    luck: Array = actual - forks.expect(chances, len(views))
    return luck


def decide(agent: BatchAgent, views: Array, seeds: Array) -> tuple[Array, Array | None]:
    """The agent's moves, and the chances to win that it gives them, if it gives any."""
    if isinstance(agent, Expert):  # one search gives both
        choices = candidates(agent.game, views)
        found = agent.appraise(views, choices)
        best = choices.best(found.scores)
        return choices.moves[best], found.chances[best]
    chances = own_chances(agent, views) if isinstance(agent, PolicyAgent) else None
    return ask(agent, views, seeds), chances


def play(agent: BatchAgent, judge: PolicyAgent, rules: SolitaireRules, seeds: Array) -> Array:
    """A row of `PLAYED` for each deal."""
    stepper = Stepper([(Lineup(rules, [None]), len(seeds))])
    games, played = stepper.everywhere, np.zeros(len(seeds), PLAYED)
    played["said"] = np.nan
    stepper.deal(games, seeds)
    while len(games):
        drew = games[stepper.views["shown"][games] != NO_CARD]
        played["luck"][drew] += luck_of_draws(judge, stepper.views[drew])
        games = games[~stepper.over[games]]
        if len(games):
            moves, chances = decide(
                agent, stepper.views[games], ~stepper.tables["move_stream"][games]
            )
            if chances is not None:
                note_chances(played, games, chances)
            stepper.play(games, moves)
    played["won"] = stepper.rewards
    return played


def note_chances(played: Array, games: Array, chances: Array) -> None:
    """Keep a game's first chance in each bin, so that a bin's entries are independent."""
    bins = bin_of(chances)
    first = np.isnan(played["said"][games, bins])
    games, bins = games[first], bins[first]
    played["said"][games, bins] = chances[first]
    played["luck_before"][games, bins] = played["luck"][games]


def results_of(played: Array) -> Array:
    """Each deal's result, and its result less its luck."""
    return np.stack([played["won"], played["won"] - played["luck"]])


def main(
    agents: list[str],
    deals: int = 4000,
    seed: int = 0,
    judge: str = "ppo",
    calibration: bool = False,
) -> None:
    """Each agent is also compared with the first. The judge is the network that measures luck."""
    network = kc_agents.load(judge, "solitaire")
    if not isinstance(network, PolicyAgent):
        sys.exit("the judge must be a trained network")
    blocks = np.array_split(streams.evaluation_seeds(seed, deals), -(-deals // BLOCK))
    rows, games = [], []
    for name in agents:
        agent, started = kc_agents.load(name, "solitaire"), time.process_time()
        games.append(np.concatenate([play(agent, network, SolitaireRules(), b) for b in blocks]))
        results = results_of(games[-1])
        gains = (percent(row, "+") for row in results - results_of(games[0]))
        rows.append([name, *map(percent, results), *gains, f"{time.process_time() - started:.0f}"])
    table(["Player", "Wins, %", "Without luck", "Gain", "Gain without luck", "CPU seconds"], rows)
    for name, played in zip(agents, games, strict=True) if calibration else ():
        won, steady = results_of(played)[:, :, None].repeat(BINS, axis=2)
        without_luck = steady + played["luck_before"]
        calibration_table(played["said"], {f"Error of {name}": won, "Without luck": without_luck})


if __name__ == "__main__":
    run(main)
