"""Who sits in the other seats, as far as the coach can imagine their play."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from kc_agents.loading.names import AgentLike, load
from kc_agents.policy.agent import PolicyAgent
from kc_agents.policy.choices import Choices
from kc_agents.policy.guide import Guide
from kc_agents.policy.sharp import Sharp
from kc_agents.search.agent import SearchAgent
from kc_agents.search.appraisal import Appraisal, Pasts
from kc_agents.search.cross import search
from kc_agents.search.cross.ending import Solver
from kc_agents.search.cross.opponents import Opponents, unless_self_play
from kc_agents.search.cross.proofs import NODES_PER_COUNT
from kc_env.batch.players import Bot
from kc_env.core.agent import BatchAgent
from kc_env.core.errors import OptionError
from kc_env.core.rules import Rules
from kc_env.kernels.jit import Array

Seated = AgentLike | Sequence[AgentLike | None] | None
"""One agent for all the other seats, or one for each in the order of play. None is unknown."""


@dataclass(frozen=True)
class Basis:
    """What a chance holds for. Agents are given by name."""

    player: str = "expert"
    """Who makes the seat's later moves."""
    opponents: tuple[str | None, ...] = ()
    """In the order of play. None is a person, or an agent that the coach cannot simulate."""
    assumed: str = "expert"
    """Whose play is assumed for those."""
    winnable: bool = False
    """Whether a solitaire's deal is known to be winnable."""


class TableExpert(SearchAgent):
    """The expert as a coach: it knows its opponents, and has `spare` positions for endings."""

    def __init__(self, expert: SearchAgent, opponents: Opponents, spare: int) -> None:
        super().__init__(expert.policy)
        self.name, self.seconds, self.count = expert.name, expert.seconds, expert.count
        self.opponents, self.solver = opponents, Solver(self.count * NODES_PER_COUNT, spare)

    def _run(
        self, views: Array, choices: Choices, pasts: Pasts, only_best: bool, count: int
    ) -> Appraisal:
        if self.game != "cross":
            return super()._run(views, choices, pasts, only_best, count)
        self.solver.nodes = count * NODES_PER_COUNT
        return search.appraise(
            self.policy, views, choices, count, pasts, only_best, self.opponents, self.solver
        )


def known_opponents(opponents: Seated, rules: Rules, winnable: bool) -> list[BatchAgent | None]:
    """An agent for each other seat, or None where its play cannot be simulated."""
    if winnable and rules.game != "solitaire":
        raise OptionError("only a solitaire is dealt winnable")
    given: list[Any] = list(opponents) if isinstance(opponents, list | tuple) else [opponents]
    others = rules.seats - 1
    if not others and any(each is not None for each in given):
        raise OptionError("the solitaire has no opponents")
    if len(given) not in (1, others):
        raise OptionError(
            f"{len(given)} opponents do not fit a game for {rules.seats}: "
            "give one for all the other seats, or one for each"
        )
    named = {each: load(each, rules.game) for each in given if isinstance(each, str)}
    agents = [
        named[each] if isinstance(each, str) else None if each is None else load(each, rules.game)
        for each in given
    ]
    known = [agent if agent and can_simulate(agent) else None for agent in agents]
    return known if len(known) == others else known * others


def can_simulate(agent: BatchAgent) -> bool:
    """Other code may be slow or keep state, so it is never asked about imagined games."""
    asked = agent.policy if isinstance(agent, SearchAgent) else agent
    return bool(vars(type(asked)).get("_is_quick"))


def imagined(agents: Sequence[BatchAgent], policy: Guide, rules: Rules) -> Opponents:
    """These opponents as a search over `policy` imagines them."""
    is_forced = getattr(rules, "plays", None) == "forced"
    stand_ins = unless_self_play([stand_in(agent, policy, is_forced) for agent in agents], policy)
    experts = sum(isinstance(agent, SearchAgent) for agent in agents) / max(len(agents), 1)
    greedy = [n for n, agent in enumerate(stand_ins) if not is_forced and _plays_every_card(agent)]
    return Opponents(stand_ins, experts, tuple(greedy))


def stand_in(agent: BatchAgent, policy: Guide, is_forced: bool) -> BatchAgent:
    """What plays for an agent in imagined games. It is `policy` itself if they play alike."""
    if isinstance(agent, SearchAgent) or (isinstance(agent, Sharp) and is_forced):
        agent = agent.policy
    is_same = type(agent) is PolicyAgent and agent.sha256 and agent.sha256 == policy.sha256
    return policy if is_same else agent


def _plays_every_card(agent: BatchAgent) -> bool:
    return isinstance(agent, Sharp) or (isinstance(agent, Bot) and agent.name == "heuristic")
