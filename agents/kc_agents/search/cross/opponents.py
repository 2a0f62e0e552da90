"""The other players in an imagined game: the moves they make, and what those say of their hands."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from kc_agents.search.appraisal import Histories
from kc_env.core.agent import BatchAgent
from kc_env.core.arrays import copied
from kc_env.core.position import Move
from kc_env.cross import deduction
from kc_env.cross.completion import CONSTRAINTS
from kc_env.cross.rules import unseen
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

    def constraints(self, views: Array, histories: Histories = ()) -> Array:
        """For each view, what the rules and these players' habits rule out of the hidden hands."""
        found = np.zeros(len(views), CONSTRAINTS)
        is_forced = views["kings_forced"] | views["plays_forced"]
        for i in np.flatnonzero(is_forced | bool(self.play_every_card)).tolist():
            view, history = views[i : i + 1], histories[i] if histories else None
            by_habit = self._by_habit(view, history or ()) if self.play_every_card else None
            found[i] = (deduction.constraints(view, history) if by_habit is None else by_habit)[0]
        return found

    def _by_habit(self, view: Array, history: Sequence[Move]) -> Array | None:
        """Deduce as if plays were forced on some seats. None if they have not played like that."""
        own, players = int(view["seat"][0]), int(view["players"][0])
        free, forced = (deduction._Rewind(copied(view)[0]) for _ in range(2))
        forced.view["plays_forced"] = 1
        pasts = {
            seat: forced if (seat - own - 1) % players in self.play_every_card else free
            for seat in range(players)
            if seat != own
        }
        for past in set(pasts.values()):
            past.undo(tuple(move.code for move in history))
        allowed = [cards for seat, past in pasts.items() for cards in past.places(seat)]
        allowed += [unseen(view[0])] * int(view["stock"][0])
        if (deal := deduction._any_deal(allowed)) is None:
            return None
        found = np.zeros(1, CONSTRAINTS)
        found["places"] = len(deal)
        found["played"][0, list(pasts)] = [past.played[seat] for seat, past in pasts.items()]
        found["allowed"][0, : len(deal)], found["deal"][0, : len(deal)] = allowed, deal
        return found


EXPERTS = Opponents()
