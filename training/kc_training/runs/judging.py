"""Periodic evaluation during a run, which also chooses the best weights."""

from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import NamedTuple

import torch

import kc_eval
from kc_agents.policy.network import Network
from kc_agents.policy.weights import load_network
from kc_env.core.agent import BatchAgent
from kc_env.core.position import Rules
from kc_training.learner.carried import load_agent
from kc_training.learner.lineups import rule_mix
from kc_training.recipes.recipe import BEST, Recipe
from kc_training.learner.opponents import TorchAgent, on_device

# Far from the seeds that people type, so that `kc eval` never meets the deals that chose.
_SEED = 2**62 + 0x6B696E6773


class Score(NamedTuple):
    opponent: str
    players: int
    share: float
    low: float
    high: float
    games: int


def tables(recipe: Recipe) -> list[Rules]:
    """Each table size of a recipe, under its most heavily weighted house rules."""
    by_weight = sorted(rule_mix(recipe), key=lambda mix: -mix[1])
    by_size = {rules.seats: rules for rules, _ in reversed(by_weight)}
    return [by_size[seats] for seats in sorted(by_size)]


class Judge:
    def __init__(self, recipe: Recipe, device: torch.device) -> None:
        self.recipe, self.device = recipe, device
        self.tables = tables(recipe)
        self.opponents: dict[str, BatchAgent | None] = {"none": None}
        if recipe.game != "solitaire":
            self.opponents = {
                name: None if name == BEST else on_device(load_agent(name, recipe.game), device)
                for name in recipe.evaluation.opponents
            }

    def scores(self, network: Network, steps: int, best: Path) -> Iterator[Score]:
        """`best` is where the best weights so far are, if there are any yet."""
        agent = TorchAgent(network, self.device)
        for name, opponent in self.opponents.items():
            seed = _SEED
            if name == BEST:
                if not best.exists():
                    continue
                opponent = TorchAgent(load_network(best), self.device, BEST)
                seed += steps  # new deals, or a lucky holder would stay lucky
            for rules in self.tables:
                deals = self.recipe.evaluation.deals
                result = kc_eval.evaluate(
                    agent, opponent, game=rules.game, deals=deals, seed=seed, **asdict(rules)
                )
                yield Score(name, rules.seats, result.share, result.low, result.high, result.games)

    def verdict(self, scores: list[Score], best_score: float) -> tuple[bool, float]:
        """Whether these weights become the best, and the score for later ones to beat."""
        chooser = (
            "none" if self.recipe.game == "solitaire" else self.recipe.evaluation.opponents[-1]
        )
        leads = [score.share - 1 / score.players for score in scores if score.opponent == chooser]
        if chooser == BEST:
            return sum(leads) >= 0, best_score
        lead = sum(leads) / len(leads)
        return lead >= best_score, max(lead, best_score)
