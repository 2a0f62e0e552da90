"""What is stored of a table, and how the files of earlier releases become one."""

import unicodedata
import zlib
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from itertools import takewhile
from typing import Any, Literal, Self

from kc_env import Match, OptionError, Record
from kc_env.core.errors import FormatError, brief
from kc_env.core.options import one_of, whole_number
from kc_play import words
from kc_play.levels import COLUMNS, level_of
from kc_play.settings import HUMAN, Settings

MAX_NAME = 20
_LAST_TIME = 3e10  # about the year 2900, which every system can still print
_JOINERS = (
    "\u200c\u200d"  # Persian words and many emoji need these, which do not count as printable
)


def person_name(typed: str) -> str:
    """A name as it is shown and stored."""
    name = " ".join(unicodedata.normalize("NFC", typed).split())
    if not 1 <= len(name) <= MAX_NAME or not name.strip(f"{_JOINERS} "):
        raise OptionError(f"a name must have from 1 to {MAX_NAME} characters")
    if not all(letter.isprintable() or letter in _JOINERS for letter in name):
        raise OptionError("a name cannot hold control characters")
    if name.casefold().rstrip(" 1234") in ("you", "computer", "guest"):
        raise OptionError(f"the game itself uses the name {brief(name)}, so choose another")
    return name


@dataclass
class Seat:
    """A person at the host's device ("here"), a person at their own ("guest"), or a computer."""

    kind: Literal["here", "guest", "computer"]
    name: str = ""
    """A person's name, or the one that an agent gives itself."""
    agent: str = ""
    """What a computer is loaded from. A guest has one while a computer stands in for them."""
    digest: str = ""
    """That of the agent when it last played here."""
    secret: str = ""
    """A guest's key. A guest's seat is open until it has one."""

    def __post_init__(self) -> None:
        if self.kind == "computer" and not self.agent:
            raise OptionError("a computer's seat needs an agent")
        if self.kind != "computer" and self.name:
            self.name = person_name(self.name)

    @property
    def is_open(self) -> bool:
        return self.kind == "guest" and not self.secret


def seats_for(settings: Settings, watching: bool = False) -> list[Seat]:
    """You and your opponents, or only agents if you are watching."""
    names, count = settings.opponents, settings.rules.seats - (not watching)
    if count and len(names) not in (1, count):
        raise OptionError(
            f"{len(names)} opponents do not fill {words.counted(count, 'seat')}: "
            "give one agent for all, or one for each"
        )
    if watching and HUMAN in names:
        raise OptionError(f"--watch gives every seat to an agent, so no opponent can be {HUMAN}")
    chosen = [HUMAN] * (not watching) + [names[seat % len(names)] for seat in range(count)]
    return [Seat("here") if name == HUMAN else Seat("computer", agent=name) for name in chosen]


@dataclass(frozen=True)
class News:
    """Something other than a move that happened to a seat, after this many moves."""

    moves: int
    kind: str
    seat: int = 0


@dataclass(frozen=True)
class GivenHint:
    """A hint that was shown: whose it was, and the moves of its turn."""

    position: int
    """The `position_key` of where it was asked for, so that taking a move back needs no care."""
    giver: str
    turn: tuple[str, ...]


def position_key(deck: Sequence[str], moves: Sequence[str]) -> int:
    return zlib.crc32(" ".join([*deck, *moves]).encode())


@dataclass
class Save:
    """A table as it is stored. docs/formats.md describes the fields.

    Seats keep their numbers through a match. The engine and a record number the players in the
    order in which they move, which starts at the seat `first`.
    """

    settings: Settings
    seats: list[Seat]
    games: list[dict[str, Any]]
    first: int = 0
    sheet: tuple[tuple[int, ...], ...] = ()
    winners: tuple[int, ...] | None = None
    news: list[News] = field(default_factory=list)
    given_hints: list[GivenHint] = field(default_factory=list)
    column: str | None = None
    hints: bool = False
    is_practice: bool = False
    is_seeded: bool = False
    is_started: bool = False
    may_ask: bool = False
    source: Literal["shuffle", "number", "day", "guide"] = "shuffle"
    day: str = ""
    open_moves: int = 0
    invitation: str = ""
    origin: str | None = None
    next: str | None = None
    revision: int = 0
    moved: float = 0.0
    updated: float = 0.0

    def __post_init__(self) -> None:
        count = self.settings.rules.seats
        if len(self.seats) != count or not self.games:
            raise FormatError(f"it must have {words.counted(count, 'seat')} and a game")
        for seat in (self.first, *(self.winners or ()), *(news.seat for news in self.news)):
            whole_number("a seat", seat, 0, count - 1)
        if not all(0 <= seconds < _LAST_TIME for seconds in (self.moved, self.updated)):
            raise FormatError("moved and updated must be times, in Unix seconds")
        if self.column is not None:
            one_of("the column", self.column, COLUMNS)
        if (match := self.earlier_games) and match.winner is not None:
            raise FormatError("its match was over before its game began")

    def to_dict(self) -> dict[str, Any]:
        return asdict(replace(self, games=[{}])) | {"games": self.games}  # no deep copy of those

    def record(self) -> Record:
        """The latest game, once it has been checked against the rest."""
        record, match = Record.from_dict(self.games[-1]), self.earlier_games
        if record.rules != self.settings.rules:
            raise FormatError("its record and its settings have different rules")
        turn = takewhile("end".__ne__, reversed(record.moves))
        whole_number("open_moves", self.open_moves, 0, len(list(turn)))
        if not match or self.is_practice:
            return record
        if self.place_of(0) != match.seat_of(0):
            raise FormatError("its game does not follow from its score sheet")
        return replace(record, scores=match.scores, target=match.target)

    @property
    def earlier_games(self) -> Match | None:
        """The match as it stood before the latest game. Practice is no part of a match."""
        settings = self.settings
        if settings.game != "cross" or not settings.match or (self.is_practice and not self.sheet):
            return None
        return Match(settings.players, settings.match, self.sheet)

    def place_of(self, seat: int) -> int:
        """A seat's number in the engine."""
        return (seat - self.first) % len(self.seats)

    def seat_at(self, place: int) -> int:
        return (place + self.first) % len(self.seats)

    def seats_of(self, kind: str) -> list[int]:
        return [number for number, seat in enumerate(self.seats) if seat.kind == kind]

    @property
    def own_seat(self) -> int:
        """The first seat at the host's device, or else seat 0. Records are kept from its side."""
        return next(iter(self.seats_of("here")), 0)

    @property
    def is_shared(self) -> bool:
        return len(self.seats_of("here")) > 1 or bool(self.seats_of("guest"))

    @property
    def is_watched(self) -> bool:
        return all(seat.kind == "computer" for seat in self.seats)

    @property
    def level(self) -> str | None:
        """The computers' level, if there are any."""
        agents = [seat.agent for seat in self.seats if seat.kind == "computer"]
        return level_of(agents) if agents else None

    def names(self, reader: int | None = None) -> list[str]:
        """What each seat is called. People who share a device are never "You"."""
        names = []
        for number, seat in enumerate(self.seats):
            alike = self.seats_of(seat.kind)
            ordinal = f" {alike.index(number) + 1}" * (len(alike) > 1)
            if seat.kind == "computer":
                names.append(f"Computer{ordinal}")
            elif number == reader and (seat.kind == "guest" or len(alike) == 1):
                names.append(words.YOU)
            elif seat.kind == "guest":
                names.append(seat.name or f"Guest{ordinal}")
            else:
                names.append(seat.name or (f"Player{ordinal}" if ordinal else "Host"))
        return names

    @classmethod
    def from_dict(cls, document: Any) -> Self:
        from kc_play.schemas import validated

        return validated(cls, document)

    @classmethod
    def from_version_1(cls, document: Any, time: float) -> Self:
        """A file of `games/`, which holds one person's game in progress."""
        from kc_play.schemas import SaveVersion1, validated

        file = validated(SaveVersion1, document)
        record = Record.from_dict(file.record)
        save = cls(file.settings, seats_for(file.settings), [record.to_dict()], sheet=file.sheet)
        save.column, save.is_practice = file.column, file.column is None
        save._fill_in(record, time)
        save.note_winners(save.record().replay())
        return save

    @classmethod
    def from_record(cls, document: Any, time: float) -> Self:
        """A file of `records/`, or `abandoned.json`, as earlier releases left it."""
        record = Record.from_dict(document)
        settings, place = Settings(**Settings.for_rules(record.rules)), record.seat or 0
        names = record.names[place:] + record.names[:place]
        if others := tuple(name for name in names if name != "you"):
            settings = replace(settings, opponents=others)
        seats = seats_for(settings, watching=len(others) == record.rules.seats)
        save = cls(replace(settings, opponents=settings.opponents[:1]), seats, [record.to_dict()])
        save._fill_in(record, time)
        save.note_winners(record.replay())
        if save.winners is None:  # or else it has been counted
            save.column = save.level or "solitaire"
        return save

    def _fill_in(self, record: Record, time: float) -> None:
        """Fill in what earlier releases did not store. Their player is in seat 0."""
        self.first = -(record.seat or 0) % len(self.seats)
        self.is_started, time = bool(record.moves or self.sheet), max(time, 0)
        self.revision, self.moved, self.updated = 1, time * self.is_started, time

    def match_after(self, game: Any) -> Match | None:
        """The match, with the latest game on its sheet once that is over."""
        match = self.earlier_games
        return match.after(game) if match and game.outcome and not self.is_practice else match

    def note_winners(self, game: Any) -> None:
        """Store the result, so that listing tables needs no replay."""
        self.winners = None
        if match := self.match_after(game):
            self.winners = None if match.winner is None else (match.winner,)
        elif game.outcome:
            self.winners = tuple(sorted(map(self.seat_at, game.outcome.winners)))
