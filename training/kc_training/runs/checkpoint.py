"""Checkpoints: one file with everything that a learner needs to resume exactly.

The file is safetensors, like the weights, so opening it runs no code.
"""

from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import torch

from kc_agents.policy.weights import MAX_BYTES, read_tensors, write_tensors
from kc_env.core.errors import FormatError, OptionError, brief
from kc_env.kernels.jit import Array
from kc_training.learner.ppo import SelfPlayPPO
from kc_training.runs.migrations import Arrays, migrate

FORMAT, VERSION = "kings-corner-checkpoint", 2
_HEADER_BYTES = 2**20  # ample for the names, the progress and the generator


@dataclass
class Progress:
    """How far a run has come, beyond what the learner itself counts."""

    seconds: float = 0.0
    evaluated_at: int = 0
    evaluated_seconds: float = 0.0
    snapshots_taken: int = 0
    best_score: float = -1.0
    best_at: int = 0
    logs: dict[str, tuple[int, list[Any]]] = field(default_factory=dict)
    """For each CSV log, the step up to which its file is right, and the rows after that."""


def _tensors(model: SelfPlayPPO) -> dict[str, torch.Tensor]:
    """The learner's own tensors and arrays, by name. Writing into these restores it."""
    tensors = {}
    for name, parameter in model.policy.named_parameters():
        tensors[f"policy.{name}"] = parameter.data
        for key, value in model.policy.optimizer.state[parameter].items():
            tensors[f"optimizer.{name}.{key}"] = value
    for i, snapshot in enumerate(model.snapshots):
        tensors |= snapshot.actor.layers.state_dict(prefix=f"snapshot{i}.")
    for kind in ("states", "tables", "views"):
        # Field by field, so that the file does not depend on how the records are packed.
        records: Array = getattr(model.arena.stepper.host, kind)
        for name in records.dtype.names or ():
            tensors[f"{kind}.{name}"] = torch.from_numpy(records[name])
    if (host := model.arena.stepper.host).keeps_moves:  # for opponents that read the history
        tensors["log"] = torch.from_numpy(host.log)
    return tensors


def check_size(model: SelfPlayPPO) -> None:
    """Refuse a run that could be saved, but never read back."""
    size = sum(tensor.numel() * tensor.element_size() for tensor in _tensors(model).values())
    if size + _HEADER_BYTES > MAX_BYTES:
        raise OptionError(
            f"this run's checkpoint would take {size:,} bytes, and the limit is {MAX_BYTES:,}: "
            "choose a smaller network or fewer snapshots"
        )


def save(path: Path, model: SelfPlayPPO, progress: Progress) -> None:
    model.arena.stepper.download()
    arrays = {name: tensor.cpu().numpy() for name, tensor in _tensors(model).items()}
    arrays["generator"] = model.generator.get_state().numpy()
    header = {
        "format": FORMAT,
        "version": VERSION,
        "steps": model.num_timesteps,
        "updates": model._n_updates,
        "critic_warmup": model.critic_warmup,
        "device": model.device.type,
        "progress": asdict(progress),
    }
    write_tensors(path, arrays, header)


def read(path: Path) -> tuple[Arrays, dict[str, Any]]:
    """A checkpoint's arrays and header, in the present version of the format."""
    arrays, header = read_tensors(path, FORMAT, VERSION)
    try:
        migrate(arrays, header)
    except (KeyError, TypeError) as error:
        raise FormatError(f"{path} is damaged: {brief(error)}") from None
    return arrays, header


def take_learning(path: str, arrays: Arrays, model: SelfPlayPPO) -> None:
    """Start a new run with another's actor, critic and optimiser, but with games of its own."""
    for name, tensor in _tensors(model).items():
        if name.startswith(("policy.", "optimizer.")):
            _copy(path, arrays, name, tensor)


def _copy(path: Path | str, arrays: dict[str, Array], name: str, tensor: torch.Tensor) -> None:
    if name not in arrays or arrays[name].size != tensor.numel():
        raise FormatError(f"{path} does not fit the run's recipe at {brief(name)}")
    tensor.copy_(torch.from_numpy(np.array(arrays[name])).reshape(tensor.shape))


def restore(path: Path, model: SelfPlayPPO) -> Progress:
    arrays, header = read(path)
    stepper = model.arena.stepper
    lineups = stepper.host.tables["lineup"].copy()
    try:
        lacks_moves = stepper.host.keeps_moves and "log" not in arrays
        arrays.setdefault("log", stepper.host.log)
        for name, tensor in _tensors(model).items():
            _copy(path, arrays, name, tensor)
        # A game that waited for an opponent who has left the recipe would wait for ever.
        if not np.array_equal(lineups, stepper.host.tables["lineup"]):
            raise FormatError(f"{path} does not fit the run's recipe: its opponents differ")
        stepper.upload()
        if lacks_moves:  # as version 1 does. An opponent would be shown a false history.
            stepper.deal(stepper.everywhere)
        model.num_timesteps, model._n_updates = int(header["steps"]), int(header["updates"])
        model.critic_warmup = int(header.get("critic_warmup", model.critic_warmup))
        if header["device"] == model.device.type:
            model.generator.set_state(torch.from_numpy(np.array(arrays["generator"])))
        else:  # the two kinds of generator cannot read each other's state
            model.generator.manual_seed(model.recipe.seed + model.num_timesteps)
        return Progress(**header["progress"])
    except (KeyError, TypeError, RuntimeError) as error:
        raise FormatError(f"{path} is damaged: {brief(error)}") from None
