"""The weights that a run starts from, and what they change in its recipe."""

from collections import Counter
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

from kc_agents.loading import paths
from kc_agents.loading.digests import digest
from kc_agents.loading.names import is_built_in, load_as_of, weights_file
from kc_agents.policy import weights
from kc_agents.policy.agent import PolicyAgent
from kc_agents.policy.features.versions import versions
from kc_agents.policy.network import Network, Shape
from kc_env.core.agent import BatchAgent
from kc_env.core.errors import FormatError, OptionError, brief
from kc_env.cross.options import CrossRules
from kc_training.recipes.recipe import Recipe
from kc_training.runs import checkpoint
from kc_training.runs.migrations import Arrays

_ACTOR = "policy.actor.layers."


class CheckpointAgent(PolicyAgent):
    """The actor in a checkpoint. Its `arrays` also have the critic and the optimiser."""

    def __init__(self, path: Path, game: str) -> None:
        self.arrays, _ = checkpoint.read(path)
        self.sha256 = digest([path])
        super().__init__(_actor_in(self.arrays, path, game), str(path))


def load_start(shipped: str | None, init: str, game: str) -> BatchAgent:
    """The network that `init` names."""
    file = _file_of(init, game)
    return CheckpointAgent(file, game) if _is_checkpoint(file) else load_as_of(shipped, init, game)


def games_trained_on(init: str) -> dict[str, Any]:
    """The overrides that have a run play the kinds of game that these weights were trained on."""
    file = _file_of(init, "cross")
    with suppress(KeyError, TypeError):  # weights that a callback saved do not say
        if _is_checkpoint(file):
            return _games_in(checkpoint.read(file)[0])
        recipe = weights.read_header(file)["training"]["recipe"]
        if recipe["game"] == "cross":
            return {key: recipe[key] for key in ("rules", "match") if key in recipe}
    return {}


def fitted_to(recipe: Recipe, start: Network) -> Recipe:
    """The recipe with a network that can take on these weights."""
    order, network = list(versions(recipe.game)), recipe.network
    changes = {"network.features": max(network.features, start.encoding, key=order.index)}
    for key, size in asdict(start.shape).items():
        if network.init_shape == "keep":
            changes[f"network.{key}"] = size
        elif getattr(network, key) < size:
            raise OptionError(
                f"network.{key} is {getattr(network, key)}, but init has {size} and can only grow"
            )
    return recipe.override(changes)


def _file_of(init: str, game: str) -> Path:
    file = weights_file(init, game)
    if file is not None and not paths.is_zip(file):
        return file
    if file is not None:
        cause = f"{init} is a Stable-Baselines3 zip, whose network is of another kind"
    elif is_built_in(init):
        cause = f"{init} has no weights of its own"
    else:
        cause = f"there is no file or folder {brief(init, 200)}"
    raise OptionError(f"init must be ppo, a run folder, a weights file or a checkpoint: {cause}")


def _is_checkpoint(file: Path) -> bool:
    header = weights.read_header(file)
    return isinstance(header, dict) and header.get("format") == checkpoint.FORMAT


def _actor_in(arrays: Arrays, path: Path, game: str) -> Network:
    """A checkpoint does not name its network's shape or features, so its sizes must tell."""
    tensors = {key.removeprefix(_ACTOR): arrays[key] for key in arrays if key.startswith(_ACTOR)}
    sizes = {key.removesuffix(".weight"): tensors[key].shape for key in tensors if "weight" in key}
    with suppress(KeyError, IndexError):
        depth = sum(layer.startswith("trunk") for layer in sizes)
        shape = Shape(sizes["position"][0], depth, sizes["move"][0])
        for name, features in versions(game).items():
            if shape.layers(features) == sizes:
                return Network(game, shape, tensors, name)
    raise FormatError(f"{path} does not hold a network for the {game} game")


def _games_in(arrays: Arrays) -> dict[str, Any]:
    """The table sizes, house rules and targets of a checkpoint's games, with their counts."""

    def counts(field: str) -> Counter[int]:
        return Counter(arrays[f"states.{field}"].ravel().tolist())

    rules = {}
    for name, option in CrossRules.options().items():
        games = counts(option.stored_in)
        rules[name] = {value: games[code] for value, code in option.codes.items() if games[code]}
    return {"rules": rules, "match": counts("target")}
