"""The win counts."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any, Self

from kc_play.levels import RESULTS

_REMEMBERED = 500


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
        """Count a game. If it ends again, after a crash or an undone loss, it counts once."""
        if earlier := self.latest.pop(game, None):
            self.counts[earlier[0]][earlier[1]] -= 1
        self.counts.setdefault(column, self.of(column))[result] += 1
        self.latest = dict([*self.latest.items(), (game, (column, result))][-_REMEMBERED:])
