"""`train`: from a recipe to a run folder."""

import os
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import torch
from stable_baselines3.common.callbacks import BaseCallback, ConvertCallback

from kc_agents.loading.names import NETWORKS
from kc_agents.policy.agent import PolicyAgent
from kc_env.catalog import SOLITAIRE, spec
from kc_env.core import files
from kc_env.core.errors import OptionError, brief, printable
from kc_training.learner.hardware import choose_device, tuned_for
from kc_training.learner.lineups import Agents, load_agents
from kc_training.recipes.recipe import Recipe, pinned
from kc_training.runs.checkpoint import take_learning
from kc_training.runs.console import on_stderr, progress_bar
from kc_training.runs.folder import RunFolder, writing
from kc_training.runs.resuming import recipe_to_resume
from kc_training.runs.run import Run
from kc_training.runs.signals import signals_interrupt
from kc_training.runs.starting import checkpoint_of, fitted_to, refining, starting_agents


@dataclass(frozen=True)
class Training:
    """A run as `train` left it. It stands for its folder, so `kc_agents.load` takes it."""

    path: Path
    steps: int
    minutes: float
    interrupted: bool

    def __fspath__(self) -> str:
        return str(self.path)


def train(
    recipe: Recipe | files.PathLike | None = None,
    *,
    game: str | None = None,
    out: files.PathLike | None = None,
    minutes: float | None = None,
    steps: int | None = None,
    seed: int | None = None,
    init: files.PathLike | None = None,
    overrides: Mapping[str, Any] | None = None,
    resume: bool = False,
    device: str = "auto",
    threads: int | None = None,
    callback: BaseCallback | Sequence[BaseCallback] = (),
    progress: bool = True,
) -> Training:
    """Train by a recipe into a new folder, or `resume` the run in `out`.

    The default recipe is `quick`, or `refine` with `init`, or `solitaire` for that `game`.
    `minutes` or `steps` is the budget of the whole run, and may be raised on resuming. `init`
    names weights to start from, and `overrides` changes any other value, as in
    `{"ppo.games": 256}`. Ctrl-C or SIGTERM makes it checkpoint and return.
    """
    init = None if init is None else path_text("init", init)
    flags = {"minutes": minutes, "steps": steps, "seed": seed, "init": init}
    changes = {**(overrides or {}), **{k: value for k, value in flags.items() if value is not None}}
    callbacks, (where, why_no_gpu) = _listed(callback), choose_device(device)
    folder = None if out is None else RunFolder.at(path_text("out", out))
    if resume:
        if folder is None:
            raise OptionError("resuming needs the run's folder: give it as out")
        chosen = recipe_to_resume(folder, recipe, changes)
    else:
        if folder:
            folder.check_unused()
        if recipe is None:
            recipe, own_games = _default_recipe(game, changes)
            changes = own_games | changes
        cuda = where.type == "cuda"
        chosen = recipe if isinstance(recipe, Recipe) else Recipe.load(recipe, cuda=cuda)
        chosen = pinned(chosen.override(changes))
    if game not in (None, chosen.game):
        raise OptionError(f"the recipe is for the {chosen.game} game, not the {game} game")
    folder_for = partial(_claim_new_folder, recipe)
    agents = load_agents(chosen)
    if not (folder and folder.checkpoint.exists()):
        agents |= starting_agents(chosen)
    if why_no_gpu:
        on_stderr(quiet=not progress).print(
            printable(f"Using the CPU: {why_no_gpu}"), soft_wrap=True
        )
    return run_recipe(
        chosen, agents, folder or folder_for, resume, where, threads, callbacks, progress
    )


def run_recipe(
    recipe: Recipe,
    agents: Agents,
    place: RunFolder | Callable[[], RunFolder],
    resume: bool,
    device: torch.device,
    threads: int | None,
    callbacks: list[BaseCallback],
    progress: bool,
) -> Training:
    """`train` for checked arguments. `place` is the folder, or what claims a new one."""
    start = None
    if recipe.init and not (isinstance(place, RunFolder) and place.checkpoint.exists()):
        agent = agents[recipe.init]
        assert isinstance(agent, PolicyAgent)
        start, recipe = agent.network, fitted_to(recipe, agent.network)

    console = on_stderr(quiet=not progress)
    with tuned_for(device, threads):
        # The last that can refuse a new run, so it comes before any file.
        run = Run(recipe, agents, device, start)
        if start and (earlier := checkpoint_of(recipe.init or "")):
            take_learning(earlier, run.model)
        folder = place if isinstance(place, RunFolder) else place()
        with folder.held(), signals_interrupt(run):
            if not resume:
                folder.check_unused()  # again, now that no other process can get in
            run.open(folder)
            console.print(printable(_opening(run)), soft_wrap=True)
            with progress_bar(console) as report:
                run.learn(callbacks, report)
    if run.is_still_init and not run.interrupted:
        notice = "The run ended within ppo.critic_warmup, so its weights are still those of init."
        console.print(notice, soft_wrap=True)
    return Training(folder.path, run.model.num_timesteps, run.so_far.seconds / 60, run.interrupted)


def _default_recipe(game: str | None, changes: Mapping[str, Any]) -> tuple[str, dict[str, Any]]:
    """A recipe's name, and what the starting weights change in it."""
    init = changes.get("init")
    if init == "ppo" and changes.get("shipped") in NETWORKS["cross"]:
        init = changes["shipped"]
    if game is not None and spec(game) is SOLITAIRE:
        return "solitaire", {"warm_start.share": 0} if init else {}
    return ("refine", refining(init)) if isinstance(init, str) else ("quick", {})


def path_text(name: str, value: files.PathLike) -> str:
    """An argument that a recipe has to hold as text. An empty one is often an unset variable."""
    if not isinstance(value, str | os.PathLike) or not os.fspath(value):
        raise OptionError(f"{name} must be a name or a path, not {brief(value)}")
    return os.fspath(value)


def _listed(callback: Any) -> list[BaseCallback]:
    """SB3 also takes None, and a function of the locals and globals."""
    given = callback if isinstance(callback, Sequence) else [callback]
    for each in given:
        if not (each is None or isinstance(each, BaseCallback) or callable(each)):
            raise OptionError(f"a callback must be a BaseCallback or a function, not {brief(each)}")
    return [each if isinstance(each, BaseCallback) else ConvertCallback(each) for each in given]


def _opening(run: Run) -> str:
    path, steps, device = run.folder.path, run.model.num_timesteps, run.model.device
    if run.progress() >= 1:
        return f"The run in {path} has spent its budget: give more steps or minutes to go on."
    return f"Training on {device} in {path}" + f", from step {steps:,}" * bool(steps)


def new_folder(recipe: Recipe | files.PathLike | None) -> Path:
    name = "run" if isinstance(recipe, Recipe) else Path(recipe or "quick").stem
    stem = f"{name}-{time.strftime('%Y%m%d-%H%M%S')}"
    folder, number = Path("runs", stem), 1
    while os.path.lexists(folder):
        number += 1
        folder = Path("runs", f"{stem}-{number}")
    return folder


def _claim_new_folder(recipe: Recipe | files.PathLike | None) -> RunFolder:
    """Runs that start in the same second each get their own."""
    while True:
        path = new_folder(recipe)
        with writing(path):
            path.parent.mkdir(exist_ok=True)
            with suppress(FileExistsError):
                path.mkdir()
                return RunFolder(path)
