"""Early stopping by successive halving, which stops a setting with all of its seeds.

Tune's schedulers stop trials one by one, so a setting's mean would be that of its best seeds, and
they decide by the order in which results arrive. Here every decision follows from the scores on
the disk, so it is the same on any number of workers and after any crash.
"""

from collections.abc import Callable, Mapping
from math import ceil
from pathlib import Path
from statistics import fmean
from typing import Any

from kc_training.sweeps.plan import Plan
from kc_training.sweeps.results import Setting, Trial, mean_and_interval
from kc_training.sweeps.trial import Score, TrialFolder


class Contender:
    """A setting during the sweep, with a recipe and a folder for each seed by the trial's name."""

    def __init__(self, plan: Plan, name: str, values: dict[str, Any], path: Path) -> None:
        self.name, self.values = name, values
        self.recipe = plan.recipe.override(values)
        self.recipes = {
            f"{name}-seed{seed}": self.recipe.override({"seed": seed}) for seed in plan.seeds
        }
        self.folders = {trial: TrialFolder(path / trial) for trial in self.recipes}

    def scores(self) -> list[tuple[Score, ...]]:
        """The seeds' scores, for each round that all of them have finished."""
        return list(zip(*(folder.scores() for folder in self.folders.values()), strict=False))

    def latest_share(self, round_: int) -> float:
        return fmean(score.latest_share for score in self.scores()[round_])

    def result(self, rounds: list[float], failures: Mapping[str, str]) -> Setting:
        scores = self.scores()[: len(rounds)]
        last = dict(zip(self.recipes, scores[-1], strict=True)) if scores else {}
        trials = []
        for name, recipe in self.recipes.items():
            score = last.get(name)
            trials.append(
                Trial(
                    path=self.folders[name].path,
                    seed=recipe.seed,
                    share=score.share if score else None,
                    steps=score.steps if score else None,
                    minutes=score.minutes if score else None,
                    failure=failures.get(name),
                )
            )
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


def contenders(plan: Plan, path: Path) -> list[Contender]:
    settings = plan.settings()
    digits = len(str(len(settings)))
    return [
        Contender(plan, f"s{number:0{digits}}", values, path)
        for number, values in enumerate(settings, start=1)
    ]


def halve(
    field: list[Contender],
    rounds: list[float],
    play: Callable[[int, list[Contender]], Mapping[str, str]],
) -> tuple[Setting, ...]:
    """The results, best first. `play` finishes a round, and names the trials that failed in it."""
    left, failures = field, dict[str, str]()
    for round_ in range(len(rounds)):
        failures |= play(round_, left)
        left = _better_half([c for c in left if failures.keys().isdisjoint(c.recipes)], round_)
    results = [contender.result(rounds, failures) for contender in field]
    # Settings whose best weights are all still those of `init` are told apart by their latest.
    latest = {each.name: each.latest_share(-1) if each.scores() else 0 for each in field}
    return tuple(sorted(results, key=lambda s: (-s.budget, -(s.share or 0), -latest[s.name])))


def _better_half(field: list[Contender], round_: int) -> list[Contender]:
    """A tie stops nobody: the settings may differ in something that has had no effect yet."""
    shares = sorted((contender.latest_share(round_) for contender in field), reverse=True)
    # A setting that passed this cut while another's trial had failed keeps its place.
    return [
        contender
        for contender in field
        if contender.latest_share(round_) >= shares[ceil(len(shares) / 2) - 1]
        or any(len(folder.scores()) > round_ + 1 for folder in contender.folders.values())
    ]
