"""The two games by name, each with the parts that code serving both has to reach."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from types import ModuleType
from typing import Any

from kc_env.core.game import Game
from kc_env.core.options import one_of, whole_number
from kc_env.core.position import Move, Rules, View
from kc_env.cross import bots as cross_bots
from kc_env.cross import rules as cross_rules
from kc_env.cross import scoring as cross_scoring
from kc_env.cross.game import CrossGame
from kc_env.cross.moves import CrossMove
from kc_env.cross.view import CrossRules, CrossView
from kc_env.encodings.cross import cards as cross_cards
from kc_env.encodings.cross import compact as cross_compact
from kc_env.encodings.cross import history as cross_history
from kc_env.encodings.solitaire import cards as solitaire_cards
from kc_env.encodings.solitaire import compact as solitaire_compact
from kc_env.encodings.solitaire import history as solitaire_history
from kc_env.solitaire import bots as solitaire_bots
from kc_env.solitaire import rules as solitaire_rules
from kc_env.solitaire import scoring as solitaire_scoring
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
    scoring: ModuleType
    bots: ModuleType
    encodings: tuple[ModuleType, ...]
    history: ModuleType

    def encoding(self, name: str, version: int = 0) -> ModuleType:
        one_of("encoding", name, dict.fromkeys(each.NAME for each in self.encodings))
        versions = {each.VERSION: each for each in self.encodings if name == each.NAME}
        return versions[whole_number(f"the version of {name}", version, 0, max(versions))]

    def make_rules(self, options: Mapping[str, Any] | None = None) -> Rules:
        return self.rules.from_options(options)

    def __reduce__(self) -> tuple[Any, ...]:
        return spec, (self.name,)  # modules do not pickle


CROSS = GameSpec(
    "cross",
    CrossGame,
    CrossRules,
    CrossView,
    CrossMove,
    cross_rules,
    cross_scoring,
    cross_bots,
    (cross_compact, cross_cards),
    cross_history,
)
SOLITAIRE = GameSpec(
    "solitaire",
    SolitaireGame,
    SolitaireRules,
    SolitaireView,
    SolitaireMove,
    solitaire_rules,
    solitaire_scoring,
    solitaire_bots,
    (solitaire_compact, solitaire_cards),
    solitaire_history,
)
GAMES = {game.name: game for game in (CROSS, SOLITAIRE)}


def spec(game: str) -> GameSpec:
    return GAMES[one_of("game", game, GAMES)]
