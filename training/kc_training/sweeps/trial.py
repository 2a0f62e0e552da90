"""One setting with one seed: its folder on the driver, and its training on a worker.

The driver's folder is the only record. A worker trains a copy, and sends back what changed.
"""

import json
import time
from contextlib import nullcontext
from dataclasses import asdict, dataclass
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory
from typing import TypeAlias

from stable_baselines3.common.callbacks import BaseCallback

import kc_agents
import kc_eval
from kc_env.core import files
from kc_env.core.agent import BatchAgent
from kc_env.core.errors import FormatError
from kc_training.learner.hardware import choose_device
from kc_training.learner.lineups import Contest
from kc_training.recipes.recipe import BEST, Recipe
from kc_training.runs.console import nonessential
from kc_training.runs.folder import RunFolder
from kc_training.runs.judging import main_contests, options_of
from kc_training.runs.roster import Roster
from kc_training.runs.training import Setup, run_recipe

FORMAT, VERSION = "kings-corner-trial", 1
_SCORES = "trial.json"
_SEED = 2**63 + 0x7377656570  # far from the deals that choose a run's best weights

Files: TypeAlias = dict[str, bytes]
"""The contents of a trial's files, by their paths in its folder."""


@dataclass(frozen=True)
class Score:
    """A trial's result at the end of a round."""

    share: float
    steps: int
    minutes: float
    latest_share: float
    """That of its latest weights, which are the ones that would train on. Cuts go by this."""


class TrialFolder(RunFolder):
    """A run folder that also holds a score for each round that it has finished."""

    def scores(self) -> list[Score]:
        path = self.path / _SCORES
        if not path.exists():
            return []
        document = files.parse_json(files.read_text(path), str(path))
        files.check_format(document, str(path), FORMAT, VERSION)
        try:
            return [
                Score(
                    float(row["share"]),
                    int(row["steps"]),
                    float(row["minutes"]),
                    float(row.get("latest_share", row["share"])),
                )
                for row in document["scores"]
            ]
        except (KeyError, TypeError, ValueError, OverflowError):
            raise FormatError(f"{path} is damaged: remove its folder to train it again") from None

    def add_score(self, score: Score) -> None:
        scores = [asdict(each) for each in (*self.scores(), score)]
        document = {"format": FORMAT, "version": VERSION, "scores": scores}
        files.write_whole(self.path / _SCORES, json.dumps(document, indent=2) + "\n")

    def read(self) -> Files:
        """The files that training goes on from."""
        logs = (self.path / name for name in ("progress.csv", "evaluations.csv", _SCORES))
        wanted = (self.recipe, self.checkpoint, self.best, *logs)
        return {path.name: path.read_bytes() for path in wanted if path.exists()}

    def write(self, contents: Files) -> None:
        """After a crash part-way, no log is ahead of the checkpoint, and no score is either."""
        logs = [name for name in contents if name.endswith((".csv", ".png")) or "tfevents" in name]
        last = {self.checkpoint.name: 1, self.latest.name: 2, **dict.fromkeys(logs, 3), _SCORES: 4}
        for name in sorted(contents, key=lambda name: last.get(name, 0)):
            with nonessential(self.path / name) if name in logs else nullcontext():
                files.write_whole(self.path / name, contents[name])


@dataclass(frozen=True)
class Job:
    """One round of one trial."""

    recipe: Recipe
    round: int
    until: float
    deals: int


def scoring(recipe: Recipe) -> tuple[str | None, tuple[Contest, ...]]:
    """The opponent that a trial is scored against, and the kinds of game."""
    fixed = [name for name in recipe.evaluation.opponents if name != BEST] or ["heuristic"]
    return fixed[-1] if recipe.game == "cross" else None, tuple(main_contests(recipe))


def train_to_checkpoint(
    job: Job, start: Files, agents: dict[str, BatchAgent], threads: int, device: str
) -> tuple[Files, bool]:
    """Train on from these files. Give the new ones, and whether the round is finished."""
    with TemporaryDirectory() as scratch:
        folder = TrialFolder(Path(scratch, "run"))
        # A run's own recipe wins, since it holds the shape of the weights that it started from.
        folder.write({folder.recipe.name: job.recipe.to_toml().encode(), **start})
        recipe, pause = Recipe.load(folder.recipe), _Pause(job.until, job.recipe.checkpoint_seconds)
        setup = Setup(recipe, Roster(agents), folder, True, choose_device(device).device)
        training = run_recipe(setup, threads, [pause], progress=False)
        if not training.interrupted:
            share = latest = _share(job, folder.path, agents)
            if folder.best.exists() and folder.best.read_bytes() != folder.latest.read_bytes():
                latest = _share(job, folder.latest, agents)
            folder.add_score(Score(share, training.steps, training.minutes, latest))
        paths = [path for path in folder.path.rglob("[!.]*") if path.is_file()]
        contents = {path.relative_to(folder.path).as_posix(): path.read_bytes() for path in paths}
        return contents, not training.interrupted


def _share(job: Job, weights: Path, agents: dict[str, BatchAgent]) -> float:
    """The share of these weights, or of this run's best, averaged over its table sizes.

    Settings play the same deals, so that they compare precisely. Each seed has its own deals, so
    the spread across seeds includes their noise. So has each round, so luck never counts twice.
    """
    recipe = job.recipe
    name, contests = scoring(recipe)
    agent, opponent = kc_agents.load(weights, recipe.game), name and agents.get(name, name)
    seed = (_SEED + (job.round << 56) + (recipe.seed << 24)) % 2**64
    return fmean(
        kc_eval.evaluate(agent, opponent, deals=job.deals, seed=seed, **options_of(contest)).share
        for contest in contests
    )


class _Pause(BaseCallback):
    """Ends training at the end of the round, and interrupts it when a checkpoint is due."""

    def __init__(self, until: float, seconds: float) -> None:
        super().__init__()
        self.until, self.due = until, time.monotonic() + seconds

    def _on_training_start(self) -> None:
        model = self.locals["run"].model
        model.longest_warmup = min(model.longest_warmup, self.until / 2)

    def _on_rollout_start(self) -> None:
        run = self.locals["run"]
        if run.has_reached(self.until):
            run.model.stopping = True

    def _on_rollout_end(self) -> None:
        # The first rollout after a start is not timed, so a budget in minutes needs a second one.
        run = self.locals["run"]
        if self.n_calls > run.recipe.ppo.rollout and time.monotonic() >= self.due:
            run.interrupted = run.interrupted or not run.has_reached(self.until)

    def _on_step(self) -> bool:
        return True
