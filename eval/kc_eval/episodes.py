"""Playing a lineup's games or matches to their ends, with each deal played from every seat."""

import random
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, nullcontext

import numpy as np

from kc_env.batch.stepper import Lineup, Stepper
from kc_env.core.agent import BatchAgent
from kc_env.core.position import Rules
from kc_env.core.record import Record
from kc_env.cross.rules import BLOCKED
from kc_env.kernels.jit import Array, kernel
from kc_env.solitaire.rules import is_winnable


def is_quick(agent: BatchAgent) -> bool:
    """Whether it is one of our fast agents, which use no randomness but their seeds.

    Only its own class can say so, since a subclass may do anything.
    """
    return bool(vars(type(agent)).get("_is_quick"))


class PairedEpisodes:
    """An episode for each seat of player 0 and each seed, numbered `seat * len(seeds) + deal`.

    The episodes of one seed meet the same decks, in a match as in a single game.
    """

    def __init__(
        self,
        rules: Rules,
        match: int | None,
        players: Sequence[BatchAgent],
        seeds: Array,
        keep_moves: bool = False,
    ) -> None:
        self._rules, self._match, self._players, self._seeds = rules, match, players, seeds
        lineups = [(Lineup(rules, players, seat, match), len(seeds)) for seat in range(rules.seats)]
        self._stepper = Stepper(lineups, keep_moves)
        self._stepper.whole_matches = False
        self._keep_moves = keep_moves
        self._rounds: list[tuple[Array, list[Array]]] = []
        """After each round of games, the episodes that had one, and a snapshot of the stepper."""
        self.counts: Counter[str] = Counter()
        """The `games` played, those that were `blocked`, and player 0's `cards` left in all."""

    def play(self) -> Array:
        """Player 0's share of each episode, by seat and deal."""
        stepper, playing = self._stepper, self._stepper.everywhere
        all_quick = all(map(is_quick, self._players))
        with nullcontext() if all_quick else seeded_globals(int(self._seeds[0])):
            stepper.deal(playing, np.tile(self._seeds, self._rules.seats))
            self._note(playing)
            while self._match and len(playing := np.flatnonzero(stepper.tables["winners"] == 0)):
                stepper.next_games(playing)
                while stepper.ask_agents():
                    pass
                self._note(playing)
        by_seat = stepper.shares(stepper.everywhere)
        shares: Array = by_seat[stepper.everywhere, stepper.tables["seat"]]
        return shares.reshape(self._rules.seats, -1)

    def winnable(self) -> Array:
        """Which of the solitaire's deals a player who knew their order could win."""
        winnable = np.empty(len(self._stepper), np.bool_)
        _find_winnable(self._stepper.states, winnable)
        return winnable

    def records(self, episodes: Sequence[int]) -> list[list[Record]]:
        """The games of each of these episodes. This needs `keep_moves`."""
        games: dict[int, list[Record]] = {episode: [] for episode in episodes}
        for played, snapshot in self._rounds:
            self._stepper.restore(snapshot)
            for episode in np.intersect1d(played, list(games)).tolist():
                games[episode].append(self._stepper.record(episode))
        return list(games.values())

    def _note(self, played: Array) -> None:
        """Count a round of finished games, before the next takes their place."""
        stepper = self._stepper
        if self._rules.game == "cross":
            # With no caller at the table, the view of a finished game is player 0's.
            cards = np.bitwise_count(stepper.views["hand"][played])
            self.counts["blocked"] += int((stepper.states["ending"][played] == BLOCKED).sum())
        else:
            cards = stepper.states["stock"][played]
        self.counts.update(games=len(played), cards=int(cards.sum()))
        if self._keep_moves:
            self._rounds.append((played, stepper.snapshot()))


@contextmanager
def seeded_globals(seed: int) -> Iterator[None]:
    """Make an agent that draws from a global generator repeatable, and then put them all back."""
    with ExitStack() as stack:
        stack.callback(random.setstate, random.getstate())
        stack.callback(np.random.set_state, np.random.get_state())
        random.seed(seed)
        np.random.seed(seed % 2**32)
        if (torch := sys.modules.get("torch")) is not None:
            stack.callback(torch.set_rng_state, torch.get_rng_state())
            torch.default_generator.manual_seed(seed)
        yield


@kernel
def _find_winnable(states: Array, winnable: Array) -> None:
    for i in range(len(states)):
        winnable[i] = is_winnable(states[i])
