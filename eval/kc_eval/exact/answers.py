"""`solve` and `exploitability`."""

import json
from dataclasses import dataclass, field
from typing import Any

from kc_agents.exact.agent import Solved, equilibrium_of
from kc_agents.exact.graph import deal_count, require_small
from kc_agents.loading.names import AgentLike, load
from kc_env.core.agent import BatchAgent
from kc_env.cross.options import CrossRules
from kc_eval.exact.response import best_response


@dataclass(frozen=True)
class Solution:
    """The equilibrium of a small game."""

    share: float
    """Seat 0's share when both seats play it."""
    agent: BatchAgent = field(compare=False)
    """Plays it in either seat."""
    rules: CrossRules
    information_sets: int
    """How many were left for the linear programs."""

    def to_json(self) -> str:
        sizes = {"deals": deal_count(self.rules), "information_sets": self.information_sets}
        return _as_json("kings-corner-solution", self.rules, {"share": self.share} | sizes)


@dataclass(frozen=True)
class Exploitability:
    """What the best possible opponent takes from an agent in a small game."""

    share: float
    """The mean of `seats`. It is 0.5 if the agent plays an equilibrium, and more otherwise."""
    seats: tuple[float, float]
    """The best response's share when it has seat 0, and when it has seat 1."""
    agent: str
    rules: CrossRules
    sha256: str | None = None

    def to_json(self) -> str:
        values = {key: getattr(self, key) for key in ("agent", "sha256", "share", "seats")}
        return _as_json("kings-corner-exploitability", self.rules, values)


def _as_json(kind: str, rules: CrossRules, values: dict[str, Any]) -> str:
    header = {"format": kind, "version": 1, "game": rules.game, "rules": rules.to_dict()}
    return json.dumps(header | {"size": rules.size} | values, indent=2)


def solve(**rules: Any) -> Solution:
    """Find the equilibrium of the two-player game with these options, such as `size="small"`."""
    found = equilibrium_of(CrossRules.from_options(rules))
    return Solution(found.share, Solved(found), found.rules, found.information_sets)


def exploitability(agent: AgentLike, *, trust: bool = False, **rules: Any) -> Exploitability:
    """The exact share that a best response takes from an agent, in a small two-player game.

    `rules` are the game's options, such as `size="small"`. An agent that plays by chance must
    have a method `probabilities(view)` or `probabilities_batch(views)`.
    """
    checked = CrossRules.from_options(rules)
    require_small(checked, "for an exact best response")
    player = load(agent, "cross", trust=trust)
    player.check_rules(checked)
    first, second = (best_response(player, checked, seat) for seat in range(2))
    return Exploitability(
        (first + second) / 2, (first, second), player.name, checked, player.sha256
    )
