"""What a player can choose: the game, the house rules and the opponents."""

from dataclasses import dataclass, fields, replace
from typing import Any, Final, Literal, Self

from kc_env.catalog import GAMES, spec
from kc_env.core.errors import OptionError, brief
from kc_env.core.options import one_of, whole_number
from kc_env.core.position import Rules
from kc_env.cross.totals import MAX_TARGET
from kc_play.levels import LEVELS, level_of

SPEEDS = ("normal", "fast")
PAUSES = {"normal": 0.85, "fast": 0.26}
"""Seconds before each move of a computer."""
AUTO_END_PAUSES = {"normal": 1.6, "fast": 0.7}
"""Seconds in which to see the drawn card, before a turn with no move ends by itself."""
PERSONAL = ("speed", "auto_end", "take_back")
"""The settings that can change in mid-game, and leave the deal as it is."""
HINTS_WIN: Final = "hints"
"""The value of `winnable` for solitaires that are won by following the hints."""
HUMAN = "human"
"""The opponent that stands for another person at the same device."""
DEFAULT_OPPONENTS = (LEVELS["hard"].agent,)

HOUSE_RULES: dict[str, dict[str, dict[Any, str]]] = {
    "cross": {
        "draw": {"start": "before your moves", "end": "after your moves"},
        "kings": {"optional": "may be held back", "forced": "must be played"},
        "plays": {"optional": "cards may be held back", "forced": "play every card you can"},
        "hand_size": {cards: f"dealt {cards} cards" for cards in (7, 10, 5)},
        "match": {0: "no, single games", 25: "to 25 points", 50: "to 50 points"},
    },
    "solitaire": {
        "win": {"clear": "only face cards are left", "faces": "all face cards are placed"},
        "removal": {"all": "every ten and pair", "optional": "may stop early"},
    },
}
"""For each game, the settings that a menu offers, with words for each value."""


@dataclass(frozen=True)
class Settings:
    """The choices for both games. `match` is the target score, or 0 for single games."""

    game: str = "cross"
    players: int = 2
    opponents: tuple[str, ...] = DEFAULT_OPPONENTS
    speed: str = "normal"
    draw: str = "start"
    kings: str = "optional"
    plays: str = "optional"
    hand_size: int = 7
    match: int = 0
    win: str = "clear"
    removal: str = "all"
    winnable: bool | Literal["hints"] = False
    auto_end: bool = False
    take_back: bool = False

    def __post_init__(self) -> None:
        one_of("game", self.game, GAMES)
        for game in GAMES:
            self._rules_of(game)
        one_of("speed", self.speed, SPEEDS)
        whole_number("match", self.match, 0, MAX_TARGET)
        if not (isinstance(self.winnable, bool) or self.winnable == HINTS_WIN):
            raise OptionError(f"winnable must be true, false or hints, not {brief(self.winnable)}")
        for name in "auto_end", "take_back":
            if not isinstance(value := getattr(self, name), bool):
                raise OptionError(f"{name} must be true or false, not {brief(value)}")
        names = self.opponents
        if not (names and isinstance(names, tuple) and all(isinstance(n, str) for n in names)):
            raise OptionError(f"opponents must be a list of agents, not {brief(names)}")

    @classmethod
    def for_rules(cls, rules: Rules) -> dict[str, Any]:
        """The settings that deal a game by these rules."""
        if not rules.is_full_size:
            raise OptionError("the record is of a smaller game, which cannot be played at a table")
        names = [name for name in rules.options() if name in vars(cls)]
        return {"game": rules.game} | {name: getattr(rules, name) for name in names}

    def changed(self, choices: dict[str, Any]) -> Self:
        for name in choices:
            one_of("a setting", name, [field.name for field in fields(self)])
        return replace(self, **choices)

    @property
    def rules(self) -> Rules:
        return self._rules_of(self.game)

    @property
    def level(self) -> str:
        return level_of(self.opponents)

    @property
    def deals(self) -> tuple[object, ...]:
        """The choices that cannot change in mid-game."""
        return self.rules, self.match if self.game == "cross" else self.winnable

    def _rules_of(self, game: str) -> Rules:
        kind = spec(game).rules
        return kind(
            **{name: getattr(self, name) for name in kind.options() if name in vars(type(self))}
        )
