"""One game, played move by move."""

import copy
from collections.abc import Iterable
from typing import Any, ClassVar, Generic, Self, TypeVar

import numpy as np

from kc_env.core.bits import members
from kc_env.core.cards import CARD_NAMES
from kc_env.core.errors import OptionError
from kc_env.core.notation import parse_deck
from kc_env.core.options import valid_seed, whole_number
from kc_env.core.pickles import upgraded
from kc_env.core.position import MoveT, Outcome, Rules, View
from kc_env.core.record import Record
from kc_env.kernels import streams

ViewT = TypeVar("ViewT", bound=View[Any])

_SHAREABLE_SEEDS = 10**9


class Game(Generic[MoveT, ViewT]):
    """The whole truth of a game, hidden cards included. Give agents its `view()`."""

    name: ClassVar[str]
    _rules: ClassVar[type[Rules]]
    _view: type[ViewT]

    def __init__(self, rules: Rules, seed: int | None, deck: str | Iterable[str] | None) -> None:
        if seed is not None and deck is not None:
            raise OptionError("give a seed or a deck, not both")
        self.rules = rules
        self.seed: int | None = None
        """The seed that deals this game again, or None if it was dealt from a given deck."""
        self._state = rules.blank()
        if deck is None:
            fresh = streams.fresh_seed() % _SHAREABLE_SEEDS
            self.seed = fresh if seed is None else valid_seed(seed)
            streams.shuffle(self._state["deck"][0], np.uint64(self.seed))
        else:
            self._state["deck"][0] = parse_deck(deck)
        self._deal()

    @property
    def players(self) -> int:
        return self.rules.seats

    @property
    def seat(self) -> int:
        """The seat to move, or the one that moved last if the game is over."""
        return int(self._state["turn"][0])

    @property
    def deck(self) -> tuple[str, ...]:
        """The deck as it lay before the deal, top card first."""
        return tuple(CARD_NAMES[card] for card in self._state["deck"][0])

    @property
    def moves(self) -> tuple[MoveT, ...]:
        """The moves made so far."""
        return self._moves

    @property
    def outcome(self) -> Outcome | None:
        if not (ending := self._state["ending"][0]):
            return None
        winners = tuple(members(self._state["winners"][0]))
        return Outcome(winners, self._view._kernels.ENDINGS[ending])

    def view(self, seat: int | None = None) -> ViewT:
        """What a seat may know; by default, the seat to move."""
        seat = self.seat if seat is None else whole_number("seat", seat, 0, self.players - 1)
        array = np.zeros(1, self._view._kernels.VIEW)
        self._view._kernels.redact(self._state[0], seat, array[0])
        return self._view(array)

    def legal_moves(self) -> list[MoveT]:
        moves: list[MoveT] = self.view().legal_moves()
        return moves

    def play(self, move: MoveT | str) -> MoveT:
        """Make a move and return it. A refused one raises a `ValueError` and changes nothing."""
        checked: MoveT = self.view().check(move)
        self._apply(checked)
        return checked

    def copy(self) -> Self:
        return copy.copy(self)

    def record(self) -> Record:
        """The game so far, in the form that is saved and replayed."""
        moves = tuple(map(str, self._moves))
        return Record(self.rules, self.deck, moves, self.seed, **self.view()._standing())

    def _deal(self) -> None:
        self._moves: tuple[MoveT, ...] = ()
        self._view._kernels.deal(self._state[0])

    def _apply(self, move: MoveT) -> None:
        self._view._kernels.play(self._state[0], move.code)
        self._moves += (move,)

    def __copy__(self) -> Self:
        twin = object.__new__(type(self))
        vars(twin).update(vars(self), _state=self._state.copy())
        return twin

    def __setstate__(self, pickled: dict[str, Any]) -> None:
        vars(self).update(pickled, _state=upgraded(pickled["_state"], self._view._kernels.STATE))

    def __str__(self) -> str:
        return str(self.view())

    def __repr__(self) -> str:
        return f"<{type(self).__name__} seed={self.seed} after {len(self._moves)} moves>"
