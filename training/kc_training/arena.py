"""The games that a learner trains in, stopping only where it has a real choice to make."""

from typing import NamedTuple

import numpy as np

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

    An opponent that is a network moves once for each of the learner's steps, and its games sit
    out the steps in between. Waiting for its whole turn would mean many calls on tiny batches.
    """

    def __init__(self, stepper: Stepper) -> None:
        self.stepper = stepper
        chairs = stepper.tables["chairs"]
        seated = np.arange(CHAIRS) < stepper.states["players"][:, None]
        self.is_self_play: Array = ((chairs == CALLER) | ~seated).all(axis=1)
        self.episodes: list[tuple[Array, Array]] = []
        """Chair 0's rewards and the lengths in moves, for the games ended since this was cleared."""
        self._results: list[Results] = []

    def waiting(self, everywhere: bool = False) -> Waiting:
        """Play on to the next choices: in at least one game, or else in every game."""
        stepper = self.stepper
        self._force(stepper.everywhere)
        while stepper.agents and self._ask_opponents() and (everywhere or not len(self._ready())):
            pass
        games = self._ready()
        return Waiting(games, candidates(stepper.spec.name, stepper.views[games]))

    def play(self, games: Array, moves: Array) -> None:
        self.stepper.play(games, moves, wait=False)

    def take_results(self) -> list[Results]:
        """The games that have ended since the last call, earliest first."""
        results, self._results = self._results, []
        return results

    def _ready(self) -> Array:
        return np.flatnonzero(self.stepper.tables["mover"] == CALLER)

    def _ask_opponents(self) -> bool:
        asked = np.flatnonzero(self.stepper.tables["mover"] != CALLER)
        self.stepper.ask_agents()
        self._force(asked)
        return bool(len(asked))

    def _force(self, games: Array) -> None:
        stepper = self.stepper
        while len(games):
            while len(ended := games[stepper.states["ending"][games] != 0]):
                self._redeal(ended)
            games = games[stepper.tables["mover"][games] == CALLER]
            choices = candidates(stepper.spec.name, stepper.views[games])
            forced = choices.counts == 1
            games = games[forced]
            self.play(games, choices.moves[choices.starts[:-1][forced]])

    def _redeal(self, games: Array) -> None:
        stepper = self.stepper
        shares = np.zeros((len(games), CHAIRS + 1), np.float32)
        shares[:, : stepper.spec.kernels.MAX_SEATS] = stepper.shares(games)
        shares[:, CHAIRS] = stepper.states["winners"][games] == 0
        self._results.append(Results(games, shares))
        self.episodes.append((stepper.rewards[games], stepper.tables["moves"][games]))
        stepper.deal(games, wait=False)
