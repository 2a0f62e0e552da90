"""The agents and rules of an evaluation or a tournament, checked, loaded and named."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from kc_agents.loading.names import AgentLike, load_together
from kc_env.catalog import GAMES, spec
from kc_env.core.agent import BatchAgent
from kc_env.core.errors import OptionError
from kc_env.core.position import Rules
from kc_env.cross.totals import valid_target
from kc_eval.results import Entrant


@dataclass(frozen=True)
class Entries:
    """`agents` and `entrants` have each agent once, however often it was asked for."""

    rules: Rules
    match: int | None
    agents: list[BatchAgent]
    entrants: tuple[Entrant, ...]
    places: tuple[int, ...]
    """For each agent that was asked for, its place in `agents`."""

    @classmethod
    def gather(
        cls,
        asked: Sequence[AgentLike],
        game: str | None,
        rules: Mapping[str, Any],
        match: int | None,
        trust: bool,
    ) -> Entries:
        game = _game_with(rules) if game is None else game
        if match is not None:
            match, game = valid_target(match), game or "cross"
        if game is not None:
            spec(game).make_rules(rules)  # report a wrong rule before any agent is loaded
        if match and game != "cross":
            raise OptionError(f"only the cross game is played in matches, not the {game}")
        loaded = load_together(asked, game, trust=trust)
        sources = {id(agent): source for agent, source in zip(loaded, asked, strict=True)}
        agents = list({id(agent): agent for agent in loaded}.values())
        places = tuple(list(sources).index(id(agent)) for agent in loaded)
        entrants = _entrants(agents, list(sources.values()))
        return cls(spec(agents[0].game).make_rules(rules), match, agents, entrants, places)


def _game_with(rules: Mapping[str, Any]) -> str | None:
    """The game that these house rules belong to."""
    for game in GAMES.values():
        if any(name in rules for name in game.rules.option_names()):
            return game.name
    return None


def _entrants(agents: Sequence[BatchAgent], sources: Sequence[AgentLike]) -> tuple[Entrant, ...]:
    """Agents that share a name are told apart by their paths, or else by numbers."""
    names = [str(agent.name) for agent in agents]
    entrants: list[Entrant] = []
    for agent, name, source in zip(agents, names, sources, strict=True):
        text = os.fspath(source) if isinstance(source, str | os.PathLike) else None
        if text and names.count(name) > 1:
            name = text
        entrants.append(Entrant(_unused(name, entrants), text, agent.sha256))
    return tuple(entrants)


def _unused(name: str, entrants: Sequence[Entrant]) -> str:
    taken = {entrant.name for entrant in entrants}
    candidates = [name, *(f"{name} ({number})" for number in range(2, len(taken) + 2))]
    return next(candidate for candidate in candidates if candidate not in taken)
