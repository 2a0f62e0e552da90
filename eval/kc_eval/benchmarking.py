"""One fixed protocol for an agent of the cross game, so that results can be compared and cited.

A change to any number here, to the opponent or to the endings needs a new `PROTOCOL`.
"""

from collections.abc import Callable
from dataclasses import dataclass

from kc_agents.loading.names import AgentLike
from kc_env.core.errors import AgentError, KingsCornerError
from kc_eval.endings import EndingScore, ending_score
from kc_eval.entries import Entries
from kc_eval.evaluation import evaluate
from kc_eval.exact.answers import exploitability
from kc_eval.results import RELEASE, Document, Entrant
from kc_eval.statistics import Estimate

PROTOCOL = 1
OPPONENT, SEED, TARGET = "ppo-v2", 2652, 25
GAMES, MATCHES = 12_000, 1_800  # at each table size
PLAYERS = (2, 3, 4)
SIZES = ("tiny", "small", "medium", "large")


@dataclass(frozen=True, kw_only=True)
class Benchmark(Document):
    """An agent's results under one version of the protocol. Shares are fractions of 1."""

    FORMAT = "kings-corner-benchmark"

    protocol: int
    release: str
    agent: Entrant
    opponent: Entrant
    games: dict[int, Estimate]
    """Its share of single games by the number of players, with the opponent in the other seats."""
    matches: dict[int, Estimate]
    endings: EndingScore | None
    """None, with no `games` or `matches`, for an agent that plays only small games."""
    exploitability: dict[str, float]
    """A best response's exact share, for each small game that the agent plays."""
    not_measured: dict[str, str]
    """The reason for each of the other small games, and for `full` if that was left out."""


def benchmark(
    agent: AgentLike,
    *,
    workers: int | None = None,
    trust: bool = False,
    progress: Callable[[int, int], None] | None = None,
) -> Benchmark:
    """Measure an agent, given as to `kc_agents.load`. `workers` changes only the time it takes.

    `progress` is called with the number of parts that are done, and their total.
    """
    own, other = (Entries.gather([each], "cross", {}, None, trust) for each in (agent, OPPONENT))
    (player,), (opponent,) = own.agents, other.agents
    parts = 1 + 2 * len(PLAYERS) + len(SIZES)
    done = iter(range(parts))

    def start_part() -> None:
        if progress:
            progress(next(done), parts)

    def share(players: int, episodes: int, match: int | None) -> Estimate:
        start_part()
        deals = episodes // players
        found = evaluate(
            player, opponent, players=players, match=match, deals=deals, seed=SEED, workers=workers
        )
        return Estimate(found.share, found.low, found.high)

    endings, games, matches, best_responses, not_measured = None, {}, {}, {}, {}
    try:
        player.check_rules(own.rules)
    except AgentError as error:
        not_measured["full"], parts = str(error), len(SIZES)
    else:
        start_part()
        endings = ending_score(player)
        games = {players: share(players, GAMES, None) for players in PLAYERS}
        matches = {players: share(players, MATCHES, TARGET) for players in PLAYERS}
    for size in SIZES:
        start_part()
        try:
            best_responses[size] = exploitability(player, size=size).share
        except KingsCornerError as error:  # the other results still stand
            not_measured[size] = str(error)
    if not (games or best_responses):
        raise AgentError(f"no part of the benchmark can be measured: {not_measured[SIZES[0]]}")
    return Benchmark(
        protocol=PROTOCOL,
        release=RELEASE,
        agent=own.entrants[0],
        opponent=other.entrants[0],
        games=games,
        matches=matches,
        endings=endings,
        exploitability=best_responses,
        not_measured=not_measured,
    )
