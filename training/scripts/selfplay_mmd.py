"""Magnetic mirror descent (MMD), with the network and the games of selfplay_ppo.py beside it.

python selfplay_mmd.py [STEPS] [--players N] [--size small]
kc tournament heuristic ppo selfplay_ppo.py:Player:path=runs/mmd.pt

Each update looks for the policy that maximises

    E[advantage] - TEMPERATURE * KL(policy, magnet) - KL(policy, previous policy) / STEP_SIZE

The last term does the job of PPO's clipping. The pull of the magnet, which is the uniform policy
here, is what stops self-play from circling around an equilibrium.
"""

from collections.abc import Iterator
from copy import deepcopy

import torch
from selfplay_ppo import FEATURES, MINIBATCH, Network, Rollout, main
from torch import Tensor, nn

import kc_agents

LEARNING_RATE, TEMPERATURE = 4e-3, 0.05  # both fall to 0
STEP_SIZE, VALUE_WEIGHT, MAX_GRAD_NORM = 4.0, 0.5, 0.5


def kl(policy: Tensor, other: Tensor) -> Tensor:
    """The mean KL divergence between rows of log-probabilities."""
    return (policy.exp() * (policy - other)).sum(1).mean()


def mmd(network: Network, games: Iterator[Rollout], updates: int) -> Iterator[float]:
    """Learn from so many rollouts, and give the policy's entropy after each."""
    optimizer = torch.optim.Adam(network.parameters(), eps=1e-5, fused=True)
    for update in range(updates):
        remaining = 1 - update / updates
        optimizer.param_groups[0]["lr"] = LEARNING_RATE * remaining
        views, choices, old, advantages, returns = next(games)
        previous = deepcopy(network).requires_grad_(False)
        for batch in torch.randperm(len(views)).split(MINIBATCH):
            features = kc_agents.features(views[batch.numpy()], FEATURES)
            policy, value = network(features)
            magnet = -torch.from_numpy(features.counts).log()[:, None]
            ratio = (policy.gather(1, choices[batch]) - old[batch]).exp()[:, 0]
            objective = (
                (ratio * advantages[batch]).mean()
                - TEMPERATURE * remaining * kl(policy, magnet)
                - kl(policy, previous(features)[0]) / STEP_SIZE
            )
            loss = VALUE_WEIGHT * (value - returns[batch]).square().mean() - objective
            optimizer.zero_grad()
            loss.backward()
            nn.utils.clip_grad_norm_(network.parameters(), MAX_GRAD_NORM)
            optimizer.step()
        yield -(policy.exp() * policy).sum(1).mean().item()


if __name__ == "__main__":
    main(mmd, "runs/mmd.pt", __doc__)
