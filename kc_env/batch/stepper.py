"""The batch stepper: many games side by side, with their opponents' turns, rewards and resets.

Everything that plays many games uses it: the environments, evaluation and training.
"""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from kc_env.batch.histories import histories_of
from kc_env.batch.launcher import Launcher
from kc_env.batch.lineup import MAX_GAMES, Lineup, Roster, valid_counts
from kc_env.batch.loops import find_ended, loops
from kc_env.batch.memory import Memories, SeatMemories
from kc_env.batch.players import ask
from kc_env.batch.table import (
    ANY_SEAT,
    CALLER,
    FIRST_AGENT,
    NEXT_GAME,
    REDEAL,
    TABLE,
    WAIT,
    Games,
    seat_of,
)
from kc_env.catalog import CROSS, spec
from kc_env.core.arrays import (
    copied,
    require_memory,
    valid_decks,
    valid_indices,
    valid_seeds,
    whole_numbers,
)
from kc_env.core.cards import CARDS, FULL_DECK
from kc_env.core.errors import IllegalMoveError, OptionError
from kc_env.core.game import Game
from kc_env.core.histories import Histories
from kc_env.core.options import whole_number
from kc_env.core.position import View
from kc_env.core.record import Record
from kc_env.kernels import streams
from kc_env.kernels.jit import Array
from kc_env.kernels.threads import Lock

__all__ = ["MAX_GAMES", "Lineup", "Stepper"]

MOVES_NOT_KEPT = (
    "this batch keeps no moves: make the env with history=1 or more, "
    "or the stepper with keep_moves=True"
)
_NO_DECKS = np.empty((0, CARDS), np.int8)


class Stepper:
    """Games of one kind, `count` of them for each lineup, in that order.

    After `deal` or `play`, every game is over or waits for the caller. `views` then holds the view
    of the seat to move, and `seat_rewards` every seat's reward. `rewards`, and the view of a game
    that is over, are those of the seat for which the caller moved last, or else of player 0's.

    Public methods check their arguments, change nothing if they refuse them, and run one at a time
    when several threads call them. The environments, which check for themselves, use the others.
    """

    def __init__(self, lineups: Sequence[tuple[Lineup, int]], keep_moves: bool = False) -> None:
        counts = valid_counts(lineups)
        self.spec = spec(lineups[0][0].rules.game)
        roster, size, kernels = Roster(self.spec.name), sum(counts), self.spec.kernels
        tables = [roster.table(lineup) for lineup, _ in lineups]
        self.agents = roster.agents
        """The players that are not compiled."""
        self.keeps_moves = bool(keep_moves) or any(agent.reads_history for agent in self.agents)
        logged = kernels.LONGEST_GAME * self.keeps_moves
        records = kernels.STATE.itemsize + kernels.VIEW.itemsize + TABLE.itemsize
        require_memory(size * (records + 2 * logged + 32), f"{size:,} games")
        self.states = np.zeros(size, kernels.STATE)
        self.tables = np.zeros(size, TABLE)
        for (lineup, count), table, stop in zip(lineups, tables, np.cumsum(counts), strict=True):
            self.states[stop - count : stop] = lineup.rules.blank()
            self.tables[stop - count : stop] = table
            if lineup.target is not None:
                self.states["target"][stop - count : stop] = lineup.target
        self.views = np.zeros(size, kernels.VIEW)
        self.rewards = np.zeros(size, np.float32)
        self.seat_rewards = np.zeros((size, kernels.MAX_SEATS), np.float32)
        self.log = np.zeros((size, logged), np.int16)
        self._games = Games(*(getattr(self, name) for name in Games._fields))
        self._memories = Memories(size, kernels.MAX_SEATS)
        self.everywhere = np.arange(size)
        self.threads = 1
        self.whole_matches = True
        """Unset this to have a match wait after each of its games, until `next_games`."""
        self.lock = Lock()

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

    @property
    def to_move(self) -> Array:
        """Which games wait for a move from the caller."""
        to_move: Array = (self.tables["mover"] == CALLER) & ~self.over
        return to_move

    def deal(
        self,
        games: Array,
        seeds: Array | None = None,
        decks: Array | None = None,
        wait: bool = True,
    ) -> None:
        """Start these games from `seeds`, or else from the next seed of each one's own stream.

        `decks`, a row of card numbers for each game, replace the shuffles. A game may be over at
        once, if a player goes out before the caller's first turn.
        """
        games = valid_indices("games", games, len(self))
        seeds = None if seeds is None else valid_seeds(seeds, len(games))
        decks = (
            _NO_DECKS if decks is None else valid_decks(decks, len(games), self._cards_at(games))
        )
        with self.lock:
            if seeds is None:
                self._seed_new_tables(games)
            self._shuffle(games, seeds, decks)
            self._play(games, np.full(len(games), WAIT), wait)

    def deal_live(self, games: Array, seeds: Array | None = None) -> None:
        """Like `deal`, but pass over any game that ends before the caller's first turn."""
        games = valid_indices("games", games, len(self))
        seeds = None if seeds is None else valid_seeds(seeds, len(games))
        if not (self.tables["lineup"][games] == CALLER).any(axis=1).all():
            raise OptionError("deal_live needs the caller to play: give each lineup a None")
        with self.lock:
            if seeds is None:
                self._seed_new_tables(games)
            self._deal_live(games, seeds)

    def play(self, games: Array, moves: Array, wait: bool = True) -> None:
        """Make a move, by its code, in each of these games, and then the other players' replies.

        Without `wait`, the turns of agents that are not compiled are left for `ask_agents`.
        """
        games = valid_indices("games", games, len(self))
        moves = whole_numbers("moves", moves, len(games))
        with self.lock:
            self._require_playable(games, moves)
            self._play(games, moves, wait)

    def next_games(self, games: Array) -> None:
        """Start the next game of these waiting matches. Agents are left for `ask_agents`."""
        games = valid_indices("games", games, len(self))
        with self.lock:
            if not (dealt := self.dealt[games]).all():
                raise OptionError(f"game {games[~dealt][0]} has not been dealt")
            self._play(games, np.full(len(games), NEXT_GAME), wait=False)

    def ask_agents(self, among: Array | None = None) -> int:
        """Have each agent that is not compiled move once wherever it is to; count those moves.

        `among` names the games to look at, if not all.
        """
        among = self.everywhere if among is None else valid_indices("among", among, len(self))
        with self.lock:
            return self._ask_agents(among)

    def shares(self, games: Array) -> Array:
        """Each seat's share of these finished episodes: 1 for a win, and 1/k of a k-way draw."""
        games = valid_indices("games", games, len(self), distinct=False)
        won = self.tables["winners"][games, None] >> np.arange(self.spec.kernels.MAX_SEATS) & 1
        shares: Array = won / np.maximum(won.sum(axis=1, keepdims=True), 1)
        return shares

    def view(self, game: int, seat: int | None = None) -> View[Any]:
        """One game as a seat sees it; by default, the entry of `views`."""
        game = whole_number("game", game, 0, len(self) - 1)
        with self.lock:
            if not self.tables["move_stream"][game]:
                raise OptionError(f"game {game} has not been dealt")
            if seat is not None:
                seat = whole_number("seat", seat, 0, int(self.states["players"][game]) - 1)
            return self._view(game, seat)

    def histories(self, games: Array) -> Histories:
        """These games' entries of `views`, with all that led to them. This needs `keep_moves`."""
        games = valid_indices("games", games, len(self))
        if not self.keeps_moves:
            raise OptionError(MOVES_NOT_KEPT)
        with self.lock:
            if not (dealt := self.dealt[games]).all():
                raise OptionError(f"game {games[~dealt][0]} has not been dealt")
            return self._histories(games)

    def record(self, game: int) -> Record:
        """One game so far, as player 0's. This needs `keep_moves`."""
        with self.lock:
            view = self.view(game)
            if view._moves is None:
                raise OptionError("a record needs the moves: make the stepper with keep_moves=True")
            state, table = self.states[game], self.tables[game]
            deck, seat = view.rules.deck_in(state), seat_of(state, table, 0)
            moves = tuple(map(str, view._moves))
            return Record(view.rules, deck, moves, int(table["seed"]), (), seat, **view._standing())

    def snapshot(self) -> list[Array]:
        """All that dealing and playing change, for `restore`."""
        with self.lock:
            return [array.copy() for array in self._games]

    def restore(self, snapshot: Sequence[Array]) -> None:
        own = self._games
        saved = snapshot if isinstance(snapshot, list | tuple) else ()
        forms = [(np.shape(each), each.dtype) for each in saved if isinstance(each, np.ndarray)]
        if len(saved) != len(own) or forms != [(each.shape, each.dtype) for each in own]:
            raise OptionError("restore takes what snapshot() gave for a stepper of these lineups")
        with self.lock:
            for array, values in zip(own, saved, strict=True):
                array[:] = values
            self._memories.forget(self.everywhere)

    def _require_playable(self, games: Array, moves: Array) -> None:
        refused = np.empty(len(games), bool)
        if not loops(self.spec).check(0, len(games), self._games, games, moves, refused):
            return
        game, code = int(games[refused][0]), int(moves[refused][0])
        view = self.view(game, int(self.states["turn"][game]))
        move = self.spec.move(code)
        if self.tables["mover"][game] != CALLER:
            raise IllegalMoveError(f"game {game} waits for an agent: call ask_agents() first")
        raise IllegalMoveError(f"in game {game}, {move} is illegal: {view._refusal(move)}")

    def _seed_new_tables(self, games: Array) -> None:
        """Give a stream of its own to each of these tables that has none yet."""
        if len(new := games[self.tables["move_stream"][games] == 0]):
            self.tables["seed_stream"][new] = streams.spawn(streams.fresh_seed(), len(new))

    def _cards_at(self, games: Iterable[int]) -> int:
        """The set of cards that a deck for these games must have."""
        cards = {self.spec.rules.of(self.states[i : i + 1]).cards for i in games}
        if len(cards) > 1:
            raise OptionError("decks can be given only to games that use the same cards")
        return next(iter(cards), FULL_DECK)

    def _shuffle(self, games: Array, seeds: Array | None, decks: Array = _NO_DECKS) -> None:
        """Deal the cards. `_play` must follow."""
        self._memories.forget(games)
        if seeds is not None:
            self.tables["seed"][games] = seeds
            self.tables["seed_stream"][games] = seeds
        loops(self.spec).deal(0, len(games), self._games, games, seeds is None, decks)

    def _take_over(self, index: int, game: Game[Any, Any]) -> None:
        """Put a copy of a live game of its rules at a table, between `_shuffle` and `_play`.

        Player 0 takes the lineup's seat, or else the seat to move.
        """
        state = copied(game._state)
        if self.spec is CROSS:  # a single game may be the first of this table's match
            state["target"] = self.states["target"][index]
        self.states[index] = state[0]
        table = self.tables[index]
        table["seat"] = game.seat if table["wanted_seat"] == ANY_SEAT else table["wanted_seat"]
        table["moves"] = len(game.moves)
        if self.keeps_moves:
            self.log[index, : len(game.moves)] = [move.code for move in game.moves]

    def _deal_live(self, games: Array, seeds: Array | None = None) -> None:
        if seeds is not None:
            self._shuffle(games, seeds)
            self._play(games, np.full(len(games), WAIT))
            games = games[self.states["ending"][games] != 0]
        while len(games):
            self._play(games, np.full(len(games), REDEAL))
            games = games[self.states["ending"][games] != 0] if self.agents else games[:0]

    def _play(self, games: Array, moves: Array, wait: bool = True) -> None:
        """Besides legal moves, this takes `WAIT`, `FORFEIT` and `REDEAL`."""
        arguments = self._games, games, moves, bool(self.whole_matches)
        if Launcher(self.threads)(loops(self.spec).play, len(games), *arguments) and wait:
            self._finish_turns()

    def _finish_turns(self) -> None:
        while self._ask_agents(self.everywhere):
            pass

    def _ask_agents(self, among: Array) -> int:
        asked, movers = 0, self.tables["mover"]
        among = among[movers[among] <= FIRST_AGENT]
        for number, agent in enumerate(self.agents):
            games = among[movers[among] == FIRST_AGENT - number]
            if len(games):
                views, seeds = self.views.take(games), ~self.tables["move_stream"][games]
                histories = self._histories(games) if agent.reads_history else None
                self._play(games, ask(agent, views, seeds, histories), wait=False)
                asked += len(games)
        return asked

    def _histories(self, games: Array) -> Histories:
        histories = histories_of(self.spec, self._games, games)
        seats, stamps = histories.views["seat"].copy(), self.tables["move_stream"][games]
        histories._memories = SeatMemories(self._memories, games.copy(), seats, stamps)
        return histories

    def _view(self, game: int, seat: int | None = None) -> View[Any]:
        kind, moves = self.spec.view, None
        if self.keeps_moves:
            moves = kind._moves_of(self.log[game, : self.tables["moves"][game]].tolist())
        array = copied(self.views[game : game + 1])
        if seat is not None:
            self.spec.kernels.redact(self.states[game], seat, array[0])
        draws = (
            kind._draws_in(self.states[game : game + 1], array["seat"].item())
            if moves is not None
            else b""
        )
        return kind._trusted(array, moves, draws)

    def _dismiss(self, games: Array) -> None:
        """Ask no agent about these games any more: they are to be dealt again."""
        self.tables["mover"][games] = CALLER
