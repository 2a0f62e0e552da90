"""The other players in an imagined game: the moves they make, and what those say of their hands."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from kc_agents.belief.network import beliefs
from kc_agents.search.appraisal import Pasts
from kc_agents.search.cross.hidden import CLUES
from kc_env.core.agent import BatchAgent
from kc_env.cross import deduction
from kc_env.kernels.jit import Array

PLAYOUTS = 256


@dataclass(frozen=True)
class Opponents:
    """By default they are experts, for whom the search's own policy stands in."""

    agents: tuple[BatchAgent, ...] = ()
    """In the order of play after the searching seat. It is empty if the policy plays them all."""
    experts: float = 1.0
    """The fraction of them that play better than the policy that stands in for them."""
    play_every_card: tuple[int, ...] = ()
    """Those who never hold a card back, as indices into `agents`."""
    playouts: int = PLAYOUTS
    """How many games are played to their end to find a chance against `agents`."""

    def clues(self, views: Array, pasts: Pasts = ()) -> Array:
        """For each view, what is likely of the hidden hands, and what rules and habits rule out."""
        clues = np.zeros(len(views), CLUES)
        clues["belief"], found = beliefs(views, pasts), clues["constraints"]
        is_forced = views["kings_forced"] | views["plays_forced"]
        for i in np.flatnonzero(is_forced | bool(self.play_every_card)).tolist():
            view, past = views[i : i + 1], pasts[i] if pasts else None
            own, players = int(view["seat"][0]), int(view["players"][0])
            seats = [(own + 1 + each) % players for each in self.play_every_card]
            habit = deduction.by_habit(view, past or (), seats) if seats else None
            found[i] = (deduction.constraints(view, past) if habit is None else habit)[0]
        return clues

    def for_look_ahead(self, policy: BatchAgent) -> "Opponents":
        """With `policy` replying for those who play every card.

        A network that holds cards back misjudges the positions that their own replies leave.
        """
        agents = [policy if n in self.play_every_card else its for n, its in enumerate(self.agents)]
        return replace(self, agents=unless_self_play(agents, policy))


def unless_self_play(agents: Sequence[BatchAgent], policy: BatchAgent) -> tuple[BatchAgent, ...]:
    """These as `Opponents.agents`, which is empty if `policy` plays every seat."""
    return () if all(agent is policy for agent in agents) else tuple(agents)


EXPERTS = Opponents()
