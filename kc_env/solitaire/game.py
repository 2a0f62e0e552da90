"""The solitaire, played move by move."""

from collections.abc import Iterable

from kc_env.core.errors import IllegalMoveError
from kc_env.core.game import Game
from kc_env.core.registry import register
from kc_env.solitaire.moves import SolitaireMove
from kc_env.solitaire.rules import is_winnable
from kc_env.solitaire.view import SolitaireRules, SolitaireView


@register
class SolitaireGame(Game[SolitaireMove, SolitaireView]):
    """The 4×4 solitaire, dealt from a seed or from a deck, top card first.

    `win="faces"` wins with the twelfth face card, and `removal="optional"` lets removing stop
    early. The outcome's reason is "cleared", "faces placed", "no slot" or "nothing to remove".
    """

    name = "solitaire"
    _rules = SolitaireRules
    _view = SolitaireView
    rules: SolitaireRules

    def __init__(
        self,
        *,
        seed: int | None = None,
        deck: str | Iterable[str] | None = None,
        win: str = "clear",
        removal: str = "all",
    ) -> None:
        super().__init__(SolitaireRules(win, removal), seed, deck)

    @property
    def is_winnable(self) -> bool:
        """Whether this deal could be won, from its start, by a player who knew the deck."""
        self._require_deal("start to be won from")
        return is_winnable(self._state[0])

    def undo(self) -> SolitaireMove:
        """Take back the last move, and return it. A sample goes back as far as its view."""
        first = 0 if self._source is None else len(self._source[0]._moves or ())
        if len(self.moves) == first:
            raise IllegalMoveError("there is no move to undo")
        *kept, last = self.moves[first:]
        self._start()
        for move in kept:
            self._apply(move)
        return last
