"""What a player can choose: the game, the table, the house rules and the opposition."""

from dataclasses import dataclass, fields
from typing import Any, Self

from kc_env.catalog import GAMES, spec
from kc_env.core.errors import OptionError, brief
from kc_env.core.options import one_of, whole_number
from kc_env.core.position import Rules
from kc_env.cross.totals import MAX_TARGET

LEVELS = {"easy": "heuristic", "medium": "medium", "hard": "ppo", "expert": "expert"}
"""The agent that plays at each level, weakest first."""
CUSTOM = "custom"
SPEEDS = ("normal", "fast")
DEFAULT_OPPONENTS = (LEVELS["hard"],)


@dataclass(frozen=True)
class Settings:
    """The choices for both games. `match` is the target score, or 0 for single games."""

    game: str = "cross"
    players: int = 2
    opponents: tuple[str, ...] = DEFAULT_OPPONENTS
    speed: str = "normal"
    draw: str = "start"
    kings: str = "optional"
    match: int = 0
    win: str = "clear"
    removal: str = "all"
    winnable: bool = False

    def __post_init__(self) -> None:
        one_of("game", self.game, GAMES)
        for game in GAMES:
            self._rules_of(game)
        one_of("speed", self.speed, SPEEDS)
        whole_number("match", self.match, 0, MAX_TARGET)
        if not isinstance(self.winnable, bool):
            raise OptionError(f"winnable must be true or false, not {brief(self.winnable)}")
        names = self.opponents
        if not (names and isinstance(names, tuple) and all(isinstance(n, str) for n in names)):
            raise OptionError(f"opponents must be a list of agents, not {brief(names)}")

    @classmethod
    def from_dict(cls, document: Any) -> Self:
        if not isinstance(document, dict):
            raise OptionError(f"settings cannot be {brief(document)}")
        known = {
            field.name: document[field.name] for field in fields(cls) if field.name in document
        }
        if isinstance(known.get("opponents"), list):
            known["opponents"] = tuple(known["opponents"])
        return cls(**known)

    @property
    def rules(self) -> Rules:
        return self._rules_of(self.game)

    @property
    def level(self) -> str:
        """The level whose agent holds every computer's seat, or else `CUSTOM`."""
        levels = (level for level, agent in LEVELS.items() if set(self.opponents) == {agent})
        return next(levels, CUSTOM)

    @property
    def deals(self) -> tuple[object, ...]:
        """The choices that cannot change in mid-game."""
        return self.rules, self.match if self.game == "cross" else self.winnable

    def _rules_of(self, game: str) -> Rules:
        kind = spec(game).rules
        return kind(**{field.name: getattr(self, field.name) for field in fields(kind)})
