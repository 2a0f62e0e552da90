"""The cross game, played move by move."""

from collections.abc import Iterable

from kc_env.core.game import Game
from kc_env.core.registry import register
from kc_env.cross.moves import CrossMove
from kc_env.cross.view import CrossRules, CrossView


@register
class CrossGame(Game[CrossMove, CrossView]):
    """Kings in the Corner for 2 to 4 players, dealt from a seed or from a deck, top card first.

    `draw="end"` draws after a turn's moves, and `kings="forced"` forbids holding a king back.
    The outcome's reason is "went out" or "blocked".
    """

    name = "cross"
    _rules = CrossRules
    _view = CrossView
    rules: CrossRules

    def __init__(
        self,
        players: int = 2,
        *,
        seed: int | None = None,
        deck: str | Iterable[str] | None = None,
        draw: str = "start",
        kings: str = "optional",
    ) -> None:
        super().__init__(CrossRules(players, draw, kings), seed, deck)
