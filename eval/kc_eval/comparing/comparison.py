"""`compare`: runs grouped by their settings, on common steps."""

import json
import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from kc_env.core.errors import OptionError, brief
from kc_env.core.files import PathLike
from kc_eval.comparing.logs import RunLog, read_logs
from kc_eval.comparing.seeds import Difference, Group, differences, mean_and_interval
from kc_eval.results import RELEASE, Document

MAX_RUNS = 1000
_CURVE_POINTS = 41
_LOWER_IS_BETTER = "exploitability"


@dataclass(frozen=True, kw_only=True)
class Comparison(Document):
    FORMAT = "kings-corner-comparison"

    release: str
    opponent: str | None
    players: int | None
    """With `opponent`, which evaluation is compared. Both are None for a user's own logs alone."""
    steps: int
    """The last step that every run has reached, at which the groups are scored."""
    groups: tuple[Group, ...]
    """Best first."""
    differences: tuple[Difference, ...]


def compare(
    runs: Iterable[PathLike], *, opponent: str | None = None, players: int | None = None
) -> Comparison:
    """Group the runs that differ only by seed, and compare the groups' learning curves.

    Each of `runs` is a run folder, a folder of them such as a sweep's, or a CSV file with the
    columns `group`, `seed`, `steps` and `share`. `opponent` and `players` choose among the runs'
    evaluations. The default is the first one that all of them have made.
    """
    sources = [runs] if isinstance(runs, str | os.PathLike) else list(runs)
    logs = [log for source in sources for log in read_logs(source)]
    if not 1 <= len(logs) <= MAX_RUNS:
        raise OptionError(f"a comparison takes 1 to {MAX_RUNS:,} runs, not {len(logs):,}")
    key = _evaluation(logs, opponent, players)
    curves = {id(log): log.curves[key if key in log.curves else None] for log in logs}
    first, last = max(map(min, curves.values())), min(map(max, curves.values()))
    if first > last:
        early = next(log for log in logs if max(curves[id(log)]) == last)
        late = next(log for log in logs if min(curves[id(log)]) == first)
        raise OptionError(
            f"the runs have no steps in common: {brief(early.name)} ends at {last:,.0f}, "
            f"and {brief(late.name)} starts at {first:,.0f}"
        )
    # Nothing is extrapolated. Between a run's own evaluations, its curve is a straight line.
    steps = np.unique(np.linspace(first, last, _CURVE_POINTS))
    groups = []
    for name, values, members in _groups(logs):
        own = [curves[id(log)] for log in members]
        shares = np.array([np.interp(steps, list(each), list(each.values())) for each in own])
        groups.append(
            Group.of(
                {log.seed: float(row[-1]) for log, row in zip(members, shares, strict=True)},
                name=name,
                values=values,
                runs=tuple(dict.fromkeys(log.path for log in members)),
                curve=tuple(map(_point, steps.tolist(), shares.T.tolist())),
            )
        )
    sign = 1 if key and key[0].startswith(_LOWER_IS_BETTER) else -1
    groups.sort(key=lambda group: sign * (group.share or 0))
    return Comparison(
        release=RELEASE,
        opponent=key[0] if key else None,
        players=int(key[1]) if key and key[1].isdecimal() else None,
        steps=round(last),
        groups=tuple(groups),
        differences=differences(groups),
    )


def _point(steps: float, shares: list[float]) -> tuple[float, ...]:
    mean, low, high = mean_and_interval(shares)
    assert mean is not None
    return steps, mean, mean if low is None else low, mean if high is None else high


def _evaluation(
    logs: Sequence[RunLog], opponent: str | None, players: int | None
) -> tuple[str, str] | None:
    """The opponent and table size to compare the run folders by."""
    folders = [log for log in logs if log.settings is not None]
    if not folders:
        if opponent or players:
            raise OptionError("opponent and players choose among a run folder's evaluations")
        return None
    # A share against a run's own best weights means something else in each run.
    common = [
        key
        for key in folders[0].curves
        if key and not re.match(r"best( in matches|$)", key[0])
        if all(key in log.curves for log in folders)
    ]
    wanted = [
        key for key in common if opponent in (None, key[0]) and str(players or key[1]) == key[1]
    ]
    if not wanted:
        shared = "; ".join(f"{name} with {seats} players" for name, seats in common) or "none"
        raise OptionError(
            f"the runs were not all evaluated that way. They have in common: {shared}"
        )
    name = wanted[0][0].partition(" in matches to ")[0]
    met = {log.digests[name]: log.path for log in folders if name in log.digests}
    if len(met) > 1:
        one, other, *_ = met.values()
        raise OptionError(f"{one} and {other} were evaluated against different versions of {name}")
    return wanted[0]


def _groups(logs: Sequence[RunLog]) -> Iterator[tuple[str, dict[str, Any], list[RunLog]]]:
    """Each group's name, its values for the settings that differ between groups, and its runs."""
    by_settings: dict[str, list[RunLog]] = defaultdict(list)
    for log in logs:
        settings = log.name if log.settings is None else _settings(log)
        by_settings[json.dumps(settings, sort_keys=True, default=str)].append(log)
    recipes = [_settings(log) for log, *_ in by_settings.values() if log.settings is not None]
    keys = dict.fromkeys(key for recipe in recipes for key in recipe)
    varied = [key for key in keys if any(each.get(key) != recipes[0].get(key) for each in recipes)]
    names: list[str] = []
    for members in by_settings.values():
        for one, other in pairwise(sorted(members, key=lambda log: log.seed)):
            if one.seed == other.seed:
                raise OptionError(
                    f"{one.path} and {other.path} have the same settings and the same seed, "
                    f"{brief(one.seed)}, so they are not independent runs"
                )
        name = _common_name(members)
        while name in names:
            name += f" ({len(names) + 1})"
        names.append(name)
        yield name, {key: _settings(members[0]).get(key) for key in varied}, members


def _settings(log: RunLog) -> dict[str, Any]:
    """A recipe's values, and the digests of the agents that it names."""
    return (log.settings or {}) | {f"sha256.{name}": sha[:12] for name, sha in log.digests.items()}


def _common_name(members: Sequence[RunLog]) -> str:
    """What the folders' names start with: `lr3` for `lr3-seed0` and `lr3-seed1`."""
    names = sorted({log.name for log in members})
    if len(names) == 1:
        return names[0]
    start = os.path.commonprefix(names)  # noqa: RUF071 - these are names, not paths
    return re.sub(r"([-_. ]+s|[-_. ]*seed)?[-_.= ]*$", "", start.rstrip("0123456789")) or names[0]
