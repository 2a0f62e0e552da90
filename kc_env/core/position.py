"""What both games have in common: moves, views and outcomes."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from functools import cache
from types import ModuleType
from typing import Any, ClassVar, Generic, Self, TypeVar

import numpy as np

from kc_env.core.arrays import copied, valid_views
from kc_env.core.calls import calls
from kc_env.core.cards import CARDS
from kc_env.core.errors import IllegalMoveError, NotationError, OptionError, brief
from kc_env.core.options import valid_seed, whole_number
from kc_env.core.pickles import upgraded
from kc_env.core.registry import game_class
from kc_env.core.rules import Rules as Rules
from kc_env.kernels import streams
from kc_env.kernels.jit import Array


@dataclass(frozen=True)
class Outcome:
    """How a game ended. Several winners have drawn; a lost solitaire has none."""

    winners: tuple[int, ...]
    reason: str


@dataclass(frozen=True, repr=False)
class Move(ABC):
    """A move, whose `str()` is its notation and whose `code` is its `cards` action."""

    code: int
    _codes: ClassVar[int]

    def __post_init__(self) -> None:
        code = whole_number("a move's code", self.code, 0, self._codes - 1)
        object.__setattr__(self, "code", code)

    @classmethod
    @abstractmethod
    def parse(cls, text: str) -> Self:
        """The move that `text` names, legal or not. Unreadable text raises `NotationError`."""

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self}>"


UNKNOWN = 255
"""`NO_CARD` as a byte: a draw that was made before a game was sampled, and was not seen."""

MoveT = TypeVar("MoveT", bound=Move)


@cache
def _every_move(kind: type[Move]) -> tuple[Any, ...]:
    return tuple(map(kind, range(kind._codes)))


class View(ABC, Generic[MoveT]):
    """What one seat may know at one moment. It holds no hidden card, and it never changes."""

    game: ClassVar[str]
    _kernels: ModuleType
    _move: type[MoveT]
    _first_fault: Callable[[Array, bool], int]
    _moves: tuple[MoveT, ...] | None = ()
    """The moves that led here, or None if they were not kept."""
    _draws: bytes = b""
    """The cards that this seat has taken from the stock, oldest first, with some `UNKNOWN`."""
    _has_history = True
    """False for a view that was made from an array or typed, to which unknown moves led."""

    def __init__(self, array: Array) -> None:
        checked = valid_views(self.game, array)
        if len(checked) != 1:
            raise OptionError(f"a view is made from an array of one, not of {len(checked)}")
        self.array: Array = copied(checked)
        """The view as a batch of one, as `BatchAgent.choose_batch` takes it."""
        self._has_history = False

    @classmethod
    def _trusted(
        cls, array: Array, moves: tuple[MoveT, ...] | None = (), draws: bytes = b""
    ) -> Self:
        """A view of an array that the rules wrote, and that nothing else holds."""
        view = cls.__new__(cls)
        view.array, view._moves, view._draws = array, moves, draws
        return view

    @classmethod
    def _draws_in(cls, state: Array, seat: int) -> bytes:
        """A seat's `_draws` in an array of one state. A game that was never dealt has none."""
        rules = game_class(cls.game)._rules.of(state)
        order = cls._draw_order(state, rules)
        return order[seat : max(0, len(order) - state["stock"].item()) : rules.seats]

    @classmethod
    @abstractmethod
    def _draw_order(cls, state: Array, rules: Any) -> bytes:
        """The stock as the deal left it. The seats draw from it in turn, starting with seat 0."""

    def _draw_order_of_sample(self, state: Array, rules: Rules) -> bytes:
        """The same for a sample of this view, in which only this seat's earlier draws are known."""
        earlier = bytearray(
            [UNKNOWN] * (rules.seats * len(self._draws) + self._next_to_draw(rules))
        )
        if self._draws:
            earlier[self.seat : rules.seats * len(self._draws) : rules.seats] = self._draws
        return bytes(earlier) + state["deck"].tobytes()[CARDS - self.stock_size :]

    def _next_to_draw(self, rules: Any) -> int:
        return 0

    @classmethod
    def _moves_of(cls, codes: Iterable[int]) -> tuple[MoveT, ...]:
        return tuple(map(_every_move(cls._move).__getitem__, codes))

    @property
    @abstractmethod
    def rules(self) -> Rules: ...

    @property
    def seat(self) -> int:
        return self._number("seat")

    @property
    def stock_size(self) -> int:
        return self._number("stock")

    @property
    def is_over(self) -> bool:
        return bool(self._number("ending"))

    @property
    def ending(self) -> str | None:
        """The reason of the game's outcome, once it has one."""
        return self._kernels.ENDINGS[self._number("ending")] or None

    @property
    def history(self) -> tuple[tuple[int, MoveT], ...]:
        """Every move of the game so far with its seat, oldest first. A typed position has none."""
        moves = self._kept_moves()
        return tuple(zip(self._seats_of(moves), moves, strict=True))

    @property
    def information_state(self) -> Hashable:
        """All that this seat has seen since the deal, as a key for a table of information sets.

        Two views have equal keys only if their rules, seats, positions, histories and the order
        of the seat's own draws are all the same.
        """
        moves = tuple(move.code for move in self._kept_moves())
        return self._contents(), moves, self._draws.replace(bytes([UNKNOWN]), b"")

    def sample(self, seed: int | None = None) -> Any:
        """A whole game, drawn uniformly from the deals that can have led to this view."""
        return self._sample(seed)

    def _sample(self, seed: int | None, *given: Array) -> Any:
        """`given` are further arguments for `_complete`."""
        seed = streams.fresh_seed() if seed is None else valid_seed(seed)
        valid_views(self.game, self.array)
        return game_class(self.game)._sampled(self, seed, *given)

    def legal_moves(self) -> list[MoveT]:
        """This seat's moves: none if the game is over or the turn is another's."""
        codes = np.empty(self._kernels.MOVES, np.int16)
        count = calls(self._kernels).legal_moves(self.array, codes)
        moves = _every_move(self._move)
        return [moves[code] for code in codes[:count].tolist()]

    def check(self, move: MoveT | str) -> MoveT:
        """The move, read from text if need be. If it is refused, the error says why."""
        read = self._read(move) if isinstance(move, str) else move
        if not isinstance(read, self._move):
            raise NotationError(f"{brief(move)} is not a move of the {self.game} game")
        if self.is_over:
            raise IllegalMoveError("the game is over")
        if not calls(self._kernels).is_legal(self.array, read.code):
            raise IllegalMoveError(self._refusal(read))
        return read

    def _kept_moves(self) -> tuple[MoveT, ...]:
        if self._moves is None:
            raise OptionError(
                "this view's batch keeps no moves: make the env with history=1 or more, "
                "or the stepper with keep_moves=True"
            )
        return self._moves

    def _contents(self) -> bytes:
        """The array's fields, without the padding between them, which can hold anything."""
        return b"".join(self.array[field].tobytes() for field in self.array.dtype.names or ())

    def _seats_of(self, moves: tuple[MoveT, ...]) -> list[int]:
        """Who made each of the moves that led here."""
        return [0] * len(moves)

    def _rule_lines(self) -> list[str]:
        """The options that differ from the defaults, as lines of a typed position."""
        changed = vars(self.rules).items() - vars(type(self.rules)()).items()
        return [f"{name}: {value}" for name, value in sorted(changed) if name != "players"]

    def _standing(self) -> dict[str, Any]:
        """The `scores` and `target` of the match that this game belongs to, if there is one."""
        return {}

    def _read(self, text: str) -> MoveT:
        return self._move.parse(text)

    @abstractmethod
    def _complete(self, state: Array, seed: np.uint64) -> None:
        """Fill an array of one zeroed state with a sample of this view."""

    @abstractmethod
    def _refusal(self, move: MoveT) -> str:
        """Why the rules refuse a move, in words."""

    def _number(self, field: str) -> int:
        number: int = self.array[field].item()
        return number

    def __setstate__(self, pickled: dict[str, Any]) -> None:
        vars(self).update(pickled, array=upgraded(pickled["array"], self._kernels.VIEW))

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of seat {self.seat} with {self.stock_size} in the stock>"

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and bool(self.array[0] == other.array[0])

    def __hash__(self) -> int:
        return hash(self._contents())
