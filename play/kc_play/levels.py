"""The levels that a player chooses from, and what results are counted under."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Level:
    name: str
    agent: str
    note: str
    """One line on how it plays."""
    forced_note: str
    """The same under `plays=forced`."""
    holds_back: bool
    """Whether it may end a turn with a card that it could play."""
    plays_for_match: bool = True
    """Whether it takes a match's scores into account."""


_NO_PLAN = "Plays every card it can, with no plan."
_CLEVER = "Plays every card it can, in a clever order."

LEVELS = {
    level.name: level
    for level in (
        Level("easy", "heuristic", _NO_PLAN, _NO_PLAN, False, False),
        Level("sharp", "sharp", _CLEVER, _CLEVER, False),
        Level(
            "medium",
            "medium",
            "Holds cards back to block you, but makes mistakes.",
            "Plays in a clever order, but makes mistakes.",
            True,
        ),
        Level(
            "hard",
            "ppo",
            "Holds cards back, then goes out in one long turn.",
            "The same as Sharp, as it cannot hold cards back.",
            True,
        ),
        Level(
            "expert",
            "expert",
            "Plays like Hard, and also looks ahead.",
            "Looks ahead, but is about as strong as Sharp here.",
            True,
        ),
    )
}
"""Weakest first, where cards may be held back."""
_FORCED_LADDER = (("easy",), ("medium",), ("sharp", "hard", "expert"))
CUSTOM = "custom"
"""Stands for a level when the opponents are not all one level's agent."""
COLUMNS = (*LEVELS, CUSTOM, "solitaire")
"""What games are counted under: the cross game's levels, and the solitaire."""
RESULTS = ("won", "drawn", "lost")


def level_of(opponents: Sequence[str]) -> str:
    return next((name for name in LEVELS if set(opponents) == {LEVELS[name].agent}), CUSTOM)


def ladder(plays: str) -> list[list[Level]]:
    """The rungs from the weakest up, as measured heads-up. Levels of one strength share one."""
    if plays == "forced":
        return [[LEVELS[name] for name in rung] for rung in _FORCED_LADDER]
    return [[level] for level in LEVELS.values()]


def easiest(plays: str, *levels: str) -> str:
    order = [CUSTOM, *(level.name for rung in ladder(plays) for level in rung)]
    return min(levels, key=order.index)
