"""The kinds of value that follow a label. Each function reads a whole value or refuses it."""

import re

from kc_env.core import notation
from kc_env.core.errors import FormatError, brief

NOTHING = ("empty", "none", "nothing", "free")
_NUMBERS = "zero one two three four five six seven eight nine ten eleven twelve"
NUMBER_WORDS = _NUMBERS.split()

_AROUND = " ,;|.\"'*_()[]-"
_NUMBER = re.compile(r"([0-9]{1,9})(?:\.0+)?")
_AMONG_COUNTS = ("and", "then", "card", "cards", "left", "turn", "turns", "points")


def words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text)


def bare(value: str) -> str:
    """A value without the punctuation around it. A minus sign stays."""
    return re.sub(rf"^(?:(?!-\d)[{re.escape(_AROUND)}])*", "", value).rstrip(_AROUND)


def items(value: str) -> list[str]:
    """The parts of a list."""
    return re.findall(r"[^ ,;|&\"']+", bare(value))


def cards(value: str) -> list[int]:
    """The cards of a value, which may instead say that there are none."""
    if ".." in value:
        raise FormatError("dots leave cards out, which only a pile may do, as in NW: KH..6C")
    return [] if bare(value) in ("", *NOTHING) else notation.parse_cards(value)


def counts(value: str, kind: str = "count") -> list[int]:
    found = []
    for item in items(re.sub(r"^\W*(?:has|have|holds?)\b", "", value)):
        if item in NUMBER_WORDS:
            found.append(NUMBER_WORDS.index(item))
        elif digits := _NUMBER.fullmatch(item):
            found.append(int(digits[1]))
        elif not (found and item in _AMONG_COUNTS):
            raise FormatError(f"{brief(item)} is not a {kind}")
    return found


def count(value: str, default: int, kind: str = "count") -> int:
    found = [0] if bare(value) in NOTHING else counts(value, kind) or [default]
    if len(found) > 1:
        raise FormatError(f"{brief(value)} is not one {kind}")
    return found[0]
