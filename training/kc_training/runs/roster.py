"""The agents that a run or a sweep plays against or starts from, kept as they were at its start."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Self

from kc_agents.loading import paths, pins
from kc_agents.loading.names import load_as_of, split_expert
from kc_env.core import files
from kc_env.core.agent import BatchAgent
from kc_training.learner.lineups import load_agents
from kc_training.recipes.recipe import Recipe
from kc_training.runs.starting import load_start


@dataclass(frozen=True)
class Roster:
    agents: dict[str, BatchAgent]
    """By their names in the recipes."""
    copies: dict[str, bytes] = field(default_factory=dict)
    """The files that the folder must keep, to load them again."""

    @classmethod
    def load(cls, recipes: Sequence[Recipe], folder: Path | None, *, with_init: bool) -> Self:
        """Each agent as `folder` recorded it, or as it is now if that has no record of it."""
        roster, digests = cls({}), pins.recorded_digests(folder) if folder else {}

        def load(
            how: Callable[..., BatchAgent], shipped: str | None, name: str, game: str
        ) -> BatchAgent:
            if not (folder and name in digests):
                agent = how(shipped, name, game)
                roster.copies.update(pins.copies_of(name, agent))
                return agent
            # A trial's copies are in its sweep's folder.
            copy = pins.find_copy(name, digests[name], [folder, folder.parent])
            agent = how(shipped, copy or name, game)
            pins.check_unchanged(name, agent, digests[name], f"the training in {folder} began")
            if copy:
                expert, weights = split_expert(name)
                agent.name = expert + paths.name_of(weights, Path(weights))
            return agent

        roster.agents.update(load_agents(*recipes, load=partial(load, load_as_of)))
        for init, recipe in {
            each.init: each for each in recipes if each.init and with_init
        }.items():
            start = load(load_start, recipe.shipped, init, recipe.game)
            roster.agents.setdefault(init, start)
        return roster

    def save(self, folder: Path) -> None:
        """Record the agents that the folder does not have yet."""
        for name, content in self.copies.items():
            files.write_whole(folder / name, content)
        pins.record_digests(folder, {k: a.sha256 for k, a in self.agents.items() if a.sha256})
