"""The player's view of the solitaire, and the house rules that it is played under."""

from dataclasses import dataclass

import numpy as np

from kc_env.core import notation
from kc_env.core.cards import CARD_NAMES, JACK, NO_CARD, RANK_NAMES, rank_of
from kc_env.core.errors import IllegalMoveError, NotationError
from kc_env.core.position import UNKNOWN, View
from kc_env.core.rules import Rules, choice
from kc_env.kernels.jit import Array
from kc_env.solitaire import rules as kernels
from kc_env.solitaire.completion import complete
from kc_env.solitaire.moves import SolitaireMove
from kc_env.solitaire.rules import SLOT_NAMES, STATE, ZONE_NAMES, ZONE_OF
from kc_env.solitaire.soundness import first_fault

WIN = ("clear", "faces")
REMOVAL_RULE = ("all", "optional")

MARKS = {name: ("J", "Q", "K", "")[zone] for name, zone in zip(SLOT_NAMES, ZONE_OF, strict=True)}
"""The face card that each slot is marked for, if any."""


@dataclass(frozen=True)
class SolitaireRules(Rules):
    game = "solitaire"
    _state = STATE

    win: str = choice("win_on_faces", WIN)
    removal: str = choice("removal_optional", REMOVAL_RULE)  # may removing stop early?

    @property
    def seats(self) -> int:
        return 1


def _name(card: int) -> str | None:
    return None if card == NO_CARD else CARD_NAMES[card]


class SolitaireView(View[SolitaireMove]):
    """The board, the shown card, and how many of each rank are still to come."""

    game = "solitaire"
    _kernels = kernels
    _move = SolitaireMove
    _first_fault = staticmethod(first_fault)

    @property
    def rules(self) -> SolitaireRules:
        return SolitaireRules.of(self.array)

    @property
    def board(self) -> dict[str, str | None]:
        """The card on every slot, in reading order."""
        return dict(zip(SLOT_NAMES, map(_name, self.array["board"][0]), strict=True))

    @property
    def shown(self) -> str | None:
        """The card to be placed, which `stock_size` still counts. It is None while removing."""
        return _name(self._number("shown"))

    @property
    def is_removing(self) -> bool:
        return bool(self._number("removing"))

    @property
    def to_come(self) -> dict[str, int]:
        """How many cards of each rank are in the stock, below the shown card."""
        return dict(zip(RANK_NAMES, self.array["to_come"][0].tolist(), strict=True))

    @classmethod
    def _draw_order(cls, state: Array, rules: SolitaireRules) -> bytes:
        deck = state["deck"].tobytes()
        return b"" if deck[0] == UNKNOWN else deck

    def _complete(self, state: Array, seed: np.uint64) -> None:
        placed = sum(1 << card for card in set(self._draws) - {UNKNOWN})
        complete(self.array, placed, state, seed)

    def _read(self, text: str) -> SolitaireMove:
        """With the board in sight, a move may name its cards: `remove 3H 7S`, `5D on b2`."""
        line = notation.tidy(text, notation.MAX_MOVE_LENGTH)
        try:
            return SolitaireMove.parse(text)
        except NotationError as error:
            by_slot = notation.replace_cards(line, self._stand_in)
            try:
                return SolitaireMove.parse(by_slot)
            except NotationError:
                raise error from None

    def _stand_in(self, card: str) -> str:
        """The words that take the place of a card's name in a move."""
        if card == self.shown:
            return " place "
        for slot, held in self.board.items():
            if held == card:
                return f" remove {slot} "
        raise IllegalMoveError(f"{card} is neither on the board nor the shown card")

    def _refusal(self, move: SolitaireMove) -> str:
        if move.is_end:
            return self._why_not_end()
        if move.is_removal != self.is_removing:
            if self.is_removing:
                return f"there are cards to remove first, such as: {self.legal_moves()[0]}"
            return f"cards are removed only once the board is full; place {self.shown}"
        board = self.board
        if move.is_removal:
            return _why_not_remove({slot: board[slot] for slot in move.slots})
        (slot,) = move.slots
        if board[slot]:
            return f"{slot} already holds {board[slot]}"
        rank = rank_of(str(self.shown))
        own = " ".join(name for name, mark in MARKS.items() if mark == RANK_NAMES[rank])
        return f"{self.shown} is a {ZONE_NAMES[rank - JACK]}, and goes only on {own}"

    def _why_not_end(self) -> str:
        if not self.is_removing:
            return f"there is no removing to end; place {self.shown}"
        if self.rules.removal == "all":
            return "every ten and pair must be removed"
        if not self.stock_size:
            return "the stock is gone, so every ten and pair must be removed"
        return "the board is full, so something must be removed first"

    def __str__(self) -> str:
        cells = [card or f"({MARKS[slot].lower() or ' '})" for slot, card in self.board.items()]
        rows = [["", *"abcd"], *([str(row + 1), *cells[4 * row : 4 * row + 4]] for row in range(4))]
        lines = [" ".join(f"{cell:>3}" for cell in row)[2:] for row in rows]
        task = "remove tens and pairs" if self.is_removing else f"shown: {self.shown or 'nothing'}"
        return "\n".join([*lines, *self._rule_lines(), f"stock: {self.stock_size}; {task}"])


def _why_not_remove(slots: dict[str, str | None]) -> str:
    for slot, card in slots.items():
        if card is None:
            return f"{slot} is empty"
        if rank_of(card) >= JACK:
            return f"{card} is a face card, and face cards never leave"
    cards = [str(card) for card in slots.values()]
    if len(cards) == 1:
        return f"only a ten leaves alone, and {cards[0]} needs a partner"
    total = sum(rank_of(card) + 1 for card in cards)
    return f"{cards[0]} and {cards[1]} add up to {total}, not 10"
