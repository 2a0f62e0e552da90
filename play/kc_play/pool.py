"""The agents behind the computers and the hints, loaded once for any number of sessions."""

import os
import threading
from collections.abc import Iterable

from kc_env import BatchAgent, CrossGame, SolitaireGame
from kc_env.catalog import GAMES
from kc_env.core.position import MoveT, View
from kc_play.levels import LEVELS


class AgentPool:
    """Any thread may use it. `trust` lets a zip with a custom policy run its pickled code."""

    def __init__(self, trust: bool = False) -> None:
        self._trust = trust
        self._agents: dict[tuple[str, str], BatchAgent] = {}
        self._lock = threading.Lock()

    def get(self, name: str, game: str) -> BatchAgent:
        import kc_agents

        with self._lock:
            if (name, game) not in self._agents:
                self._agents[name, game] = kc_agents.load(name, game, trust=self._trust)
            return self._agents[name, game]

    def opponent(self, name: str, game: str) -> BatchAgent:
        """Like `get`, but a level's agent, which cannot fail to load, waits until it is needed."""
        is_level = game == "cross" and any(name == level.agent for level in LEVELS.values())
        return _Deferred(name, self) if is_level else self.get(name, game)

    def warm_up(self) -> None:
        """Compile all that a player may come to wait for, the most pressing first. It is slow."""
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


class _Deferred(BatchAgent):
    def __init__(self, name: str, pool: AgentPool) -> None:
        self.name, self._pool = name, pool

    def choose(self, view: View[MoveT], seed: int | None = None) -> MoveT:
        return self._pool.get(self.name, self.game).choose(view, seed)

    @property
    def plays_for_match(self) -> bool:
        return getattr(self._pool.get(self.name, self.game), "plays_for_match", False)


def agent_names(flags: Iterable[str]) -> tuple[str, ...]:
    """The agents that `--opponent` flags name, each of which may list several."""
    names = (name for flag in flags for name in ([flag] if exists(flag) else flag.split(",")))
    return tuple(agent_name(name.strip()) for name in names)


def agent_name(name: str) -> str:
    """An agent by level, name or path. A path is made absolute, to be resumed from anywhere."""
    if level := LEVELS.get(name.lower()):
        return level.agent
    if games_played_by(name):
        return name
    code = name.rpartition(":")[0]
    is_file = exists(name) or exists(f"{name}.zip") or (code.endswith(".py") and exists(code))
    return os.path.abspath(name) if is_file else name  # noqa: PTH100


def games_played_by(name: str) -> list[str]:
    """The games that have a built-in agent of this name."""
    from kc_agents.loading.names import built_in_names

    return [game for game in GAMES if name in built_in_names(game)]


def exists(path: str) -> bool:
    return os.path.exists(path)  # noqa: PTH110 - unlike Path's, it never raises
