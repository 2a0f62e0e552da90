"""The weights that a run starts from, and what they change in its recipe."""

from dataclasses import asdict

from kc_agents.loading.names import built_in_names, weights_file
from kc_agents.policy.agent import PolicyAgent
from kc_agents.policy.features.versions import versions
from kc_agents.policy.network import Network
from kc_env.core.errors import OptionError, brief
from kc_training.recipes.recipe import Recipe


def starting_agent(init: str, game: str) -> PolicyAgent:
    if (file := weights_file(init, game)) is None:
        is_agent = init.strip().lower() in built_in_names(game)
        cause = (
            f"{init} has no weights"
            if is_agent
            else f"there is no file or folder {brief(init, 200)}"
        )
        raise OptionError(f"init must be ppo, a run folder or a weights file, and {cause}")
    return PolicyAgent.load(file, game, init)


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
