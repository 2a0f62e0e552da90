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
from kc_agents.policy.network import Network
from kc_agents.policy.sizes import FULL_SIZE_ONLY, Size
from kc_env.catalog import SOLITAIRE, spec
from kc_env.core import files
from kc_env.core.errors import OptionError, brief, printable
from kc_training.learner.hardware import choose_device, tuned_for
from kc_training.recipes.recipe import Recipe, features_for, pinned, sizes_of
from kc_training.runs.checkpoint import take_learning
from kc_training.runs.console import on_stderr, progress_bar
from kc_training.runs.folder import RunFolder, writing
from kc_training.runs.resuming import recipe_to_resume
from kc_training.runs.roster import Roster
from kc_training.runs.run import Run
from kc_training.runs.signals import signals_interrupt
from kc_training.runs.starting import CheckpointAgent, fitted_to, games_trained_on

_NOT_BEATEN = (
    "No trained weights beat those that the run began with, so {folder.path} still plays as they "
    "do. The trained ones are in {folder.latest}"
)


@dataclass(frozen=True)
class Training:
    """The result of `train`. It can be used as its folder's path, so `kc_agents.load` takes it."""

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
    **rules: Any,
) -> Training:
    """Train by a recipe into a new folder, or `resume` the run in `out`.

    The default recipe is `starter`, or `refine` with `init`, `small` for a smaller game, or
    `solitaire` for that `game`. `minutes` or `steps` is the budget of the whole run, and may be
    raised on resuming. `init` names weights to start from. `rules`, such as `size="small"`, replace
    the recipe's, and `overrides` changes any other value, as in `{"ppo.games": 256}`. Ctrl-C or
    SIGTERM makes it checkpoint and return.
    """
    init = None if init is None else path_text("init", init)
    changes = with_flags(overrides, minutes=minutes, steps=steps, seed=seed, init=init)
    keys = {name if name == "match" else f"rules.{name}": value for name, value in rules.items()}
    changes = with_flags(changes, **keys)
    callbacks = _listed(callback)
    setup = prepare(recipe, game, out, changes, resume, device, progress)
    return run_recipe(setup, threads, callbacks, progress)


def with_flags(overrides: Mapping[str, Any] | None, **flags: Any) -> dict[str, Any]:
    given = {key: value for key, value in flags.items() if value is not None}
    return {**(overrides or {}), **given}


@dataclass(frozen=True)
class Setup:
    """A run that has been checked, and has written nothing yet."""

    recipe: Recipe
    roster: Roster
    folder: RunFolder | Callable[[], RunFolder]
    """The run's folder, or a function that claims a new one."""
    resume: bool
    device: torch.device


def prepare(
    recipe: Recipe | files.PathLike | None,
    game: str | None,
    out: files.PathLike | None,
    changes: Mapping[str, Any],
    resume: bool,
    device: str,
    progress: bool,
) -> Setup:
    where, why_no_gpu = choose_device(device)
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
            changes = {**own_games, **changes}
        cuda = where.type == "cuda"
        chosen = recipe if isinstance(recipe, Recipe) else Recipe.load(recipe, cuda=cuda)
        chosen = pinned(chosen.override(changes))
    if game not in (None, chosen.game):
        raise OptionError(f"the recipe is for the {chosen.game} game, not the {game} game")
    is_under_way = folder is not None and folder.checkpoint.exists()
    roster = Roster.load([chosen], folder.path if folder else None, with_init=not is_under_way)
    if why_no_gpu:
        on_stderr(quiet=not progress).print(printable(f"Using the CPU: {why_no_gpu}"))
    return Setup(chosen, roster, folder or partial(_claim_new_folder, recipe), resume, where)


def run_recipe(
    setup: Setup, threads: int | None, callbacks: list[BaseCallback], progress: bool
) -> Training:
    recipe, agents, place, start = setup.recipe, setup.roster.agents, setup.folder, None
    if recipe.init and not (isinstance(place, RunFolder) and place.checkpoint.exists()):
        agent = agents[recipe.init]
        assert isinstance(agent, PolicyAgent)
        start, recipe = agent, fitted_to(recipe, agent.network)

    console = on_stderr(quiet=not progress)
    with tuned_for(setup.device, threads):
        # This can still refuse a new run, so it comes before any file is written.
        run = Run(recipe, agents, setup.device, start.network if start else None)
        if isinstance(start, CheckpointAgent) and _is_same_kind(start.network, recipe):
            take_learning(start.name, start.arrays, run.model)
        folder = place if isinstance(place, RunFolder) else place()
        with folder.held(), signals_interrupt(run):
            if not setup.resume:
                folder.check_unused()  # again, now that no other process can get in
            run.open(folder)
            setup.roster.save(folder.path)
            console.print(printable(_opening(run)))
            with progress_bar(console) as report:
                run.learn(callbacks, report)
            if folder.best_is_start() and not run.interrupted:
                console.print(printable(_NOT_BEATEN.format(folder=folder)))
    return Training(folder.path, run.model.num_timesteps, run.so_far.seconds / 60, run.interrupted)


def _is_same_kind(start: Network, recipe: Recipe) -> bool:
    """A network that grows, or gains the features for matches, needs a new critic and optimiser."""
    return (start.shape, start.encoding) == (recipe.network.shape, features_for(recipe).name)


def _default_recipe(game: str | None, changes: Mapping[str, Any]) -> tuple[str, dict[str, Any]]:
    """A recipe's name, and the changes to it that come before the user's."""
    init = changes.get("init")
    if init == "ppo" and changes.get("shipped") in NETWORKS["cross"]:
        init = changes["shipped"]
    if game is not None and spec(game) is SOLITAIRE:
        return "solitaire", {"warm_start.share": 0} if init else {}
    rules = {key: value for key, value in changes.items() if key.partition(".")[0] == "rules"}
    named = {key.split(".")[1] for key in rules.keys() - {"rules"}}
    if isinstance(rules.get("rules"), dict):
        named.update(rules["rules"])
    is_resized = bool(named & {"size", *Size._fields})
    if isinstance(init, str):
        # The table sizes that the weights were trained on may not fit into another deck.
        return "refine", {} if is_resized else games_trained_on(init)
    if is_resized and sizes_of(Recipe(steps=1).override(rules)) != FULL_SIZE_ONLY:
        return "small", {"rules": {}}
    return "starter", {}


def path_text(name: str, value: files.PathLike) -> str:
    """A path argument as text, for a recipe. An empty one is often an unset variable."""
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
    if run.has_reached(1):
        return f"The run in {path} has spent its budget: give more steps or minutes to go on."
    return f"Training on {device} in {path}" + f", from step {steps:,}" * bool(steps)


def new_folder(recipe: Recipe | files.PathLike | None) -> Path:
    name = "run" if isinstance(recipe, Recipe) else Path(recipe or "starter").stem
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
