"""The stepper's loops over many games on the CPU, compiled once for each game.

`deal` and `play` work on items `first` to `stop` of `games`, which is one thread's part.
"""

from collections.abc import Callable
from typing import NamedTuple

from kc_env.batch.table import FIRST_AGENT, RANDOM
from kc_env.batch.turns import deal_game, may_play, pay, play_game, random_move
from kc_env.catalog import GameSpec
from kc_env.kernels.jit import Array, kernel, kernel_maker


class Loops(NamedTuple):
    deal: Callable[..., None]
    play: Callable[..., int]
    choose: Callable[..., None]
    first_illegal: Callable[..., int]
    first_unplayable: Callable[..., int]


@kernel
def find_ended(states: Array, ended: Array) -> None:
    for i in range(len(states)):
        ended[i] = states[i]["ending"] != 0


@kernel_maker
def loops(game: GameSpec) -> Loops:
    rules, scoring, bots = game.kernels, game.scoring, game.bots

    @kernel
    def deal(
        first: int,
        stop: int,
        states: Array,
        tables: Array,
        games: Array,
        next_seed: bool,
        decks: Array,
    ) -> None:
        for j in range(first, stop):
            i = games[j]
            deal_game(rules, scoring, states[i], tables[i], next_seed, decks, j)

    @kernel
    def play(
        first: int,
        stop: int,
        states: Array,
        tables: Array,
        views: Array,
        log: Array,
        rewards: Array,
        seat_rewards: Array,
        games: Array,
        moves: Array,
        whole_matches: bool,
    ) -> int:
        """Count the games that are left waiting for an agent."""
        waiting = 0
        for j in range(first, stop):
            i = games[j]
            state, table = states[i], tables[i]
            play_game(rules, scoring, bots, state, table, views[i], log[i], moves[j], whole_matches)
            rewards[i] = pay(rules, scoring, state, table, seat_rewards[i])
            waiting += table["mover"] <= FIRST_AGENT
        return waiting

    @kernel
    def choose(bot: int, views: Array, seeds: Array, moves: Array) -> None:
        for i in range(len(views)):
            if bot == RANDOM:
                moves[i] = random_move(rules, views[i], seeds[i])
            else:
                moves[i] = bots.choose(bot - 1, views[i])

    @kernel
    def first_illegal(views: Array, moves: Array) -> int:
        for i in range(len(views)):
            if not rules.is_legal(views[i], moves[i]):
                return i
        return -1

    @kernel
    def first_unplayable(
        states: Array, tables: Array, views: Array, games: Array, moves: Array
    ) -> int:
        for j, i in enumerate(games):
            if not may_play(rules, states[i], tables[i], views[i], moves[j]):
                return j
        return -1

    return Loops(deal, play, choose, first_illegal, first_unplayable)
