"""The batch stepper: many games side by side, with their opponents' turns, rewards and resets.

Everything that plays in bulk stands on it: the environments, evaluation and training.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from kc_env.batch.loops import find_ended, loops
from kc_env.batch.players import Bot, as_agent, ask
from kc_env.batch.table import ANY_SEAT, CALLER, FIRST_AGENT, REDEAL, TABLE, WAIT, seat_of
from kc_env.catalog import spec
from kc_env.core.agent import Agent, BatchAgent
from kc_env.core.cards import CARD_NAMES, CARDS
from kc_env.core.errors import OptionError
from kc_env.core.options import whole_number
from kc_env.core.position import Rules, View
from kc_env.core.record import Record
from kc_env.cross.totals import valid_target
from kc_env.kernels.jit import Array
from kc_env.kernels.threads import in_parts

MAX_GAMES = 10_000_000
_NO_DECKS = np.empty((0, CARDS), np.int8)


@dataclass(frozen=True)
class Lineup:
    """Who plays under which rules.

    `players` are in order of play, with None for each one whose moves the caller makes.
    Player 0 takes `seat`, or a seat drawn anew for every episode. With a `target`, an episode is a
    match of the cross game, and results go by the seats in which the players began it.
    """

    rules: Rules
    players: Sequence[Agent | str | None]
    seat: int | None = None
    target: int | None = None


class Stepper:
    """Games of one kind, `count` of them for each lineup, in that order.

    After `deal` or `play`, every game is over or waits for the caller. `views` then holds the view
    of the seat to move, and `seat_rewards` every seat's reward. `rewards`, and the view of a game
    that is over, are those of the seat for which the caller moved last, or else of player 0's.
    The methods trust their arguments: callers check what comes from users.
    """

    def __init__(self, lineups: Sequence[tuple[Lineup, int]], keep_moves: bool = False) -> None:
        self.spec = spec(lineups[0][0].rules.game)
        self.agents: list[BatchAgent] = []
        """The players that are not compiled."""
        counts = [count for _, count in lineups]
        size = whole_number("the number of games", sum(counts), 1, MAX_GAMES)
        self.states = np.zeros(size, self.spec.kernels.STATE)
        self.tables = np.zeros(size, TABLE)
        known: dict[int, int] = {}
        for (lineup, count), stop in zip(lineups, np.cumsum(counts), strict=True):
            self.states[stop - count : stop] = lineup.rules.blank()
            if lineup.target is not None:
                self.states["target"][stop - count : stop] = valid_target(lineup.target)
            self.tables[stop - count : stop] = self._table(lineup, known)
        self.views = np.zeros(size, self.spec.kernels.VIEW)
        self.rewards = np.zeros(size, np.float32)
        self.seat_rewards = np.zeros((size, self.spec.kernels.MAX_SEATS), np.float32)
        self.log = np.zeros((size, self.spec.kernels.LONGEST_GAME * keep_moves), np.int16)
        self.everywhere = np.arange(size)
        self.threads = 1
        self.whole_matches = True
        """Unset this to have a match wait after each of its games, until `next_games`."""

    def _table(self, lineup: Lineup, known: dict[int, int]) -> Array:
        seats = lineup.rules.seats
        if len(lineup.players) != seats:
            raise OptionError(
                f"a table of {seats} needs {seats} players, not {len(lineup.players)}"
            )
        table = np.zeros(1, TABLE)
        table["wanted_seat"] = (
            ANY_SEAT if lineup.seat is None else whole_number("seat", lineup.seat, 0, seats - 1)
        )
        for place, player in enumerate(lineup.players):
            if id(player) not in known:
                known[id(player)] = self._admit(player)
            table["lineup"][0, place] = known[id(player)]
        return table

    def _admit(self, player: Agent | str | None) -> int:
        if player is None:
            return CALLER
        agent = as_agent(player, self.spec.name)
        if type(agent) is Bot:
            return agent.number
        self.agents.append(agent)
        return FIRST_AGENT - (len(self.agents) - 1)

    def __len__(self) -> int:
        return len(self.states)

    @property
    def over(self) -> Array:
        """Which games have ended."""
        ended = np.empty(len(self.states), bool)
        find_ended(self.states, ended)  # NumPy is slow over a field of records
        return ended

    @property
    def dealt(self) -> Array:
        """Which tables have ever had a game, and so have a stream to go on with."""
        dealt: Array = self.tables["move_stream"] != 0
        return dealt

    def deal(
        self,
        games: Array,
        seeds: Array | None = None,
        decks: Array = _NO_DECKS,
        wait: bool = True,
    ) -> None:
        """Start these games from `seeds`, or else from the next seed of each one's own stream.

        `decks`, one for each game, replace the shuffles. A game may be over at once, if a player
        goes out before the caller's first turn.
        """
        if seeds is not None:
            self.tables["seed"][games] = seeds
            self.tables["seed_stream"][games] = seeds
        loops(self.spec).deal(self.states, self.tables, games, seeds is None, decks)
        self.play(games, np.full(len(games), WAIT), wait)

    def deal_live(self, games: Array, seeds: Array | None = None) -> None:
        """Like `deal`, but pass over any game that ends before the caller's first turn."""
        if seeds is not None:
            self.deal(games, seeds)
            games = games[self.states["ending"][games] != 0]
        while len(games):
            self.play(games, np.full(len(games), REDEAL))
            games = games[self.states["ending"][games] != 0] if self.agents else games[:0]

    def play(self, games: Array, moves: Array, wait: bool = True) -> None:
        """Make a legal move, `WAIT`, `FORFEIT` or `REDEAL` in each of these games, and the replies.

        Without `wait`, the turns of agents that are not compiled are left for `ask_agents`.
        """
        waiting = self._play(games, moves)
        while waiting and wait:
            waiting = self.ask_agents()

    def next_games(self, games: Array) -> None:
        """Go on with these matches, which wait after a game. Agents are left for `ask_agents`."""
        self._advance(games, np.full(len(games), WAIT), whole_matches=True)

    def ask_agents(self, among: Array | None = None) -> int:
        """Have each agent that is not compiled move once wherever it is to; count those moves.

        `among` names the games to look at, if not all.
        """
        asked, movers = 0, self.tables["mover"]
        among = self.everywhere if among is None else among
        among = among[movers[among] <= FIRST_AGENT]
        for number, agent in enumerate(self.agents):
            games = among[movers[among] == FIRST_AGENT - number]
            if len(games):
                self._play(
                    games, ask(agent, self.views.take(games), ~self.tables["move_stream"][games])
                )
                asked += len(games)
        return asked

    def _play(self, games: Array, moves: Array) -> int:
        return sum(
            in_parts(lambda part: self.advance(games[part], moves[part]), len(games), self.threads)
        )

    def advance(self, games: Array, moves: Array) -> int:
        """The compiled part of `play`, on this thread. It counts the games left to other agents."""
        return self._advance(games, moves, self.whole_matches)

    def _advance(self, games: Array, moves: Array, whole_matches: bool) -> int:
        return loops(self.spec).play(
            self.states,
            self.tables,
            self.views,
            self.log,
            self.rewards,
            self.seat_rewards,
            games,
            moves,
            whole_matches,
        )

    def dismiss(self, games: Array) -> None:
        """Ask no agent about these games any more: they are to be dealt again."""
        self.tables["mover"][games] = CALLER

    def snapshot(self) -> list[Array]:
        """All that dealing and playing change, for `restore`."""
        return [array.copy() for array in self._changing()]

    def restore(self, snapshot: Sequence[Array]) -> None:
        for array, saved in zip(self._changing(), snapshot, strict=True):
            array[:] = saved

    def _changing(self) -> tuple[Array, ...]:
        return self.states, self.tables, self.views, self.rewards, self.seat_rewards, self.log

    def shares(self, games: Array) -> Array:
        """Each seat's share of these finished episodes: 1 for a win, and 1/k of a k-way draw."""
        won = self.tables["winners"][games, None] >> np.arange(self.spec.kernels.MAX_SEATS) & 1
        shares: Array = won / np.maximum(won.sum(axis=1, keepdims=True), 1)
        return shares

    def view(self, game: int, seat: int | None = None) -> View[Any]:
        """One game as a seat sees it; by default, the entry of `views`."""
        array = self.views[game : game + 1].copy()
        if seat is not None:
            self.spec.kernels.redact(self.states[game], seat, array[0])
        return self.spec.view(array)

    def record(self, game: int) -> Record:
        """One game so far, as player 0's. This needs `keep_moves` and a shuffled deck."""
        table = self.tables[game]
        deck = tuple(CARD_NAMES[card] for card in self.states["deck"][game])
        moves = tuple(str(self.spec.move(code)) for code in self.log[game, : table["moves"]])
        view, seat = self.view(game), seat_of(self.states[game], table, 0)
        return Record(view.rules, deck, moves, int(table["seed"]), (), seat, **view._standing())
