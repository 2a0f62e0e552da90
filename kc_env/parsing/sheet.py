"""The lines of a position file, by their labels, and the kinds of value that both games use."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from difflib import get_close_matches
from typing import NamedTuple, TypeAlias

from kc_env.catalog import GAMES
from kc_env.core import notation
from kc_env.core.cards import CARD_NAMES
from kc_env.core.errors import FormatError, KingsCornerError, NotationError, brief
from kc_env.core.options import one_of
from kc_env.cross.moves import parse_pile
from kc_env.cross.rules import PILE_NAMES
from kc_env.solitaire.moves import parse_slot
from kc_env.solitaire.rules import SLOT_NAMES

Labels: TypeAlias = Mapping[str, tuple[str, ...]]
"""A game's labels, each with its other spellings."""

MAX_LENGTH = 100_000
NOTHING = ("empty", "none", "nothing", "free")

_SHARED: Labels = {
    "game": (),
    "rules": ("rule", "house rules", "house rule"),
    "stock": ("stock size", "deck", "draw pile"),
}
_WORD = re.compile(r"[^\W_]+")
_LINE_END = re.compile(r"\r\n|[\r\n\v\x85\u2028\u2029]")
_LIKE_A_CARD = re.compile(r"\W*(?:\d\d?[a-z♠♣♥♦]|[atjqk]\w?\b|(?:ace|jack|queen|king|\w+ of)\b)")
_GAME_NAME = re.compile(r"\b(?:king'?s'? ?(?:in the )?corners?|corner kings)\b")
_HEADINGS = {"board", "table", "piles", "sides", "corners"}
_LONGEST_LABEL = 5  # words
_NUMBERS = "zero one two three four five six seven eight nine ten eleven twelve"
_SETTINGS = {"yes", "no", "start", "end", "optional", "forced", "clear", "faces", "all", *GAMES}


class Line(NamedTuple):
    number: int
    value: str


class Sheet:
    """A file's values by label, tidied, and the cards that have been read from them so far."""

    def __init__(self, text: str, name: str, labels: Mapping[str, Labels]) -> None:
        if not isinstance(text, str):
            raise FormatError(f"{name} must be text, not {brief(text)}")
        if len(text) > MAX_LENGTH:
            raise FormatError(f"{name} is too long: the limit is {MAX_LENGTH:,} characters")
        self.name = name
        self.lines: dict[str, Line] = {}
        self.cards: dict[int, int] = {}
        """The number of the line that gave each card."""
        self._spellings = {
            spelling: label
            for known in (_SHARED, *labels.values())
            for label, others in known.items()
            for spelling in (label.lower(), *others)
        }
        self._indent = 0  # of the latest labelled line
        for number, line in enumerate(_LINE_END.split(text), start=1):
            with self._naming(number):
                tidied = notation.tidy(line.partition("#")[0], notation.MAX_CARDS_LENGTH)
                self._add(number, tidied, indent=len(line) - len(line.lstrip()))
        self.game = self._find_game(labels)

    @contextmanager
    def reading(self, label: str) -> Iterator[str]:
        """The value of a line, or "" if there is none. An error inside gets the line's number."""
        number, value = self.lines.get(label, (0, ""))
        with self._naming(number):
            yield value

    def claim(self, label: str, card: int) -> int:
        """Note that the line with this label gives a card, which no line may do again."""
        number = self.lines[label].number
        if card in self.cards:
            first = self.cards[card]
            also = "" if first == number else f", here and on line {first}"
            raise FormatError(f"{CARD_NAMES[card]} is given twice{also}")
        self.cards[card] = number
        return card

    def setting(self, label: str, valid: tuple[str, ...]) -> str:
        """The house rule with this label. The first valid value is its default."""
        with self.reading(label) as value:
            return one_of(label, " ".join(words(value)) or valid[0], valid)

    def check_count(self, label: str, found: int) -> None:
        """Compare an optional line with the number that follows from the others."""
        with self.reading(label) as value:
            if (given := number(value, found)) != found:
                raise FormatError(f"{label} is {given}, but the other lines make it {found}")

    @contextmanager
    def _naming(self, number: int) -> Iterator[None]:
        try:
            yield
        except KingsCornerError as error:
            place = f"{self.name}, line {number}" if number else self.name
            raise FormatError(f"{place}: {error}") from None

    def _add(self, number: int, line: str, indent: int) -> None:
        if words(line) in ([], list("abcd")) or line.startswith(("```", "//")):
            return  # a blank, a rule across the page, or the letters over a board
        if " ".join(words(line)) in _HEADINGS:
            return
        label, value = self._split(line)
        if not self.lines and self._is_title(label, value, line):
            return
        if label is None:
            self._go_on(line, indent)
            return
        self._indent = indent
        entries = [(label, value)]
        if label == "rules":
            rules = [word for word in words(value) if word not in ("and", "default", *NOTHING)]
            if len(rules) % 2 or not set(rules[::2]) <= {"draw", "kings", "win", "removal"}:
                raise FormatError(f"{brief(value)} is not a list of rules, as in kings=forced")
            entries = list(zip(rules[::2], rules[1::2], strict=True))
        for label, value in entries:
            if label in self.lines:
                raise FormatError(f"{label} was already given on line {self.lines[label].number}")
            self.lines[label] = Line(number, value)

    def _go_on(self, line: str, indent: int) -> None:
        """Add a line of cards to the hand above it, unless it may be a pile without its label."""
        if next(reversed(self.lines), None) != "hand" or not _is_cards(line):
            raise self._unknown(line)
        number, value = self.lines["hand"]
        if value and indent <= self._indent and not value.endswith(","):
            raise FormatError(f"{brief(line)} has no label: indent it if it is more of the hand")
        self.lines["hand"] = Line(number, f"{value} {line}")

    def _split(self, line: str) -> tuple[str | None, str]:
        """The label that a line starts with, with or without a colon, and the rest."""
        spans = [match.span() for match in _WORD.finditer(line)][:_LONGEST_LABEL]
        for _, stop in reversed(spans):
            head, rest = line[spans[0][0] : stop], line[stop:]
            if not re.search("[:=]", head) and (label := self._label(" ".join(words(head)))):
                rest = re.sub(r"^[ *_\"')\]]*(?:[:=]|->)[*_]*", "", rest)
                if label == "rules" or not re.search("[:=]", rest) or rest != line[stop:]:
                    return label, rest.strip()
        return None, re.split("[:=]", line, maxsplit=1)[-1]

    def _label(self, text: str) -> str | None:
        with suppress(NotationError):
            return self._spellings.get(text) or PILE_NAMES[parse_pile(text)]
        with suppress(NotationError):
            return SLOT_NAMES[parse_slot(text)]
        return None

    def _is_title(self, label: str | None, value: str, line: str) -> bool:
        """Whether a line above all the labelled ones is prose, and not one of them misspelled."""
        if _GAME_NAME.search(line) and not _has_card(_GAME_NAME.sub("", line)):
            return True
        has_colon = bool(re.search("[:=]", line))
        if label is None:
            is_misspelled = has_colon and bool(self._close_to(line)) and _looks_like_a_value(value)
            after_a_word = line.partition(" ")[2]
            return not (is_misspelled or _is_cards(value) or _is_cards(after_a_word))
        if label == "game":
            return not set(words(value)) & set(GAMES)
        if has_colon or _has_card(value):
            return False
        if label == "hand" or line[0].isdigit():  # hand 3, or a date that is not row 1 to 4
            return True
        if label in (*PILE_NAMES, *SLOT_NAMES, "removed") and _LIKE_A_CARD.match(value):
            return False  # misspelled cards, which must not be dropped in silence
        return label in PILE_NAMES or not _looks_like_a_value(value)

    def _close_to(self, line: str) -> list[str]:
        head = " ".join(words(re.split("[:=]", line)[0]))[:40]
        return get_close_matches(head, self._spellings, n=1, cutoff=0.7)

    def _unknown(self, line: str) -> FormatError:
        close = self._close_to(line)
        advice = f"did you mean {close[0]}?" if close else "put # before a note"
        return FormatError(
            f"{brief(line)} does not start with a label such as hand:, N: or row 1: ({advice})"
        )

    def _find_game(self, labels: Mapping[str, Labels]) -> str:
        with self.reading("game") as value:
            said = set(words(value))
            game = next((name for name in labels if name in said), None)
            if said and not game:
                one_of("game", value, labels)
        for label in self.lines:
            for other, own in labels.items():
                if label in own and (game := game or other) != other:
                    with self.reading(label):
                        raise FormatError(f"{label} has no place in a position of the {game} game")
        if game is None:
            raise FormatError(
                f"{self.name} holds no position: it needs lines such as hand: 10H 9C, "
                "or shown: 7H for the solitaire"
            )
        return game


def words(text: str) -> list[str]:
    return _WORD.findall(text)


def cards(value: str) -> list[int]:
    """The cards of a value, which may instead say that there are none."""
    return [] if " ".join(words(value)) in ("", *NOTHING) else notation.parse_cards(value)


def numbers(value: str) -> list[int]:
    found = []
    for word in re.findall(r"(?<!\w)-\d\w*|\d+\.\d\w*|[^\W_]+", value):
        if word in _NUMBERS.split():
            found.append(_NUMBERS.split().index(word))
        elif re.fullmatch(r"[0-9]{1,4}(\.0+)?", word):
            found.append(int(float(word)))
        elif word not in ("and", "card", "cards", "then", "turn", "turns"):
            raise FormatError(f"{brief(word)} is not a count")
    return found


def number(value: str, default: int) -> int:
    found = [0] if " ".join(words(value)) in NOTHING else numbers(value) or [default]
    if len(found) > 1:
        raise FormatError(f"{brief(value)} is not one number")
    return found[0]


def _is_cards(value: str) -> bool:
    with suppress(NotationError):
        return bool(notation.parse_cards(value.replace(" to ", " ")))
    return False


def _has_card(value: str) -> bool:
    return notation.replace_cards(value.replace("_", " "), lambda _: "") != value.replace("_", " ")


def _looks_like_a_value(value: str) -> bool:
    with suppress(FormatError):
        return bool(numbers(value))
    return _is_cards(value) or bool(set(words(value)) & _SETTINGS)
