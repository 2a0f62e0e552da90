"""Reading cards as people write them: `QS`, `q♠`, `Th`, `queen of spades`."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping, Set

from kc_env.core.bits import members
from kc_env.core.cards import CARD_NAMES, CARDS, FULL_DECK, RANK_NAMES, SUIT_NAMES
from kc_env.core.errors import NotationError, OptionError, brief

MAX_MOVE_LENGTH = 200
MAX_CARDS_LENGTH = 4000

RANK_WORDS = re.findall(r"\w+", "ace two three four five six seven eight nine ten jack queen king")
_RANKS = (
    {name.lower(): rank for rank, name in enumerate(RANK_NAMES)}
    | {word: rank for rank, word in enumerate(RANK_WORDS)}
    | {"t": 9}
)
_SUITS = {
    spelling: suit
    for suit, word in enumerate(("spades", "clubs", "hearts", "diamonds"))
    for spelling in (word, word[:-1], SUIT_NAMES[suit].lower(), "♠♣♥♦"[suit])
}
_RANK, _SUIT = ("|".join(sorted(names, key=len, reverse=True)) for names in (_RANKS, _SUITS))
_PLURAL = rf"(?:{'|'.join(RANK_WORDS)})s\b"  # "kings" is not the king of spades
_CARD = re.compile(
    rf"(?:the )?(?!{_PLURAL})(?:({_RANK})(?:[ -]of[ -]|[ -])?({_SUIT})|([♠♣♥♦]) ?({_RANK}))"
    r"(?:(?<=[♠♣♥♦])|(?![^\W_]))"
)
_CARD_AMONG_WORDS = re.compile(rf"(?<![^\W_]){_CARD.pattern}")
_INVISIBLE = "\xad\u200b\u200c\u200d\u200e\u200f\u2060\ufe0e\ufe0f\ufeff"
_LOOKALIKES = str.maketrans("♤♧♡❤♢‐‑‒–—―−“”„‘’`", "♠♣♥♥♦-------\"\"\"'''", _INVISIBLE)
# Windows-1252's quotes and dashes, as they appear if the file had to be read as Latin-1.
_LOOKALIKES |= str.maketrans("\x91\x92\x93\x94\x96\x97", "''\"\"--")
_BETWEEN_CARDS = re.compile(r"(?:[ ,;/|.·•&+'\"()\[\]-]|and )*")


def tidy(text: str, limit: int) -> str:
    """Lower case, single spaces, and one spelling for each dash, quote and suit symbol."""
    if not isinstance(text, str):
        raise NotationError(f"expected text, not {brief(text)}")
    if len(text) > limit:
        raise NotationError(f"that is too long: {len(text):,} characters, and the limit is {limit}")
    return " ".join(unicodedata.normalize("NFKC", text).translate(_LOOKALIKES).lower().split())


def leading_card(text: str) -> tuple[int | None, str]:
    """The card that tidied text starts with, if there is one, and the rest of the text."""
    if not (match := _CARD.match(text)):
        return None, text
    return _card(match), text[match.end() :]


def find_cards(text: str) -> list[tuple[str, slice]]:
    """The name of each card that tidied text has among its words, and its place in the text."""
    return [(CARD_NAMES[_card(m)], slice(*m.span())) for m in _CARD_AMONG_WORDS.finditer(text)]


def rank_named(word: str) -> int | None:
    """The rank that a tidied word such as `9`, `t` or `queen` is the name of."""
    return _RANKS.get(word)


def replace_cards(text: str, replacement: Callable[[str], str]) -> str:
    """Tidied text, with `replacement(name)` in the place of each card that it names."""
    return _CARD_AMONG_WORDS.sub(lambda match: replacement(CARD_NAMES[_card(match)]), text)


def _card(match: re.Match[str]) -> int:
    return 4 * _RANKS[match[1] or match[4]] + _SUITS[match[2] or match[3]]


def not_a_card(text: str) -> NotationError:
    if text in _RANKS:
        rank = RANK_NAMES[_RANKS[text]]
        return NotationError(
            f"{brief(text)} lacks a suit: write {rank}S, {rank}C, {rank}H or {rank}D"
        )
    return NotationError(f"{brief(text)} is not a card: write the rank, then the suit, as in 10H")


def parse_cards(text: str) -> list[int]:
    """Any number of cards, separated by spaces or punctuation."""
    cards = []
    rest = tidy(text, MAX_CARDS_LENGTH)
    while rest := _BETWEEN_CARDS.sub("", rest, count=1):
        card, rest = leading_card(rest)
        if card is None:
            raise not_a_card(re.split("[ ,;]", rest)[0])
        cards.append(card)
    return cards


def parse_card(text: str) -> int:
    if len(cards := parse_cards(text)) != 1:
        raise not_a_card(text)
    return cards[0]


def parse_deck(deck: str | Iterable[str], wanted: int = FULL_DECK) -> list[int]:
    """A whole deck of the `wanted` cards, top card first, as a list of cards or as one string."""
    whole = list(members(wanted))
    if isinstance(deck, str):
        cards = parse_cards(deck)
    elif isinstance(deck, Iterable) and not isinstance(deck, Set | Mapping | bytes):
        cards = [parse_card(card) for card, _ in zip(deck, range(2 * CARDS + 1), strict=False)]
    else:
        raise OptionError(f"a deck is a list of {len(whole)} cards such as 'QS', not {brief(deck)}")
    if sorted(cards) == whole:
        return cards
    faults = [] if len(cards) == len(whole) else [f"has {len(cards)}"]
    if len(cards) > 2 * CARDS:
        faults = [f"has over {2 * CARDS}"]
    wrong = {
        "lacks": [card for card in whole if card not in cards],
        "repeats": [card for card in whole if cards.count(card) > 1],
        "should not have": sorted(set(cards) - set(whole)),
    }
    for fault, found in wrong.items():
        if names := [CARD_NAMES[card] for card in found]:
            faults.append(f"{fault} {' '.join(names[:6])}{' ...' * (len(names) > 6)}")
    raise OptionError(
        f"a deck has {len(whole)} different cards, but this one {' and '.join(faults)}"
    )
