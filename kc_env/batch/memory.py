"""Agents with memory, such as recurrent networks.

A seat's memory follows from what the seat has seen in its game, so it can always be made again by
replaying that. A stepper keeps it only to save the time: no pickle, checkpoint or save holds one.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np

from kc_env.batch.replay import earlier_views
from kc_env.core.agent import BatchAgent
from kc_env.core.arrays import as_array, copied, valid_batch
from kc_env.core.errors import AgentError, brief
from kc_env.core.histories import Events, Histories
from kc_env.kernels.jit import Array
from kc_env.kernels.streams import STRIDE


class MemoryAgent(BatchAgent):
    """An agent with a memory for each seat of each game, which whoever seats it looks after.

    A subclass writes `initial_memory` and `choose_with_memory`.
    """

    def initial_memory(self) -> Array:
        """One seat's memory as a game begins: an array of any shape and type of number."""
        raise NotImplementedError

    def choose_with_memory(
        self, views: Array, seeds: Array, memory: Array, events: Events
    ) -> tuple[Array, Array]:
        """The code of a legal move for each view, and each view's row of `memory` afterwards.

        It is asked about every move of a seat, in order. The new memory must not depend on the
        seeds, or on the move that it chose: the next call's `events` begin with the one made.
        """
        raise NotImplementedError

    def choose_batch(self, views: Array, seeds: Array) -> Array:
        raise AgentError(
            f"agent {self.name} has a memory of the game, which an array of views lacks: call "
            "choose(view), or choose_with_history(histories, seeds)"
        )

    def choose_with_history(self, histories: Histories, seeds: Array) -> Array:
        views, seeds = valid_batch(self.game, histories.views, seeds)
        events = histories.events()
        moves, memory = self._step(copied(views), seeds, self._recall(histories, events), events)
        if histories._memories:
            histories._memories.write(self, memory)
        return moves

    def recall(self, histories: Histories) -> Array:
        """The `memory` that `choose_with_memory` gets with these views."""
        return self._recall(histories, histories.events())

    def _recall(self, histories: Histories, events: Events) -> Array:
        memory = np.repeat(np.asarray(self.initial_memory())[None], len(histories), axis=0)
        is_missing = ~events.begins_game
        if histories._memories:
            is_missing &= ~histories._memories.read(self, events, memory)
        if is_missing.any():
            missing = histories[is_missing]
            memory[is_missing] = self._replay(missing, memory[is_missing])
        return memory

    def _replay(self, histories: Histories, memory: Array) -> Array:
        """Take each row of the initial memory through its seat's earlier views."""
        views, owners, lengths = earlier_views(histories)
        numbers = np.arange(len(owners)) - owners.searchsorted(owners)
        for number in range(numbers.max(initial=-1) + 1):
            these = np.flatnonzero(numbers == number)
            rows, seeds = owners[these], np.zeros(len(these), np.uint64)
            events = histories._events(rows, lengths[these])
            memory[rows] = self._step(views.take(these), seeds, memory[rows], events)[1]
        return memory

    def _step(self, views: Array, seeds: Array, memory: Array, events: Events) -> Sequence[Array]:
        given: object = self.choose_with_memory(views, seeds, memory, events)
        if not (isinstance(given, tuple) and len(given) == 2):
            raise AgentError(f"agent {self.name} must give (moves, memory), not {brief(given)}")
        new = as_array(given[1])
        if new.shape != memory.shape or not np.can_cast(new.dtype, memory.dtype, "same_kind"):
            raise AgentError(
                f"agent {self.name} must give its memory back as {memory.dtype} of shape "
                f"{memory.shape}, not {new.dtype} of shape {new.shape}"
            )
        return given[0], new


class Memories:
    """What each agent remembered at each seat's last move in a stepper's games.

    Beside a memory stands the value that its game's random stream had then, which no other move or
    deal shares. So one that is left from an earlier game, or has missed a move, is never used.
    """

    def __init__(self, games: int, seats: int) -> None:
        self._shape = games, seats
        # By the agent's id: the agent, so that the id stays its own; its memories; their stamps.
        self._kept: dict[int, tuple[MemoryAgent, Array, Array]] = {}

    def of(self, agent: MemoryAgent, like: Array) -> tuple[Array, Array]:
        if id(agent) not in self._kept:
            rows = np.zeros((*self._shape, *like.shape[1:]), like.dtype)
            self._kept[id(agent)] = agent, rows, np.zeros(self._shape, np.uint64)
        return self._kept[id(agent)][1:]

    def forget(self, games: Array) -> None:
        """For games whose streams are about to be set, perhaps to values that they had before."""
        for _, _, stamps in self._kept.values():
            stamps[games] = 0

    def __reduce__(self) -> tuple[Any, ...]:
        return Memories, self._shape


class SeatMemories(NamedTuple):
    """The part of `Memories` that belongs to the seats of a batch of views."""

    store: Memories
    games: Array
    seats: Array
    stamps: Array

    def take(self, rows: Array) -> Self:
        return type(self)(self.store, self.games[rows], self.seats[rows], self.stamps[rows])

    def read(self, agent: MemoryAgent, events: Events, memory: Array) -> Array:
        """Fill in the rows of `memory` that are kept and up to date, and say which those are."""
        rows, stamps = self.store.of(agent, memory)
        then = self.stamps - STRIDE * events.lengths.astype(np.uint64)
        is_kept: Array = (stamps[self.games, self.seats] == then) & ~events.begins_game
        memory[is_kept] = rows[self.games[is_kept], self.seats[is_kept]]
        return is_kept

    def write(self, agent: MemoryAgent, memory: Array) -> None:
        rows, stamps = self.store.of(agent, memory)
        rows[self.games, self.seats], stamps[self.games, self.seats] = memory, self.stamps
