"""The games that a learner trains in, stopping only where it has a real choice to make."""

from typing import NamedTuple

import numpy as np
import torch

from kc_agents.choices import Choices, candidates
from kc_env.jit import Array
from kc_env.loops import CALLER, CHAIRS
from kc_env.stepper import Stepper


class Waiting(NamedTuple):
    """The games in which a seat of the learner's has several candidates."""

    games: Array
    choices: Choices


class Results(NamedTuple):
    """Games that have ended, with each seat's share and then the share that nobody took."""

    games: Array
    shares: Array


class Arena:
    """Plays the learner's forced moves and the opponents' turns, and redeals finished games.

    Each step of the learner's makes one move in every game. A game whose move is forced, or is a
    network opponent's, sits that step out: playing those through would mean many tiny batches.
    """

    def __init__(self, stepper: Stepper) -> None:
        self.stepper = stepper
        stepper.threads = torch.get_num_threads()
        chairs = stepper.tables["chairs"]
        seated = np.arange(CHAIRS) < stepper.states["players"][:, None]
        self.is_self_play: Array = ((chairs == CALLER) | ~seated).all(axis=1)
        self.episodes: list[tuple[Array, Array]] = []
        """Chair 0's reward and the number of moves, for each game since this was cleared."""
        self._results: list[Results] = []

    def waiting(self, everywhere: bool = False) -> Waiting:
        """Play on to the next choices: in at least one game, or else in every game."""
        stepper = self.stepper
        unsettled = stepper.everywhere
        while True:
            stepper.ask_agents()
            while len(ended := np.flatnonzero(stepper.over)):
                self._redeal(ended)
            games = unsettled[stepper.tables["mover"][unsettled] == CALLER]
            choices = self._candidates(games)
            free = choices.counts > 1
            self.play(games[~free], choices.moves[choices.starts[:-1][~free]])
            if free.any() and not everywhere:
                return Waiting(games[free], choices.select(free))
            unsettled = np.setdiff1d(unsettled, games[free], assume_unique=True)
            if not len(unsettled):
                return Waiting(stepper.everywhere, self._candidates(stepper.everywhere))

    def play(self, games: Array, moves: Array) -> None:
        self.stepper.play(games, moves, wait=False)

    def take_results(self) -> list[Results]:
        """The games that have ended since the last call, earliest first."""
        results, self._results = self._results, []
        return results

    def _candidates(self, games: Array) -> Choices:
        views = self.stepper.views.take(games)  # many times faster than indexing records
        return candidates(self.stepper.spec.name, views, self.stepper.threads)

    def _redeal(self, games: Array) -> None:
        stepper = self.stepper
        shares = np.zeros((len(games), CHAIRS + 1), np.float32)
        shares[:, : stepper.spec.kernels.MAX_SEATS] = stepper.shares(games)
        shares[:, CHAIRS] = stepper.states["winners"][games] == 0
        self._results.append(Results(games, shares))
        self.episodes.append((stepper.rewards[games], stepper.tables["moves"][games]))
        stepper.deal(games, wait=False)
