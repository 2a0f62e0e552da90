"""What a memory costs in an evaluation: the recurrent script's network, and others without one.

    python benchmarks/memory_cost.py WEIGHTS [--deals N] [--rounds N]

WEIGHTS are those that training/scripts/selfplay_gru.py saves. Each rival does its own work on every
batch of the same games, and then makes the moves that the recurrent network made there. So all play
the very same games against the heuristic, in the same batches.
"""

import statistics
import sys
import time
from pathlib import Path

import torch
from torch import nn

import kc_agents
import kc_eval
from harness import run, table
from kc_env import BatchAgent, Events
from kc_env.kernels.jit import Array

sys.path.insert(0, str(Path(__file__).parents[1] / "training" / "scripts"))
import selfplay_gru
import selfplay_ppo


class Recorder(selfplay_gru.Player):
    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self.made: list[Array] = []

    def choose_with_memory(
        self, views: Array, seeds: Array, memory: Array, events: Events
    ) -> tuple[Array, Array]:
        moves, memory = super().choose_with_memory(views, seeds, memory, events)
        self.made.append(moves)
        return moves, memory


class Memoryless(BatchAgent):
    """The network of selfplay_ppo.py, with a hidden layer of `width` more in its trunk."""

    def __init__(self, made: list[Array], width: int) -> None:
        self.network, self._made = selfplay_ppo.Network(), iter(made)
        if width:
            self.network.trunk.extend([nn.Linear(64, width), nn.ReLU(), nn.Linear(width, 64)])

    @torch.no_grad()
    def choose_batch(self, views: Array, seeds: Array) -> Array:
        features = kc_agents.features(views, selfplay_ppo.FEATURES)
        selfplay_ppo.move_codes(features, self.network(features)[0].argmax(1))
        return next(self._made)


def size(network: nn.Module) -> int:
    return sum(weights.numel() for weights in network.parameters())


def main(weights: Path, deals: int = 10_000, rounds: int = 3) -> None:
    torch.set_num_threads(1)
    recorder = Recorder(weights)
    expected = kc_eval.evaluate(recorder, deals=deals, workers=1).share
    width = round(size(recorder.network.gru) / (2 * 64 + 1))
    times: dict[tuple[str, int], list[float]] = {}
    for _ in range(rounds):
        agents: dict[str, selfplay_gru.Player | Memoryless] = {
            "Recurrent": selfplay_gru.Player(weights),
            "Memoryless, of the same size": Memoryless(recorder.made, width),
            "Memoryless, with nothing in the GRU's place": Memoryless(recorder.made, 0),
        }
        for name, agent in agents.items():
            start = time.process_time()
            assert kc_eval.evaluate(agent, deals=deals, workers=1).share == expected
            times.setdefault((name, size(agent.network)), []).append(time.process_time() - start)
    medians = {key: statistics.median(each) for key, each in times.items()}
    recurrent = next(iter(medians.values()))
    table(
        ["Network", "Weights", "CPU seconds", "The recurrent one takes"],
        ([n, f"{w:,}", f"{s:.2f}", f"{recurrent / s:.2f}×"] for (n, w), s in medians.items()),
    )


if __name__ == "__main__":
    run(main)
