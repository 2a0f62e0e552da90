"""Whoever can hold a seat in the stepper: compiled bots, and agents that are asked in batches."""

import numpy as np

from kc_env.batch.loops import loops
from kc_env.catalog import spec
from kc_env.core.agent import Agent, BatchAgent, answer, legal_answer
from kc_env.core.errors import AgentError, KingsCornerError, brief
from kc_env.kernels.jit import Array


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
        game = spec(self.game)
        moves = np.empty(len(views), np.int64)
        loops(game).choose(self.number, views, seeds, moves)
        return moves


def bot_names(game: str) -> tuple[str, ...]:
    return ("random", *spec(game).bots.NAMES)


class OneByOne(BatchAgent):
    """A user's agent that has only `choose`, asked about each view of a batch in turn."""

    def __init__(self, agent: Agent, game: str) -> None:
        self.agent, self.game = agent, game
        self.name = str(getattr(agent, "name", type(agent).__name__))

    def choose_batch(self, views: Array, seeds: Array) -> Array:
        moves = np.empty(len(views), np.int64)
        for i in range(len(views)):
            view = spec(self.game).view(views[i : i + 1].copy())
            move = self.agent.choose(view)
            try:
                moves[i] = view.check(move).code
            except KingsCornerError as error:
                raise AgentError(f"agent {self.name} chose {brief(move)}: {error}") from None
        return moves


def as_agent(agent: Agent | str, game: str) -> BatchAgent:
    """A built-in player by its name, or any agent, in the form that the stepper takes."""
    if isinstance(agent, str):
        return Bot(agent, game)
    if isinstance(agent, BatchAgent):
        if agent.game != game:
            raise AgentError(f"agent {agent.name} plays the {agent.game} game, not the {game} game")
        return agent
    if isinstance(agent, type):
        raise AgentError(f"{agent.__name__} is a class: pass an instance, {agent.__name__}()")
    if not isinstance(agent, Agent):
        raise AgentError(f"{brief(agent)} is not an agent: it has no choose(view) method")
    return OneByOne(agent, game)


def ask(agent: BatchAgent, views: Array, seeds: Array) -> Array:
    """An agent's moves, checked to be legal."""
    game, moves = spec(agent.game), answer(agent, views, seeds)
    if (i := loops(game).first_illegal(views, moves)) >= 0:
        legal_answer(agent, game.view(views[i : i + 1]), moves[i])
    return moves
