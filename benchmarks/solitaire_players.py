"""Win rates of solitaire players on the same deals, raw and with the luck of the draw taken out.

The luck of a draw is the network's chance to win after it, less the mean of that over all the cards
that could have come. Its expectation is zero whatever the network says, so taking it from each
result leaves the win rate unbiased and makes it far more precise.

    python benchmarks/solitaire_players.py ppo expert --deals 4000
"""

import argparse
import time
from collections.abc import Callable

import numpy as np

import kc_agents
from kc_agents import Expert
from kc_agents.policy.agent import PolicyAgent
from kc_agents.policy.choices import candidates
from kc_agents.search.solitaire.search import best_of, guess
from kc_agents.search.solitaire.tree import after_nodes, states_of
from kc_env.batch.players import Bot, ask
from kc_env.batch.stepper import Lineup, Stepper
from kc_env.core.agent import BatchAgent
from kc_env.core.cards import NO_CARD
from kc_env.kernels import streams
from kc_env.kernels.jit import Array
from kc_env.solitaire.rules import CENTRE, ZONE_SLOTS
from kc_env.solitaire.view import SolitaireRules

BLOCK = 1000
TENTHS = 10
PLAYED = np.dtype(
    [
        ("won", float),
        ("luck", float),
        ("said", float, TENTHS),  # the agent's first chance in each tenth of the range, or NaN
        ("luck_before", float, TENTHS),  # the luck up to that moment
    ]
)


class Habit(BatchAgent):
    """Plays as `agent` does, except where `applies`: there it makes the move of a bot."""

    def __init__(
        self, agent: BatchAgent, name: str, bot: str, applies: Callable[[Array], Array]
    ) -> None:
        self.agent, self.bot, self.applies = agent, Bot(bot, agent.game), applies
        self.name, self.game = f"{agent.name}, {name}", agent.game

    def choose_batch(self, views: Array, seeds: Array) -> Array:
        moves = (player.choose_batch(views, seeds) for player in (self.bot, self.agent))
        return np.where(self.applies(views), *moves)


def habits(agent: BatchAgent) -> list[BatchAgent]:
    def centre_is_open(views: Array) -> Array:
        is_open: Array = (views["free"] & ZONE_SLOTS[CENTRE] != 0) & (views["removing"] == 0)
        return is_open

    return [
        Habit(agent, "but always filling the centre first", "heuristic", centre_is_open),
        Habit(agent, "but removing any copy", "random", lambda views: views["removing"] != 0),
    ]


def luck_of_draws(judge: PolicyAgent, views: Array) -> Array:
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
    chances = agent.chances(views) if isinstance(agent, PolicyAgent) else None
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
    """Keep a game's first chance in each tenth, so that a tenth's entries are independent."""
    tenths = np.minimum(TENTHS * chances, TENTHS - 1).astype(int)
    first = np.isnan(played["said"][games, tenths])
    games, tenths = games[first], tenths[first]
    played["said"][games, tenths] = chances[first]
    played["luck_before"][games, tenths] = played["luck"][games]


def results_of(played: Array) -> Array:
    """Each deal's result, and its result less its luck."""
    return np.stack([played["won"], played["won"] - played["luck"]])


def print_calibration(name: str, played: Array) -> None:
    print(
        f"\n| Chance given by {name}, % | Games | Mean | Won less given | The same without luck |"
    )
    print("|---" * 5 + "|")
    for tenth in range(TENTHS):
        games = played[~np.isnan(played["said"][:, tenth])]
        if len(games) > 1:
            said, (won, steady) = games["said"][:, tenth], results_of(games)
            errors = (
                percent(won - said, "+"),
                percent(steady + games["luck_before"][:, tenth] - said, "+"),
            )
            cells = (
                f"{10 * tenth} to {10 * tenth + 10}",
                f"{len(games):,}",
                f"{100 * said.mean():.1f}",
            )
            print(f"| {' | '.join(cells + errors)} |")


def percent(results: Array, sign: str = "") -> str:
    """The mean, with its 95% interval."""
    margin = 1.96 * results.std(ddof=1) / np.sqrt(len(results))
    digits = 2 if margin > 0.0005 else 3
    return f"{100 * results.mean():{sign}.{digits}f} ± {100 * margin:.{digits}f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("agents", nargs="+", help="each is also compared with the first")
    parser.add_argument("--deals", type=int, default=4000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--win", default="clear")
    parser.add_argument("--removal", default="all")
    parser.add_argument("--judge", default="ppo", help="the network that measures luck")
    parser.add_argument("--habits", action="store_true", help="add the first, with bad habits")
    parser.add_argument("--calibration", action="store_true", help="check the agents' chances")
    options = parser.parse_args()
    rules = SolitaireRules(options.win, options.removal)
    judge = kc_agents.load(options.judge, "solitaire")
    if not isinstance(judge, PolicyAgent):
        parser.error("the judge must be a trained network")
    seeds = streams.evaluation_seeds(options.seed, options.deals)
    blocks = np.array_split(seeds, -(-len(seeds) // BLOCK))

    print("| Player | Wins, % | Without luck | Gain | Gain without luck | CPU seconds |")
    print("|---" * 6 + "|")
    first, forecasts = None, []
    agents = [kc_agents.load(name, "solitaire") for name in options.agents]
    for agent in agents + habits(agents[0]) * options.habits:
        started = time.process_time()
        played = np.concatenate([play(agent, judge, rules, block) for block in blocks])
        results = results_of(played)
        gains = ["", ""] if first is None else [percent(row, "+") for row in results - first]
        cells = [agent.name, *map(percent, results), *gains, f"{time.process_time() - started:.0f}"]
        print(f"| {' | '.join(cells)} |", flush=True)
        first = results if first is None else first
        if options.calibration and not np.isnan(played["said"]).all():
            forecasts.append((agent.name, played))
    for name, played in forecasts:
        print_calibration(name, played)


if __name__ == "__main__":
    main()
