"""What both games are described with: house rules, moves, views and outcomes."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields
from functools import cache
from types import ModuleType
from typing import Any, ClassVar, Generic, Self, TypeVar

import numpy as np

from kc_env.core.errors import IllegalMoveError, NotationError, OptionError, brief
from kc_env.core.options import whole_number
from kc_env.core.pickles import upgraded
from kc_env.kernels.jit import Array


@dataclass(frozen=True)
class Rules(ABC):
    """A game's table size and house rules. The fields are the options that users pass."""

    game: ClassVar[str]

    @classmethod
    def from_options(cls, options: Mapping[str, Any] | None = None) -> Self:
        """Rules from a user's options, with a clear error for one that this game lacks."""
        valid = [field.name for field in fields(cls)]
        for option in options or ():
            if option not in valid:
                raise OptionError(
                    f"the {cls.game} game has no rule {brief(option)}: it has {', '.join(valid)}"
                )
        return cls(**options or {})

    def to_dict(self) -> dict[str, Any]:
        """The rules as files and results give them."""
        return asdict(self)

    @property
    @abstractmethod
    def seats(self) -> int: ...

    @abstractmethod
    def blank(self) -> Array:
        """An array of one state that holds these rules and waits for its deck."""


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


MoveT = TypeVar("MoveT", bound=Move)


@cache
def _every_move(kind: type[Move]) -> tuple[Any, ...]:
    return tuple(map(kind, range(kind._codes)))


class View(ABC, Generic[MoveT]):
    """What one seat may know at one moment. It holds no hidden card, and it never changes."""

    game: ClassVar[str]
    _kernels: ModuleType
    _move: type[MoveT]

    def __init__(self, array: Array) -> None:
        self.array = array
        """The view as a batch of one, as `BatchAgent.choose_batch` takes it."""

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

    def legal_moves(self) -> list[MoveT]:
        """This seat's moves: none if the game is over or the turn is another's."""
        codes = np.empty(self._kernels.MOVES, np.int16)
        count = self._kernels.legal_moves(self.array[0], codes)
        moves = _every_move(self._move)
        return [moves[code] for code in codes[:count].tolist()]

    def check(self, move: MoveT | str) -> MoveT:
        """The move, read from text if need be. If it is refused, the error says why."""
        read = self._read(move) if isinstance(move, str) else move
        if not isinstance(read, self._move):
            raise NotationError(f"{brief(move)} is not a move of the {self.game} game")
        if self.is_over:
            raise IllegalMoveError("the game is over")
        if not self._kernels.is_legal(self.array[0], read.code):
            raise IllegalMoveError(self._refusal(read))
        return read

    def _standing(self) -> dict[str, Any]:
        """The `scores` and `target` of the match that this game belongs to, if there is one."""
        return {}

    def _read(self, text: str) -> MoveT:
        return self._move.parse(text)

    @abstractmethod
    def _refusal(self, move: MoveT) -> str:
        """Words for why the kernels refused a move."""

    def _number(self, field: str) -> int:
        return int(self.array[field][0])

    def __setstate__(self, pickled: dict[str, Any]) -> None:
        vars(self).update(pickled, array=upgraded(pickled["array"], self._kernels.VIEW))

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of seat {self.seat} with {self.stock_size} in the stock>"

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and bool(self.array[0] == other.array[0])

    def __hash__(self) -> int:
        return hash(tuple(self.array[field].tobytes() for field in self.array.dtype.names or ()))
