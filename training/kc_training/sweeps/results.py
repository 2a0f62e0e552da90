"""The results of a sweep, and their JSON."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from kc_eval.comparing.seeds import Difference, Group
from kc_eval.results import Document


@dataclass(frozen=True, kw_only=True)
class Trial:
    """One setting with one seed. It can be used as its run folder's path."""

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

    def as_group(self) -> Group:
        shares = {str(trial.seed): trial.share for trial in self.trials if trial.share is not None}
        return Group.of(shares, name=self.name, values=self.values)


@dataclass(frozen=True, kw_only=True)
class Sweep(Document):
    FORMAT = "kings-corner-sweep"

    release: str
    path: Path
    game: str
    opponent: str | None
    """The opponent of the shares. It is None in the solitaire, or if it differs by setting."""
    deals: int
    settings: tuple[Setting, ...]
    """Best first: by how much of the budget they got, and then by share."""
    sha256: dict[str, str]
    """The digest of each opponent and `init`, by its name in the recipe."""
    differences: tuple[Difference, ...]
    """Between the settings that finished."""
