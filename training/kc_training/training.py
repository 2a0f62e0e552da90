"""`train`: from a recipe to a run folder."""

import signal
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn
from stable_baselines3.common.callbacks import BaseCallback

from kc_agents.loading import weights_file
from kc_agents.network import Network
from kc_agents.policy import PolicyAgent
from kc_agents.weights import load_network
from kc_env import files
from kc_env.catalog import SOLITAIRE, spec
from kc_env.errors import OptionError
from kc_training.carried import carried
from kc_training.folder import RunFolder
from kc_training.hardware import choose_device, tuned_for
from kc_training.recipe import Recipe
from kc_training.run import Run

_BUDGET = {"steps", "minutes"}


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
    flags = {"minutes": minutes, "steps": steps, "seed": seed, "init": init and str(init)}
    changes = {**(overrides or {}), **{k: value for k, value in flags.items() if value is not None}}
    if resume and out is None:
        raise OptionError("resuming needs the run's folder: give it as out")
    if game is not None and spec(game) is SOLITAIRE and recipe is None and not resume:
        recipe = "solitaire"
    folder = RunFolder(Path(out).expanduser() if out is not None else new_folder(recipe))
    where = choose_device(device)
    if resume:
        chosen = _recipe_to_resume(folder, recipe, changes)
    else:
        folder.check_unused()
        chosen = _load(recipe or "quick", where.type == "cuda").override(changes)
    if game not in (None, chosen.game):
        raise OptionError(f"the recipe is for the {chosen.game} game, not the {game} game")
    start = None
    if chosen.init and not (resume and folder.checkpoint.exists()):
        start = starting_weights(chosen.init, chosen.game)
        chosen = chosen.override({"network": asdict(start.shape)})

    with tuned_for(where, threads):
        run = Run(chosen, folder, where, start)  # the last that can refuse, before any file
        with folder.held(), _signals_interrupt(run), _progress_bar(progress) as report:
            if not resume:
                folder.check_unused()  # again, now that no other process can get in
            files.write_whole(folder.recipe, chosen.to_toml())
            run.learn([callback] if isinstance(callback, BaseCallback) else list(callback), report)
    return Training(folder.path, run.model.num_timesteps, run.tally.seconds / 60, run.interrupted)


def _load(recipe: Recipe | files.PathLike, cuda: bool) -> Recipe:
    return recipe if isinstance(recipe, Recipe) else Recipe.load(recipe, cuda=cuda)


def new_folder(recipe: Recipe | files.PathLike | None) -> Path:
    name = "run" if isinstance(recipe, Recipe) else Path(recipe or "quick").stem
    stem = f"{name}-{time.strftime('%Y%m%d-%H%M%S')}"
    folder, number = Path("runs", stem), 1
    while folder.exists():
        number += 1
        folder = Path("runs", f"{stem}-{number}")
    return folder


def _recipe_to_resume(
    folder: RunFolder, recipe: Recipe | files.PathLike | None, changes: Mapping[str, Any]
) -> Recipe:
    """The saved recipe with any new budget. The command that began a run may be given again."""
    if not folder.recipe.is_file():
        raise OptionError(f"there is no run to resume in {folder.path}")
    saved = Recipe.load(folder.recipe)
    fixed = saved.model_dump(exclude=_BUDGET | ({"network"} if saved.init else set()))

    def differences(cuda: bool) -> list[str]:
        asked = _load(recipe or saved, cuda).override(changes).model_dump()
        return [key for key, value in fixed.items() if value != asked[key]]

    # The run may have begun on either kind of device.
    if keys := min(differences(False), differences(True), key=len):
        raise OptionError(
            f"the run in {folder.path} has another value for {keys[0]}, and only the budget can "
            "change on resuming: start a new run with this one as its init"
        )
    return saved.override({key: changes[key] for key in _BUDGET & set(changes)})


def starting_weights(init: str, game: str) -> Network:
    if isinstance(agent := carried(init), PolicyAgent):
        return agent.network
    if (file := weights_file(init, game)) is None:
        raise OptionError(f"init must be ppo, a run folder or a weights file, and {init} is none")
    return load_network(file, game)


@contextmanager
def _signals_interrupt(run: Run) -> Iterator[None]:
    """The first Ctrl-C or SIGTERM asks the run to stop; a second acts as it usually would."""
    on_main_thread = threading.current_thread() is threading.main_thread()
    usual = {s: signal.getsignal(s) for s in (signal.SIGINT, signal.SIGTERM) if on_main_thread}

    def put_back() -> None:
        for number, handler in usual.items():
            signal.signal(number, handler)

    def interrupt(*_: object) -> None:
        run.interrupted = True
        put_back()

    for number in usual:
        signal.signal(number, interrupt)
    try:
        yield
    finally:
        put_back()


@contextmanager
def _progress_bar(shown: bool) -> Iterator[Callable[[Run], None]]:
    """A bar on a terminal, and a line for each evaluation anywhere else."""
    console = Console(stderr=True, quiet=not shown, markup=False, highlight=False, emoji=False)
    text = TextColumn("{task.description}", markup=False)
    columns = BarColumn(), TaskProgressColumn(), TimeRemainingColumn(), text
    with Progress(*columns, console=console, disable=not (shown and console.is_terminal)) as bar:
        task, told = bar.add_task("starting", total=1), None

        def report(run: Run) -> None:
            nonlocal told
            steps, seconds = run.model.num_timesteps, run.tally.seconds
            parts = [f"{steps:,} steps", f"{steps / seconds:,.0f}/s" if seconds > 3 else ""]
            status = ", ".join(filter(None, [*parts, run.headline]))
            bar.update(task, completed=min(1, run.progress()), description=status)
            if bar.disable and run.headline and told != run.tally.evaluated_at:
                told = run.tally.evaluated_at
                console.print(f"{min(1, run.progress()):4.0%}  {status}")

        yield report
