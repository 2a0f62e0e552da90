"""What a memory, and seeing every hand, are worth in the full game, in points of share.

    python benchmarks/worth_of_aids.py [--steps N] [--seeds N] [--deals N] [--out FOLDER]

For each seed one network learns by self-play, at every table size, with free and with forced plays.
In each game each seat is given a memory, a sight of the other hands, or neither, at random. So all
three learn for the same number of steps, and the luck of a run is common to them. Then one seat
with an aid plays the rest with none, on each deal from every seat. The worth is its share less an
even one. No seat sees the stock's order, or knows who has an aid. Weights in --out are used again.
"""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

import kc_eval
from aids import AIDS, MEMORY, SIGHT, AidedGames, Known
from harness import percent, run, table
from kc_env import BatchAgent, CrossGame
from kc_env.cross.options import CrossRules
from kc_env.cross.rules import MAX_SEATS
from kc_env.kernels.jit import Array
from kc_env.kernels.streams import evaluation_seeds
from kc_env.stepper import Lineup

sys.path.insert(0, str(Path(__file__).parents[1] / "training" / "scripts"))
import selfplay_gru
from selfplay_ppo import ROLLOUT, Rollout, move_codes, ppo, targets

RULES = [CrossGame(n, plays=plays).rules for plays in ("optional", "forced") for n in (2, 3, 4)]
GAMES_OF_EACH = 96
UPDATE = len(RULES) * GAMES_OF_EACH * ROLLOUT
_BLOCK = 500  # deals at a time


def _lineup(rules: CrossRules) -> Lineup:
    return Lineup(rules, [None] * rules.players)


class Network(selfplay_gru.Network):
    """The recurrent script's, with room for the aids. Without a memory, its GRU starts anew at
    every move, so a seat has the same layers whatever its aid."""

    def __init__(self) -> None:
        super().__init__()
        example = Known.unaided(CrossGame(seed=0).view().array).features()
        self.trunk = nn.Sequential(nn.Linear(example.positions.shape[1], 64), nn.ReLU())
        self.context, self.move = nn.Linear(64, 64), nn.Linear(example.moves.shape[1], 64)
        self.scorer = nn.Sequential(nn.ReLU(), nn.Linear(64, 32), nn.ReLU(), nn.Linear(32, 1))

    def minibatches(self, seen: Any) -> Iterator[tuple[Tensor, Tensor, Tensor]]:
        known, memory, labels = seen
        for batch, lengths in selfplay_gru.sequences(labels):
            some = known.take(batch.numpy())
            yield batch, *self.unroll(some.features(), _heard(some), memory[batch], lengths)

    @torch.no_grad()
    def judge(self, known: Known, memory: Tensor) -> tuple[Any, Tensor, Tensor, Tensor]:
        """The features, policy and value, and the memory that each seat may keep."""
        policy, value, memory = self.step(features := known.features(), _heard(known), memory)
        return features, policy, value, memory * torch.from_numpy(known.aids == MEMORY)[:, None]


def _heard(known: Known) -> Tensor:
    return torch.from_numpy(known.heard).float()


def rollouts(network: Network, seed: int) -> Iterator[Rollout]:
    games, rng = (
        AidedGames([(_lineup(r), GAMES_OF_EACH) for r in RULES]),
        np.random.default_rng(seed),
    )
    stepper, everywhere = games.stepper, games.stepper.everywhere
    memories = torch.zeros(len(stepper), MAX_SEATS, selfplay_gru.MEMORY)
    labels = np.zeros((len(stepper), MAX_SEATS), np.int64)  # equal for the steps of one sequence

    def deal(ended: Array) -> None:
        while len(ended):
            games.aids[ended] = rng.choice(AIDS, (len(ended), MAX_SEATS))
            memories[ended], labels[ended] = 0, rng.integers(2**63, size=(len(ended), MAX_SEATS))
            games.deal(ended, rng.integers(2**63, size=len(ended)))
            ended = ended[stepper.over[ended]]

    deal(everywhere)
    while True:
        seen, steps = [], []
        for _ in range(ROLLOUT):
            known = games.known(everywhere)
            at = everywhere, known.views["seat"].astype(np.int64)
            label = np.where(
                known.aids == MEMORY, labels[at], rng.integers(2**63, size=len(stepper))
            )
            seen.append((known, memories[at], torch.from_numpy(label)))
            features, policy, value, memories[at] = network.judge(known, memories[at])
            choice = torch.multinomial(policy.exp(), 1)
            games.play(everywhere, move_codes(features, choice[:, 0]))
            rewards = 2 * stepper.shares(everywhere).astype(np.float32) - 1
            outcome = map(torch.from_numpy, (at[1], rewards, stepper.over))
            steps.append((choice, policy.gather(1, choice), value, *outcome))
            deal(np.flatnonzero(stepper.over))
        knowns, *rest = zip(*seen, strict=True)
        known = Known(*map(np.concatenate, zip(*knowns, strict=True)))
        yield (known, *map(torch.cat, rest)), *targets(steps)


def trained(seed: int, steps: int, out: Path) -> Network:
    torch.manual_seed(seed)
    network, path = Network(), out / f"{steps}-steps-seed-{seed}.pt"
    if not path.exists():
        for _ in ppo(network, rollouts(network, seed), max(1, steps // UPDATE)):
            pass
        torch.save(network.state_dict(), path)
    network.load_state_dict(torch.load(path, weights_only=True))
    return network


def worth(network: Network, rules: CrossRules, aid: int, seeds: Array) -> Array:
    """For each deal, the aided seat's mean share over the seats, less an even share."""
    games = AidedGames([(_lineup(rules), len(seeds) * rules.players)])
    stepper, everywhere = games.stepper, games.stepper.everywhere
    aided = everywhere // len(seeds)
    games.aids[everywhere, aided] = aid
    games.deal(everywhere, np.tile(seeds, rules.players))
    memories = torch.zeros(len(stepper), MAX_SEATS, selfplay_gru.MEMORY)
    while len(live := np.flatnonzero(~stepper.over)):
        known = games.known(live)
        at = live, known.views["seat"].astype(np.int64)
        features, policy, _, memories[at] = network.judge(known, memories[at])
        games.play(live, move_codes(features, policy.argmax(1)))
    shares = stepper.shares(everywhere)[everywhere, aided].reshape(rules.players, -1)
    by_deal: Array = shares.mean(axis=0) - 1 / rules.players
    return by_deal


class Unaided(BatchAgent):
    def __init__(self, network: Network) -> None:
        self.network = network

    def choose_batch(self, views: Array, seeds: Array) -> Array:
        memory = torch.zeros(len(views), selfplay_gru.MEMORY)
        features, policy, _, _ = self.network.judge(Known.unaided(views), memory)
        return move_codes(features, policy.argmax(1))


def row(networks: list[Network], rules: CrossRules, deals: int) -> list[str]:
    """Each network has deals of its own. The intervals cover the deals, but not the training."""
    cells = [rules.plays, str(rules.players)]
    blocks = [
        np.array_split(evaluation_seeds(seed, deals), -(-deals // _BLOCK))
        for seed in range(len(networks))
    ]
    for aid in (MEMORY, SIGHT):
        gains = [
            np.concatenate([worth(network, rules, aid, seeds) for seeds in own])
            for network, own in zip(networks, blocks, strict=True)
        ]
        by_seed = ", ".join(f"{100 * each.mean():+.1f}" for each in gains)
        cells += [percent(np.concatenate(gains), "+"), by_seed]
    options: dict[str, Any] = {"players": rules.players, "plays": rules.plays, "workers": 1}
    shares = [
        kc_eval.evaluate(Unaided(network), "ppo-v2", deals=deals // 8, **options).share
        for network in networks
    ]
    return [*cells, ", ".join(f"{100 * share:.0f}" for share in shares)]


def main(
    steps: int = 7_000_000, seeds: int = 2, deals: int = 4000, out: Path = Path("runs/aids")
) -> None:
    out.mkdir(parents=True, exist_ok=True)
    networks = [trained(seed, steps, out) for seed in range(seeds)]
    aids = ["Memory", "By seed", "Seeing every hand", "By seed"]
    table(
        ["Plays", "Players", *aids, "Unaided, against `ppo-v2`"],
        (row(networks, rules, deals) for rules in RULES),
    )


if __name__ == "__main__":
    run(main)
