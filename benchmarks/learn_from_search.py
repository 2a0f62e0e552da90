"""How much of the search's gain `ppo-v2` can learn, in two-player single games.

Positions from its own games get a value for every candidate move: from a look-ahead in the true
deal, or from the exact search of an ending. The network is then trained towards the moves of
higher value, while a KL term holds it near its old self.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

import kc_agents
import kc_eval
from harness import run, table
from kc_agents.policy.agent import PolicyAgent
from kc_agents.policy.choices import Choices, candidates, describe
from kc_agents.search.cross.lines import find_lines
from kc_agents.search.cross.opponents import EXPERTS
from kc_agents.search.cross.playouts import look_ahead
from kc_agents.search.cross.proofs import prove
from kc_agents.search.cross.race import repeat_turns
from kc_env.batch.stepper import Lineup, Stepper
from kc_env.cross.options import CrossRules
from kc_env.kernels.jit import Array
from kc_env.kernels.streams import training_seeds
from kc_training.learner.hardware import fastest_precision
from kc_training.learner.networks import Actor
from kc_training.learner.soap import Soap

BATCH, EPOCHS, LEARNING_RATE, KL_WEIGHT, CHANCE_WEIGHT = 2048, 2, 5e-4, 0.005, 0.03
SOFTENING = 0.5  # of the logits, or a move that the network has ruled out would get no gradient
RANDOM = np.random.default_rng(0)


class Labels(NamedTuple):
    """A value for each candidate of some views, and for each view."""

    views: Array
    of_moves: Array
    of_views: Array


def positions(policy: PolicyAgent, seeds: Array) -> tuple[Array, Array]:
    """The views and states of some self-play games, above all late ones that are still open."""
    stepper, found = Stepper([(Lineup(CrossRules(2), [None, None]), len(seeds))]), []
    stepper.deal(stepper.everywhere, seeds)
    while len(games := np.flatnonzero(stepper.to_move)):
        views = stepper.views[games]
        choices = candidates("cross", views)
        logits, chances = policy.judge(views, choices)
        interest = np.minimum(1, 8 * chances * (1 - chances)) / np.where(views["stock"] > 14, 4, 1)
        kept = (choices.counts > 1) & (RANDOM.random(len(views)) < interest)
        found.append((views[kept], stepper.states[games[kept]]))
        sampled = choices.best(logits + 0.5 * RANDOM.gumbel(size=len(logits)))
        stepper.play(games, choices.moves[sampled])
    views, states = map(np.concatenate, zip(*found, strict=True))
    return views, states


def looked_ahead(policy: PolicyAgent, views: Array, states: Array) -> Labels:
    choices = candidates("cross", views)
    logits = policy.judge(views, choices)[0]
    lines, line_of = find_lines(policy, views, choices, logits)
    states, values = states[lines.choices.owners, None], lines.results.copy()
    repeat_turns(lines.ends, states)
    for in_ending, decay in ((False, 0.0), (True, 0.6)):
        some = ~lines.is_settled & ((states["stock"][:, 0] == 0) == in_ending)
        values[some] = look_ahead(policy, states[some], range(1), decay, EXPERTS)[:, 0]
    return Labels(views, values[line_of], values[line_of][choices.best(logits)])


def proved(policy: PolicyAgent, views: Array, states: Array) -> Labels:
    choices = candidates("cross", views)
    proofs = prove(policy, views, choices, policy.judge(views, choices)[0], 8, only_best=False)
    is_whole = np.minimum.reduceat(proofs.of_moves, choices.starts[:-1]) >= 0
    of_moves = proofs.of_moves[is_whole[choices.owners]]
    return Labels(views[is_whole], of_moves, proofs.of_views[is_whole])


def unchanged(policy: PolicyAgent, views: Array, states: Array) -> Labels:
    """Equal values before the ending, which keep the network as it is there."""
    views = views[views["stock"] > 0]
    return Labels(views, np.zeros(len(candidates("cross", views).moves)), policy.chances(views))


def labelled(policy: PolicyAgent, label: Callable[..., Labels], seeds: Array) -> list[Labels]:
    blocks = np.array_split(seeds, -(-len(seeds) // BATCH))
    return [label(policy, *positions(policy, block)) for block in blocks]


def _log_softmax(logits: Tensor, owners: Tensor) -> Tensor:
    zeros = logits.new_zeros(BATCH)
    logits = logits - (zeros - torch.inf).scatter_reduce(0, owners, logits.detach(), "amax")[owners]
    return logits - zeros.index_add(0, owners, logits.exp()).log()[owners]


def trained(policy: PolicyAgent, parts: list[Labels]) -> PolicyAgent:
    views, of_moves, of_views = map(np.concatenate, zip(*parts, strict=True))
    choices, network = candidates("cross", views), policy.network
    old_logits, counts = torch.from_numpy(policy.judge(views, choices)[0]), choices.counts
    values, chances = (torch.tensor(each).float().clamp(0, 1) for each in (of_moves, of_views))
    actor = Actor(network.features, network.shape, fastest_precision(torch.device("cpu")))
    actor.adopt(network)
    optimizer, updates = Soap(actor.parameters(), lr=0.0), EPOCHS * len(views) // BATCH
    order = np.concatenate([RANDOM.permutation(len(views)) for _ in range(EPOCHS)])
    for update, batch in enumerate(order[: updates * BATCH].reshape(updates, BATCH)):
        starts = np.append(0, counts[batch].cumsum())
        moves = (choices.starts[batch] - starts[:-1]).repeat(counts[batch]) + np.arange(starts[-1])
        some = Choices(choices.moves[moves], starts)
        inputs, rows = map(torch.from_numpy, describe(network.features, views[batch], some))
        owners, summaries = torch.from_numpy(some.owners), actor.summarise(inputs)
        new = _log_softmax(SOFTENING * actor.logits(summaries, rows, owners), owners)
        old = _log_softmax(SOFTENING * old_logits[moves], owners)
        loss = (new.exp() * (KL_WEIGHT * (new - old) - values[moves])).sum() / BATCH
        error = binary_cross_entropy_with_logits(actor.chance_logits(summaries), chances[batch])
        rate = LEARNING_RATE * min(1, (update + 1) / 40) * (1 - update / updates)
        optimizer.param_groups[0]["lr"] = rate
        optimizer.zero_grad()
        (loss + CHANCE_WEIGHT * error).backward()
        optimizer.step()
    return PolicyAgent(actor.export())


def main(games: int = 20_000, proof_games: int = 16_000, deals: int = 50_000) -> None:
    policy = kc_agents.load("ppo-v2")
    assert isinstance(policy, PolicyAgent)
    seeds = training_seeds(0, games + proof_games)
    looks, proofs = (
        labelled(policy, looked_ahead, seeds[:games]),
        labelled(policy, proved, seeds[games:]),
    )
    methods = {
        "Proved endings": (proofs, labelled(policy, unchanged, seeds[games::2])),
        "Look-ahead": (looks, []),
        "Both": (looks + proofs, []),
    }

    def row(name: str, labels: list[Labels], anchors: list[Labels]) -> list[str]:
        agent = trained(policy, labels + anchors)
        results = (
            kc_eval.evaluate(agent, rival, deals=count)
            for rival, count in (("ppo-v2", deals), ("ppo-v1", deals // 2))
        )
        shares = (f"{each.share:.1%} ({each.low:.1%} to {each.high:.1%})" for each in results)
        return [name, f"{sum(len(each.views) for each in labels):,}", *shares]

    header = ["Labels", "Positions", "Against `ppo-v2`", "Against `ppo-v1`"]
    table(header, (row(name, *parts) for name, parts in methods.items()))


if __name__ == "__main__":
    run(main)
