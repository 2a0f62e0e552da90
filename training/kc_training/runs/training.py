"""`train`: from a recipe to a run folder."""

import os
import signal
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from types import FrameType
from typing import Any

import torch
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn
from stable_baselines3.common.callbacks import BaseCallback, ConvertCallback

from kc_agents.policy.agent import PolicyAgent
from kc_env.catalog import SOLITAIRE, spec
from kc_env.core import files
from kc_env.core.errors import OptionError, brief, printable
from kc_training.learner.hardware import choose_device, tuned_for
from kc_training.learner.lineups import Agents, load_agents
from kc_training.recipes.recipe import Recipe
from kc_training.runs.folder import RunFolder, writing
from kc_training.runs.resuming import recipe_to_resume
from kc_training.runs.run import Run
from kc_training.runs.starting import fitted_to, starting_agent

_ECHO_SECONDS = 1  # `timeout` and other wrappers deliver one signal twice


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

    The default recipe is `quick`, or `solitaire` for that `game`.
    `minutes` or `steps` is the budget of the whole run, and may be raised on resuming. `init`
    names weights to start from, and `overrides` changes any other value, as in
    `{"ppo.games": 256}`. Ctrl-C or SIGTERM makes it checkpoint and return.
    """
    init = None if init is None else path_text("init", init)
    flags = {"minutes": minutes, "steps": steps, "seed": seed, "init": init}
    changes = {**(overrides or {}), **{k: value for k, value in flags.items() if value is not None}}
    callbacks, where = _listed(callback), choose_device(device)
    folder = None if out is None else RunFolder.at(path_text("out", out))
    default = "solitaire" if game is not None and spec(game) is SOLITAIRE else "quick"
    if resume:
        if folder is None:
            raise OptionError("resuming needs the run's folder: give it as out")
        chosen = recipe_to_resume(folder, recipe, changes)
    else:
        if folder:
            folder.check_unused()
        recipe = default if recipe is None else recipe
        cuda = where.type == "cuda"
        chosen = recipe if isinstance(recipe, Recipe) else Recipe.load(recipe, cuda=cuda)
        chosen = chosen.override(changes)
    if game not in (None, chosen.game):
        raise OptionError(f"the recipe is for the {chosen.game} game, not the {game} game")
    folder_for = partial(_claim_new_folder, recipe)
    agents = load_agents(chosen)
    if chosen.init and not (folder and folder.checkpoint.exists()):
        agents |= {chosen.init: starting_agent(chosen.init, chosen.game)}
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

    console = Console(stderr=True, quiet=not progress, markup=False, highlight=False, emoji=False)
    with tuned_for(device, threads):
        run = Run(
            recipe, agents, device, start
        )  # the last that can refuse a new run, before any file
        folder = place if isinstance(place, RunFolder) else place()
        with folder.held(), _signals_interrupt(run):
            if not resume:
                folder.check_unused()  # again, now that no other process can get in
            run.open(folder)
            console.print(printable(_opening(run)), soft_wrap=True)
            with _progress_bar(console) as report:
                run.learn(callbacks, report)
    if run.is_still_init and not run.interrupted:
        notice = "The run ended within ppo.critic_warmup, so its weights are still those of init."
        console.print(notice, soft_wrap=True)
    return Training(folder.path, run.model.num_timesteps, run.so_far.seconds / 60, run.interrupted)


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


@contextmanager
def _signals_interrupt(run: Run) -> Iterator[None]:
    """The first Ctrl-C or SIGTERM asks the run to stop; a later one acts as it usually would."""
    on_main_thread = threading.current_thread() is threading.main_thread()
    usual = {s: signal.getsignal(s) for s in (signal.SIGINT, signal.SIGTERM) if on_main_thread}
    first: float | None = None

    def put_back() -> None:
        for number, handler in usual.items():
            signal.signal(number, handler)

    def interrupt(number: int, _: FrameType | None) -> None:
        nonlocal first
        run.interrupted = True
        if first is None:
            first = time.monotonic()
        elif time.monotonic() - first >= _ECHO_SECONDS:
            put_back()
            signal.raise_signal(number)

    for number in usual:
        signal.signal(number, interrupt)
    try:
        yield
    finally:
        put_back()


@contextmanager
def _progress_bar(console: Console) -> Iterator[Callable[[Run], None]]:
    """A bar on a terminal, and a line for each evaluation anywhere else."""
    text = TextColumn("{task.description}", markup=False)
    columns = BarColumn(), TaskProgressColumn(), TimeRemainingColumn(), text
    with Progress(
        *columns, console=console, disable=console.quiet or not console.is_terminal
    ) as bar:
        task, told = bar.add_task("starting", total=1), None
        start: tuple[int, float] | None = None

        def report(run: Run) -> None:
            nonlocal told, start
            steps, seconds = run.model.num_timesteps, run.so_far.seconds
            if start is None or seconds == start[1]:  # the first rollout is not on the clock
                start = steps, seconds
            timed = seconds - start[1]
            parts = [
                f"{steps:,} steps",
                f"{(steps - start[0]) / timed:,.0f}/s" if timed > 3 else "",
            ]
            status = ", ".join(filter(None, [*parts, printable(run.headline)]))
            bar.update(task, completed=min(1, run.progress()), description=status)
            if bar.disable and run.headline and told != run.so_far.evaluated_at:
                told = run.so_far.evaluated_at
                console.print(f"{min(1, run.progress()):4.0%}  {status}", soft_wrap=True)

        yield report
