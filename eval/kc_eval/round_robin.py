"""Every agent against every other, on the same deals."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import combinations, permutations
from typing import Any, TypeAlias

import numpy as np

from kc_agents.loading.names import AgentLike
from kc_env.core.errors import OptionError, brief
from kc_env.core.options import valid_seed, whole_number
from kc_env.kernels.jit import Array
from kc_eval.blocks import GROUPS, MAX_DEALS, WIN, Block, Sums, split
from kc_eval.entries import Entries
from kc_eval.ratings import rate
from kc_eval.results import RELEASE, Tournament
from kc_eval.statistics import Estimate
from kc_eval.workers import runner

MAX_AGENTS = 64

_Pair: TypeAlias = tuple[int, int]
"""The places of a measured agent and of the one in all its other seats."""


def tournament(
    agents: Iterable[AgentLike],
    *,
    game: str | None = None,
    match: int | None = None,
    deals: int = 2_000,
    seed: int = 0,
    workers: int | None = None,
    ray: str | None = None,
    trust: bool = False,
    progress: Callable[[int, int], None] | None = None,
    **rules: Any,
) -> Tournament:
    """Play each pair over `deals` deals from every seat. The options are those of `evaluate`.

    With three or four players, each agent meets a table full of each other one. In the solitaire
    a deal goes to the one that wins it, and is a draw if both do or neither does.
    """
    deals, seed = whole_number("deals", deals, 1, MAX_DEALS), valid_seed(seed)
    entries = _gather(agents, game, rules, match, trust)
    seats, places = entries.rules.seats, range(len(entries.agents))
    opponents = max(seats - 1, 1)
    # Heads-up, one agent's share gives the other's.
    pairs = list(combinations(places, 2) if opponents == 1 else permutations(places, 2))
    done, episodes = 0, len(pairs) * deals * (opponents + 1)
    sums = {pair: Sums() for pair in pairs}

    def blocks() -> Iterator[Block]:
        for one, other in pairs:
            lineup = (one, *[other] * opponents)
            for some in split(deals, [entries.agents[one], entries.agents[other]], entries.match):
                yield Block(entries.rules, entries.match, lineup, seed, some)

    with runner(entries.agents, workers, ray) as run:
        if progress:
            progress(0, episodes)
        for block, played in run(blocks()):
            sums[block.lineup[0], block.lineup[1]].add(played)
            done += len(block.deals) * len(block.lineup)
            if progress:
                progress(done, episodes)

    shares = {pair: _share(sums[pair], seats) for pair in pairs}
    if opponents == 1:
        shares |= {(other, one): _complement(share) for (one, other), share in shares.items()}
    ratings, misfit = rate(pairs, *_by_group(sums, deals, seats), opponents, seed)
    return Tournament(
        release=RELEASE,
        rules=entries.rules,
        seed=seed,
        deals=deals,
        games=episodes,
        match=entries.match,
        agents=entries.entrants,
        table=tuple(tuple(shares.get((row, column)) for column in places) for row in places),
        ratings=ratings,
        misfit=misfit,
    )


def _gather(
    agents: Iterable[AgentLike],
    game: str | None,
    rules: dict[str, Any],
    match: int | None,
    trust: bool,
) -> Entries:
    if isinstance(agents, str) or not isinstance(agents, Iterable):
        raise OptionError(f"a tournament takes a list of agents, not {brief(agents)}")
    asked = list(agents)
    whole_number("the number of agents", len(asked), 2, MAX_AGENTS)
    entries = Entries.gather(asked, game, rules, match, trust)
    for place, entrant in enumerate(entries.entrants):
        if entries.places.count(place) > 1:
            raise OptionError(f"agent {entrant.name} is entered twice")
    return entries


def _by_group(sums: Mapping[_Pair, Sums], deals: int, seats: int) -> tuple[Array, Array]:
    """Each pairing's summed shares in each group of deals, and the sizes of the groups."""
    groups = np.arange(min(deals, GROUPS))
    sizes = deals // GROUPS + (groups < deals % GROUPS)
    scores = np.array([pairing.groups[groups] for pairing in sums.values()]) / (WIN * seats)
    if seats == 1:  # a lead of -1, 0 or 1 is a share of 0, a half or 1
        scores = (scores + sizes) / 2
    return scores, sizes


def _share(sums: Sums, seats: int) -> Estimate:
    if seats > 1:
        return sums.points.estimate(WIN, games=seats)
    lead = sums.lead.estimate(WIN, least=-1)
    return Estimate((1 + lead.value) / 2, (1 + lead.low) / 2, (1 + lead.high) / 2)


def _complement(share: Estimate) -> Estimate:
    return Estimate(1 - share.value, 1 - share.high, 1 - share.low)
