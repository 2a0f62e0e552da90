"""Every agent against every other, on the same deals."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import combinations, permutations
from typing import Any

import numpy as np

from kc_agents.loading.names import AgentLike
from kc_env.core.errors import OptionError, brief
from kc_env.core.options import valid_seed, whole_number
from kc_eval.blocks import GROUPS, WIN, Block, Tally, split
from kc_eval.field import MAX_DEALS, Field
from kc_eval.ratings import rate
from kc_eval.results import RELEASE, Tournament
from kc_eval.statistics import Estimate
from kc_eval.workers import runner

MAX_AGENTS = 64


def tournament(
    agents: Iterable[AgentLike],
    *,
    game: str | None = None,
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
    entry = _gather(agents, game, rules, trust)
    seats, count = entry.rules.seats, len(entry.agents)
    rivals = max(seats - 1, 1)
    pairs = list(combinations(range(count), 2) if rivals == 1 else permutations(range(count), 2))
    done, games = 0, len(pairs) * deals * (rivals + 1)
    tallies: dict[Sequence[int], Tally] = defaultdict(Tally)

    def blocks() -> Iterator[Block]:
        for one, other in pairs:
            for some in split(deals, [entry.agents[one], entry.agents[other]]):
                yield Block(entry.rules, (one, *[other] * rivals), seed, some)

    with runner(entry.agents, workers, ray) as run:
        if progress:
            progress(0, games)
        for block, played in run(blocks()):
            tallies[block.chairs[:2]].add(played)
            done += len(block.deals) * (rivals + 1)
            if progress:
                progress(done, games)

    shares = {pair: _share(tallies[pair], seats) for pair in pairs}
    if rivals == 1:
        shares |= {(b, a): _complement(share) for (a, b), share in shares.items()}
    groups = np.arange(min(deals, GROUPS))
    sizes = deals // GROUPS + (groups < deals % GROUPS)
    scores = np.array([tallies[pair].groups[groups] for pair in pairs]) / (WIN * seats)
    ratings, misfit = rate(
        pairs, scores if seats > 1 else (scores + sizes) / 2, sizes, rivals, seed
    )
    return Tournament(
        release=RELEASE,
        rules=entry.rules,
        seed=seed,
        deals=deals,
        games=games,
        agents=entry.entrants,
        table=tuple(tuple(shares.get((a, b)) for b in range(count)) for a in range(count)),
        ratings=ratings,
        misfit=misfit,
    )


def _gather(
    agents: Iterable[AgentLike], game: str | None, rules: dict[str, Any], trust: bool
) -> Field:
    if isinstance(agents, str) or not isinstance(agents, Iterable):
        raise OptionError(f"a tournament takes a list of agents, not {brief(agents)}")
    asked = list(agents)
    whole_number("the number of agents", len(asked), 2, MAX_AGENTS)
    entry = Field.gather(asked, game, rules, trust)
    for place, entrant in enumerate(entry.entrants):
        if entry.places.count(place) > 1:
            raise OptionError(f"agent {entrant.name} is entered twice")
    return entry


def _share(tally: Tally, seats: int) -> Estimate:
    if seats > 1:
        return tally.points.estimate(WIN, games=seats)
    lead = tally.lead.estimate(WIN, least=-1)
    return Estimate((1 + lead.value) / 2, (1 + lead.low) / 2, (1 + lead.high) / 2)


def _complement(share: Estimate) -> Estimate:
    return Estimate(1 - share.value, 1 - share.high, 1 - share.low)
