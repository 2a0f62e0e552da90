"""A sweep file: a recipe, and a `[sweep]` table that says which of its values to vary."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from itertools import product
from math import prod
from typing import Any, Self

import numpy as np
import tomlkit

from kc_env.core import files
from kc_env.core.errors import OptionError, brief
from kc_env.core.options import whole_number
from kc_eval.reports.groups import describe
from kc_training.recipes.documents import read_document
from kc_training.recipes.recipe import KEYS, Recipe

MAX_TRIALS = 1000
MAX_CUTS = 8
_OWN_KEYS = ("seeds", "halve_at", "deals")
_BUDGETS = ("steps", "minutes")
_RANGE_KEYS = ("from", "to", "count", "log")
_EXAMPLE = "a list such as [1, 2], or a range such as { from = 1, to = 8, count = 4, log = true }"
_FIXED = {
    "seed": "give seeds",
    "game": "run a separate sweep for each game",
    "shipped": "name the networks themselves, as in ppo-v1",
    "version": "remove it",
}


@dataclass(frozen=True)
class Plan:
    recipe: Recipe
    axes: dict[str, list[Any]]
    """The values of each dotted key. Every combination of them is a setting."""
    seeds: list[int]
    halve_at: list[float]
    """The parts of the budget after which the worse half of the settings stop."""
    deals: int

    @classmethod
    def load(cls, source: Recipe | files.PathLike, overrides: Mapping[str, Any]) -> Self:
        """Read and check all of it. Overrides that start with `sweep.` are for that table."""
        document = (
            source.model_dump() if isinstance(source, Recipe) else read_document(source, KEYS)
        )
        where = "" if isinstance(source, Recipe) else f"{source}: "
        table = document.pop("sweep", {})
        document.pop("cuda", None)  # trials must be comparable on any node
        if not isinstance(table, dict):
            raise OptionError(f"{where}sweep must be a table, headed [sweep]")
        own = {key: value for key, value in overrides.items() if key.split(".")[0] == "sweep"}
        plain = {key: value for key, value in overrides.items() if key not in own}
        if document.keys().isdisjoint(_BUDGETS):  # the file may leave its budget to a flag
            document |= {key: plain[key] for key in _BUDGETS if key in plain}
        try:
            recipe = Recipe.validated(document, where).override(plain)
        except OptionError as error:
            if ", not [" in str(error) or ", not {" in str(error):
                raise OptionError(f"{error}; the values to try go under [sweep]") from None
            raise
        try:
            # A plain override pins a value that the file varies.
            entries = {key: value for key, value in _flat(table).items() if key not in plain}
            entries |= {key.removeprefix("sweep."): value for key, value in _flat(own).items()}
            return cls._of(recipe, entries)
        except OptionError as error:
            raise OptionError(f"{where}[sweep] {error}") from None

    @classmethod
    def _of(cls, recipe: Recipe, entries: dict[str, Any]) -> Self:
        plan = cls(
            recipe,
            {k: _axis(recipe, k, values) for k, values in entries.items() if k not in _OWN_KEYS},
            _seeds(entries.get("seeds", 3), recipe.seed),
            _cuts(entries.get("halve_at", [])),
            whole_number("deals", entries.get("deals", 10_000), 2, 10_000_000),
        )
        if (trials := prod(map(len, plan.axes.values())) * len(plan.seeds)) > MAX_TRIALS:
            count = f"{trials:,}" if trials < 10**12 else "too many"
            raise OptionError(f"makes {count} trials, and the limit is {MAX_TRIALS:,}")
        seen: dict[str, dict[str, Any]] = {}
        for values in plan.settings():
            try:
                setting = recipe.override(values)
            except OptionError as error:
                raise OptionError(f"{describe(values)}: {error}") from None
            keeps_shape = setting.init and setting.network.init_shape == "keep"
            if keeps_shape and any(key.split(".")[0] == "network" for key in values):
                raise OptionError("cannot vary the network: it takes its shape from init")
            if seen.setdefault(setting.to_toml(), values) is not values:
                raise OptionError(f"gives the setting {describe(values)} twice")
        return plan

    def settings(self) -> list[dict[str, Any]]:
        return [dict(zip(self.axes, row, strict=True)) for row in product(*self.axes.values())]

    @property
    def rounds(self) -> list[float]:
        """The part of the budget at which each round ends."""
        return [*self.halve_at, 1.0]

    def table(self) -> dict[str, Any]:
        own = {key: getattr(self, key) for key in _OWN_KEYS}
        return {f"sweep.{key}": value for key, value in (own | self.axes).items()}

    def to_toml(self) -> str:
        table = {key: getattr(self, key) for key in _OWN_KEYS}
        # Inline, since a list of tables would otherwise move to the end, and reorder the settings.
        axes = {key: _inline(values) for key, values in self.axes.items()}
        return f"{self.recipe.to_toml()}\n{tomlkit.dumps({'sweep': table | axes})}"


def _inline(values: list[Any]) -> Any:
    array = tomlkit.array()
    array.extend(values)
    return array


def _flat(table: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """TOML nests `ppo.clip`, and does not nest `"ppo.clip"`. Both mean the same here."""

    def entries() -> Iterator[tuple[str, Any]]:
        for key, value in table.items():
            if isinstance(value, dict) and value and value.keys().isdisjoint(_RANGE_KEYS):
                yield from _flat(value, f"{prefix}{key}.").items()
            else:
                yield f"{prefix}{key}", value

    if prefix.count(".") > 32:
        raise OptionError("is nested too deeply")
    flat: dict[str, Any] = {}
    for key, value in entries():
        if key in flat:
            raise OptionError(f"gives {brief(key)} twice")
        flat[key] = value
    return flat


def _axis(recipe: Recipe, key: str, values: Any) -> list[Any]:
    if key in _FIXED:
        raise OptionError(f"cannot vary {key}: {_FIXED[key]}")
    if alike := get_close_matches(key, _OWN_KEYS, n=1, cutoff=0.7):
        raise OptionError(f"has no key {brief(key)}; did you mean {alike[0]}?")
    if isinstance(values, dict):
        return _spread(key, values, _takes_whole_numbers(recipe, key))
    if not (isinstance(values, list) and values):
        others = "" if "." in key else f"; the sweep's own keys are {', '.join(_OWN_KEYS)}"
        raise OptionError(f"{key} must be {_EXAMPLE}, not {brief(values)}{others}")
    return values


def _spread(key: str, span: dict[str, Any], whole: bool) -> list[Any]:
    """A range's values, with both ends, evenly spaced or in equal ratios."""
    for name in span:
        if name not in _RANGE_KEYS:
            raise OptionError(f"{key}: a range has from, to, count and log, and no {brief(name)}")
    ends: list[Any] = [span.get("from"), span.get("to")]
    if not all(type(end) in (int, float) and abs(end) < 1e18 for end in ends):
        raise OptionError(f"{key}: a range needs a number for from, and one for to")
    count = whole_number(f"{key}: count", span.get("count"), 2, MAX_TRIALS)
    if not isinstance(log := span.get("log", False), bool):
        raise OptionError(f"{key}: log must be true or false, not {brief(log)}")
    if log and min(ends) <= 0:
        raise OptionError(f"{key}: a range with log = true must lie above 0")
    points = (np.geomspace if log else np.linspace)(ends[0], ends[1], count).tolist()
    return [round(point) if whole else float(f"{point:.6g}") for point in points]


def _takes_whole_numbers(recipe: Recipe, key: str) -> bool:
    value: Any = recipe.model_dump()
    for part in key.split("."):
        value = value.get(part) if isinstance(value, dict) else None
    return isinstance(value, int) or key in ("steps", "rules.players")


def _seeds(seeds: Any, first: int) -> list[int]:
    """A list of seeds, or how many there are, counting on from the recipe's."""
    if not isinstance(seeds, list) or not seeds:
        seeds = range(first, first + whole_number("seeds", seeds, 1, MAX_TRIALS))
    numbers = [whole_number("each of seeds", seed, 0, 2**63 - 1) for seed in seeds]
    if len(set(numbers)) < len(numbers):
        raise OptionError("seeds holds a seed twice")
    return numbers


def _cuts(parts: Any) -> list[float]:
    cuts = parts if isinstance(parts, list) else [parts]
    if len(cuts) > MAX_CUTS or not all(isinstance(cut, float) and 0 < cut < 1 for cut in cuts):
        raise OptionError(
            f"halve_at must list up to {MAX_CUTS} parts of the budget, each between 0 and 1, "
            f"such as [0.25, 0.5], not {brief(parts)}"
        )
    return sorted(set(cuts))
