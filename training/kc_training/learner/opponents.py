"""Networks that the learner plays against. They run on its device, beside the games."""

import torch
from torch import Tensor

from kc_agents.policy.agent import PolicyAgent
from kc_agents.policy.network import Network
from kc_env.core.agent import BatchAgent
from kc_env.device.launcher import DeviceLauncher
from kc_env.device.records import Records
from kc_env.kernels.jit import Array
from kc_training.learner.decisions import Candidates, Decisions
from kc_training.learner.networks import Actor


class TorchAgent(BatchAgent):
    """A network's best move, as a `PolicyAgent` plays it apart from near ties."""

    def __init__(self, network: Network, launch: DeviceLauncher, name: str = "policy") -> None:
        self.game, self.name, self.launch = network.game, name, launch
        with torch.random.fork_rng(devices=[]):  # leave the caller's generator as it was
            self.actor = Actor(network.features, network.shape).to(launch.device)
        self.actor.adopt(network)

    def choose_batch(self, views: Array, seeds: Array) -> Array:
        return self._choose_on_device(*uploaded(views, self.launch)).cpu().numpy()

    @torch.no_grad()
    def _choose_on_device(self, views: Records, games: Tensor) -> Tensor:
        candidates = Candidates.of(self.game, views, games, self.launch)
        places, is_free = torch.zeros_like(games), candidates.counts > 1
        if len((free := candidates.select(is_free)).games):
            decisions = Decisions.of(self.actor.features, views, free, self.launch)
            summaries = self.actor.summarise(decisions.positions)
            places[is_free] = self.actor.log_probabilities(summaries, decisions).argmax(1)
        return candidates.at(places)


def uploaded(views: Array, launch: DeviceLauncher) -> tuple[Records, Tensor]:
    """Views from the host on the device, and the index of each."""
    return launch.to_device(views), torch.arange(len(views), device=launch.device)


def on_device(agent: BatchAgent, launch: DeviceLauncher) -> BatchAgent:
    """The same player, moved to the device if it is a plain network."""
    return TorchAgent(agent.network, launch, agent.name) if type(agent) is PolicyAgent else agent
