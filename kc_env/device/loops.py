"""The stepper's loops, in the form that a launcher takes."""

from typing import NamedTuple

from kc_env.batch.turns import deal_game, pay, play_game
from kc_env.catalog import GameSpec
from kc_env.kernels.jit import Array, kernel, kernel_maker
from kc_env.kernels.launchers import Loop


class Loops(NamedTuple):
    deal: Loop
    play: Loop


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
            deal_game(rules, scoring, states[games[j]], tables[games[j]], next_seed, decks, j)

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
    ) -> None:
        for j in range(first, stop):
            i = games[j]
            state, table = states[i], tables[i]
            play_game(rules, scoring, bots, state, table, views[i], log[i], moves[j], whole_matches)
            rewards[i] = pay(rules, scoring, state, table, seat_rewards[i])

    return Loops(deal, play)
