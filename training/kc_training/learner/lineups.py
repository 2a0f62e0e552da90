"""Sharing a recipe's games out among its table sizes, house rules, matches and opponents."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from difflib import get_close_matches
from itertools import product
from typing import NamedTuple

import numpy as np

from kc_agents.loading.names import built_in_names, load_as_of, weights_file
from kc_env.batch.stepper import Lineup
from kc_env.core.agent import BatchAgent
from kc_env.core.errors import AgentError, brief
from kc_env.core.position import Rules
from kc_env.device.launcher import DeviceLauncher
from kc_training.learner.opponents import on_device
from kc_training.recipes.recipe import BEST, SELF, SNAPSHOTS, Recipe, rule_mix

Agents = Mapping[str, BatchAgent]
"""The agents that a recipe names. A sweep's worker, which lacks their files, is sent them."""


class Contest(NamedTuple):
    """What is played: single games, or matches to `target`."""

    rules: Rules
    target: int | None


def contests(recipe: Recipe) -> Iterator[tuple[Contest, float]]:
    """Every combination of the recipe's rules and targets that has any weight."""
    for (rules, share), (target, weight) in product(rule_mix(recipe), recipe.match.items()):
        if weight:
            yield Contest(rules, int(target) or None), share * weight


def load_agents(
    *recipes: Recipe, load: Callable[[str | None, str, str], BatchAgent] = load_as_of
) -> dict[str, BatchAgent]:
    """The opponents in training and in evaluation, each loaded once."""
    agents: dict[str, BatchAgent] = {}
    for recipe in recipes:
        for name in recipe.opponents:
            _check_spelling(name, recipe.game)
        playing = {name for name, weight in recipe.opponents.items() if weight} - {SELF, SNAPSHOTS}
        judging = set(recipe.evaluation.opponents) - {BEST} if recipe.game == "cross" else set()
        for name in sorted(playing | judging):
            if name not in agents:
                agents[name] = load(recipe.shipped, name, recipe.game)
            for rules, _ in rule_mix(recipe):
                agents[name].check_rules(rules)
    return agents


def lineups(
    recipe: Recipe, agents: Agents, snapshots: Sequence[BatchAgent], launch: DeviceLauncher
) -> list[tuple[Lineup, int]]:
    """The learner is player 0, and in self-play every player; one opponent is all the rest."""
    opponents: list[tuple[BatchAgent | None, float]] = []
    for name, weight in recipe.opponents.items():
        if name == SNAPSHOTS:
            opponents += [(snapshot, weight / len(snapshots)) for snapshot in snapshots]
        elif name == SELF:
            opponents.append((None, weight))
        elif weight:
            opponents.append((on_device(agents[name], launch), weight))
    tables, weights = [], []
    for (opponent, share), ((rules, target), weight) in product(opponents, list(contests(recipe))):
        tables.append(Lineup(rules, [None, *[opponent] * (rules.seats - 1)], target=target))
        weights.append(share * weight)
    # Rounding the running total keeps both the sum and each opponent's part of it.
    stops = np.rint(np.cumsum(weights) / sum(weights) * recipe.ppo.games).astype(int)
    counts = np.diff(stops, prepend=0).tolist()
    return [(table, count) for table, count in zip(tables, counts, strict=True) if count]


def _check_spelling(name: str, game: str) -> None:
    """A name with weight 0 is checked too: misspelled, it would fail to remove the opponent."""
    agents = built_in_names(game)
    if name in (SELF, SNAPSHOTS) or name.lower() in agents or not name.isalpha():
        return
    alike = get_close_matches(name[:100].lower(), (SELF, SNAPSHOTS, *agents), n=1, cutoff=0.75)
    if alike and not weights_file(name):
        raise AgentError(f"there is no opponent {brief(name)}; did you mean {alike[0]}?")
