"""What the data folder's files hold: a game in progress, and the win counts."""

from dataclasses import asdict, dataclass, field
from typing import Any, Self

from kc_env import Record
from kc_env.core.errors import FormatError, brief
from kc_env.core.options import one_of, whole_number
from kc_env.cross.match import Match
from kc_play.settings import CUSTOM, LEVELS, Settings

RESULTS = ("won", "drawn", "lost")
COLUMNS = (*LEVELS, CUSTOM, "solitaire")
"""What games are counted under: the cross game's levels, and the solitaire."""
_REMEMBERED = 500


@dataclass(frozen=True)
class Save:
    """A game in progress. `match` has the games before it, and `column` is what it counts under."""

    settings: Settings
    record: Record
    match: Match | None
    column: str

    def to_dict(self) -> dict[str, Any]:
        return {
            "settings": asdict(self.settings),
            "column": self.column,
            "sheet": self.match.sheet if self.match else [],
            "record": self.record.to_dict(),
        }

    @classmethod
    def from_dict(cls, document: dict[str, Any]) -> Self:
        settings = Settings.from_dict(document.get("settings"))
        record = Record.from_dict(document.get("record"))
        sheet = document.get("sheet")
        if not isinstance(sheet, list) or not all(isinstance(row, list) for row in sheet):
            raise FormatError(f"the score sheet cannot be {brief(sheet)}")
        if record.rules != settings.rules:
            raise FormatError("its record and its settings have different rules")
        if settings.game == "cross" and len(settings.opponents) not in (1, settings.players - 1):
            raise FormatError("its opponents do not fill its seats")
        match = None
        if settings.game == "cross" and settings.match:
            match = Match(settings.players, settings.match, tuple(map(tuple, sheet)))
            if match.winner is not None or match.seat_of(0) != record.seat:
                raise FormatError("its game does not follow from its score sheet")
        return cls(settings, record, match, one_of("column", document.get("column"), COLUMNS))


@dataclass
class Tally:
    """Results by column. The latest games are remembered by name, so that none counts twice."""

    counts: dict[str, dict[str, int]] = field(default_factory=dict)
    latest: dict[str, list[str]] = field(default_factory=dict)

    def count(self, game: str, column: str, result: str) -> None:
        """Count a game. One that ends again, after an undo or a crash, keeps only this result."""
        if earlier := self.latest.pop(game, None):
            self.counts[earlier[0]][earlier[1]] -= 1
        self.counts.setdefault(column, dict.fromkeys(RESULTS, 0))[result] += 1
        self.latest = dict([*self.latest.items(), (game, [column, result])][-_REMEMBERED:])

    def won(self, column: str) -> int:
        return self.counts.get(column, {}).get("won", 0)

    def played(self, column: str) -> int:
        return sum(self.counts.get(column, {}).values())

    @classmethod
    def from_dict(cls, document: dict[str, Any]) -> Self:
        counts, latest = document.get("counts"), document.get("latest")
        if not isinstance(counts, dict) or not isinstance(latest, dict):
            raise FormatError("it needs both counts and latest")
        for column, results in counts.items():
            one_of("a column", column, COLUMNS)
            if not isinstance(results, dict) or set(results) != set(RESULTS):
                raise FormatError(f"{column} must count {', '.join(RESULTS)}")
            for result in RESULTS:
                whole_number(f"{column} {result}", results[result], 0, 10**9)
        known = [[column, result] for column in counts for result in RESULTS]
        if not all(entry in known for entry in latest.values()):
            raise FormatError("one of its latest games is not among its counts")
        for column, results in counts.items():  # the player may have reset a count by hand
            for result in RESULTS:
                if list(latest.values()).count([column, result]) > results[result]:
                    latest = {name: was for name, was in latest.items() if was != [column, result]}
        return cls(counts, latest)
