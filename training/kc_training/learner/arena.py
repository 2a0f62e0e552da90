"""The games that a learner trains in, stopping only where it has a real choice to make."""

from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor

from kc_env.batch.table import CALLER
from kc_env.core.errors import OptionError
from kc_env.cross.rules import MAX_SEATS
from kc_env.device.records import Records
from kc_env.device.stepper import DeviceStepper
from kc_training.learner.decisions import Candidates

# One game in this many may be left unsettled: the last few would take as long as all the rest.
_STRAGGLERS = 256
_ROUNDS, _MOVES = 300, 20_000  # without a choice: in each game, and then in all together


class Results(NamedTuple):
    """Games that have ended, with each seat's share and then the share that nobody took.

    A game that leaves its match undecided has each seat's chance to win the match as its shares.
    """

    games: Tensor
    shares: Tensor
    states: Records


class Arena:
    """Plays the learner's forced moves and the opponents' turns, and deals the next games.

    Each step of the learner's makes one move in every game. A game whose move is forced, or is a
    network opponent's, sits that step out: playing those through would mean many tiny batches.
    `match_chances` gives each seat's chance in a match after a game of it.
    """

    def __init__(self, stepper: DeviceStepper, match_chances: Callable[[Records], Tensor]) -> None:
        self.stepper, self._match_chances = stepper, match_chances
        stepper.host.whole_matches = False
        seats = torch.arange(MAX_SEATS, device=stepper.launch.device)
        is_empty = seats >= stepper.states["players"][:, None]
        self.is_self_play = ((stepper.tables["lineup"] == CALLER) | is_empty).all(1)
        self.is_match = torch.zeros_like(self.is_self_play)
        if stepper.spec.name == "cross":
            self.is_match = stepper.states["target"] != 0
        self.has_matches = bool(self.is_match.any())
        self.episodes: list[tuple[Tensor, Tensor]] = []
        """Player 0's reward and the last game's moves, for each episode since this was cleared."""
        self._results: list[Results] = []
        # In some of the smallest games every move is forced, so waiting for a choice must end.
        self._most_rounds = _ROUNDS + _MOVES // len(self.is_match)

    def waiting(self) -> Candidates:
        """Play on until there is a choice to make in at least one game."""
        for _ in range(self._most_rounds):
            if len((waiting := self._advance(self.stepper.everywhere)).games):
                return waiting
        raise OptionError("there is nothing to learn: these rules never leave a choice of moves")

    def settle(self) -> Candidates:
        """Play on until there is a choice to make in every game, except a few slow ones."""
        is_settled, unsettled = torch.zeros_like(self.is_match), self.stepper.everywhere
        for _ in range(self._most_rounds):
            if len(unsettled) <= len(is_settled) // _STRAGGLERS:
                break
            is_settled[self._advance(unsettled).games] = True
            unsettled = unsettled[~is_settled[unsettled]]
        self._redeal_ended(unsettled)
        return self.candidates(is_settled.nonzero()[:, 0])

    def candidates(self, games: Tensor) -> Candidates:
        stepper = self.stepper
        return Candidates.of(stepper.spec.name, stepper.views, games, stepper.launch)

    def play_forced(self, candidates: Candidates) -> Tensor:
        """Make the move of each game that has only one, and return those games."""
        games, moves, _ = candidates.select(candidates.counts == 1)
        self.stepper.play(games, moves[:, 0].contiguous())
        return games

    def take_results(self) -> list[Results]:
        """The games that have ended since the last call, earliest first."""
        results, self._results = self._results, []
        return results

    def _advance(self, games: Tensor) -> Candidates:
        """Make the next opponent's move and the next forced move in each of these games."""
        self.stepper.ask_agents(games)
        self._redeal_ended(games)
        candidates = self.candidates(games[self.stepper.tables["mover"][games] == CALLER])
        self.play_forced(candidates)
        return candidates.select(candidates.counts > 1)

    def _redeal_ended(self, games: Tensor) -> None:
        while len(games := games[self.stepper.states["ending"][games] != 0]):
            self._redeal(games)

    def _redeal(self, games: Tensor) -> None:
        stepper, seats = self.stepper, self.stepper.spec.kernels.MAX_SEATS
        states, tables = stepper.states.take(games), stepper.tables
        shares = stepper.rewards.new_zeros(len(games), MAX_SEATS + 1)
        shares[:, :seats] = stepper.shares(games)
        shares[:, MAX_SEATS] = states["winners"] == 0
        self._results.append(Results(games, shares, states))
        if self.has_matches:
            in_match = self.is_match[games].nonzero()[:, 0]
            shares[in_match, :seats] = self._match_chances(states.take(in_match))
            goes_on = tables["winners"][games] == 0
            stepper.next_games(games[goes_on])
            games = games[~goes_on]
        rewards = stepper.seat_rewards[games, tables["seat"][games].long()]
        self.episodes.append((rewards, tables["moves"][games]))
        stepper.deal(games)
