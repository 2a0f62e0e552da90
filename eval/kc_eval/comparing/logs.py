"""Reading the runs to compare: run folders, sweep folders, and a user's own CSV files."""

import os
import tomllib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from unicodedata import normalize

from kc_agents.loading.digests import digest
from kc_agents.loading.names import NETWORKS, weights_file
from kc_agents.loading.pins import recorded_digests
from kc_env.core import files
from kc_env.core.errors import FormatError, brief
from kc_eval.reports.curves import MAX_BYTES, read_curves, read_rows

_NOT_SETTINGS = ("seed", "version", "checkpoint_seconds")


@dataclass(frozen=True)
class RunLog:
    """One run: one seed of one group."""

    path: str
    name: str
    seed: str
    curves: dict[tuple[str, str] | None, dict[float, float]]
    """The share at each step, by opponent and table size. A user's own log has the key None."""
    settings: dict[str, Any] | None = None
    """Its recipe by dotted keys, without the seed. A user's own log is grouped by `name`."""
    digests: dict[str, str] = field(default_factory=dict)
    """Of the agents that its recipe names."""


def read_logs(source: files.PathLike) -> list[RunLog]:
    path = files.expand_home(source)
    if not (os.fspath(source) and os.path.isdir(path)):  # noqa: PTH112 - Path's own may raise
        return list(_own_logs(source))
    if (path / "recipe.toml").exists():
        return [_run(path)]
    if runs := sorted(recipe.parent for recipe in path.glob("*/recipe.toml")):
        return [_run(run) for run in runs]
    raise FormatError(f"{source} is not a run folder, and holds none")


def _run(folder: Path) -> RunLog:
    try:
        recipe = tomllib.loads(files.read_text(folder / "recipe.toml", 100_000))
        settings = {key: value for key, value in _dotted(recipe) if key not in _NOT_SETTINGS}
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise FormatError(f"{folder / 'recipe.toml'} is not valid TOML: {error}") from None
    curves: dict[Any, dict[float, float]] = {
        key: {point[0]: point[1] for point in points}
        for key, points in read_curves(folder / "evaluations.csv").items()
    }
    name, seed = folder.resolve().name, str(recipe.get("seed", 0))
    digests = _shipped_digests(recipe, curves) | recorded_digests(folder)
    return RunLog(str(folder), name, seed, curves, settings, digests)


def _shipped_digests(recipe: Mapping[str, Any], curves: Iterable[Any]) -> dict[str, str]:
    """Earlier releases recorded no digests, but a recipe tells which network `ppo` stood for."""
    networks = NETWORKS["cross"]
    shipped = recipe.get("shipped", networks[0])
    met = {opponent.partition(" in matches to ")[0] for opponent, _ in curves}
    names = met & {"ppo", "sharp", "medium", "expert"}
    file = weights_file(shipped) if names and shipped in networks else None
    return dict.fromkeys(names, digest([file])) if file else {}


def _dotted(table: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in table.items():
        if isinstance(value, dict):
            yield from _dotted(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value


def _own_logs(source: files.PathLike) -> Iterator[RunLog]:
    """A file's runs. Without `group` they are named for the file, and without `seed` it is one."""
    runs: dict[tuple[str, str], dict[float, float]] = defaultdict(dict)
    table = read_rows(source, ("steps", "share"), ("steps", "share"), MAX_BYTES)
    rows = [{name.lower(): normalize("NFC", cell) for name, cell in row.items()} for row in table]
    for column in ("group", "seed"):
        if len({bool(row.get(column)) for row in rows}) > 1:
            raise FormatError(f"{source} gives the {column} in some rows only: fill it in")
    for row in rows:
        steps, share = float(row["steps"]), float(row["share"])
        seed = row.get("seed", "").removesuffix(".0")  # groups are paired by their seeds
        key = row.get("group") or Path(source).stem, seed or os.fspath(source)
        if not (0 <= share <= 1 and steps >= 0):
            raise FormatError(
                f"{source}: share must be from 0 to 1 and steps at least 0, "
                f"not {share:g} at step {steps:g}"
            )
        if steps in runs[key]:
            raise FormatError(
                f"{source} has step {steps:g} twice for {brief(key[0])}: "
                "give each run its own group or seed"
            )
        runs[key][steps] = share
    if not runs:
        raise FormatError(f"{source} has no rows")
    for (group, seed), curve in runs.items():
        yield RunLog(os.fspath(source), group, seed, {None: dict(sorted(curve.items()))})
