"""Moves of the solitaire, and their notation: `b2`, `remove a1`, `remove a1 c3`, `end`."""

import re
from typing import Self

from kc_env.core import notation
from kc_env.core.errors import IllegalMoveError, NotationError, brief
from kc_env.core.position import Move
from kc_env.solitaire.rules import END, MOVES, REMOVAL, REMOVE, REMOVED, SLOT_NAMES

_REMOVING = {"remove", "rm", "r", "pair", "take", "discard", "clear"}
_PLACING = {"place", "put"}
_FILLERS = {"play", "it", "on", "onto", "at", "in", "into", "to", "from", "and", "with", "the"}
_FILLERS |= {"slot", "slots", "card", "cards", "ten", "turn", "removing"}
_ENDS = {"end", "done", "stop", "pass"}
_EXAMPLES = "write a slot (b2), a ten (remove a1) or a pair (remove a1 c3)"


class SolitaireMove(Move):
    """A placement, the removal of a ten or a pair, or the end of removing."""

    _codes = MOVES

    @property
    def is_end(self) -> bool:
        return self.code == END

    @property
    def is_removal(self) -> bool:
        return REMOVE <= self.code < END

    @property
    def slots(self) -> tuple[str, ...]:
        """The slots that the move fills or clears, in reading order."""
        if self.is_removal:
            return tuple(SLOT_NAMES[slot] for slot in sorted(set(REMOVED[self.code - REMOVE])))
        return () if self.is_end else (SLOT_NAMES[self.code],)

    def __str__(self) -> str:
        return "end" if self.is_end else "remove " * self.is_removal + " ".join(self.slots)

    @classmethod
    def parse(cls, text: str) -> Self:
        line = notation.tidy(text, notation.MAX_MOVE_LENGTH)
        found = re.findall(r"(?<![a-z])[a-z][ -]?\d+|[^\W_]+", line)
        words = [word for word in found if word not in _FILLERS]
        if len(words) == 1 and words[0] in _ENDS:
            return cls(END)
        names = [word for word in words if word not in _REMOVING | _PLACING]
        removing = len(names) == 2 or not _REMOVING.isdisjoint(words)
        slots_only = len(names) in (1, 2) and all(re.search(r"\d", name) for name in names)
        if not slots_only or (removing and not _PLACING.isdisjoint(words)):
            raise NotationError(f"{brief(text.strip())} is not a move: {_EXAMPLES}")
        slots = [parse_slot(name) for name in names]
        if len(slots) == 2 and slots[0] == slots[1]:
            raise IllegalMoveError("a card cannot pair with itself")
        return cls(REMOVAL[slots[0], slots[-1]] if removing else slots[0])


def parse_slot(text: str) -> int:
    name = re.sub("[ -]", "", notation.tidy(text, notation.MAX_MOVE_LENGTH))
    if name not in SLOT_NAMES:
        raise NotationError(f"{brief(text)} is not a slot: they run from a1 (top left) to d4")
    return SLOT_NAMES.index(name)
