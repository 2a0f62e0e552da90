"""The agent protocol: anything with `choose(view)` can play."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, Protocol, runtime_checkable

import numpy as np

from kc_env.core.arrays import copied
from kc_env.core.errors import AgentError, IllegalMoveError, KingsCornerError, brief, one_line
from kc_env.core.histories import Histories, shown_copy
from kc_env.core.options import valid_seed
from kc_env.core.position import Move, MoveT, View
from kc_env.core.rules import Rules
from kc_env.kernels import streams
from kc_env.kernels.jit import Array


@runtime_checkable
class Agent(Protocol):
    """A player. It keeps nothing between calls, since one agent sits at many tables at once."""

    def choose(self, view: Any, /) -> Move | str:
        """A legal move, or its text, for the seat whose view this is."""


class BatchAgent:
    """An agent that answers many views in one call. A subclass writes `choose_batch`.

    One that needs the moves so far writes `choose_with_history`, which is then called instead.
    """

    name: str = "agent"
    game: str = "cross"
    sha256: str | None = None
    """The digest of the weights or code that `kc_agents.load` made it from."""
    plays_small_games: bool = True
    """Whether it can play with fewer ranks, suits or sides than the full game has."""

    def choose_batch(self, views: Array, seeds: Array) -> Array:
        """The code of a legal move for each view.

        Each view comes with a random `uint64`. An agent that uses no other randomness plays the
        same way however the games are batched.
        """
        raise NotImplementedError

    def choose_with_history(self, histories: Histories, seeds: Array) -> Array:
        """`choose_batch` for `histories.views`, knowing what led to each."""
        return self.choose_batch(histories.views, seeds)

    @property
    def reads_history(self) -> bool:
        """Whether it has a `choose_with_history` of its own, so that its games must keep moves."""
        return type(self).choose_with_history is not BatchAgent.choose_with_history

    def choose(self, view: View[MoveT], seed: int | None = None) -> MoveT:
        """A legal move for one view. `seed` fixes the choice of an agent that plays by chance."""
        self.check_view(view)
        seeds = streams.spawn(streams.fresh_seed() if seed is None else valid_seed(seed), 1)
        return legal_answer(self, view, answer(self, view.array, seeds, Histories.of([view]))[0])

    def check_rules(self, rules: Rules) -> None:
        """Raise `AgentError` if this agent cannot play under these rules of its game."""
        if not (rules.is_full_size or self.plays_small_games):
            raise AgentError(
                f"agent {self.name} plays only the full-size game, not one with fewer ranks, "
                "suits or sides"
            )

    def check_view(self, view: View[Any]) -> None:
        """Raise unless `view` is one in which this agent has a move to make."""
        if not isinstance(view, View):
            raise AgentError(f"{self.name} needs a view, such as game.view(), not {brief(view)}")
        if view.game != self.game:
            raise AgentError(f"{self.name} plays the {self.game} game, not the {view.game} game")
        self.check_rules(view.rules)
        if not view.legal_moves():
            raise IllegalMoveError("the game is over" if view.is_over else "it is another's turn")

    def _method(self, name: str) -> Callable[[Any], Any] | None:
        """An optional method of this agent, or of the user's agent that it wraps."""
        if name == "probabilities_batch" and self.reads_history:
            return None  # it would be shown no history
        return optional_method(self, name)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.name!r} for the {self.game} game>"


def optional_method(agent: object, name: str) -> Callable[[Any], Any] | None:
    found = getattr(agent, name, None)
    return found if callable(found) else None


def choose_each(agent: Agent, name: str, views: Iterable[View[Any]]) -> Array:
    """The code of the legal move that an agent chooses for each view."""
    codes = []
    for view in views:
        move = agent.choose(shown_copy(view))
        try:
            codes.append(view.check(move).code)
        except KingsCornerError as error:
            raise AgentError(f"agent {name} chose {brief(move)}: {error}") from None
    return np.array(codes, np.int64)


@contextmanager
def blaming(agent: BatchAgent) -> Iterator[None]:
    """Turn whatever an agent raises into an `AgentError` that names it."""
    try:
        yield
    except AgentError:
        raise
    except SystemExit as error:
        raise AgentError(f"agent {agent.name} tried to end the program") from error
    except Exception as error:
        raise AgentError(f"agent {agent.name} raised {one_line(error)}") from error


def answer(
    agent: BatchAgent, views: Array, seeds: Array, histories: Histories | None = None
) -> Array:
    """An agent's move codes, legal or not. Whatever goes wrong becomes an error that names it."""
    with blaming(agent):
        if histories is not None and agent.reads_history:
            moves = np.asarray(agent.choose_with_history(histories, seeds))
        else:
            moves = np.asarray(agent.choose_batch(copied(views), seeds))
    if moves.shape != views.shape or moves.dtype.kind not in "iu":
        raise AgentError(f"agent {agent.name} must give one move code per view, not {brief(moves)}")
    return np.ascontiguousarray(moves, np.int64)


def legal_answer(agent: BatchAgent, view: View[MoveT], code: int) -> MoveT:
    """The move with this code, or an error that names the agent if the move is illegal."""
    try:
        return view.check(view._move(code))
    except KingsCornerError as error:
        raise AgentError(f"agent {agent.name} chose an illegal move: {error}") from None
