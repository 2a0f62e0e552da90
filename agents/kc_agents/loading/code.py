"""Agents that are a user's own code."""

import inspect
import os
import pickle
from collections.abc import Callable
from operator import attrgetter
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from kc_agents.loading.arguments import read_arguments
from kc_agents.loading.digests import WEIGHTS, data_files_read, digest
from kc_agents.loading.modules import import_source, importing_from, on_path, pack
from kc_env.batch.players import OneByOne, as_agent
from kc_env.core.agent import Agent, BatchAgent
from kc_env.core.arrays import valid_batch
from kc_env.core.errors import AgentError, brief, one_line
from kc_env.core.files import expand_home
from kc_env.core.histories import Histories
from kc_env.core.rules import Rules
from kc_env.kernels.jit import Array


class ImportedAgent(BatchAgent):
    """A user's agent that pickles together with the code it took from `folder`."""

    def __init__(self, agent: BatchAgent, folder: Path) -> None:
        self.agent, self._folder = agent, folder
        self.name, self.game = agent.name, agent.game
        self.plays_small_games = agent.plays_small_games

    def choose_batch(self, views: Array, seeds: Array) -> Array:
        views, seeds = valid_batch(self.game, views, seeds)
        with on_path(self._folder):  # it may import as it plays
            return self.agent.choose_batch(views, seeds)

    def choose_with_history(self, histories: Histories, seeds: Array) -> Array:
        with on_path(self._folder):
            return self.agent.choose_with_history(histories, seeds)

    @property
    def reads_history(self) -> bool:
        return self.agent.reads_history

    def check_rules(self, rules: Rules) -> None:
        self.agent.check_rules(rules)

    def _method(self, name: str) -> Callable[[Any], Any] | None:
        found = self.agent._method(name)
        return found and on_path(self._folder)(found)

    def __reduce__(self) -> tuple[Any, ...]:
        with on_path(self._folder):
            return (
                _arrive,
                (pack(self.agent, self._folder), self._folder),
                {"sha256": self.sha256},
            )


def _arrive(packed: bytes, folder: Path) -> ImportedAgent:
    """Stored pickles name this function."""
    with on_path(folder):  # compiled modules and namespace packages are pickled by name
        return ImportedAgent(pickle.loads(packed), folder)


def import_agent(module: str, attribute: str, arguments: str, game: str | None) -> BatchAgent:
    """An agent, a class or function that makes one, or a function from a view to a move."""
    name = f"{Path(module).name}:{attribute}{arguments}"
    file = expand_home(module).resolve() if module.endswith(".py") else None
    folder = file.parent if file else Path.cwd()
    try:
        positional, keywords = read_arguments(arguments)
        if file and not file.is_file():
            raise AgentError(f"there is no file {module}")
        with importing_from(folder):
            source, code = import_source(file or module, folder)
            with data_files_read(folder) as read:
                agent = _make(attrgetter(attribute)(source), positional, keywords)
        sha256 = digest(code | read | _weights_named([*positional, *keywords.values()]))
        batch = as_agent(agent, _game_of(agent, game))
    except (Exception, SystemExit) as error:
        cause = str(error) if isinstance(error, AgentError) else one_line(error)
        raise AgentError(f"cannot load agent {name}: {cause}") from error
    # The user's code may only have loaded one of our own agents, which needs no wrapping.
    if isinstance(batch, OneByOne) or not type(batch).__module__.startswith("kc_"):
        if getattr(agent, "name", BatchAgent.name) == BatchAgent.name:
            batch.name = name
        batch = ImportedAgent(batch, folder)
    batch.sha256 = sha256
    return batch


def _weights_named(arguments: list[Any]) -> set[Path]:
    """A library such as ONNX Runtime opens its files where Python cannot see it."""
    paths = (expand_home(each) for each in arguments if isinstance(each, str))
    return {path for path in paths if path.suffix in WEIGHTS and os.path.isfile(path)}  # noqa: PTH113


def _game_of(agent: Agent, wanted: str | None) -> str:
    own = getattr(agent, "game", None)
    if not isinstance(own, str):
        return wanted or "cross"
    if wanted not in (None, own):
        raise AgentError(f"it plays the {own} game, not the {wanted} game")
    return own


def _make(found: Any, positional: list[Any], keywords: dict[str, Any]) -> Agent:
    if isinstance(found, type):
        found = found(*positional, **keywords)
    elif callable(found) and not isinstance(found, Agent):
        found = _from_function(found, positional, keywords)
    elif positional or keywords:
        raise AgentError("only a class or a function takes arguments")
    if not isinstance(found, Agent):
        raise AgentError(f"{brief(found)} has no choose(view) method")
    return found


def _from_function(
    function: Callable[..., Any], positional: list[Any], keywords: dict[str, Any]
) -> Any:
    """A function that still needs an argument takes the view. Any other one makes an agent."""
    signature = inspect.signature(function)
    signature.bind_partial(*positional, **keywords)  # refuses an argument that it does not have
    try:
        signature.bind(*positional, **keywords)
    except TypeError:
        return SimpleNamespace(choose=lambda view: function(view, *positional, **keywords))
    return function(*positional, **keywords)
