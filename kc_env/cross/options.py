"""The options of the cross game: the table size, the house rules and the smaller games."""

from dataclasses import dataclass
from typing import Any, ClassVar

from kc_env.core.cards import FULL_DECK, LOWER, RANKS
from kc_env.core.errors import OptionError
from kc_env.core.rules import Option, Rules, choice, declare, number
from kc_env.cross.rules import CORNERS, HAND_SIZE, LONGEST_GAME, MAX_SEATS, PILE_NAMES, SIDES, STATE

DRAW = ("start", "end")
KINGS_RULE = PLAYS_RULE = ("optional", "forced")
MAX_HAND_SIZE = 23  # two such hands, one side and four kings need 51 cards
_SEATS = {seats: seats for seats in range(2, MAX_SEATS + 1)}
_HAND_SIZES = {cards: cards for cards in range(1, MAX_HAND_SIZE + 1)} | {HAND_SIZE: 0}


@dataclass(frozen=True)
class CrossRules(Rules):
    game = "cross"
    sizes: ClassVar[dict[str, dict[str, Any]]] = {
        "tiny": {"ranks": 3, "suits": 2, "hand_size": 1, "sides": 1},
        "small": {"ranks": 4, "suits": 2, "hand_size": 2, "sides": 1},
        "medium": {"ranks": 5, "suits": 2, "hand_size": 3, "sides": 1},
        "large": {"ranks": 6, "suits": 2, "hand_size": 4, "sides": 1},
    }
    # The solvable game in which seeing the other hand was found to be worth most.
    sizes["hidden"] = sizes["large"] | {"draw": "end", "plays": "forced"}
    _state = STATE

    players: int = declare(2, Option("players", _SEATS))
    draw: str = choice("draw_at_end", DRAW)  # when a turn draws its card
    kings: str = choice("kings_forced", KINGS_RULE)
    plays: str = choice("plays_forced", PLAYS_RULE, always_written=False)
    ranks: int = number("ranks_removed", RANKS, range(2, RANKS + 1))  # from kings down
    suits: int = number("suits_removed", 4, (2, 4))  # and as many corners
    hand_size: int = declare(
        HAND_SIZE, Option("other_hand_size", _HAND_SIZES, is_always_written=False)
    )
    sides: int = number("sides_removed", SIDES, range(1, SIDES + 1))

    def __post_init__(self) -> None:
        super().__post_init__()
        # Every king may be turned up before the last side has its card.
        needed = self.players * self.hand_size + self.sides + self.suits
        if needed > self.ranks * self.suits:
            raise OptionError(
                f"a deck of {self.ranks * self.suits} cards could run out in the deal, which needs "
                f"up to {needed} with players={self.players}, hand_size={self.hand_size}, "
                f"sides={self.sides} and {self.suits} kings"
            )

    @property
    def seats(self) -> int:
        return self.players

    @property
    def cards(self) -> int:
        return (FULL_DECK if self.suits == 4 else LOWER) & FULL_DECK << 4 * (RANKS - self.ranks)

    @property
    def is_full_size(self) -> bool:
        return (self.ranks, self.suits, self.sides) == (RANKS, 4, SIDES)

    @property
    def longest_game(self) -> int:
        """An upper bound on the moves of a game, reasoned as `LONGEST_GAME` is."""
        cards = self.ranks * self.suits
        return min(LONGEST_GAME, 2 * cards * (self.players + 1) + cards)

    @property
    def pile_names(self) -> tuple[str, ...]:
        """The corners and the sides that the game has."""
        return PILE_NAMES[: self.suits] + PILE_NAMES[CORNERS : CORNERS + self.sides]
