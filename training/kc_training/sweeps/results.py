"""What a sweep finds, and its form as JSON."""

import json
from dataclasses import asdict, dataclass
from math import sqrt
from pathlib import Path
from statistics import fmean, stdev
from typing import Any, ClassVar

from scipy.special import stdtrit


@dataclass(frozen=True, kw_only=True)
class Trial:
    """One setting with one seed. It stands for its run folder, so `kc_agents.load` takes it."""

    path: Path
    seed: int
    share: float | None
    steps: int | None
    minutes: float | None
    failure: str | None

    def __fspath__(self) -> str:
        return str(self.path)


@dataclass(frozen=True, kw_only=True)
class Setting:
    """One combination of the swept values, with the mean share of its seeds."""

    name: str
    values: dict[str, Any]
    status: str
    """`finished`, `stopped` at a cut, or `failed`."""
    budget: float
    """The part of the budget that every seed had spent when it was scored."""
    share: float | None
    low: float | None
    high: float | None
    trials: tuple[Trial, ...]


@dataclass(frozen=True, kw_only=True)
class Sweep:
    FORMAT: ClassVar[str] = "kings-corner-sweep"
    VERSION: ClassVar[int] = 1

    release: str
    path: Path
    game: str
    opponent: str | None
    """Whom the shares are against: None in the solitaire, or if that differs by setting."""
    deals: int
    settings: tuple[Setting, ...]
    """Best first: by how far they came, and then by share."""
    sha256: dict[str, str]
    """The digest of each opponent and `init`, by its name in the recipe."""

    def to_json(self) -> str:
        header = {"format": self.FORMAT, "version": self.VERSION}
        return json.dumps(header | asdict(self), indent=2, default=str) + "\n"


def mean_and_interval(shares: list[float]) -> tuple[float | None, float | None, float | None]:
    """Student's 95% interval across seeds. One seed says nothing of their spread, and gets none."""
    if len(shares) < 2:
        return shares[0] if shares else None, None, None
    mean = fmean(shares)
    reach = float(stdtrit(len(shares) - 1, 0.975)) * stdev(shares) / sqrt(len(shares))
    return mean, max(mean - reach, 0.0), min(mean + reach, 1.0)
