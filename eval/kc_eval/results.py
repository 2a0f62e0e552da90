"""The results of an evaluation and a tournament, and their JSON."""

import json
from dataclasses import asdict, dataclass, field, fields
from importlib.metadata import version
from typing import ClassVar

import numpy as np

from kc_env.core.position import Rules
from kc_env.core.record import Record
from kc_env.kernels.jit import Array
from kc_eval.blocks import WIN
from kc_eval.statistics import Estimate

RELEASE = version("kings-corner-rl")
_OF_MATCHES = ("match", "games_per_match")  # the JSON of single games lacks these keys


@dataclass(frozen=True)
class Entrant:
    """Which agent played: its name in the results, what it was loaded from, and its digest."""

    name: str
    source: str | None = None
    sha256: str | None = None


@dataclass(frozen=True)
class Document:
    """A result that is written as JSON, under the name and the version of its format."""

    FORMAT: ClassVar[str]
    VERSION: ClassVar[int] = 1

    def to_json(self) -> str:
        header = {"format": self.FORMAT, "version": self.VERSION}
        return json.dumps(header | asdict(self), indent=2, default=str) + "\n"


@dataclass(frozen=True, kw_only=True)
class Result(Document):
    """The settings that, with the same agents, reproduce a result."""

    release: str
    rules: Rules
    seed: int
    deals: int
    games: int
    """How many were played. With a `match`, it counts matches, as do the shares and the wins."""
    match: int | None = None
    """The target, if whole matches were played."""

    @property
    def game(self) -> str:
        return self.rules.game

    def to_json(self) -> str:
        """Every field but the games' records and the deals' scores."""
        values = {each.name: getattr(self, each.name) for each in fields(self) if each.repr}
        values["rules"] = self.rules.to_dict()
        if self.match is None:
            values = {key: value for key, value in values.items() if key not in _OF_MATCHES}
        header = {"format": self.FORMAT, "version": self.VERSION, "game": self.game}
        return json.dumps(header | values, default=asdict, indent=2) + "\n"


@dataclass(frozen=True, kw_only=True)
class Evaluation(Result):
    """How an agent did. Shares are fractions of 1, and a k-way draw counts as 1/k."""

    FORMAT = "kings-corner-evaluation"

    agent: Entrant
    opponents: tuple[Entrant, ...]
    """The other seats, in order of play; in the solitaire, the agent it was compared with."""
    share: float
    low: float
    high: float
    wins: int
    draws: int
    losses: int
    seats: tuple[Estimate, ...]
    """The share from each seat; seat 0 moves first. A match goes by the seat of its first game."""
    cards_left: float
    """The mean, at the end of a game: in the agent's hand, or in the solitaire's stock."""
    blocked: float | None = None
    """The fraction of cross games that ended blocked."""
    winnable: float | None = None
    """The fraction of solitaire deals that a player who knew their order could win."""
    winnable_won: Estimate | None = None
    difference: Estimate | None = None
    """The solitaire's win rate less the opponent's, paired by deal."""
    games_per_match: float | None = None
    records: tuple[Record, ...] = field(default=(), repr=False)
    """The games that were kept. Those of a match follow one another."""
    _points: bytes = field(default=b"", repr=False)

    @property
    def scores(self) -> Array:
        """The agent's share of each deal, as a mean over its seats. Their mean is `share`."""
        scores: Array = np.frombuffer(self._points, np.uint8) / (WIN * self.rules.seats)
        return scores


@dataclass(frozen=True, kw_only=True)
class Tournament(Result):
    """A round robin. Rows, columns and ratings are in the order of `agents`."""

    FORMAT = "kings-corner-tournament"

    agents: tuple[Entrant, ...]
    table: tuple[tuple[Estimate | None, ...], ...]
    """The share of each row's agent when each column's fills the other seats."""
    ratings: tuple[Estimate, ...]
    """Bradley-Terry ratings on the Elo scale, whose mean is 0."""
    misfit: float
    """The widest gap between a share in the table and the one that the ratings predict."""
