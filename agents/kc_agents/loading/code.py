"""Agents that are a user's own code, and how that code travels to other processes."""

import hashlib
import importlib
import importlib.util
import inspect
import pickle
import sys
from collections.abc import Callable
from functools import reduce
from pathlib import Path
from types import ModuleType, SimpleNamespace
from typing import Any

import cloudpickle

from kc_env.batch.players import OneByOne, as_agent
from kc_env.core.agent import Agent, BatchAgent
from kc_env.core.errors import AgentError, brief, one_line
from kc_env.core.files import expand_home
from kc_env.kernels.jit import Array


class ImportedAgent(BatchAgent):
    """A user's agent that pickles together with the code it took from `folder`."""

    def __init__(self, agent: BatchAgent, folder: Path) -> None:
        self.agent, self._folder = agent, folder
        self.name, self.game = agent.name, agent.game

    def choose_batch(self, views: Array, seeds: Array) -> Array:
        return self.agent.choose_batch(views, seeds)

    def __reduce__(self) -> tuple[Any, ...]:
        return _arrive, (pack(self.agent, self._folder), self._folder)


def _arrive(packed: bytes, folder: Path) -> ImportedAgent:
    return ImportedAgent(pickle.loads(packed), folder)


def pack(thing: object, folder: Path) -> bytes:
    """A pickle that holds the code of the modules in `folder`, and not only their names."""
    registered = cloudpickle.list_registry_pickle_by_value()
    modules = [
        module
        for name, module in list(sys.modules.items())
        if name not in registered and _lies_in(folder, name, module)
    ]
    for module in modules:
        cloudpickle.register_pickle_by_value(module)
    try:
        return bytes(cloudpickle.dumps(thing))
    finally:
        for module in modules:
            cloudpickle.unregister_pickle_by_value(module)


def _lies_in(folder: Path, name: str, module: object) -> bool:
    """Whether a module was imported from `folder` itself, and not from a venv somewhere in it."""
    package = name.partition(".")[0]
    if not isinstance(module, ModuleType) or package.startswith(("kc_", "__")):
        return False
    file = str(vars(module).get("__file__"))
    if not (file.endswith(".py") and file.startswith(str(folder)) and module.__name__ == name):
        return False
    return Path(file).parent == folder or Path(file).is_relative_to(folder / package)


def make_importable(folder: Path) -> None:
    if str(folder) not in sys.path:
        sys.path.insert(0, str(folder))
    importlib.invalidate_caches()


def import_agent(module: str, attribute: str, game: str | None) -> BatchAgent:
    """An agent, a class or function that makes one, or a function from a view to a move."""
    name = f"{Path(module).name}:{attribute}"
    file = expand_home(module).resolve() if module.endswith(".py") else None
    folder = file.parent if file else Path.cwd()
    try:
        if file and not file.is_file():
            raise AgentError(f"there is no file {module}")
        make_importable(folder)
        source = _import_file(file) if file else importlib.import_module(module)
        agent = _make(reduce(getattr, attribute.split("."), source))
        made_for = getattr(agent, "game", None)
        made_for = made_for if isinstance(made_for, str) else game or "cross"
        if game not in (None, made_for):
            raise AgentError(f"it plays the {made_for} game, not the {game} game")
        batch = as_agent(agent, made_for)
    except (Exception, SystemExit) as error:
        cause = str(error) if isinstance(error, AgentError) else one_line(error)
        raise AgentError(f"cannot load agent {name}: {cause}") from error
    if not isinstance(batch, OneByOne) and type(batch).__module__.startswith("kc_"):
        return batch
    if getattr(agent, "name", BatchAgent.name) == BatchAgent.name:
        batch.name = name
    return ImportedAgent(batch, folder)


def _import_file(file: Path) -> ModuleType:
    # Under a name of its own, since two files may both be called agent.py.
    name = f"user_agent_{hashlib.sha256(bytes(file) + file.read_bytes()).hexdigest()[:12]}"
    if name not in sys.modules:
        found = importlib.util.spec_from_file_location(name, file)
        assert found is not None and found.loader is not None
        module = sys.modules[name] = importlib.util.module_from_spec(found)
        module.__getattr__ = _missing_from(file.name)  # type: ignore[method-assign]
        try:
            found.loader.exec_module(module)
        except BaseException:
            del sys.modules[name]
            raise
    return sys.modules[name]


def _missing_from(file: str) -> Callable[[str], Any]:
    def missing(attribute: str) -> Any:
        raise AttributeError(f"{file} has no attribute {attribute!r}")

    return missing


def _make(found: Any) -> Agent:
    if isinstance(found, type):
        found = found()
    elif callable(found) and not isinstance(found, Agent):
        try:
            inspect.signature(found).bind()
        except TypeError:
            found = SimpleNamespace(choose=found)
        else:
            found = found()
    if not isinstance(found, Agent):
        raise AgentError(f"{brief(found)} has no choose(view) method")
    return found
