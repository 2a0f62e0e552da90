"""The agent protocol: anything with `choose(view)` can play."""

from __future__ import annotations

from typing import Any, Protocol, runtime_checkable

import numpy as np

from kc_env import streams
from kc_env.catalog import spec
from kc_env.errors import AgentError, IllegalMoveError, KingsCornerError, brief, one_line
from kc_env.jit import Array
from kc_env.loops import loops
from kc_env.options import valid_seed
from kc_env.position import Move, MoveT, View


@runtime_checkable
class Agent(Protocol):
    """A player. It keeps nothing between calls, since one agent sits at many tables at once."""

    def choose(self, view: Any, /) -> Move | str:
        """A legal move, or its text, for the seat whose view this is."""


class BatchAgent:
    """An agent that answers many views in one call. A subclass writes `choose_batch`."""

    name: str = "agent"
    game: str = "cross"

    def choose_batch(self, views: Array, seeds: Array) -> Array:
        """The code of a legal move for each view.

        Each view comes with a random `uint64`. An agent that takes its chances from that alone
        plays the same way however the games are batched.
        """
        raise NotImplementedError

    def choose(self, view: View[MoveT], seed: int | None = None) -> MoveT:
        """A legal move for one view. `seed` fixes the choice of an agent that plays by chance."""
        self.check_view(view)
        seeds = streams.spawn(streams.fresh_seed() if seed is None else valid_seed(seed), 1)
        return view._move(ask(self, view.array, seeds)[0])

    def check_view(self, view: View[Any]) -> None:
        """Raise unless `view` is one in which this agent has a move to make."""
        if not isinstance(view, View):
            raise AgentError(f"{self.name} needs a view, such as game.view(), not {brief(view)}")
        if view.game != self.game:
            raise AgentError(f"{self.name} plays the {self.game} game, not the {view.game} game")
        if not view.legal_moves():
            raise IllegalMoveError("the game is over" if view.is_over else "it is another's turn")

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.name!r} for the {self.game} game>"


class Bot(BatchAgent):
    """A compiled player, whose turns the stepper plays without leaving its kernel."""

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
        legal = np.empty(game.kernels.MOVES, np.int16)
        loops(game).choose(self.number, views, seeds, moves, legal)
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
    """An agent's moves, checked. Whatever goes wrong becomes an `AgentError` that names it."""
    try:
        moves = np.asarray(agent.choose_batch(views.copy(), seeds))
    except AgentError:
        raise
    except Exception as error:
        raise AgentError(f"agent {agent.name} raised {one_line(error)}") from error
    if moves.shape != views.shape or moves.dtype.kind not in "iu":
        raise AgentError(f"agent {agent.name} must give one move code per view, not {brief(moves)}")
    moves = np.ascontiguousarray(moves, np.int64)
    game = spec(agent.game)
    if (i := loops(game).first_illegal(views, moves)) >= 0:
        try:
            game.view(views[i : i + 1]).check(game.move(moves[i]))
        except KingsCornerError as error:
            raise AgentError(f"agent {agent.name} chose an illegal move: {error}") from None
    return moves
