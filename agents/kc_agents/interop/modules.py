"""The way back from `to_torch`: a torch module as an agent."""

import hashlib
from typing import TYPE_CHECKING

import numpy as np

from kc_agents.policy.agent import PolicyAgent
from kc_agents.policy.weights import network_bytes
from kc_env.core.errors import AgentError, brief

if TYPE_CHECKING:
    from torch import nn


def from_torch(module: "nn.Module", name: str = "policy") -> PolicyAgent:
    """An agent with a copy of the weights that a module from `agent.to_torch()` has now.

    The module may be on any device, in any floating type, and inside a wrapper that adds no
    weights, such as that of `torch.compile`. The agent plays without torch, and `save` stores it.
    """
    from torch import nn

    from kc_agents.policy.module import PolicyModule

    parts = module.modules() if isinstance(module, nn.Module) else ()
    policy = next((part for part in parts if isinstance(part, PolicyModule)), None)
    if policy is None:
        raise AgentError(f"from_torch needs a module from to_torch(), not {brief(module)}")
    stored = set(map(id, policy.layers.parameters()))
    if extra := [key for key, weights in module.named_parameters() if id(weights) not in stored]:
        raise AgentError(f"a weights file has no place for {extra[0]}: write an agent of your own")
    network = policy.export()
    if (layer := network.first_mismatch()) is not None:
        raise AgentError(f"the module's {layer} is not the layer that to_torch() gave")
    if not all(np.isfinite(tensor).all() for tensor in network.tensors.values()):
        raise AgentError("the module's weights are not all finite in float32")
    agent = PolicyAgent(network, name)
    agent.sha256 = hashlib.sha256(network_bytes(network)).hexdigest()
    return agent
