"""Sharing a recipe's games out among its table sizes, house rules and opponents."""

from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from itertools import product
from math import prod

import numpy as np
import torch

from kc_agents.loading.names import built_in_names, weights_file
from kc_env.batch.stepper import Lineup
from kc_env.catalog import spec
from kc_env.core.agent import BatchAgent
from kc_env.core.errors import AgentError, brief
from kc_env.core.position import Rules
from kc_training.learner.carried import carried, load_agent
from kc_training.learner.opponents import on_device
from kc_training.recipes.recipe import SELF, SNAPSHOTS, Recipe, rule_value


def rule_mix(recipe: Recipe) -> Iterator[tuple[Rules, float]]:
    """Every combination of the recipe's rules that has any weight."""
    for values in product(*(mix.items() for mix in recipe.rules.values())):
        options = dict(zip(recipe.rules, (rule_value(value) for value, _ in values), strict=True))
        if weight := prod(weight for _, weight in values):
            yield spec(recipe.game).make_rules(options), weight


def lineups(
    recipe: Recipe, snapshots: Sequence[BatchAgent], device: torch.device
) -> list[tuple[Lineup, int]]:
    """The learner holds chair 0, and in self-play every chair; one opponent holds the rest."""
    opponents: list[tuple[BatchAgent | None, float]] = []
    for name, weight in recipe.opponents.items():
        _check_spelling(name, recipe.game)
        if name == SNAPSHOTS:
            opponents += [(snapshot, weight / len(snapshots)) for snapshot in snapshots]
        elif name == SELF:
            opponents.append((None, weight))
        elif weight:
            opponents.append((on_device(load_agent(name, recipe.game), device), weight))
    tables, weights = [], []
    for (opponent, share), (rules, weight) in product(opponents, list(rule_mix(recipe))):
        tables.append(Lineup(rules, [None, *[opponent] * (rules.seats - 1)]))
        weights.append(share * weight)
    # Rounding the running total keeps both the sum and each opponent's part of it.
    stops = np.rint(np.cumsum(weights) / sum(weights) * recipe.ppo.games).astype(int)
    counts = np.diff(stops, prepend=0).tolist()
    return [(table, count) for table, count in zip(tables, counts, strict=True) if count]


def _check_spelling(name: str, game: str) -> None:
    """This goes for a weight of 0 too, which was meant to remove the opponent that it misses."""
    agents = built_in_names(game)
    if name in (SELF, SNAPSHOTS) or name.lower() in agents or not name.isalpha() or carried(name):
        return
    alike = get_close_matches(name[:100].lower(), (SELF, SNAPSHOTS, *agents), n=1, cutoff=0.75)
    if alike and not weights_file(name):
        raise AgentError(f"there is no opponent {brief(name)}; did you mean {alike[0]}?")
