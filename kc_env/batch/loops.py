"""The stepper's loops over many games, compiled once for each game.

`deal`, `check` and `play` are for a launcher, and work on the games whose numbers are in `chosen`.
"""

from collections.abc import Callable
from typing import NamedTuple

from kc_env.batch.launcher import Loop
from kc_env.batch.table import RANDOM, Games
from kc_env.batch.turns import deal_game, may_play, play_game, random_move
from kc_env.catalog import GameSpec
from kc_env.kernels.jit import Array, kernel, kernel_maker


class Loops(NamedTuple):
    deal: Loop
    check: Loop
    play: Loop
    choose: Callable[..., None]
    first_illegal: Callable[..., int]


@kernel
def find_ended(states: Array, ended: Array) -> None:
    for i in range(len(states)):
        ended[i] = states[i]["ending"] != 0


@kernel_maker
def loops(game: GameSpec) -> Loops:
    rules, scoring, bots = game.kernels, game.scoring, game.bots

    @kernel
    def deal(
        first: int, stop: int, games: Games, chosen: Array, next_seed: bool, decks: Array
    ) -> None:
        for j in range(first, stop):
            i = chosen[j]
            deal_game(rules, scoring, games.states[i], games.tables[i], next_seed, decks, j)

    @kernel
    def check(
        first: int, stop: int, games: Games, chosen: Array, moves: Array, refused: Array
    ) -> bool:
        """Mark, and report, the moves that `play` must not be given."""
        any_refused = False
        for j in range(first, stop):
            refused[j] = not may_play(rules, games, chosen[j], moves[j])
            any_refused |= refused[j]
        return any_refused

    @kernel
    def play(
        first: int, stop: int, games: Games, chosen: Array, moves: Array, whole_matches: bool
    ) -> bool:
        """Report the games that are left waiting for an agent."""
        any_waits = False
        for j in range(first, stop):
            any_waits |= play_game(rules, scoring, bots, games, chosen[j], moves[j], whole_matches)
        return any_waits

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

    return Loops(deal, check, play, choose, first_illegal)
