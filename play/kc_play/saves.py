"""What the data folder's files hold: settings, a game in progress, and the win counts."""

from collections import Counter
from dataclasses import asdict, dataclass, field
from typing import Annotated, Any, Self, TypeVar

from pydantic import AfterValidator, Field, TypeAdapter, ValidationError

from kc_env import Match, Record
from kc_env.core.errors import FormatError, printable
from kc_env.core.options import one_of
from kc_play.levels import CUSTOM, LEVELS
from kc_play.settings import Settings

RESULTS = ("won", "drawn", "lost")
COLUMNS = (*LEVELS, CUSTOM, "solitaire")
"""What games are counted under: the cross game's levels, and the solitaire."""
_REMEMBERED = 500

_Column = Annotated[str, AfterValidator(lambda name: one_of("a column", name, COLUMNS))]
_Result = Annotated[str, AfterValidator(lambda name: one_of("a result", name, RESULTS))]
_Count = Annotated[int, Field(strict=True, ge=0, le=10**9)]
_Content = TypeVar("_Content")


def validated(kind: type[_Content], document: Any) -> _Content:
    """A document as an instance of a dataclass, or an error that names the key at fault."""
    try:
        return TypeAdapter(kind).validate_python(document)
    except ValidationError as invalid:
        error = invalid.errors()[0]
        place = ".".join(map(str, error["loc"]))
        cause = error["msg"].removeprefix("Value error, ")
        raise FormatError(printable(f"{place}: {cause}" if place else cause)) from None


@dataclass(frozen=True)
class _SaveFile:
    settings: Settings
    column: _Column | None
    sheet: tuple[tuple[_Count, ...], ...]
    record: dict[str, Any]


@dataclass(frozen=True)
class Save:
    """A game in progress. `match` has the games before it, and `column` is what it counts under.

    A practice game, played on from a review, has no column and never goes on a score sheet.
    """

    settings: Settings
    record: Record
    match: Match | None
    column: str | None

    def to_dict(self) -> dict[str, Any]:
        sheet = self.match.sheet if self.match else ()
        file = _SaveFile(self.settings, self.column, sheet, self.record.to_dict())
        return vars(file) | {"settings": asdict(self.settings)}  # asdict would copy every card

    @classmethod
    def from_dict(cls, document: Any) -> Self:
        file = validated(_SaveFile, document)
        settings, record = file.settings, Record.from_dict(file.record)
        if record.rules != settings.rules:
            raise FormatError("its record and its settings have different rules")
        if settings.game == "cross" and len(settings.opponents) not in (1, settings.players - 1):
            raise FormatError("its opponents do not fill its seats")
        match = None
        if settings.game == "cross" and settings.match and (file.column or file.sheet):
            match = Match(settings.players, settings.match, file.sheet)
            if match.winner is not None or (file.column and match.seat_of(0) != record.seat):
                raise FormatError("its game does not follow from its score sheet")
        return cls(settings, record, match, file.column)


@dataclass
class WinCounts:
    """Results by column. The latest games are remembered by name, so that none counts twice."""

    counts: dict[_Column, Annotated[dict[_Result, _Count], Field(min_length=len(RESULTS))]]
    latest: dict[str, tuple[_Column, _Result]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        # The player may have reset a count by hand, and then its games are forgotten.
        games = Counter(self.latest.values())
        self.latest = {
            name: (column, result)
            for name, (column, result) in self.latest.items()
            if games[column, result] <= self.of(column)[result]
        }

    def of(self, column: str) -> dict[str, int]:
        return dict(self.counts.get(column, dict.fromkeys(RESULTS, 0)))

    def count(self, game: str, column: str, result: str) -> None:
        """Count a game. One that ends again, after an undo or a crash, keeps only this result."""
        if earlier := self.latest.pop(game, None):
            self.counts[earlier[0]][earlier[1]] -= 1
        self.counts.setdefault(column, self.of(column))[result] += 1
        self.latest = dict([*self.latest.items(), (game, (column, result))][-_REMEMBERED:])
