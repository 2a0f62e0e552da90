"""What the data folder's files hold: settings, a game in progress, and the win counts."""

from collections import Counter
from dataclasses import asdict, dataclass, field
from typing import Any, Self

from kc_env import Match, Record
from kc_env.core.errors import FormatError
from kc_play.levels import RESULTS
from kc_play.settings import Settings

_REMEMBERED = 500


def choices_in(document: dict[str, Any]) -> dict[str, Any]:
    """The settings that a document gives, without those that it leaves out."""
    from kc_play.schemas import validated

    settings = asdict(validated(Settings, document))
    return {name: value for name, value in settings.items() if name in document}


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
        return {
            "settings": asdict(self.settings),
            "column": self.column,
            "sheet": self.match.sheet if self.match else (),
            "record": self.record.to_dict(),
        }

    @classmethod
    def from_dict(cls, document: Any) -> Self:
        from kc_play.schemas import SaveFile, validated

        file = validated(SaveFile, document)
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

    counts: dict[str, dict[str, int]] = field(default_factory=dict)
    latest: dict[str, tuple[str, str]] = field(default_factory=dict)

    @classmethod
    def from_dict(cls, document: Any) -> Self:
        from kc_play.schemas import WinsFile, validated

        file = validated(WinsFile, document)
        counts, games = cls(file.counts), Counter(file.latest.values())
        # The player may have reset a count by hand, and then its games are forgotten.
        counts.latest = {
            name: (column, result)
            for name, (column, result) in file.latest.items()
            if games[column, result] <= counts.of(column)[result]
        }
        return counts

    def of(self, column: str) -> dict[str, int]:
        return dict(self.counts.get(column, dict.fromkeys(RESULTS, 0)))

    def count(self, game: str, column: str, result: str) -> None:
        """Count a game. One that ends again, after an undo or a crash, keeps only this result."""
        if earlier := self.latest.pop(game, None):
            self.counts[earlier[0]][earlier[1]] -= 1
        self.counts.setdefault(column, self.of(column))[result] += 1
        self.latest = dict([*self.latest.items(), (game, (column, result))][-_REMEMBERED:])
