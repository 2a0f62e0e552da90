"""The weights that a run starts from, and what they change in its recipe."""

import zipfile
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

from kc_agents.loading.names import built_in_names, load_as_of, weights_file
from kc_agents.policy.features.versions import versions
from kc_agents.policy.network import Network
from kc_agents.policy.weights import FORMAT, VERSION, read_tensors
from kc_env.core.agent import BatchAgent
from kc_env.core.errors import OptionError, brief
from kc_env.core.files import expand_home
from kc_training.recipes.recipe import Recipe
from kc_training.runs.folder import RunFolder


def starting_agents(*recipes: Recipe) -> dict[str, BatchAgent]:
    """The agent that each `init` names."""
    agents = {}
    for init, recipe in {recipe.init: recipe for recipe in recipes if recipe.init}.items():
        weights = _weights_of(init, recipe.game)  # refuses whatever is not a plain network
        name = str(weights) if checkpoint_of(init) else init
        agents[init] = load_as_of(recipe.shipped, name, recipe.game)
    return agents


def checkpoint_of(init: str) -> Path | None:
    """The run's checkpoint that `init` names, if it names one."""
    path = expand_home(init)
    return path if path == RunFolder(path.parent).checkpoint else None


def refining(init: str) -> dict[str, Any]:
    """The overrides that have a run play the kinds of game that these weights were trained on."""
    header = read_tensors(_weights_of(init, "cross"), FORMAT, VERSION)[1]
    with suppress(KeyError, TypeError):  # weights that a callback saved do not say
        recipe = header["training"]["recipe"]
        if recipe["game"] == "cross":
            return {key: recipe[key] for key in ("rules", "match") if key in recipe}
    return {}


def _weights_of(init: str, game: str) -> Path:
    file = weights_file(init, game)
    if file is not None and checkpoint_of(init):
        return RunFolder(file.parent).latest
    if file is not None and not zipfile.is_zipfile(file):
        return file
    if file is not None:
        cause = f"{init} is a Stable-Baselines3 zip, whose network is of another kind"
    elif init.strip().lower() in built_in_names(game):
        cause = f"{init} has no weights of its own"
    else:
        cause = f"there is no file or folder {brief(init, 200)}"
    raise OptionError(f"init must be ppo, a run folder or a weights file: {cause}")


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
