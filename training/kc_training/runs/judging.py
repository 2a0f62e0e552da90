"""Periodic evaluation during a run, which also chooses the best weights."""

from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any, NamedTuple

import kc_eval
from kc_agents.policy.agent import PolicyAgent
from kc_agents.policy.network import Network
from kc_env.core.agent import BatchAgent
from kc_env.device.launcher import DeviceLauncher
from kc_eval import Estimate
from kc_training.learner.lineups import Agents, Contest, contests
from kc_training.learner.opponents import on_device
from kc_training.recipes.recipe import BEST, Recipe
from kc_training.runs.contests import share_on_device

# Far from the seeds that people type, so that `kc eval` never meets the deals that chose.
_SEED = 2**62 + 0x6B696E6773
_ROUNDING = 1e-12


class Showing(NamedTuple):
    opponent: str
    target: int | None
    players: int
    share: float
    low: float
    high: float
    games: int

    @property
    def label(self) -> str:
        return self.opponent + f" in matches to {self.target}" * bool(self.target)

    def row(self) -> dict[str, Any]:
        """Its cells in `evaluations.csv`, where the opponent's says what was played too."""
        cells = self._asdict() | {"opponent": self.label}
        del cells["target"]
        return cells


def main_contests(recipe: Recipe) -> list[Contest]:
    """For each table size, the most heavily weighted kind of single game, and of match."""
    by_weight = sorted(contests(recipe), key=lambda weighted: -weighted[1])
    main = {(bool(each.target), each.rules.seats): each for each, _ in reversed(by_weight)}
    return [main[kind] for kind in sorted(main)]


def options_of(contest: Contest) -> dict[str, Any]:
    """The arguments that have `kc_eval.evaluate` play a contest."""
    match = {"match": contest.target} if contest.target else {}
    return {"game": contest.rules.game, **asdict(contest.rules), **match}


class Judge:
    def __init__(self, recipe: Recipe, agents: Agents, launch: DeviceLauncher) -> None:
        self.recipe, self.launch = recipe, launch
        self.contests = main_contests(recipe)
        self.opponents: dict[str, BatchAgent | None] = {"none": None}
        if recipe.game != "solitaire":
            names = recipe.evaluation.opponents
            self.opponents = {name: None if name == BEST else agents[name] for name in names}

    def scores(self, network: Network, steps: int, best: Path) -> Iterator[Showing]:
        """`best` is where the best weights so far are, if there are any yet."""
        agent, deals = PolicyAgent(network), self.recipe.evaluation.deals
        for name, opponent in self.opponents.items():
            seed = _SEED
            if name == BEST:
                if not best.exists():
                    continue
                opponent = PolicyAgent.load(best, name=BEST)
                seed += steps  # new deals, or weights that the deals favoured would stay the best
            for contest in self.contests:
                found, seats = self._share(agent, opponent, contest, seed), contest.rules.seats
                share, low, high = found.value, found.low, found.high
                yield Showing(name, contest.target, seats, share, low, high, deals * seats)

    def _share(
        self, agent: BatchAgent, opponent: BatchAgent | None, contest: Contest, seed: int
    ) -> Estimate:
        deals, launch = self.recipe.evaluation.deals, self.launch
        if launch.device.type == "cpu":  # where NumPy is quicker over an evaluation's last games
            found = kc_eval.evaluate(agent, opponent, deals=deals, seed=seed, **options_of(contest))
            return Estimate(found.share, found.low, found.high)
        opponent = opponent and on_device(opponent, launch)
        return share_on_device(on_device(agent, launch), opponent, contest, deals, seed, launch)

    def verdict(self, scores: list[Showing], best_score: float) -> tuple[bool, float]:
        """Whether these weights become the best, and the score that later ones must beat."""
        chooser = (
            "none" if self.recipe.game == "solitaire" else self.recipe.evaluation.opponents[-1]
        )
        leads = [score.share - 1 / score.players for score in scores if score.opponent == chooser]
        if chooser == BEST:
            return not leads or sum(leads) > _ROUNDING, best_score
        lead = sum(leads) / len(leads)
        return lead > best_score + _ROUNDING, max(lead, best_score)
