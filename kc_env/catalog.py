"""The two games by name, each with the parts that code serving both has to reach."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields
from types import ModuleType
from typing import Any

from kc_env.cross import bots as cross_bots
from kc_env.cross import compact as cross_compact
from kc_env.cross import literal as cross_literal
from kc_env.cross import rules as cross_rules
from kc_env.cross.game import CrossGame
from kc_env.cross.moves import CrossMove
from kc_env.cross.view import CrossRules, CrossView
from kc_env.errors import OptionError, brief
from kc_env.game import Game
from kc_env.options import one_of
from kc_env.position import Move, Rules, View
from kc_env.solitaire import bots as solitaire_bots
from kc_env.solitaire import compact as solitaire_compact
from kc_env.solitaire import literal as solitaire_literal
from kc_env.solitaire import rules as solitaire_rules
from kc_env.solitaire.game import SolitaireGame
from kc_env.solitaire.moves import SolitaireMove
from kc_env.solitaire.view import SolitaireRules, SolitaireView


@dataclass(frozen=True, eq=False)
class GameSpec:
    """One game's classes and modules of kernels. Both games' modules offer the same names."""

    name: str
    game: Callable[..., Game[Any, Any]]
    rules: type[Rules]
    view: type[View[Any]]
    move: type[Move]
    kernels: ModuleType
    bots: ModuleType
    encodings: Mapping[str, ModuleType]

    def make_rules(self, options: Mapping[str, Any] | None = None) -> Rules:
        """Rules from a user's options, with a clear error for one that this game lacks."""
        valid = [field.name for field in fields(self.rules)]
        for option in options or ():
            if option not in valid:
                raise OptionError(
                    f"the {self.name} game has no rule {brief(option)}: it has {', '.join(valid)}"
                )
        return self.rules(**options or {})

    def __reduce__(self) -> tuple[Any, ...]:
        return spec, (self.name,)  # modules do not pickle


CROSS = GameSpec(
    "cross",
    CrossGame,
    CrossRules,
    CrossView,
    CrossMove,
    cross_rules,
    cross_bots,
    {"compact": cross_compact, "cards": cross_literal},
)
SOLITAIRE = GameSpec(
    "solitaire",
    SolitaireGame,
    SolitaireRules,
    SolitaireView,
    SolitaireMove,
    solitaire_rules,
    solitaire_bots,
    {"compact": solitaire_compact, "cards": solitaire_literal},
)
GAMES = {game.name: game for game in (CROSS, SOLITAIRE)}


def spec(game: str) -> GameSpec:
    return GAMES[one_of("game", game, GAMES)]
