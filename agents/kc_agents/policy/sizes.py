"""The sizes of cross game that a network was trained on, which are the only ones that it plays."""

from typing import NamedTuple, Self

from kc_env.core.rules import Rules
from kc_env.cross.options import CrossRules


class Size(NamedTuple):
    """A game's cards and piles. The hand size is no part of it, since that is a house rule."""

    ranks: int = CrossRules.ranks
    suits: int = CrossRules.suits
    sides: int = CrossRules.sides

    @classmethod
    def of(cls, rules: Rules) -> Self:
        return cls(rules.ranks, rules.suits, rules.sides) if type(rules) is CrossRules else cls()

    def __str__(self) -> str:
        if self == Size():
            return "the full-size game"
        options = ", ".join(f"{name}={value}" for name, value in self._asdict().items())
        for name, named in CrossRules.sizes.items():
            if self._asdict().items() <= named.items():
                return f"size {name} ({options})"
        return f"the game with {options}"


Sizes = tuple[Size, ...]
FULL_SIZE_ONLY: Sizes = (Size(),)
