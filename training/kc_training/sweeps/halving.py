"""Early stopping by successive halving, which stops a setting with all of its seeds.

Every decision follows from the scores on the disk, so it is the same on any number of workers and
after any crash.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from math import ceil
from pathlib import Path
from statistics import fmean
from typing import Any

from kc_eval.comparing.seeds import mean_and_interval
from kc_training.recipes.recipe import Recipe
from kc_training.sweeps.plan import Plan
from kc_training.sweeps.results import Setting, Trial
from kc_training.sweeps.trial import Score, TrialFolder

_SHOWN = ("share", "steps", "minutes")


@dataclass(frozen=True)
class Candidate:
    """A setting during the sweep."""

    name: str
    values: dict[str, Any]
    trials: dict[TrialFolder, Recipe]
    """One for each seed."""

    def scores(self) -> list[tuple[Score, ...]]:
        """The seeds' scores, for each round that all of them have finished."""
        return list(zip(*(folder.scores() for folder in self.trials), strict=False))

    def latest_share(self, round_: int) -> float:
        return fmean(score.latest_share for score in self.scores()[round_])

    def result(self, rounds: list[float], failures: Mapping[TrialFolder, str]) -> Setting:
        scores = self.scores()[: len(rounds)]
        last = dict(zip(self.trials, scores[-1], strict=True)) if scores else {}
        trials = []
        for folder, recipe in self.trials.items():
            score = {key: getattr(last.get(folder), key, None) for key in _SHOWN}
            failure = failures.get(folder)
            trials.append(Trial(path=folder.path, seed=recipe.seed, failure=failure, **score))
        share, low, high = mean_and_interval([score.share for score in last.values()])
        status = "finished" if len(scores) == len(rounds) else "stopped"
        return Setting(
            name=self.name,
            values=self.values,
            status="failed" if any(trial.failure for trial in trials) else status,
            budget=[0.0, *rounds][len(scores)],
            share=share,
            low=low,
            high=high,
            trials=tuple(trials),
        )


def candidates(plan: Plan, path: Path) -> Iterator[Candidate]:
    settings = plan.settings()
    for number, values in enumerate(settings, start=1):
        name, recipe = f"s{number:0{len(str(len(settings)))}}", plan.recipe.override(values)
        folders = {seed: TrialFolder(path / f"{name}-seed{seed}") for seed in plan.seeds}
        yield Candidate(name, values, {folders[s]: recipe.override({"seed": s}) for s in folders})


def halve(
    settings: list[Candidate],
    rounds: list[float],
    train: Callable[[int, list[Candidate]], Mapping[TrialFolder, str]],
) -> tuple[Setting, ...]:
    """The results, best first. `train` finishes a round, and gives the trials that failed in it."""
    left, failures = settings, dict[TrialFolder, str]()
    for round_ in range(len(rounds)):
        failures |= train(round_, left)
        left = _better_half([c for c in left if failures.keys().isdisjoint(c.trials)], round_)
    results = [each.result(rounds, failures) for each in settings]
    # Settings whose best weights are all still those of `init` are told apart by their latest.
    latest = {each.name: each.latest_share(-1) if each.scores() else 0 for each in settings}
    return tuple(sorted(results, key=lambda s: (-s.budget, -(s.share or 0), -latest[s.name])))


def _better_half(settings: list[Candidate], round_: int) -> list[Candidate]:
    """A tie stops nobody: the settings may differ in something that has had no effect yet."""
    shares = sorted((each.latest_share(round_) for each in settings), reverse=True)
    # A setting that passed this cut while another's trial had failed keeps its place.
    return [
        each
        for each in settings
        if each.latest_share(round_) >= shares[ceil(len(shares) / 2) - 1]
        or any(len(folder.scores()) > round_ + 1 for folder in each.trials)
    ]
