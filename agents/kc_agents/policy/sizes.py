"""The sizes of cross game that a network was trained on, which are the only ones that it plays."""

from typing import NamedTuple, Self

import numpy as np

from kc_env.core.agent import BatchAgent
from kc_env.core.rules import Rules
from kc_env.cross.options import CrossRules
from kc_env.kernels.jit import Array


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


def check_sizes(agent: BatchAgent, views: Array) -> None:
    """Raise if any of these views is of a size of game that the agent cannot play."""
    if agent.game != "cross":
        return
    ranks, suits, sides = views["ranks_removed"], views["suits_removed"], views["sides_removed"]
    if agent.plays_small_games or (ranks | suits | sides).any():
        sizes = ranks.astype(np.int32) << 16 | suits.astype(np.int32) << 8 | sides
        for first in np.unique(sizes, return_index=True)[1]:
            agent.check_rules(CrossRules.of(views[first : first + 1]))
