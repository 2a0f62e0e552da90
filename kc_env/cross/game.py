"""The cross game, played move by move."""

from collections.abc import Iterable, Sequence
from typing import Any

from kc_env.core.game import Game
from kc_env.core.registry import register
from kc_env.cross.moves import CrossMove
from kc_env.cross.options import CrossRules
from kc_env.cross.totals import TARGET, valid_scores, valid_target
from kc_env.cross.view import CrossView


@register
class CrossGame(Game[CrossMove, CrossView]):
    """Kings in the Corner for 2 to 4 players, dealt from a seed or from a deck, top card first.

    The other keywords are the options of `CrossRules`. The house rules are `draw="end"`,
    `kings="forced"`, `plays="forced"` and `hand_size`. A smaller game takes `ranks`, `suits`,
    `hand_size` and `sides`, or a `size` such as "small" for all four.
    In a match, `scores` are the totals so far, by seat, and `target` is the total that ends it.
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
        scores: Sequence[int] | None = None,
        target: int | None = None,
        **rules: Any,
    ) -> None:
        super().__init__(CrossRules.from_options({"players": players, **rules}), seed, deck)
        if scores is not None or target is not None:
            self._state["target"] = target = TARGET if target is None else valid_target(target)
            if scores is not None:
                self._state["scores"][0, :players] = valid_scores(scores, players, target)

    @property
    def scores(self) -> tuple[int, ...] | None:
        """Each seat's total from the match's earlier games, or None in a single game."""
        return self.view().scores

    @property
    def target(self) -> int | None:
        return self.view().target
