"""Recurrent self-play PPO: selfplay_ppo.py, which must lie beside it, with a GRU for each seat.

python selfplay_gru.py [STEPS] [--players N] [--size small]
kc tournament heuristic ppo selfplay_gru.py:Player:path=runs/gru.pt

At each of a seat's moves, its GRU reads the position and the moves made since its last.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import gymnasium as gym
import numpy as np
import selfplay_ppo
import torch
from numpy.typing import NDArray
from selfplay_ppo import FEATURES, GAMES, MINIBATCH, ROLLOUT, Rollout, move_codes, targets
from torch import Tensor, nn
from torch.nn.utils.rnn import PackedSequence, pack_padded_sequence

import kc_agents
import kc_env

MEMORY = 64  # as wide as the trunk, since the two are added
# A move's code, divided by 16, is the rank and colour of its card (0 to 25), a pile move (26 and
# 27) or the end of a turn (28).
SEATS, MOVE_KINDS = 4, 29


class Seen(NamedTuple):
    """What the network was given in a rollout, with a row for each step."""

    views: NDArray[np.void]
    heard: Tensor
    memory: Tensor
    sequence: Tensor  # equal for the steps of one seat in one game


def count_moves(views: NDArray[np.void], events: kc_env.Events) -> Tensor:
    """How many moves of each kind each seat has just made: oneself, then the others in turn."""
    rows, columns = np.nonzero(events.moves >= 0)
    seats = (events.seats[rows, columns] - views["seat"][rows]) % views["players"][rows]
    cells = (rows * SEATS + seats) * MOVE_KINDS + events.moves[rows, columns] // 16
    counts = np.bincount(cells, minlength=len(views) * SEATS * MOVE_KINDS)
    return torch.from_numpy(counts.reshape(len(views), SEATS * MOVE_KINDS).astype(np.float32))


class Network(selfplay_ppo.Network):
    """The heads read the sum of the trunk's summary of the position and the GRU's new memory."""

    def __init__(self) -> None:
        super().__init__()
        self.gru = nn.GRU(MEMORY + SEATS * MOVE_KINDS, MEMORY)

    def forward(self, features: kc_agents.Features) -> tuple[Tensor, Tensor]:
        """With a blank memory, for the expert: its imagined games have no past."""
        heard, memory = (torch.zeros(len(features.counts), n) for n in (SEATS * MOVE_KINDS, MEMORY))
        return self.step(features, heard, memory)[:2]

    def step(
        self, features: kc_agents.Features, heard: Tensor, memory: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        """One move of each of many seats: its log-probabilities, its value and the new memory."""
        summary = self.trunk(torch.from_numpy(features.positions))
        # `self.gru` gives the same, but takes longer to set up than a small batch takes to run.
        memory = torch.gru_cell(torch.cat([summary, heard], 1), memory, *self.gru.parameters())
        return *self.heads(features, summary + memory), memory

    def unroll(
        self, features: kc_agents.Features, heard: Tensor, memory: Tensor, lengths: Tensor
    ) -> tuple[Tensor, Tensor]:
        """The same for sequences of these lengths, laid end to end, each from its first memory."""
        summary = self.trunk(torch.from_numpy(features.positions))
        firsts = lengths.cumsum(0) - lengths
        rows = firsts[:, None] + torch.arange(int(lengths.max()))
        order = pack_padded_sequence(rows, lengths, batch_first=True, enforce_sorted=False)
        inputs = PackedSequence(torch.cat([summary, heard], 1)[order.data], *order[1:])
        memories = self.gru(inputs, memory[firsts][None])[0].data[order.data.argsort()]
        return self.heads(features, summary + memories)

    def minibatches(self, seen: Seen) -> Iterator[tuple[Tensor, Tensor, Tensor]]:
        """Whole sequences, so that gradients flow back through each as far as the rollout goes."""
        for batch, lengths in sequences(seen.sequence):
            features = kc_agents.features(seen.views[batch.numpy()], FEATURES)
            yield batch, *self.unroll(features, seen.heard[batch], seen.memory[batch], lengths)


def sequences(labels: Tensor) -> Iterator[tuple[Tensor, Tensor]]:
    """Steps in random groups of whole sequences, each in order, and the lengths of those."""
    distinct, numbers = labels.unique(return_inverse=True)
    shuffled, steps = torch.randperm(len(distinct))[numbers].sort(stable=True)
    groups = shuffled.bincount().tensor_split(len(labels) // MINIBATCH)
    yield from zip(steps.split([int(each.sum()) for each in groups]), groups, strict=True)


class Player(kc_env.MemoryAgent):
    """Saved weights as an agent. It plays its likeliest move, or samples at a `temperature`."""

    def __init__(self, path: str | Path, temperature: float = 0) -> None:
        if temperature < 0:
            raise ValueError(f"a temperature must be 0 or more, not {temperature}")
        self.name, self.network, self.temperature = Path(path).stem, Network(), temperature
        self.network.load_state_dict(torch.load(path, weights_only=True))

    def initial_memory(self) -> NDArray[np.float32]:
        return np.zeros(MEMORY, np.float32)

    @torch.no_grad()
    def choose_with_memory(
        self,
        views: NDArray[np.void],
        seeds: NDArray[np.uint64],
        memory: NDArray[np.float32],
        events: kc_env.Events,
    ) -> tuple[NDArray[np.int64], NDArray[np.float32]]:
        features, heard = kc_agents.features(views, FEATURES), count_moves(views, events)
        policy, _, new_memory = self.network.step(features, heard, torch.from_numpy(memory))
        choices = policy.argmax(1)
        if self.temperature:
            totals = (policy.double() / self.temperature).softmax(1).cumsum(1)
            choices = (totals < torch.from_numpy(seeds / 2**64)[:, None] * totals[:, -1:]).sum(1)
        return move_codes(features, choices), new_memory.numpy()

    predict = selfplay_ppo.Player.predict


def rollouts(network: Network, seed: int, **rules: Any) -> Iterator[Rollout]:
    """The network's games against itself, as it is when each rollout is asked for."""
    # `history=1` makes a large batch keep its moves.
    options = {"opponent": "self", "encoding": "cards", "autoreset_mode": "SameStep", **rules}
    envs: Any = gym.make_vec("KingsCorner-v0", GAMES, history=1, **options)
    _, info = envs.reset(seed=seed * GAMES)
    games, memories = torch.arange(GAMES), torch.zeros(GAMES, SEATS, MEMORY)
    deals = games.clone()  # a different number for each game that has been dealt
    while True:
        seen, steps = [], []
        for _ in range(ROLLOUT):
            histories, seat = envs.unwrapped.histories(), torch.from_numpy(info["seat"])
            views, events = histories.views, histories.events()
            features, heard = kc_agents.features(views, FEATURES), count_moves(views, events)
            memory = memories[games, seat] * torch.from_numpy(~events.begins_game)[:, None]
            seen.append((views, heard, memory, deals * SEATS + seat))
            with torch.no_grad():
                policy, value, memories[games, seat] = network.step(features, heard, memory)
            choice = torch.multinomial(policy.exp(), 1)
            _, _, terminated, _, info = envs.step(move_codes(features, choice[:, 0]))
            rewards, ended = torch.from_numpy(info["rewards"]), torch.from_numpy(terminated)
            steps.append((choice, policy.gather(1, choice), value, seat, rewards, ended))
            deals += GAMES * ended
        all_views, *rest = zip(*seen, strict=True)
        yield Seen(np.concatenate(all_views), *map(torch.cat, rest)), *targets(steps)


if __name__ == "__main__":
    selfplay_ppo.main(selfplay_ppo.ppo, "runs/gru.pt", __doc__, Network, rollouts, Player)
