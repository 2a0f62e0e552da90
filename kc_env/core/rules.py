"""A game's rule options. Each is declared once, as a field of the game's `Rules` class.

Validation, the fields of a state, records, environments and recipes all follow from
those declarations.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from functools import cache, lru_cache
from operator import itemgetter
from typing import Any, ClassVar, Self

import numpy as np

from kc_env.core.cards import CARD_NAMES, CARDS, FULL_DECK
from kc_env.core.errors import OptionError, brief
from kc_env.core.options import one_of, whole_number
from kc_env.kernels.jit import Array, Struct


@dataclass(frozen=True)
class Option:
    """One rule option: the values that it takes, and how a state stores them."""

    stored_in: str
    """The one-byte field of a state or a view."""
    codes: Mapping[Any, int]
    """Each valid value, and the number that is stored for it."""
    is_always_written: bool = True
    """If not, files leave out its default, so that releases which lack the option can read them."""

    def checked(self, name: str, value: object) -> Any:
        values = list(self.codes)
        if isinstance(values[0], str):
            return one_of(name, value, values)
        if len(values) == values[-1] - values[0] + 1:
            return whole_number(name, value, values[0], values[-1])
        if isinstance(value, int | np.integer) and value in values:
            return int(value)
        raise OptionError(f"{name} must be {' or '.join(map(str, values))}, not {brief(value)}")


def declare(default: object, option: Option) -> Any:
    return field(default=default, metadata={"option": option})


def choice(stored_in: str, words: Sequence[str], always_written: bool = True) -> Any:
    """An option that takes one of these words. The first is the default, and is stored as 0."""
    codes = {word: code for code, word in enumerate(words)}
    return declare(words[0], Option(stored_in, codes, always_written))


def number(stored_in: str, default: int, values: Sequence[int]) -> Any:
    """An option that takes one of these numbers. It is stored as the default minus the number."""
    codes = {value: default - value for value in values}
    return declare(default, Option(stored_in, codes, is_always_written=False))


@dataclass(frozen=True)
class Rules(ABC):
    """A game's table size and house rules. The fields are the options that users pass."""

    game: ClassVar[str]
    sizes: ClassVar[Mapping[str, Mapping[str, Any]]] = {}
    """The values of the option `size`, each with the options that it is short for."""
    _state: ClassVar[np.dtype[Any]]

    def __post_init__(self) -> None:
        for name, option in self.options().items():
            object.__setattr__(self, name, option.checked(name, getattr(self, name)))

    @classmethod
    @cache
    def options(cls) -> dict[str, Option]:
        return {each.name: each.metadata["option"] for each in fields(cls)}

    @classmethod
    def option_names(cls) -> list[str]:
        """Every keyword that `from_options` takes."""
        return [*cls.options(), *["size"] * bool(cls.sizes)]

    @classmethod
    def from_options(cls, options: Mapping[str, Any] | None = None) -> Self:
        """Rules from a user's options, with a clear error for one that this game lacks."""
        given = dict(options or {})
        if set(map(type, given.values())) <= {int, str}:  # checking would double a deal's time
            return cls._from_plain_options(*given.items())
        return cls._from_options(given)

    @classmethod
    @lru_cache(maxsize=256)
    def _from_plain_options(cls, *options: tuple[str, int | str]) -> Self:
        return cls._from_options(dict(options))

    @classmethod
    def _from_options(cls, given: dict[str, Any]) -> Self:
        valid = cls.option_names()
        for name in given:
            if name not in valid:
                raise OptionError(
                    f"the {cls.game} game has no rule {brief(name)}: it has {', '.join(valid)}"
                )
        if (size := given.pop("size", None)) is not None:
            for name, value in cls.sizes[one_of("size", size, cls.sizes)].items():
                if cls.options()[name].checked(name, given.setdefault(name, value)) != value:
                    raise OptionError(
                        f"size {size!r} has {name}={value}, not {given[name]}: "
                        f"give either size or {', '.join(cls.sizes[size])}"
                    )
        return cls(**given)

    @classmethod
    def of(cls, array: Array) -> Self:
        """The rules that an array of one state or view is played under."""
        rules: Self = _decoded(cls, _stored(cls, array.dtype)(array.tobytes()))
        return rules

    def to_dict(self) -> dict[str, Any]:
        """The rules as files and results give them."""
        return {
            name: getattr(self, name)
            for name, option in self.options().items()
            if option.is_always_written or getattr(self, name) != getattr(type(self), name)
        }

    @property
    @abstractmethod
    def seats(self) -> int: ...

    @property
    def size(self) -> str | None:
        """The name of this game's size, if it has one."""
        for size in list(self.sizes)[::-1]:  # a later size may extend an earlier one
            if all(getattr(self, name) == value for name, value in self.sizes[size].items()):
                return size
        return None

    @property
    def cards(self) -> int:
        """The set of cards in the deck."""
        return FULL_DECK

    @property
    def is_full_size(self) -> bool:
        """Whether the game has every card and every pile."""
        return True

    def deck_in(self, state: Struct) -> tuple[str, ...]:
        """The deck that a state was dealt from, top card first."""
        deck = state["deck"][CARDS - self.cards.bit_count() :]
        return tuple(CARD_NAMES[card] for card in deck.tolist())

    def blank(self) -> Array:
        """An array of one state that holds these rules and has no deck yet."""
        return np.ndarray(1, self._state, bytearray(_blank(self)))


@cache
def _blank(rules: Rules) -> bytes:
    state = np.zeros(1, rules._state)
    state["players"] = rules.seats
    for name, option in rules.options().items():
        state[option.stored_in] = option.codes[getattr(rules, name)]
    return state.tobytes()


@cache
def _stored(kind: type[Rules], dtype: np.dtype[Any]) -> Callable[[bytes], tuple[int, ...]]:
    """A function that picks the options out of a record's bytes. Reading fields is far slower."""
    layout: Any = dtype.fields
    return itemgetter(*(layout[option.stored_in][1] for option in kind.options().values()))


@cache
def _decoded(kind: type[Rules], stored: tuple[int, ...]) -> Any:
    values = {}
    for (name, option), byte in zip(kind.options().items(), stored, strict=True):
        values[name] = {code % 256: value for value, code in option.codes.items()}.get(byte)
    return kind(**values)
