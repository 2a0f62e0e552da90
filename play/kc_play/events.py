"""What has happened in a game: kept as facts, and put into words for each reader."""

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby, takewhile

from kc_play import words
from kc_play.positions import Play

_COLUMNS, _LINES = 78, 2  # the status line, in a terminal of 80 columns
_NEWS = {
    "hint": "{Name} took a hint.",
    "join": "{Name} joined the table.",
    "stand-in": "A computer now plays for {name}.",
    "return": "{Name} came back.",
    "changed": "{Name} has changed since this game began, and now plays as its new version.",
    "practice": "This game is practice, and is not counted.",
    "resumed": words.RESUMED,
}


@dataclass(frozen=True)
class Fact:
    """Something that happened. `kind` is move, undo, ending, standing, or a key of `_NEWS`."""

    number: int
    kind: str
    seat: int = 0
    play: Play | None = None
    note: str = ""

    def text(self, name: str) -> str:
        """In words, where `name` is what the reader calls its seat."""
        if self.play:
            return words.deed(name, self.play) if self.kind == "move" else words.undoing(self.play)
        inside = name.lower() if name == words.YOU else name
        return _NEWS.get(self.kind, "").format(Name=name, name=inside)


@dataclass(frozen=True)
class Event:
    """A fact as one reader is told it: a move by a player, or news if `player` is None."""

    text: str
    player: int | None = None
    play: Play | None = None
    note: str = ""
    """What a player who is new to the game may want explained."""
    number: int = 0
    """It rises through a game."""


def fits_status_line(text: str) -> bool:
    return len(textwrap.wrap(text, _COLUMNS, break_on_hyphens=False)) <= _LINES


def since_own_move(events: Sequence[Event]) -> list[Event]:
    """What came after player 0's last move."""
    return list(takewhile(lambda event: event.player != 0, reversed(events)))[::-1]


def recaps(events: Sequence[Event], names: Sequence[str]) -> list[str]:
    """What each player did in these events, worded three ways from fullest to shortest."""
    moves = [event for event in events if event.play]
    turns = [
        (names[player or 0], [event.play for event in turn if event.play and event.play.cards])
        for player, turn in groupby(moves, key=lambda event: event.player)
    ]
    return [
        " ".join(f"{name} {wording(plays) or 'passed'}." for name, plays in turns)
        for wording in (_move_by_move, _by_card, _by_count)
    ]


def _move_by_move(plays: Sequence[Play]) -> str:
    clauses = []
    for kind, run in groupby(plays, key=lambda play: play.kind):
        verb = "played" if kind == "card" else "moved pile"
        steps = [f"{play.source or play.cards[0]} to {play.target}" for play in run]
        clauses.append(f"{verb} {', '.join(steps)}")
    return words.listed(clauses)


def _by_card(plays: Sequence[Play]) -> str:
    return _with_piles(" ".join(play.cards[0] for play in plays if play.kind == "card"), plays)


def _by_count(plays: Sequence[Play]) -> str:
    count = sum(play.kind == "card" for play in plays)
    return _with_piles(words.counted(count, "card") if count else "", plays)


def _with_piles(cards: str, plays: Sequence[Play]) -> str:
    """Piles are always named: a pile that has gone is the hardest change to trace."""
    piles = [f"{play.source} to {play.target}" for play in plays if play.kind == "pile"]
    clauses = [f"played {cards}"] if cards else []
    if piles:
        clauses.append(f"moved {', '.join(piles)}")
    return words.listed(clauses)
