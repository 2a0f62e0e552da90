"""The levels that a player chooses from, and what results are counted under."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Level:
    name: str
    agent: str
    note: str
    """One line on how it plays."""
    holds_back: bool
    """Whether it may end a turn with a card that it could play."""
    plays_for_match: bool = True
    """Whether it takes a match's scores into account."""


LEVELS = {
    level.name: level
    for level in (
        Level("easy", "heuristic", "Plays every card it can, with no plan.", False, False),
        Level("sharp", "sharp", "Plays every card it can, in a clever order.", False),
        Level("medium", "medium", "Holds cards back to block you, but often makes mistakes.", True),
        Level("hard", "ppo", "Holds cards back, then goes out in one long turn.", True),
        Level("expert", "expert", "Plays like Hard, and also looks ahead.", True),
    )
}
"""Weakest first."""
CUSTOM = "custom"
"""Stands for a level when the opponents are not all one level's agent."""
COLUMNS = (*LEVELS, CUSTOM, "solitaire")
"""What games are counted under: the cross game's levels, and the solitaire."""
RESULTS = ("won", "drawn", "lost")


def level_of(opponents: Sequence[str]) -> str:
    return next((name for name in LEVELS if set(opponents) == {LEVELS[name].agent}), CUSTOM)


def easiest(*levels: str) -> str:
    return min(levels, key=(CUSTOM, *LEVELS).index)
