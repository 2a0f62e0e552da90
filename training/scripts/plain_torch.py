"""Advantage actor-critic in plain torch, on the native vector environment.

python plain_torch.py [UPDATES]
"""

import sys
from collections import deque

import gymnasium as gym
import numpy as np
import torch
from torch import nn

UPDATES = int(sys.argv[1]) if len(sys.argv) > 1 else 1000
GAMES, ROLLOUT, TRACE = 256, 8, 0.9

# Under SameStep every step is a move and no mask is ever empty, so no sample needs leaving out.
envs = gym.make_vec("kc_env:KingsCorner-v0", GAMES, autoreset_mode="SameStep")
observations, info = envs.reset(seed=0)
torch.manual_seed(0)
inputs, outputs = observations.shape[1], info["action_mask"].shape[1]
network = nn.Sequential(nn.Linear(inputs, 128), nn.ReLU(), nn.Linear(128, outputs + 1))
optimizer = torch.optim.Adam(network.parameters(), 2e-3)
results: deque[float] = deque(maxlen=2000)


def judge(observations: np.ndarray, masks: np.ndarray) -> tuple[torch.Tensor, torch.Tensor]:
    """The log-probability of each action, and the value of the position."""
    out = network(torch.from_numpy(observations).float())
    logits = out[:, 1:].masked_fill(torch.from_numpy(masks) == 0, -1e9)
    return logits.log_softmax(1), out[:, 0]


for update in range(1, UPDATES + 1):
    rollout = []
    for _ in range(ROLLOUT):
        policy, value = judge(observations, info["action_mask"])
        actions = torch.multinomial(policy.exp(), 1)
        observations, rewards, ended, _, info = envs.step(actions[:, 0].numpy())
        results.extend(rewards[ended])
        chosen = policy.gather(1, actions)[:, 0]
        rollout.append((chosen, value, torch.from_numpy(rewards), torch.from_numpy(~ended)))

    ahead = judge(observations, info["action_mask"])[1].detach()
    loss = torch.zeros(())
    for chosen, value, reward, goes_on in reversed(rollout):
        advantage = reward + goes_on * ahead - value
        loss = loss + (advantage.square() - advantage.detach() * chosen).mean()
        ahead = (value + TRACE * advantage).detach()
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
    if results and (update % 100 == 0 or update == UPDATES):
        print(f"{update * GAMES * ROLLOUT:>10,} steps: mean reward {np.mean(results):+.3f}")
