"""Moves of the cross game, and their notation: `QS NW`, `W N`, `end`."""

import re
from typing import Self

from kc_env.core import notation
from kc_env.core.cards import CARD_NAMES, CARDS
from kc_env.core.errors import IllegalMoveError, NotationError, brief
from kc_env.core.position import Move
from kc_env.cross.rules import CORNERS, END, MOVES, PILE_NAMES, PILES, SIDE_SOURCE

_POINTS = {"north": "n", "east": "e", "south": "s", "west": "w"}
_PILES = {name.lower(): pile for pile, name in enumerate(PILE_NAMES)}
_FILLERS = {"to", "on", "onto", "in", "into", "at", "the", "from", "pile", "corner", "side"}
_END = re.compile(r"end([ _-](my |the |of )?turn)?|pass|done")
_VERB = re.compile(r"^(play|put|place|move):? ")
_RUN_TOGETHER = re.compile(r"^((?:10|[2-9tjqka])[schd])([ns][ew]|[nesw])$")
_EXAMPLES = "write a card and a pile (QS NW), two piles (W N), or end"


class CrossMove(Move):
    """A card onto a pile, a side pile onto a pile, or the end of the turn."""

    _codes = MOVES

    @property
    def is_end(self) -> bool:
        return self.code == END

    @property
    def card(self) -> str | None:
        """The card played from the hand, if this is a play."""
        return CARD_NAMES[self.code // PILES] if self.code // PILES < CARDS else None

    @property
    def source(self) -> str | None:
        """The side whose pile is moved, if this is a pile move."""
        return None if self.is_end or self.card else PILE_NAMES[self.code // PILES - SIDE_SOURCE]

    @property
    def target(self) -> str | None:
        return None if self.is_end else PILE_NAMES[self.code % PILES]

    def __str__(self) -> str:
        return "end" if self.is_end else f"{self.card or self.source} {self.target}"

    @classmethod
    def parse(cls, text: str) -> Self:
        line = notation.tidy(text, notation.MAX_MOVE_LENGTH).strip(" .,;!'\"()[]")
        if _END.fullmatch(line):
            return cls(END)
        line = _VERB.sub("", line).replace("_", " ")
        card, rest = notation.leading_card(_RUN_TOGETHER.sub(r"\1 \2", line))
        words = pile_words(rest)
        if card is None:
            source, words = _take_moved_side(words, text)
        elif words:
            source = card
        else:
            name = CARD_NAMES[card]
            raise NotationError(f"say where {name} goes: add a pile, as in {name} N")
        return cls(source * PILES + parse_pile(" ".join(words)))


def _take_moved_side(words: list[str], text: str) -> tuple[int, list[str]]:
    """The source of a move that starts with no card, and the words that are left for its target."""
    if len(words) == 2 and words[0] not in _PILES and words[1] in _PILES:
        raise notation.not_a_card(words[0])
    if len(words) > 2 and words[0] + words[1] in _PILES and words[1] + words[2] not in _PILES:
        words = [words[0] + words[1], *words[2:]]  # "north west to south" starts with a corner
    if len(words) < 2 or words[0] not in _PILES:
        raise NotationError(f"{brief(text.strip())} is not a move: {_EXAMPLES}")
    pile = _PILES[words[0]]
    if pile < CORNERS:
        raise IllegalMoveError(f"{PILE_NAMES[pile]} is a corner, and corner piles never move")
    return SIDE_SOURCE + pile, words[1:]


def parse_pile(text: str) -> int:
    """The number of a pile written as `NW`, `north-west`, `North West corner` or the like."""
    name = "".join(pile_words(notation.tidy(text, notation.MAX_MOVE_LENGTH)))
    if name not in _PILES:
        raise NotationError(f"{brief(text)} is not a pile: the piles are N E S W NW NE SE SW")
    return _PILES[name]


def pile_words(text: str) -> list[str]:
    """The words of tidied text, less fillers, with the points of the compass abbreviated."""
    text = re.sub(r"\b(north|south)-?(east|west)\b", lambda m: m[1][0] + m[2][0], text)
    return [
        _POINTS.get(word, word) for word in re.findall(r"[^\W_]+", text) if word not in _FILLERS
    ]
