"""A run in progress: its budget, snapshots, evaluations, logs and checkpoints."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.logger import Logger

from kc_agents.policy.network import Network
from kc_agents.policy.weights import save_network
from kc_env.core import files
from kc_env.core.errors import FormatError, OptionError
from kc_eval.reports.curves import EXPLOITABILITY
from kc_training.learner.lineups import Agents
from kc_training.learner.ppo import SelfPlayPPO
from kc_training.learner.steering import UnknownTotal
from kc_training.learner.warm_start import WarmStartedPPO
from kc_training.recipes.recipe import Recipe
from kc_training.runs import checkpoint
from kc_training.runs.console import nonessential
from kc_training.runs.folder import RunFolder
from kc_training.runs.judging import compare_with_best, evaluations, exploitability
from kc_training.runs.logs import CsvLog, TensorBoardLog, draw_curves

_ENDLESS = 2**62  # the step total that SB3 is given when the budget is in minutes
_MOST_IN_HEADLINE = 2  # opponents
_LONGEST_GAP = 0.2  # of the budget between evaluations, so that even a short run draws a curve


class Run(BaseCallback):
    """Does its work between rollouts, when the learner's state is complete and can be saved."""

    model: SelfPlayPPO
    folder: RunFolder

    def __init__(
        self, recipe: Recipe, agents: Agents, device: torch.device, start: Network | None
    ) -> None:
        super().__init__()
        self.recipe, self.agents = recipe, agents
        learner = WarmStartedPPO if recipe.warm_start.share else SelfPlayPPO
        self.model = learner(recipe, agents, device, self.progress, start)
        checkpoint.check_size(self.model)
        self.so_far = checkpoint.Progress()
        self.interrupted = False
        """Set this, from a signal handler say, to checkpoint and stop after the rollout."""
        self.headline = ""
        """The latest evaluation, in a few words."""
        self._report: Callable[[Run], None] = lambda _: None
        self._clock: float | None = None
        self._saved_at = 0.0

    def progress(self) -> float:
        return self._part_of_budget(self.model.num_timesteps, self.so_far.seconds)

    def _part_of_budget(self, steps: int, seconds: float) -> float:
        if self.recipe.minutes:
            return seconds / (60 * self.recipe.minutes)
        return steps / (self.recipe.steps or 1)

    def has_reached(self, part: float) -> bool:
        """Whether this part of the budget is spent, and the policy has learned in it."""
        return self.progress() >= part and not self.model.is_warming_up

    def open(self, folder: RunFolder) -> None:
        """Use a folder that the caller has locked, and restore its checkpoint if it has one."""
        self.folder, self._is_new = folder, not folder.checkpoint.exists()
        if not self._is_new:
            self.so_far = checkpoint.restore(folder.checkpoint, self.model)
        self._metrics = self._open_log("progress.csv", "time/total_timesteps")
        self._evaluations = self._open_log("evaluations.csv", "steps")
        files.write_whole(folder.recipe, self.recipe.to_toml())

    def _open_log(self, name: str, steps_column: str) -> CsvLog:
        # An older checkpoint does not say how far its logs came, since it was written after them.
        default: tuple[int, list[Any]] = (-1 if self._is_new else self.model.num_timesteps, [])
        return CsvLog(self.folder.path / name, steps_column, *self.so_far.logs.get(name, default))

    def learn(self, callbacks: list[BaseCallback], report: Callable[["Run"], None]) -> None:
        model, path = self.model, self.folder.path
        self._report, self._saved_at = report, self.so_far.seconds
        events = TensorBoardLog(path / "tensorboard", model.num_timesteps)
        model.set_logger(Logger(str(path), [self._metrics, events]))
        left = max(0, (self.recipe.steps or _ENDLESS) - model.num_timesteps)
        try:
            if self._is_new:
                self._evaluate(may_be_best=self.recipe.init is not None)
            model.learn(left, [self, *callbacks], reset_num_timesteps=False)
            self._tick()
            self._check_finite()
            if self.so_far.evaluated_at < model.num_timesteps and not self.interrupted:
                self._evaluate()
            model.logger.dump(model.num_timesteps)
            self._save()
            self._draw()
            report(self)
        except torch.linalg.LinAlgError:  # type: ignore[attr-defined]
            self._check_finite()  # the optimiser's eigh may be the first to meet a NaN
            raise
        finally:
            model.logger.close()

    def _on_training_start(self) -> None:
        self.locals["run"] = self  # for the other callbacks, which share this dict
        if self.recipe.minutes:
            self._set_total(UnknownTotal())

    def _set_total(self, steps: Any) -> None:
        self.locals["total_timesteps"] = self.model._total_timesteps = steps

    def _on_step(self) -> bool:
        return True

    def _on_rollout_start(self) -> None:
        model, so_far, recipe = self.model, self.so_far, self.recipe
        self._tick()
        self._check_finite()
        self._report(self)
        if self.interrupted or self.has_reached(1):
            model.stopping = True
            return
        steps, spent = model.num_timesteps, self.progress()
        if recipe.minutes:
            self._set_total(round(steps / spent) if spent else _ENDLESS)
        if model.snapshots and steps // recipe.snapshots.every > so_far.snapshots_taken:
            oldest = model.snapshots[so_far.snapshots_taken % len(model.snapshots)]
            oldest.actor.adopt(model.policy.actor.export())
            so_far.snapshots_taken += 1
        due = steps // recipe.evaluation.every > so_far.evaluated_at // recipe.evaluation.every
        gap = spent - self._part_of_budget(so_far.evaluated_at, so_far.evaluated_seconds)
        if evaluates := due or gap >= _LONGEST_GAP:
            self._evaluate()
        if evaluates or so_far.seconds - self._saved_at >= recipe.checkpoint_seconds:
            self._save()
        if due:
            self._draw()

    def _tick(self) -> None:
        """Count the time since the last tick. The first rollout is free, since it may compile."""
        now = time.monotonic()
        if self._clock is not None:
            self.so_far.seconds += now - self._clock
        if self.n_calls:
            self._clock = now

    def _check_finite(self) -> None:
        """Stop before non-finite weights can replace the last checkpoint."""
        if not all(weights.isfinite().all() for weights in self.model.policy.parameters()):
            raise OptionError(
                f"training diverged by step {self.model.num_timesteps:,}: "
                "start a new run with a lower learning_rate"
            ) from None

    def _evaluate(self, may_be_best: bool = True) -> None:
        network, steps = self.model.policy.actor.export(), self.model.num_timesteps
        results = list(evaluations(self.recipe, self.agents, network, steps, self.folder.best))
        exploited = exploitability(self.recipe, network)
        if may_be_best:
            best = self.so_far.best_score, self.so_far.best_at
            is_best, best_score = compare_with_best(self.recipe, results, exploited, *best)
            if is_best:
                self._save_best()
                self.so_far.best_score, self.so_far.best_at = best_score, steps
        when = {"steps": steps, "minutes": self.so_far.seconds / 60}
        shares: dict[str, str] = {}  # each opponent's first
        for name, result in results:
            label = name + f" in matches to {result.match}" * bool(result.match)
            players = result.rules.seats
            figures = {key: getattr(result, key) for key in ("share", "low", "high", "games")}
            self._evaluations.add(when | {"opponent": label, "players": players} | figures)
            self.model.logger.record(f"eval/{label}/{players}", result.share)
            outcome = f"against {label}" if players > 1 else "won"
            shares.setdefault(name, f"{result.share:.1%} {outcome}")
        headline = list(shares.values())[:_MOST_IN_HEADLINE]
        if exploited is not None:
            figures = dict.fromkeys(("share", "low", "high"), exploited) | {"games": 0}
            self._evaluations.add(when | {"opponent": EXPLOITABILITY, "players": 2} | figures)
            self.model.logger.record(f"eval/{EXPLOITABILITY}", exploited)
            headline.append(f"exploitability {exploited:.2%}")
        if not may_be_best:
            headline.append("with random weights, which never become the best")
        self.headline = ", ".join(headline)
        self.so_far.evaluated_at, self.so_far.evaluated_seconds = steps, self.so_far.seconds

    def _draw(self) -> None:
        if self._evaluations.path.exists():
            with nonessential(picture := self.folder.path / "curves.png"):
                draw_curves(picture, self._evaluations.path)

    def _save(self) -> None:
        logs = self._metrics, self._evaluations
        self.so_far.logs = {log.path.name: (log.saved_to, log.unsaved) for log in logs}
        checkpoint.save(self.folder.checkpoint, self.model, self.so_far)
        self._save_weights(self.folder.latest)
        for log in logs:
            log.save(self.model.num_timesteps)
        self._saved_at = self.so_far.seconds

    def _save_best(self) -> None:
        try:
            self._save_weights(self.folder.best)
        except FormatError:
            if self.model.num_timesteps:
                self._save()  # so that the run resumes with this evaluation, and loses nothing
            raise

    def _save_weights(self, path: Path) -> None:
        network, steps = self.model.policy.actor.export(), self.model.num_timesteps
        save_network(path, network, steps=steps, recipe=self.recipe.model_dump(exclude_none=True))
