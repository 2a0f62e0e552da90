"""Networks that the learner plays against. They run on its device, so it never waits for NumPy."""

import torch

from kc_agents.policy.agent import PolicyAgent
from kc_agents.policy.choices import Choices, choose
from kc_agents.policy.network import Network
from kc_env.core.agent import BatchAgent
from kc_env.kernels.jit import Array
from kc_training.learner.networks import Actor, Decisions


class TorchAgent(BatchAgent):
    """A network's best move, as a `PolicyAgent` plays it apart from near ties."""

    _is_quick = True

    def __init__(self, network: Network, device: torch.device, name: str = "policy") -> None:
        self.game, self.name, self.device = network.game, name, device
        with torch.random.fork_rng(devices=[]):  # leave the caller's generator as it was
            self.actor = Actor(network.features, network.shape).to(device)
        self.actor.adopt(network)

    def choose_batch(self, views: Array, seeds: Array) -> Array:
        return choose(self.game, views, self._likeliest, torch.get_num_threads())

    @torch.no_grad()
    def _likeliest(self, views: Array, choices: Choices) -> Array:
        decisions = Decisions.of(self.actor.features, views, choices, self.device)
        summaries = self.actor.summarise(decisions.positions)
        best = self.actor.log_probabilities(summaries, decisions).argmax(1)
        places: Array = choices.starts[:-1] + best.cpu().numpy()
        return places


def on_device(agent: BatchAgent, device: torch.device) -> BatchAgent:
    """The same player, moved to the device if it is a plain network."""
    return TorchAgent(agent.network, device, agent.name) if type(agent) is PolicyAgent else agent
