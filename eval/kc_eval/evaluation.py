"""One agent, measured on deals that training never sees."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from kc_agents.loading.names import AgentLike
from kc_env.core.errors import OptionError
from kc_env.core.options import one_of, valid_seed, whole_number
from kc_env.cross.rules import MAX_SEATS
from kc_env.cross.view import CrossRules
from kc_eval.blocks import KEEPS, MAX_DEALS, WIN, Block, Sums, split
from kc_eval.entries import Entries
from kc_eval.results import RELEASE, Entrant, Evaluation
from kc_eval.workers import runner

MAX_RECORDS = 100_000


def evaluate(
    agent: AgentLike,
    opponent: AgentLike | Sequence[AgentLike] | None = "heuristic",
    *,
    game: str | None = None,
    match: int | None = None,
    deals: int = 10_000,
    seed: int = 0,
    workers: int | None = None,
    ray: str | None = None,
    trust: bool = False,
    keep: str | None = None,
    keep_limit: int = 100,
    progress: Callable[[int, int], None] | None = None,
    **rules: Any,
) -> Evaluation:
    """Play every deal from every seat, and give the agent's share with a 95% interval.

    Agents are given as to `kc_agents.load`, or as objects. `opponent` fills every other seat, or
    is a list of one for each. In the solitaire it plays the same deals, for the paired difference,
    unless it is None. `game` defaults to the one that the rules or the agents belong to, and
    otherwise to the cross game. `rules` are `players` and the house rules. With `match=25` each
    deal starts a whole match to 25 points, and shares and counts are of matches.

    `workers` processes, or the Ray cluster at `ray`, give the same numbers sooner. `keep` is
    "all", "wins", "draws" or "losses": the first `keep_limit` such games come back as `records`.
    `progress` is called with the games played so far and their total.
    """
    deals, seed = whole_number("deals", deals, 1, MAX_DEALS), valid_seed(seed)
    keep_limit = whole_number("the number of games to keep", keep_limit, 1, MAX_RECORDS)
    wanted = 0 if keep is None else keep_limit
    keep = one_of("the games to keep", "all" if keep is None else keep, KEEPS)
    opponents = _listed(opponent)
    entries = Entries.gather([agent, *opponents], game, rules, match, trust)
    if len(opponents) > 1 and entries.rules.game == "cross" and "players" not in rules:
        entries = replace(
            entries, rules=CrossRules.from_options({"players": len(opponents) + 1, **rules})
        )
    lineup = _lineup(entries)
    entrants = [entries.entrants[place] for place in lineup]
    names = tuple(entrant.name for entrant in entrants)
    sums, seats, by_deal = Sums(), entries.rules.seats, bytearray()

    def blocks() -> Iterator[Block]:
        for some in split(deals, entries.agents, entries.match):
            missing = max(wanted - len(sums.kept), 0)
            yield Block(entries.rules, entries.match, lineup, seed, some, missing, keep, names)

    with runner(entries.agents, workers, ray) as run:
        if progress:
            progress(0, deals * seats)
        for block, played in run(blocks()):
            sums.add(played)
            by_deal += played.by_deal
            del sums.kept[wanted:]
            if progress:
                progress(block.deals.stop * seats, deals * seats)
    sums.by_deal = bytes(by_deal)
    return _summarise(sums, entrants, entries, seed)


def _listed(opponent: AgentLike | Sequence[AgentLike] | None) -> list[AgentLike]:
    if isinstance(opponent, Sequence) and not isinstance(opponent, str):
        if len(opponent) >= MAX_SEATS:
            raise OptionError(f"a table has at most {MAX_SEATS - 1} opponents, not {len(opponent)}")
        return list(opponent)
    return [] if opponent is None else [opponent]


def _lineup(entries: Entries) -> tuple[int, ...]:
    """Each player's place among the agents. A lone opponent fills all the other seats."""
    agent, *others = entries.places
    seats = entries.rules.seats
    if seats == 1 and len(others) > 1:
        raise OptionError(f"the solitaire is compared with one other agent, not {len(others)}")
    if seats > 1 and len(others) not in (1, seats - 1):
        valid = "1 opponent" if seats == 2 else f"1 opponent or {seats - 1}"
        raise OptionError(f"a table of {seats} takes {valid}, not {len(others)}")
    if seats > 1 and len(others) == 1:
        others *= seats - 1
    return (agent, *others)


def _summarise(sums: Sums, entrants: Sequence[Entrant], entries: Entries, seed: int) -> Evaluation:
    rules, deals, counts = entries.rules, sums.points.count, sums.counts
    episodes, alone = deals * rules.seats, rules.seats == 1
    share = sums.points.estimate(WIN, games=rules.seats)
    return Evaluation(
        agent=entrants[0],
        opponents=tuple(entrants[1:]),
        rules=rules,
        seed=seed,
        release=RELEASE,
        deals=deals,
        games=episodes,
        match=entries.match,
        share=share.value,
        low=share.low,
        high=share.high,
        wins=counts["wins"],
        draws=episodes - counts["wins"] - counts["losses"],
        losses=counts["losses"],
        seats=tuple(seat.estimate(WIN) for seat in sums.seats),
        cards_left=counts["cards"] / counts["games"],
        blocked=None if alone else counts["blocked"] / counts["games"],
        winnable=sums.winnable.count / deals if alone else None,
        winnable_won=sums.winnable.estimate(WIN) if sums.winnable.count else None,
        difference=sums.lead.estimate(WIN, least=-1) if sums.lead.count else None,
        games_per_match=counts["games"] / episodes if entries.match else None,
        _points=sums.by_deal,
        records=tuple(record for games in sums.kept for record in games),
    )
