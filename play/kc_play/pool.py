"""The agents behind the computers and the hints, loaded once for any number of tables."""

import os
import re
import threading
from collections.abc import Iterable

from kc_env import AgentError, BatchAgent, CrossGame, KingsCornerError, SolitaireGame
from kc_env.catalog import GAMES
from kc_play.levels import LEVELS
from kc_play.settings import HUMAN

_BETWEEN_AGENTS = re.compile(r",(?!\s*\w+\s*=|[^()]*\))")
"""A comma, unless it is among an agent's arguments: `a.py:A:depth=3,style=bold`, `a.py:A(3, 4)`."""


class AgentPool:
    """Any thread may use it. `trust` lets a zip with a custom policy run its pickled code."""

    def __init__(self, trust: bool = False) -> None:
        self._trust = trust
        self._agents: dict[tuple[str, str], BatchAgent] = {}
        self._lock = threading.Lock()

    def get(self, name: str, game: str) -> BatchAgent:
        if agent := self.loaded(name, game):  # it need not wait for another that is loading
            return agent
        import kc_agents

        with self._lock:
            if (name, game) not in self._agents:
                try:
                    self._agents[name, game] = kc_agents.load(name, game, trust=self._trust)
                except KingsCornerError as error:  # a guest is never told an AgentError's words
                    raise AgentError(str(error)) from error.__cause__
            return self._agents[name, game]

    def loaded(self, name: str, game: str) -> BatchAgent | None:
        return self._agents.get((name, game))

    def digest(self, name: str, game: str) -> str:
        """It changes with the weights or the code that the agent was loaded from."""
        return self.get(name, game).sha256 or ""

    def warm_up(self) -> None:
        """Compile everything that a player could have to wait for, the most urgent first."""
        cross, solitaire = CrossGame(seed=0), SolitaireGame(seed=0)
        for game in (cross, solitaire):
            game.play(str(game.legal_moves()[0]))
        _ = solitaire.is_winnable

        import kc_agents
        from kc_agents.coach.holding import why_hold_back

        why_hold_back(cross.view(), 1)
        for level in LEVELS.values():
            self.get(level.agent, "cross").choose(cross.view(), seed=0)
        for game in (cross, solitaire):
            kc_agents.advise(self.get("heuristic", game.name), game.view(), estimate=True)
            kc_agents.advise(self.get("expert", game.name), game.view())


def is_level(agent: str, game: str) -> bool:
    """Whether this is a level's agent, which cannot fail to load, and so is loaded when needed."""
    return game == "cross" and any(agent == level.agent for level in LEVELS.values())


def agent_names(flags: Iterable[str]) -> tuple[str, ...]:
    """The agents that `--opponent` flags name, each of which may list several."""
    lists = ([flag] if _file_in(flag) else _BETWEEN_AGENTS.split(flag) for flag in flags)
    return tuple(agent_name(name.strip()) for names in lists for name in names)


def opponents_named(flags: Iterable[str], trust: bool = False) -> list[BatchAgent | None] | None:
    """The opponents that flags name for a hint or a review, with None for a person."""
    pool = AgentPool(trust)
    return [None if n == HUMAN else pool.get(n, "cross") for n in agent_names(flags)] or None


def agent_name(name: str) -> str:
    """An agent by level, name or path. A path is made absolute, to be resumed from anywhere."""
    if name.lower() == HUMAN:
        return HUMAN
    if level := LEVELS.get(name.lower()):
        return level.agent
    expert, network = "", name
    if "=" in name:  # the import is slow, and a plain name can do without it
        from kc_agents.loading import names, paths

        expert, name = names.split_expert(name)
        network, _ = paths.split_temperature(name)
    if not (file := _file_in(network)) or games_played_by(network):
        return expert + name
    return expert + os.path.abspath(file) + name.removeprefix(file)  # noqa: PTH100


def _file_in(name: str) -> str | None:
    """The path that an agent's name begins with, if there is such a file."""
    code, is_code, rest = name.partition(".py:")
    is_list = len(_BETWEEN_AGENTS.split(rest)) > 1
    path = f"{code}.py" if is_code else name.partition(":normalize=")[0]
    return path if not is_list and (exists(path) or exists(f"{path}.zip")) else None


def games_played_by(name: str) -> list[str]:
    """The games that have a built-in agent of this name."""
    from kc_agents.loading.names import built_in_names

    return [game for game in GAMES if name in built_in_names(game)]


def exists(path: str) -> bool:
    return os.path.exists(path)  # noqa: PTH110 - unlike Path's, it never raises
