"""The 52 cards, as numbers.

A card is `4 * rank + suit`, with ranks from 0 (ace) to 12 (king) and suits in the order S C H D.
So `card >> 1` is its *kind*, the rank and colour that two cards share, and in a set of cards a
higher bit never holds a lower rank.
"""

RANK_NAMES = ("A", "2", "3", "4", "5", "6", "7", "8", "9", "10", "J", "Q", "K")
SUIT_NAMES = "SCHD"
CARD_NAMES = tuple(rank + suit for rank in RANK_NAMES for suit in SUIT_NAMES)
CARD_NUMBERS = {name: card for card, name in enumerate(CARD_NAMES)}

CARDS, KINDS, RANKS = 52, 26, 13
ACE, FIVE, TEN, JACK, QUEEN, KING = 0, 4, 9, 10, 11, 12
NO_CARD = -1

FULL_DECK = (1 << CARDS) - 1
KINGS = 0b1111 << 4 * KING
BLACK = FULL_DECK // 0b1111 * 0b0011
LOWER = FULL_DECK // 0b11  # the first card of each kind


def is_red(name: str) -> bool:
    return name[-1] in "HD"


def rank_of(name: str) -> int:
    return CARD_NUMBERS[name] >> 2
