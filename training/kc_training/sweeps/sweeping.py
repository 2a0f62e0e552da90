"""`sweep`: from a sweep file to a folder of runs, and their comparison."""

from collections.abc import Callable, Mapping
from contextlib import ExitStack
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any

from rich.console import Console

from kc_agents.loading.pins import recorded_digests
from kc_env.core import files
from kc_env.core.errors import OptionError, brief, printable
from kc_eval.comparing.seeds import differences
from kc_eval.results import RELEASE
from kc_training.recipes.recipe import Recipe, pinned
from kc_training.runs.console import on_stderr
from kc_training.runs.folder import RunFolder
from kc_training.runs.roster import Roster
from kc_training.runs.training import new_folder, path_text, with_flags
from kc_training.sweeps.cluster import Runner, on_ray
from kc_training.sweeps.halving import Candidate, candidates, halve
from kc_training.sweeps.plan import Plan
from kc_training.sweeps.reports import write_reports
from kc_training.sweeps.results import Sweep
from kc_training.sweeps.trial import Job, TrialFolder, scoring


class SweepFolder(RunFolder):
    @property
    def recipe(self) -> Path:
        return self.path / "sweep.toml"


def sweep(
    recipe: Recipe | files.PathLike | None = None,
    *,
    out: files.PathLike | None = None,
    minutes: float | None = None,
    steps: int | None = None,
    seeds: int | list[int] | None = None,
    overrides: Mapping[str, Any] | None = None,
    resume: bool = False,
    ray: str = "local",
    workers: int | None = None,
    threads: int = 1,
    gpus: float = 0,
    progress: bool = True,
) -> Sweep:
    """Train every setting of a sweep file with every seed on Ray, or `resume` the sweep in `out`.

    `minutes` or `steps` is each trial's budget, and `threads` and `gpus` are its
    resources. `overrides` changes the file, as in `{"sweep.ppo.clip": [0.1, 0.2]}`. A trial that
    fails ends only its own setting, and is tried again on resuming.
    """
    changes = with_flags(overrides, minutes=minutes, steps=steps, **{"sweep.seeds": seeds})
    if resume and out is None:
        raise OptionError("resuming needs the sweep's folder: give it as out")
    if recipe is None and not resume:
        raise OptionError("give a sweep file or the name of a recipe")
    folder = (
        SweepFolder(new_folder(recipe)) if out is None else SweepFolder.at(path_text("out", out))
    )
    if resume:
        plan = _plan_to_resume(folder, recipe, changes)
    else:
        folder.check_unused()
        plan = Plan.load(recipe or "", changes)
        plan = replace(plan, recipe=pinned(plan.recipe))
    settings = list(candidates(plan, folder.path))
    recipes = [next(iter(setting.trials.values())) for setting in settings]
    scorings = set(map(scoring, recipes))
    if plan.halve_at and len(scorings) > 1:
        raise OptionError(
            "halve_at needs settings that can be compared, and these differ in their rules or in "
            "their evaluation's opponent"
        )
    if not resume:
        _check_first_cut(plan, recipes)
    console = on_stderr(quiet=not progress)
    with ExitStack() as stack:
        # On demand, so that a finished sweep shows its results again without Ray.
        roster = cache(partial(Roster.load, recipes, folder.path, with_init=True))
        connect = cache(
            lambda: stack.enter_context(on_ray(roster().agents, ray, workers, threads, gpus))
        )

        @cache
        def runner() -> Runner:
            roster().save(folder.path)
            return connect()

        if not resume:
            connect()  # this can still refuse, so it comes before any file is written
        stack.enter_context(folder.held())
        if not resume:
            folder.check_unused()  # again, now that no other process can get in
            files.write_whole(folder.recipe, plan.to_toml())
        console.print(printable(f"The sweep is in {folder.path}; it can be resumed from there."))
        opponents = {opponent for opponent, _ in scorings}
        results = halve(settings, plan.rounds, partial(_train, plan, runner, console))
        # Shares from different opponents or rules cannot be compared.
        finished = [s.as_group() for s in results if s.status == "finished" and len(scorings) == 1]
        result = Sweep(
            release=RELEASE,
            path=folder.path,
            game=plan.recipe.game,
            opponent=opponents.pop() if len(opponents) == 1 else None,
            deals=plan.deals,
            settings=results,
            differences=differences(finished),
            sha256=recorded_digests(folder.path),
        )
        write_reports(result)
    return result


def _check_first_cut(plan: Plan, recipes: list[Recipe]) -> None:
    """PPO's settings have no effect during the solitaire's warm start.

    Under a budget in steps they then tie, and all go on. In minutes, chance would choose.
    """
    share = max(recipe.warm_start.share if recipe.minutes else 0 for recipe in recipes)
    varies_ppo = any(key.startswith("ppo") and key != "ppo.games" for key in plan.axes)
    if varies_ppo and plan.halve_at and plan.halve_at[0] <= share:
        raise OptionError(
            f"the cut at {plan.halve_at[0]:g} would compare PPO's settings before PPO has begun: "
            f"put halve_at above warm_start.share, which is {share:g}, or give steps"
        )


def _train(
    plan: Plan, runner: Callable[[], Runner], console: Console, round_: int, left: list[Candidate]
) -> dict[TrialFolder, str]:
    """Train the trials that have not yet finished this round, and give those that fail."""
    trials = {folder: recipe for setting in left for folder, recipe in setting.trials.items()}
    jobs = {
        folder: Job(recipe, round_, plan.rounds[round_], plan.deals)
        for folder, recipe in trials.items()
        if len(folder.scores()) <= round_
    }
    failures: dict[TrialFolder, str] = {}
    if jobs:
        console.print(f"To {plan.rounds[round_]:.0%} of the budget: {len(jobs)} to train")
        for done, (folder, failure) in enumerate(runner()(jobs), len(trials) - len(jobs) + 1):
            outcome = "failed" if failure else f"{folder.scores()[-1].share:.1%}"
            console.print(f"  {done}/{len(trials)}  {folder.path.name}: {outcome}")
            failures |= {folder: failure} if failure else {}
    return failures


def _plan_to_resume(
    folder: SweepFolder, recipe: Recipe | files.PathLike | None, changes: Mapping[str, Any]
) -> Plan:
    """The saved plan. The command that began a sweep may be given again."""
    if not folder.is_started():
        raise OptionError(f"there is no sweep to resume in {folder.path}")
    saved, asked = Plan.load(folder.recipe, {}), Plan.load(recipe or folder.recipe, changes)
    saved = replace(saved, recipe=pinned(saved.recipe, resuming=True))
    old, new = (plan.recipe.model_dump() | plan.table() for plan in (saved, asked))
    new["shipped"] = new["shipped"] or old["shipped"]
    for key in (*new, *old):
        if old.get(key) != new.get(key):
            raise OptionError(
                f"the sweep in {folder.path} has another value for {brief(key)}, and nothing can "
                "change on resuming: start a new sweep"
            )
    return saved
