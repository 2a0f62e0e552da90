"""Train the belief about hidden cards that the expert searches by.

The positions come from games among the shipped networks and the bots. The belief is fitted by
maximum likelihood: each step raises the score of the true hands, and lowers that of a deal which
the sampler drew from the belief as it stood.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch

from harness import run
from kc_agents.belief.network import FORMAT, LAYERS, VERSION, Evidence, forward
from kc_agents.policy.weights import write_tensors
from kc_agents.search.cross.hidden import CLUES, deal_hidden
from kc_env.batch.stepper import Lineup, Stepper
from kc_env.core.cards import KINDS
from kc_env.cross import rules
from kc_env.cross.belief import TRAITS, traits_of
from kc_env.cross.options import CrossRules
from kc_env.kernels.jit import Array, kernel
from kc_env.kernels.streams import training_seeds
from kc_training.learner.soap import Soap

PLAYERS = {
    "ppo-v2": 4,
    "ppo-v1": 2,
    "ppo-v2:temperature=1": 1,
    "medium": 2,
    "heuristic": 3,
    "patient": 1,
}
"""Who sits at a mixed table, by weight. The other tables have `ppo-v2` in every seat."""
MIXED, IN_A_MATCH, HOUSE_RULE, WITHOUT_HISTORY = 0.45, 0.2, 0.12, 0.05
TABLES, BATCH, LEARNING_RATE = 400, 512, 6e-3


class Games(NamedTuple):
    """Finished games, with the codes of their moves."""

    states: Array
    moves: Array
    counts: Array


def training_lineups(random: np.random.Generator) -> list[Lineup]:
    lineups, weights = [], np.array(list(PLAYERS.values())) / sum(PLAYERS.values())
    for players in random.choice([2, 3, 4], TABLES, p=[0.2, 0.45, 0.35]).tolist():
        house = {"draw": "end", "kings": "forced", "plays": "forced"}
        chosen = {rule: value for rule, value in house.items() if random.random() < HOUSE_RULE}
        names = random.choice(list(PLAYERS), players, p=weights).tolist()
        seats = names if random.random() < MIXED else ["ppo-v2"] * players
        target = 25 if random.random() < IN_A_MATCH else None
        lineups.append(
            Lineup(CrossRules.from_options({"players": players, **chosen}), seats, None, target)
        )
    return lineups


def play(lineups: Sequence[Lineup], games: int, seeds: Array) -> Games:
    """So many games of each lineup. In a match, that is its first or its second."""
    stepper = Stepper([(lineup, games) for lineup in lineups], keep_moves=True)
    stepper.whole_matches = False
    stepper.deal(stepper.everywhere, seeds)
    stepper.next_games(np.flatnonzero((stepper.tables["winners"] == 0) & (seeds % 2 == 0)))
    while stepper.ask_agents():
        pass
    return Games(stepper.states, stepper.log, stepper.tables["moves"].astype(np.int64))


@kernel
def _replay(states: Array, moves: Array, counts: Array, views: Array) -> None:
    for i, state in enumerate(states):
        rules.deal(state)
        for move in moves[i, : counts[i]]:
            rules.play(state, move)
        rules.redact(state, state["turn"], views[i])


def positions(games: Games, count: int, random: np.random.Generator) -> tuple[Games, Array]:
    """Games that are taken back to a random move at which cards were hidden, and their views."""
    picked = random.choice(len(games.counts), count, p=games.counts / games.counts.sum())
    found = Games(games.states[picked], games.moves[picked], random.integers(games.counts[picked]))
    views = np.zeros(count, rules.VIEW)
    _replay(*found, views)
    hides = (views["players"] > 2) | (views["stock"] > 0)
    return Games(*(each[hides] for each in found)), views[hides]


@kernel
def _count(hands: Array, tables: Array, kinds: Array, traits: Array) -> None:
    for i, hand in enumerate(hands):
        for kind in range(KINDS):
            kinds[i, kind] = (hand >> 2 * kind & 1) + (hand >> 2 * kind + 1 & 1)
        traits[i] = traits_of(hand, tables[i])


def counted(evidence: Evidence, states: Array) -> torch.Tensor:
    """For each row of the evidence, how much the hand has of each kind and of each trait."""
    rows = evidence.owners, evidence.seats
    kinds, traits = (np.empty((len(rows[0]), size), np.float32) for size in (KINDS, TRAITS))
    _count(states["hands"][rows], evidence.beliefs["tables"][rows], kinds, traits)
    return torch.from_numpy(np.hstack([kinds, traits]))


def main(out: Path, games: int = 100_000, steps: int = 4000, seed: int = 0) -> None:
    torch.manual_seed(seed)
    random, each = np.random.default_rng(seed), games // TABLES
    played = play(training_lineups(random), each, training_seeds(seed, each * TABLES))
    tensors = {}
    for name, (inputs, outputs) in LAYERS.items():
        scale = 0 if name in ("card", "traits") else inputs**-0.5
        tensors[f"{name}.weight"] = (scale * torch.randn(inputs, outputs)).requires_grad_()
        tensors[f"{name}.bias"] = torch.zeros(outputs, requires_grad=True)
    optimizer = Soap(tensors.values(), lr=0.0)
    for step in range(steps):
        true, views = positions(played, BATCH, random)
        known = true.counts * (random.random(len(views)) > WITHOUT_HISTORY)
        evidence = Evidence.of(views, true.moves, known)
        scores = forward(
            tensors, torch.from_numpy(evidence.of_kinds), torch.from_numpy(evidence.of_seats)
        )
        clues = np.zeros(len(views), CLUES)
        clues["belief"] = evidence.scored(*(each.detach().numpy() for each in scores))
        drawn = deal_hidden(views, clues, range(step, step + 1))[:, 0]
        gaps = counted(evidence, drawn) - counted(evidence, true.states)
        optimizer.param_groups[0]["lr"] = LEARNING_RATE * min(step / 50, 1 - step / steps)
        optimizer.param_groups[0]["weight_decay"] = 0.05
        optimizer.zero_grad()
        (torch.hstack(scores) * gaps).mean(0).sum().backward()
        optimizer.step()
    arrays = {name: tensor.detach().numpy() for name, tensor in tensors.items()}
    write_tensors(out, arrays, {"format": FORMAT, "version": VERSION})


if __name__ == "__main__":
    run(main)
