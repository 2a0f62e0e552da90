"""The agents and rules of an evaluation or a tournament, checked, loaded and named."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any

from kc_agents.loading.names import AgentLike, load_together, weights_file
from kc_env.catalog import GAMES, spec
from kc_env.core.agent import BatchAgent
from kc_env.core.position import Rules
from kc_eval.results import Entrant

MAX_DEALS = 10**9


@dataclass(frozen=True)
class Field:
    """Each agent once, and for each one that was asked for, its place among them."""

    rules: Rules
    agents: list[BatchAgent]
    entrants: tuple[Entrant, ...]
    places: tuple[int, ...]

    @classmethod
    def gather(
        cls, asked: Sequence[AgentLike], game: str | None, rules: Mapping[str, Any], trust: bool
    ) -> Field:
        game = _game_with(rules) if game is None else game
        if game is not None:
            spec(game).make_rules(rules)  # a wrong rule need not wait for the agents
        loaded = load_together(asked, game, trust=trust)
        sources = {id(agent): source for agent, source in zip(loaded, asked, strict=True)}
        agents = list({id(agent): agent for agent in loaded}.values())
        entrants: list[Entrant] = []
        for agent in agents:
            source = sources[id(agent)]
            text = os.fspath(source) if isinstance(source, str | os.PathLike) else None
            shared = sum(other.name == agent.name for other in agents) > 1
            name = _unused((text if shared else None) or str(agent.name), entrants)
            entrants.append(Entrant(name, text, _digest(source, agent.game)))
        places = tuple(list(sources).index(id(agent)) for agent in loaded)
        return cls(spec(agents[0].game).make_rules(rules), agents, tuple(entrants), places)


def _game_with(rules: Mapping[str, Any]) -> str | None:
    """The game that these house rules belong to."""
    for game in GAMES.values():
        if any(field.name in rules for field in fields(game.rules)):
            return game.name
    return None


def _unused(name: str, entrants: Sequence[Entrant]) -> str:
    taken = {entrant.name for entrant in entrants}
    candidates = [name, *(f"{name} ({number})" for number in range(2, len(taken) + 2))]
    return next(candidate for candidate in candidates if candidate not in taken)


def _digest(source: AgentLike, game: str) -> str | None:
    if (path := weights_file(source, game)) is None:
        return None
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
