"""Exploitability against environment steps for PPO, MMD and OpenSpiel's NFSP on a small game.

Each run's weights and figures are kept in `folder`, so the command carries on where it stopped.
NFSP needs the `bench` extra.
"""

import json
import sys
import time
from collections.abc import Iterator
from copy import deepcopy
from functools import partial
from itertools import count, product
from pathlib import Path
from typing import Any

import numpy as np
import torch
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter
from numpy.typing import NDArray

import kc_agents
import kc_env
import kc_eval
from harness import run, table
from kc_agents.policy.choices import candidates
from kc_env.core import files
from kc_env.cross.rules import MOVES
from kc_eval.reports import plots

sys.path.insert(0, str(Path(__file__).parents[1] / "training" / "scripts"))
import selfplay_mmd
import selfplay_ppo

METHODS = ("PPO", "MMD", "NFSP")
UPDATE = selfplay_ppo.GAMES * selfplay_ppo.ROLLOUT
COMPACT = kc_env.Encoding("cross", "compact")
# OpenSpiel's example settings are for 20 million games. These are scaled to a short run.
NFSP: dict[str, Any] = {
    "hidden_layers_sizes": [128],
    "anticipatory_param": 0.25,
    "optimizer_str": "adam",
    "rl_learning_rate": 3e-3,
    "sl_learning_rate": 3e-3,
    "update_target_network_every": 100,
    "epsilon_start": 0.2,
    "epsilon_end": 0.02,
    "epsilon_decay_duration": 10_000,
    "replay_buffer_capacity": 20_000,
    "reservoir_buffer_capacity": 200_000,
}

Learning = Iterator[Any]
"""Gives the policy's networks after every `UPDATE` steps."""


def learn_by_script(method: str, size: str, steps: int, seed: int) -> Learning:
    torch.manual_seed(seed)
    network = selfplay_ppo.Network()
    learn = selfplay_ppo.ppo if method == "PPO" else selfplay_mmd.mmd
    for _ in learn(network, selfplay_ppo.rollouts(network, seed, size=size), steps // UPDATE):
        yield network


def new_nfsp_agents(seed: int) -> list[Any]:
    from open_spiel.python.pytorch import nfsp

    return [
        nfsp.NFSP(seat, COMPACT.size, COMPACT.actions, seed=10 * seed + 5 * seat, **NFSP)
        for seat in range(2)
    ]


def average_policies(agents: list[Any]) -> torch.nn.ModuleList:
    """OpenSpiel has no public way to ask them about a batch."""
    return torch.nn.ModuleList(agent._avg_network for agent in agents)


def learn_by_nfsp(size: str, steps: int, seed: int) -> Learning:
    """An agent for each seat. Like the scripts, they choose among a view's candidate moves."""
    from open_spiel.python.rl_environment import StepType, TimeStep

    def time_step(kind: Any, seat: int, observation: Any, actions: list[int], rewards: Any) -> Any:
        seen = {"info_state": [observation] * 2, "legal_actions": [actions] * 2}
        return TimeStep(seen | {"current_player": seat}, rewards, [1, 1], kind)

    agents, made = new_nfsp_agents(seed), 0
    for deal in count(seed << 32):
        game = kc_env.CrossGame(size=size, seed=deal)
        while not (outcome := game.outcome):
            view = game.view()
            moves = candidates("cross", view.array).moves
            move = moves[0]
            if len(moves) > 1:
                observation = COMPACT.observe(view.array)[0][0]
                actions = COMPACT.encode(view.array.repeat(len(moves)), moves).tolist()
                step = time_step(StepType.MID, game.seat, observation, actions, [0, 0])
                move = moves[actions.index(agents[game.seat].step(step).action)]
            game.play(kc_env.CrossMove(move))
            if (made := made + 1) % UPDATE == 0:
                yield average_policies(agents)
            if made == steps:
                return
        rewards = [2 * (seat in outcome.winners) / len(outcome.winners) - 1 for seat in range(2)]
        for agent in agents:
            agent.step(time_step(StepType.LAST, -1, np.zeros(COMPACT.size), [], rewards))


class Policy(kc_env.BatchAgent):
    """Saved weights, as an agent that draws its moves or plays its likeliest."""

    def __init__(self, method: str, weights: dict[str, Any], is_greedy: bool) -> None:
        self.name, self.is_greedy = method, is_greedy
        is_nfsp = method == "NFSP"
        self.network: Any = (
            average_policies(new_nfsp_agents(0)) if is_nfsp else selfplay_ppo.Network()
        )
        self.network.load_state_dict(weights)

    @torch.no_grad()
    def probabilities_batch(self, views: NDArray[Any]) -> NDArray[Any]:
        choices = candidates("cross", views)
        owners, moves = choices.owners, choices.moves
        if self.name == "NFSP":
            observations = torch.from_numpy(COMPACT.observe(views)[0]).float()
            by_seat = np.stack([network(observations).numpy() for network in self.network])
            logits = by_seat[views["seat"][owners], owners, COMPACT.encode(views[owners], moves)]
        else:
            rows = self.network(kc_agents.features(views, selfplay_ppo.FEATURES))[0].numpy()
            logits = rows[owners, np.arange(len(moves)) - choices.starts[owners]]
        best, result = choices.best(logits), np.zeros((len(views), MOVES), np.float32)
        if self.is_greedy:
            result[owners[best], moves[best]] = 1
        else:
            odds = np.exp(logits - logits[best][owners])
            result[owners, moves] = odds / np.bincount(owners, odds)[owners]
        return result


def train(path: Path, method: str, size: str, steps: int, seed: int) -> None:
    """Save the weights after 1, 2, 4 and so on updates, and at the end."""
    learn = learn_by_nfsp if method == "NFSP" else partial(learn_by_script, method)
    weights, start = {}, time.process_time()
    for updates, network in enumerate(learn(size, steps, seed), start=1):
        if updates.bit_count() == 1 or updates == steps // UPDATE:
            weights[updates * UPDATE] = deepcopy(network.state_dict())
    with files.replacing(path) as file:
        torch.save({"weights": weights, "seconds": time.process_time() - start}, file)


def measure(path: Path, method: str, size: str) -> dict[str, Any]:
    saved = torch.load(path, weights_only=True)

    def share(steps: int, is_greedy: bool = False) -> float:
        policy = Policy(method, saved["weights"][steps], is_greedy)
        return kc_eval.exploitability(policy, size=size).share

    steps = list(saved["weights"])
    shares, greedy = list(map(share, steps)), share(steps[-1], is_greedy=True)
    return {"steps": steps, "shares": shares, "greedy": greedy, "seconds": saved["seconds"]}


def draw(path: Path, size: str, results: dict[str, list[dict[str, Any]]]) -> None:
    figure = Figure(figsize=(6.4, 3.8), layout="constrained")
    axes = figure.add_subplot(xscale="log", xlabel="environment steps")
    for method, runs in results.items():
        steps, shares = runs[0]["steps"], np.array([each["shares"] for each in runs])
        axes.plot(steps, shares.mean(0), marker=".", label=method)
        axes.fill_between(steps, shares.min(0), shares.max(0), alpha=0.2, linewidth=0)
    plots.scale_for_exploitability(axes)
    axes.set_title(f"Exploitability on {size}: mean and range of {len(runs)} seeds")
    measured = sorted({steps for each in results.values() for steps in each[0]["steps"]})
    axes.set_xticks(measured, map(EngFormatter(places=0, sep=""), measured))
    axes.minorticks_off()
    axes.grid(alpha=0.3)
    axes.legend(frameon=False)
    figure.savefig(path, dpi=110)


def spread(shares: list[float]) -> str:
    return f"{np.mean(shares):.1%} ({100 * min(shares):.1f} to {100 * max(shares):.1f})"


def main(
    size: str = "medium",
    steps: int = 16 * UPDATE,
    nfsp_steps: int = 8 * UPDATE,
    seeds: int = 5,
    folder: Path = Path("runs/baselines"),
    figure: Path = Path("docs/images/baselines.png"),
) -> None:
    torch.set_num_threads(1)
    folder.mkdir(parents=True, exist_ok=True)
    results: dict[str, list[dict[str, Any]]] = {method: [] for method in METHODS}
    for seed, method in product(range(seeds), METHODS):
        budget = max(1, (nfsp_steps if method == "NFSP" else steps) // UPDATE) * UPDATE
        weights = folder / f"{method}-{size}-{budget}-{seed}.pt"
        if not (figures := weights.with_suffix(".json")).exists():
            if not weights.exists():
                train(weights, method, size, budget, seed)
            files.write_whole(figures, json.dumps(measure(weights, method, size)))
        results[method].append(json.loads(figures.read_text()))
    draw(figure, size, results)
    rows = (
        [
            method,
            f"{runs[0]['steps'][-1]:,}",
            spread([each["shares"][-1] for each in runs]),
            spread([each["greedy"] for each in runs]),
            f"{np.mean([each['steps'][-1] / each['seconds'] for each in runs]):,.0f}",
        ]
        for method, runs in results.items()
    )
    table(["Method", "Steps", "Drawing its moves", "Playing its likeliest", "Steps/s"], rows)


if __name__ == "__main__":
    run(main)
