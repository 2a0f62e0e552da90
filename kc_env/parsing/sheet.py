"""The lines of a position file, by their labels."""

import math
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from difflib import get_close_matches
from typing import NamedTuple, TypeAlias

from kc_env.core import notation
from kc_env.core.cards import CARD_NAMES
from kc_env.core.errors import FormatError, KingsCornerError, NotationError, brief
from kc_env.core.options import one_of
from kc_env.cross.moves import parse_pile
from kc_env.cross.rules import PILE_NAMES
from kc_env.parsing.phrases import with_labels
from kc_env.parsing.values import NOTHING, NUMBER_WORDS, bare, count, items, words
from kc_env.solitaire.moves import parse_slot
from kc_env.solitaire.rules import SLOT_NAMES

Labels: TypeAlias = Mapping[str, tuple[str, ...]]
"""A game's labels, each with its other spellings."""

MAX_LENGTH = 100_000

_SHARED: Labels = {
    "game": (),
    "rules": ("rule", "house rules", "house rule", "variant"),
    "stock": ("stock size", "deck", "draw pile"),
}
_RULES = {"players", "draw", "kings", "plays", "hand_size", "target", "win", "removal"}
_LONGEST_LABEL = 5  # words
# A blank or ruled line, a note, a code fence, a heading, or the letters over a board.
_LAYOUT = re.compile(
    r"//.*|```\w*|[\W_]*((board|table|piles|sides|corners|a\W+b\W+c\W+d|pile(\W+cards?( \d+)?)+)"
    r"[\W_]*)?"
)
_GAME_NAME = r"\b(?:king'?s'? ?(?:in the )?corners?|corner kings)\b"
_NUMBERING = r"\b(?:game|deal|round|position|table|example|puzzle) \d+\b(?! of [schd])"
_ENDS_IN_A_VALUE = re.compile(r"(?!.*\b\d{4}\b).*\b(\d+|yes|no|end)\W*")  # but not a date
GAME_WORDS = (
    "king, corner, cards, player, stock, draw, pick, play, moved, hold, holding, pass, out, "
    "remove, removed, discard, faces, rule, must, forced, optional, compulsory, mandatory, "
    "score, point, lead, first to"
)
"""A title has none of these, with or without a final s."""
_GAME_WORD = re.compile(
    rf"\b({GAME_WORDS.replace(', ', '|')})s?\b"
    r"|^[ns][ew](10|[2-9tjqka])[schd]$"  # a corner and its card, typed without a space
)
_AFTER_LABEL = re.compile(r"[ *_\"')\]]*(?:(?::|=|->)[*_\"']*[,;]?|[,;|])|\.(?= )")
_NEXT_LABEL = re.compile(r"[,;] ?(?=[a-z][a-z0-9 ]*[:=])")
_PHRASES = {
    r"^\|(.*)\|$": r"\1",  # a row of a Markdown table
    rf"^{_GAME_NAME}\W*": "",
    r"^(\w+)[ -]players?( game)?\W*$": r"players: \1",
    # The rest are as a view prints itself.
    r"\bhand of seat (\d)\b": r"my seat: \1; hand",
    r"\b(seat \d) holds\b": r"\1:",
    r"\bremove tens and pairs\b": "shown:",
}


class Line(NamedTuple):
    number: int
    value: str
    has_colon: bool = False


class Sheet:
    """A file's values by label, tidied, and the cards that have been read from them so far."""

    def __init__(self, text: str, name: str, labels: Mapping[str, Labels]) -> None:
        if not isinstance(text, str):
            raise FormatError(f"{name} must be text, not {brief(text)}")
        if len(text) > MAX_LENGTH:
            raise FormatError(f"{name} is too long: the limit is {MAX_LENGTH:,} characters")
        self.name = name
        self.lines: dict[str, Line] = {}
        self.cards: dict[int, int] = {}  # the number of the line that gave each
        self._spellings = {
            spelling: label
            for known in (_SHARED, *labels.values())
            for label, others in known.items()
            for spelling in (label.lower(), *others)
        }
        self._indent = 0  # of the latest labelled line
        self._number = 0  # of the line that is being read, or 0 for none
        with self.errors_with_line_number():
            for number, line in enumerate(text.splitlines(), start=1):
                self._number = number
                self._add(line.partition("#")[0])
            self.game = self._find_game(labels)

    @contextmanager
    def errors_with_line_number(self) -> Iterator[None]:
        """Put the number of the line that was read last before any error."""
        try:
            yield
        except KingsCornerError as error:
            place = f"{self.name}, line {self._number}" if self._number else self.name
            is_first = 0 < self._number <= min(self.lines.values(), default=(math.inf,))[0]
            advice = "; if this line is a title, put # before it" if is_first else ""
            raise FormatError(f"{place}: {error}{advice}") from None

    def read(self, label: str) -> str:
        """Go to the line with this label, and return its value, or "" if there is none."""
        self._number, value, _ = self.lines.get(label, Line(0, ""))
        return value

    def claim(self, card: int) -> int:
        """Note that the line being read gives a card, which no line may do again."""
        if first := self.cards.get(card):
            also = "" if first == self._number else f", here and on line {first}"
            raise FormatError(f"{CARD_NAMES[card]} is given twice{also}")
        self.cards[card] = self._number
        return card

    def setting(self, label: str, valid: tuple[str, ...]) -> int:
        """Which of its valid values a house rule has. The first is the default."""
        return valid.index(one_of(label, bare(self.read(label)) or valid[0], valid))

    def check_count(self, label: str, found: int) -> None:
        """Compare an optional line with the number that follows from the others."""
        if (given := count(self.read(label), found)) != found:
            raise FormatError(f"{label} is {given}, but the other lines make it {found}")

    def _add(self, typed: str) -> None:
        cells = ";".join(cell.strip() for cell in typed.lstrip().split("\t"))
        line = notation.tidy(cells, notation.MAX_CARDS_LENGTH)
        if _LAYOUT.fullmatch(line):
            return
        line = with_labels(line)
        if not self.lines and self._is_title(line):
            return
        indent = len(typed) - len(typed.lstrip())
        if self._split(line)[0] is None and self._continues_hand(line, indent):
            hand = self.lines["hand"]
            self.lines["hand"] = Line(hand.number, f"{hand.value} {line}")
            return
        self._indent = indent
        for phrase, labelled in _PHRASES.items():
            line = re.sub(phrase, labelled, line)
        for entry in filter(bare, _NEXT_LABEL.split(line)):
            label, value, delimiter = self._split(entry)
            if label is None:
                raise self._unknown(entry)
            for key, given in _rules(value) if label == "rules" else [(label, value)]:
                earlier = self.lines.get(key)
                may_repeat = key in _RULES or key == "played"  # as after a printed view
                if earlier and not (may_repeat and bare(earlier.value) == bare(given)):
                    raise FormatError(f"{key} was already given on line {earlier.number}")
                self.lines[key] = Line(self._number, given, delimiter.endswith((":", "=")))

    def _is_title(self, line: str) -> bool:
        """Whether a line neither starts nor ends as an entry does, and is not about the game."""
        if re.fullmatch(rf"\W*match (\d+|{'|'.join(NUMBER_WORDS)})\W*", line):
            raise FormatError(
                f"{brief(line)} could be a title or a target: write a target as in target: 25"
            )
        line = re.sub(rf"{_GAME_NAME}|{_NUMBERING}|\bas of\b", "title", line)
        label, value, delimiter = self._split(line)
        if label == "game":  # `Game: Friday night` is a title
            has_label = value.startswith(("cross", "solitaire"))
        else:  # a date may start with a number, as a row does
            has_label = bool(label and (delimiter or not line[0].isdigit()))
        return not (has_label or _ENDS_IN_A_VALUE.fullmatch(line) or _is_about_the_game(line))

    def _continues_hand(self, line: str, indent: int) -> bool:
        """Whether a line is more of the hand above it, and not a pile without its label."""
        if list(self.lines)[-1:] != ["hand"] or notation.leading_card(bare(line))[0] is None:
            return False
        hand = self.lines["hand"].value
        is_open = not hand or (hand.endswith(",") and not line.startswith(","))
        if indent <= self._indent and not is_open:
            raise FormatError(f"{brief(line)} has no label: indent it if it is more of the hand")
        return True

    def _split(self, line: str) -> tuple[str | None, str, str]:
        """The longest label that a line starts with, its value, and the mark between them."""
        stops = [word.end() for word in re.finditer(r"[^\W_]+", re.split("[:=]", line)[0])]
        for stop in reversed(stops[:_LONGEST_LABEL]):
            if label := self._label(" ".join(words(line[:stop]))):
                delimiter = mark[0] if (mark := _AFTER_LABEL.match(line, stop)) else ""
                value = line[stop + len(delimiter) :].strip()
                if delimiter or label == "rules" or not re.search("[:=]", value):
                    return label, value, delimiter
        return None, line, ""

    def _label(self, text: str) -> str | None:
        with suppress(NotationError):
            return self._spellings.get(text) or PILE_NAMES[parse_pile(text)]
        with suppress(NotationError):
            return SLOT_NAMES[parse_slot(text)]
        return None

    def _unknown(self, line: str) -> FormatError:
        head = " ".join(words(re.split("[:=]", line)[0]))[:40]
        close = get_close_matches(head, self._spellings, n=1, cutoff=0.7)
        advice = (
            f"did you mean {close[0]}?"
            if close
            else "put # before a note, and write a rule as in plays: forced"
        )
        return FormatError(
            f"{brief(line)} does not start with a label such as hand:, N: or row 1: ({advice})"
        )

    def _find_game(self, labels: Mapping[str, Labels]) -> str | None:
        value = self.read("game")
        game = next((name for name in labels if name in words(value)), None)
        if bare(value) and (not game or _is_about_the_game(re.sub(_GAME_NAME, "", value))):
            one_of("game", value, labels)
        for label in self.lines:
            self.read(label)
            for other, own in labels.items():
                if label in own and (game := game or other) != other:
                    raise FormatError(f"{label} has no place in a position of the {game} game")
        return game


def _is_about_the_game(text: str) -> bool:
    text = text.replace("_", " ")
    return bool(notation.find_cards(text) or _GAME_WORD.search(text))


def _rules(value: str) -> list[tuple[str, str]]:
    """The labels and values in a list of house rules."""
    said = [item for item in items(re.sub("[:=]", " ", value)) if item != "and"]
    if said in (["default"], *([word] for word in NOTHING)):
        return []
    if len(said) % 2 or not set(said[::2]) <= _RULES:
        raise FormatError(f"{brief(value)} is not a list of rules, as in kings=forced")
    return list(zip(said[::2], said[1::2], strict=True))
