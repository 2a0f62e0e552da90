"""The agents that a recipe names, for a process that lacks their files: a sweep's worker."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar

import kc_agents
from kc_env.core.agent import BatchAgent

_agents: ContextVar[Mapping[str, BatchAgent]] = ContextVar("agents")


@contextmanager
def carrying(agents: Mapping[str, BatchAgent]) -> Iterator[None]:
    """Inside the block, these names in a recipe stand for these agents."""
    token = _agents.set(agents)
    try:
        yield
    finally:
        _agents.reset(token)


def carried(name: str) -> BatchAgent | None:
    return _agents.get({}).get(name)


def load_agent(name: str, game: str) -> BatchAgent:
    return carried(name) or kc_agents.load(name, game)
