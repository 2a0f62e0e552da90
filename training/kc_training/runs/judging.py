"""Periodic evaluation during a run, which also chooses the best weights."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from statistics import fmean
from typing import Any

import kc_eval
from kc_agents.exact.graph import TooLargeError, deal_count
from kc_agents.policy.agent import PolicyAgent
from kc_agents.policy.network import Network
from kc_env.cross.options import CrossRules
from kc_eval import Evaluation
from kc_training.learner.lineups import Agents, Contest, contests
from kc_training.recipes.recipe import BEST, Recipe

# Far from the seeds that people type, so that `kc eval` never meets the deals that chose the best.
_SEED = 2**62 + 0x6B696E6773
_ROUNDING = 1e-12
_NO_OPPONENT = "none"


def main_contests(recipe: Recipe) -> list[Contest]:
    """For each table size, the most heavily weighted kind of single game, and of match."""
    by_weight = sorted(contests(recipe), key=lambda weighted: -weighted[1])
    main = {(bool(each.target), each.rules.seats): each for each, _ in reversed(by_weight)}
    return [main[kind] for kind in sorted(main)]


def options_of(contest: Contest) -> dict[str, Any]:
    """The arguments that have `kc_eval.evaluate` play a contest."""
    return {"game": contest.rules.game, **asdict(contest.rules), "match": contest.target}


def evaluations(
    recipe: Recipe, agents: Agents, network: Network, steps: int, best: Path
) -> Iterator[tuple[str, Evaluation]]:
    """Each opponent's name with a result. `best` is the file of the best weights, if it exists."""
    agent, deals = PolicyAgent(network), recipe.evaluation.deals
    for name in dict.fromkeys(_opponents(recipe)):
        opponent, seed = agents.get(name) if recipe.game == "cross" else None, _SEED
        if name == BEST:
            if not best.exists():
                continue
            # New deals each time, or weights that the deals favoured would stay the best.
            opponent, seed = PolicyAgent.load(best, name=BEST), _SEED + steps
        for options in map(options_of, main_contests(recipe)):
            yield name, kc_eval.evaluate(agent, opponent, deals=deals, seed=seed, **options)


def exploitability(recipe: Recipe, network: Network) -> float | None:
    """A best response's share in the main single game, if that is heads-up and small enough."""
    rules, target = main_contests(recipe)[0]
    if not isinstance(rules, CrossRules) or rules.players != 2 or target:
        return None
    if deal_count(rules) <= recipe.evaluation.exploitability_limit:
        with suppress(TooLargeError):
            return kc_eval.exploitability(PolicyAgent(network), **asdict(rules)).share
    return None


def compare_with_best(
    recipe: Recipe,
    results: list[tuple[str, Evaluation]],
    exploited: float | None,
    best_score: float,
    best_at: int,
) -> tuple[bool, float]:
    """Whether these weights become the best, and the score for later ones to reach.

    The starting weights, at step 0, must be beaten. Among trained ones a tie goes to the later, or
    a run that wins every game of its evaluations would keep the first weights that did.

    `exploited` is their `exploitability`. In a run of one game it is the surest measure of
    strength, so it decides in the place of the games against the best weights.
    """
    decider, margin = _opponents(recipe)[-1], -_ROUNDING if best_at else _ROUNDING
    leads = [each.share - 1 / each.rules.seats for name, each in results if name == decider]
    if decider == BEST and exploited is not None and len(list(contests(recipe))) == 1:
        leads = [0.5 - exploited]
    elif decider == BEST:
        return not leads or sum(leads) > margin, best_score
    return fmean(leads) > best_score + margin, max(fmean(leads), best_score)


def _opponents(recipe: Recipe) -> list[str]:
    return recipe.evaluation.opponents if recipe.game == "cross" else [_NO_OPPONENT]
