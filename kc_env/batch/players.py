"""Whoever can hold a seat in the stepper: compiled bots, and agents that are asked in batches."""

import os
from collections.abc import Callable
from importlib.metadata import entry_points
from typing import Any, TypeAlias

import numpy as np

from kc_env.batch.loops import loops
from kc_env.catalog import spec
from kc_env.core.agent import Agent, BatchAgent, answer, choose_each, legal_answer, optional_method
from kc_env.core.arrays import valid_batch
from kc_env.core.errors import AgentError, brief
from kc_env.core.histories import Histories
from kc_env.kernels.jit import Array

Player: TypeAlias = Agent | str | os.PathLike[str]
"""An agent, or a name or a path that `kc_agents.load` takes."""


class Bot(BatchAgent):
    """A compiled player, whose turns the stepper plays without leaving its kernel."""

    _is_quick = True

    def __init__(self, name: str, game: str = "cross") -> None:
        names = bot_names(game)
        if name not in names:
            raise AgentError(
                f"there is no built-in {game} player {brief(name)}: choose "
                f"{', '.join(map(repr, names))}, or pass an agent such as kc_agents.load('ppo')"
            )
        self.name, self.game = name, game
        self.number = names.index(name)

    def choose_batch(self, views: Array, seeds: Array) -> Array:
        views, seeds = valid_batch(self.game, views, seeds)
        moves = np.empty(len(views), np.int64)
        loops(spec(self.game)).choose(self.number, views, seeds, moves)
        return moves


def bot_names(game: str) -> tuple[str, ...]:
    return ("random", *spec(game).bots.NAMES)


class OneByOne(BatchAgent):
    """A user's agent that has only `choose`, asked about each view of a batch in turn."""

    def __init__(self, agent: Agent, game: str) -> None:
        self.agent, self.game = agent, game
        self.name = str(getattr(agent, "name", type(agent).__name__))

    def choose_batch(self, views: Array, seeds: Array) -> Array:
        views, seeds = valid_batch(self.game, views, seeds)
        return self.choose_with_history(Histories._unknown(self.game, views), seeds)

    def choose_with_history(self, histories: Histories, seeds: Array) -> Array:
        return choose_each(self.agent, self.name, histories)

    def _method(self, name: str) -> Callable[[Any], Any] | None:
        return optional_method(self.agent, name)


def as_agent(agent: Player, game: str) -> BatchAgent:
    """Any agent, or the one that a name or a path stands for, as the stepper takes it."""
    if isinstance(agent, str) and agent in bot_names(game):
        return Bot(agent, game)
    if isinstance(agent, str | os.PathLike):
        return _load(agent, game)
    if isinstance(agent, BatchAgent):
        if agent.game != game:
            raise AgentError(f"agent {agent.name} plays the {agent.game} game, not the {game} game")
        return agent
    if isinstance(agent, type):
        raise AgentError(f"{agent.__name__} is a class: pass an instance, {agent.__name__}()")
    if not isinstance(agent, Agent):
        raise AgentError(f"{brief(agent)} is not an agent: it has no choose(view) method")
    return OneByOne(agent, game)


def _load(name: str | os.PathLike[str], game: str) -> BatchAgent:
    """The package of agents lies above this one, so it is reached by its entry point."""
    for loader in entry_points(group="kings_corner", name="load_agent"):
        agent: BatchAgent = loader.load()(name, game)
        return agent
    raise AgentError(
        f"there is no built-in {game} player {brief(name)}, and other agents are found by name "
        f"only once kings-corner-rl is installed: choose {', '.join(map(repr, bot_names(game)))}"
    )


def ask(agent: BatchAgent, views: Array, seeds: Array, histories: Histories | None = None) -> Array:
    """An agent's moves, checked to be legal. The arguments are those of `answer`."""
    game, moves = spec(agent.game), answer(agent, views, seeds, histories)
    if (i := loops(game).first_illegal(views, moves)) >= 0:
        legal_answer(agent, game.view(views[i : i + 1]), moves[i])
    return moves
