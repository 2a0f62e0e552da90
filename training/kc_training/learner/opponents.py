"""Networks that the learner plays against. They run on its device, so it never waits for NumPy."""

import torch

from kc_agents.policy.agent import PolicyAgent
from kc_agents.policy.choices import candidates
from kc_agents.policy.network import Network
from kc_env.core.agent import BatchAgent
from kc_env.kernels.jit import Array
from kc_eval.blocks import QUICK
from kc_training.learner.networks import Actor, Decisions


class Rival(BatchAgent):
    """A network's best move, as a `PolicyAgent` plays it apart from near ties."""

    def __init__(self, network: Network, device: torch.device, name: str = "policy") -> None:
        self.game, self.name, self.device = network.game, name, device
        with torch.random.fork_rng(devices=[]):  # leave the caller's generator as it was
            self.actor = Actor(network.game, network.shape).to(device)
        self.actor.adopt(network)

    @torch.no_grad()
    def choose_batch(self, views: Array, seeds: Array) -> Array:
        choices = candidates(self.game, views, torch.get_num_threads())
        moves: Array = choices.moves[choices.starts[:-1]]
        if len(free := (choices.counts > 1).nonzero()[0]):
            choices = choices.select(choices.counts > 1)
            decisions = Decisions.of(self.game, views, choices, self.device, free)
            summaries = self.actor.summarise(decisions.positions)
            best = self.actor.log_probabilities(summaries, decisions).argmax(1)
            moves[free] = choices.moves[choices.starts[:-1] + best.cpu().numpy()]
        return moves


QUICK.add(Rival)


def on_device(agent: BatchAgent, device: torch.device) -> BatchAgent:
    """The same player, moved to the device if it is a plain network."""
    return Rival(agent.network, device, agent.name) if type(agent) is PolicyAgent else agent
