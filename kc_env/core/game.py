"""One game, played move by move."""

from collections.abc import Iterable
from typing import Any, ClassVar, Generic, Self, TypeVar

import numpy as np

from kc_env.core.arrays import blank, copied
from kc_env.core.bits import members
from kc_env.core.calls import MOVER, calls
from kc_env.core.errors import OptionError
from kc_env.core.notation import parse_deck
from kc_env.core.options import valid_seed, whole_number
from kc_env.core.pickles import upgraded
from kc_env.core.position import MoveT, Outcome, Rules, View
from kc_env.core.record import Record
from kc_env.kernels import streams
from kc_env.kernels.jit import Array

ViewT = TypeVar("ViewT", bound=View[Any])

_SHAREABLE_SEEDS = 10**9


class Game(Generic[MoveT, ViewT]):
    """A whole game, hidden cards included. Give agents its `view()`."""

    name: ClassVar[str]
    _rules: ClassVar[type[Rules]]
    _view: type[ViewT]
    _source: tuple[ViewT, int, *tuple[Array, ...]] | None = None
    """The arguments of `_sampled`, if this game was sampled and not dealt."""
    _draw_order: bytes = b""
    """That of `View._draw_order`, once a view has needed it."""

    def __init__(self, rules: Rules, seed: int | None, deck: str | Iterable[str] | None) -> None:
        if seed is not None and deck is not None:
            raise OptionError("give a seed or a deck, not both")
        self.rules = rules
        self.seed: int | None = None
        """The seed that deals this game again, or None for a given deck or a sample."""
        self._state = rules.blank()
        if deck is None:
            fresh = streams.fresh_seed() % _SHAREABLE_SEEDS
            self.seed = fresh if seed is None else valid_seed(seed)
            calls(self._view._kernels).shuffle(self._state, np.uint64(self.seed))
        else:
            cards = parse_deck(deck, rules.cards)
            self._state["deck"][0, -len(cards) :] = cards
        self._start()

    @classmethod
    def _sampled(cls, view: ViewT, seed: int, *given: Array) -> Self:
        game = cls.__new__(cls)
        game.rules, game.seed, game._source = view.rules, None, (view, seed, *given)
        game._start()
        return game

    @property
    def players(self) -> int:
        return self.rules.seats

    @property
    def seat(self) -> int:
        """The seat to move, or the one that moved last if the game is over."""
        return int(self._state["turn"].item())

    @property
    def deck(self) -> tuple[str, ...]:
        """The deck as it lay before the deal, top card first."""
        self._require_deal("deck")
        return self.rules.deck_in(self._state[0])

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
        seat = MOVER if seat is None else whole_number("seat", seat, 0, self.players - 1)
        array = blank(self._view._kernels.VIEW)
        seat, stock = calls(self._view._kernels).redact(self._state, seat, array)
        order = self._draw_order = self._draw_order or self._find_draw_order()
        draws = order[seat : len(order) - stock : self.rules.seats]
        has_a_gap = self._source is not None and self._source[0]._moves is None
        return self._view._trusted(array, None if has_a_gap else self._moves, draws)

    def legal_moves(self) -> list[MoveT]:
        moves: list[MoveT] = self.view().legal_moves()
        return moves

    def play(self, move: MoveT | str) -> MoveT:
        """Make a move and return it. A refused one raises a `ValueError` and changes nothing."""
        checked: MoveT = self.view().check(move)
        self._apply(checked)
        return checked

    def copy(self) -> Self:
        return self.__copy__()

    def record(self) -> Record:
        """The game so far, in the form that is saved and replayed."""
        self._require_deal("record")
        moves = tuple(map(str, self._moves))
        return Record(self.rules, self.deck, moves, self.seed, **self.view()._standing())

    def _find_draw_order(self) -> bytes:
        if self._source is None:
            return self._view._draw_order(self._state, self.rules)
        return self._source[0]._draw_order_of_sample(self._state, self.rules)

    def _start(self) -> None:
        """Go to the first position: the deal, or that of the view which was sampled."""
        self._moves: tuple[MoveT, ...] = ()
        if self._source is None:
            calls(self._view._kernels).deal(self._state)
            return
        view, seed, *given = self._source
        self._moves, self._state = view._moves or (), blank(view._kernels.STATE)
        view._complete(self._state, np.uint64(seed), *given)

    def _require_deal(self, wanted: str) -> None:
        if self._source is not None:
            raise OptionError(f"a game sampled from a view was never dealt, so it has no {wanted}")

    def _apply(self, move: MoveT) -> None:
        calls(self._view._kernels).play(self._state, move.code)
        self._moves += (move,)

    def __copy__(self) -> Self:
        twin = object.__new__(type(self))
        vars(twin).update(vars(self), _state=copied(self._state))
        return twin

    def __setstate__(self, pickled: dict[str, Any]) -> None:
        vars(self).update(pickled, _state=upgraded(pickled["_state"], self._view._kernels.STATE))

    def __str__(self) -> str:
        return str(self.view())

    def __repr__(self) -> str:
        origin = f"seed={self.seed}" if self._source is None else "sampled"
        return f"<{type(self).__name__} {origin} after {len(self._moves)} moves>"
