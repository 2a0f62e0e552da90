"""The games that a learner trains in, stopping only where it has a real choice to make."""

from typing import NamedTuple

import numpy as np
import torch

from kc_agents.policy.choices import Choices, candidates
from kc_agents.policy.network import Network
from kc_env.batch.stepper import Stepper
from kc_env.batch.table import CALLER
from kc_env.cross.rules import MAX_SEATS
from kc_env.kernels.jit import Array

# One game in this many may be left unsettled: the last few would take as long as all the rest.
_STRAGGLERS = 256


class Waiting(NamedTuple):
    """The games in which a seat of the learner's has several candidates."""

    games: Array
    choices: Choices


class Results(NamedTuple):
    """Games that have ended, with each seat's share and then the share that nobody took.

    A game that leaves its match undecided has each seat's chance to win the match as its shares.
    """

    games: Array
    shares: Array
    states: Array


class Arena:
    """Plays the learner's forced moves and the opponents' turns, and deals the next games.

    Each step of the learner's makes one move in every game. A game whose move is forced, or is a
    network opponent's, sits that step out: playing those through would mean many tiny batches.
    """

    def __init__(self, stepper: Stepper) -> None:
        self.stepper = stepper
        stepper.threads, stepper.whole_matches = torch.get_num_threads(), False
        self.match_judge: Network | None = None
        """Whose word counts for the chances in a match. It must be set if there are any."""
        seated = np.arange(MAX_SEATS) < stepper.states["players"][:, None]
        self.is_self_play: Array = ((stepper.tables["lineup"] == CALLER) | ~seated).all(axis=1)
        self.is_match = np.zeros(len(stepper), bool)
        if stepper.spec.name == "cross":
            self.is_match = stepper.states["target"] != 0
        self.episodes: list[tuple[Array, Array]] = []
        """Player 0's reward and the last game's moves, for each episode since this was cleared."""
        self._results: list[Results] = []

    def waiting(self) -> Waiting:
        """Play on until there is a choice to make in at least one game."""
        while not len((waiting := self._advance(self.stepper.everywhere)).games):
            pass
        return waiting

    def settle(self) -> Waiting:
        """Play on until there is a choice to make in every game, bar a few stragglers."""
        is_settled, unsettled = np.zeros(len(self.stepper), bool), self.stepper.everywhere
        while len(unsettled) > len(is_settled) // _STRAGGLERS:
            is_settled[self._advance(unsettled).games] = True
            unsettled = unsettled[~is_settled[unsettled]]
        self._redeal_ended(unsettled)
        games = np.flatnonzero(is_settled)
        return Waiting(games, self._candidates(games))

    def play(self, games: Array, moves: Array) -> None:
        self.stepper.play(games, moves, wait=False)

    def take_results(self) -> list[Results]:
        """The games that have ended since the last call, earliest first."""
        results, self._results = self._results, []
        return results

    def _advance(self, games: Array) -> Waiting:
        """Make the next opponent's move and the next forced move in each of these games."""
        stepper = self.stepper
        stepper.ask_agents(games)
        self._redeal_ended(games)
        games = games[stepper.tables["mover"][games] == CALLER]
        choices = self._candidates(games)
        free = choices.counts > 1
        forced = np.flatnonzero(~free)
        self.play(games[forced], choices.firsts[forced])
        return Waiting(games[free], choices.select(free))

    def _candidates(self, games: Array) -> Choices:
        return candidates(self.stepper.spec.name, self.stepper.views, self.stepper.threads, games)

    def _redeal_ended(self, games: Array) -> None:
        while len(games := games[self.stepper.states["ending"][games] != 0]):
            self._redeal(games)

    def _redeal(self, games: Array) -> None:
        stepper, seats = self.stepper, self.stepper.spec.kernels.MAX_SEATS
        states, tables = stepper.states[games], stepper.tables[games]
        shares = np.zeros((len(games), MAX_SEATS + 1), np.float32)
        shares[:, :seats] = stepper.shares(games)
        shares[:, MAX_SEATS] = states["winners"] == 0
        goes_on = is_match = self.is_match[games]
        if is_match.any():
            assert self.match_judge is not None
            shares[is_match, :seats] = self.match_judge.match_chances(states[is_match])
            goes_on = is_match & (tables["winners"] == 0)
            stepper.next_games(games[goes_on])
        self._results.append(Results(games, shares, states))
        games, tables = games[~goes_on], tables[~goes_on]
        self.episodes.append((stepper.seat_rewards[games, tables["seat"]], tables["moves"]))
        stepper.deal(games, wait=False)
