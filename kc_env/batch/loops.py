"""The stepper's compiled loops over many games, written once and compiled for each game."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from kc_env.catalog import GameSpec
from kc_env.kernels.jit import Array, Struct, kernel, kernel_maker
from kc_env.kernels.simd import like, scratch
from kc_env.kernels.streams import EVALUATION, STRIDE, below, mix, shuffle

CHAIRS = 4
ANY_SEAT = -1

# Who holds a chair: a bot's number (0 plays at random), the caller, or `OUTSIDE - i` for the
# stepper's i-th agent that is not compiled.
CALLER, OUTSIDE = -1, -2

# What a table can be given in place of a move. `REDEAL` starts its next game, and passes over any
# that the bots finish before the caller's first turn.
WAIT, FORFEIT, REDEAL = -1, -2, -3

TABLE = np.dtype(
    [
        ("seed", np.uint64),  # of the game in play
        ("deals", np.uint64),  # the stream that the seeds of later games come from
        ("luck", np.uint64),  # the stream that the players' chances come from
        ("moves", np.int16),  # made so far
        ("chairs", np.int8, CHAIRS),  # in order of play, from chair 0
        ("seat", np.int8),  # chair 0's, in this game
        ("wanted_seat", np.int8),  # or ANY_SEAT
        ("mover", np.int8),  # who holds the chair to move; CALLER once the game is over
    ],
    align=True,
)


class Loops(NamedTuple):
    deal: Callable[..., None]
    play: Callable[..., int]
    choose: Callable[..., None]
    first_illegal: Callable[..., int]


@kernel
def _mover(state: Struct, table: Struct) -> int:
    chair = state["turn"] - table["seat"]
    return int(table["chairs"][chair + state["players"] if chair < 0 else chair])


@kernel
def find_ended(states: Array, ended: Array) -> None:
    for i in range(len(states)):
        ended[i] = states[i]["ending"] != 0


@kernel
def _shuffle(state: Struct, table: Struct, next_seed: bool) -> None:
    """Shuffle the deck and draw chair 0's seat."""
    if next_seed:
        table["deals"] += STRIDE
        table["seed"] = mix(table["deals"]) & ~EVALUATION
    table["luck"] = shuffle(state["deck"], table["seed"]) + STRIDE
    table["seat"] = table["wanted_seat"]
    if table["seat"] == ANY_SEAT:
        table["seat"] = below(mix(table["luck"]), state["players"])
    table["moves"] = 0


@kernel_maker
def loops(game: GameSpec) -> Loops:
    rules, bots = game.kernels, game.bots

    @kernel
    def deal(states: Array, tables: Array, games: Array, next_seed: bool, decks: Array) -> None:
        """Start these games, from `decks` if there are any. `play` then brings them up to date."""
        for j, i in enumerate(games):
            state = states[i]
            _shuffle(state, tables[i], next_seed)
            if len(decks):
                for place in range(decks.shape[1]):
                    state["deck"][place] = decks[j, place]
            rules.deal(state)

    @kernel
    def play(
        states: Array,
        tables: Array,
        views: Array,
        log: Array,
        rewards: Array,
        games: Array,
        moves: Array,
    ) -> int:
        """Make a move in each game, then the bots' replies. Count the games left to outsiders."""
        outside, legal = 0, scratch()
        for j, i in enumerate(games):
            state, table, view, move = states[i], tables[i], views[i], moves[j]
            if move == FORFEIT and not state["ending"]:
                rules.forfeit(state)
            mover, must_live = CALLER, move == REDEAL
            while must_live or not state["ending"]:
                if move == REDEAL or state["ending"]:
                    _shuffle(state, table, True)
                    rules.deal(state)
                elif move >= 0:
                    if table["moves"] < log.shape[1]:
                        log[i, table["moves"]] = move
                    table["moves"] += 1
                    table["luck"] += STRIDE
                    rules.play(state, move)
                    if state["ending"]:
                        continue
                mover = _mover(state, table)
                if mover > 0:
                    glance = like(view)  # of which only what the bot reads is worked out
                    rules.redact(state, state["turn"], glance)
                    move = bots.choose(mover - 1, glance)
                    continue
                rules.redact(state, state["turn"], view)
                if mover < 0:
                    break
                move = legal[below(mix(~table["luck"]), rules.legal_moves(view, legal))]
            rewards[i] = 0
            if state["ending"]:
                mover = CALLER
                rules.redact(state, table["seat"], view)
                rewards[i] = rules.reward(state, table["seat"])
            table["mover"] = mover
            outside += mover <= OUTSIDE
        return outside

    @kernel
    def choose(bot: int, views: Array, seeds: Array, moves: Array, legal: Array) -> None:
        for i in range(len(views)):
            if bot:
                moves[i] = bots.choose(bot - 1, views[i])
            else:
                moves[i] = legal[below(mix(seeds[i]), rules.legal_moves(views[i], legal))]

    @kernel
    def first_illegal(views: Array, moves: Array) -> int:
        for i in range(len(views)):
            if not rules.is_legal(views[i], moves[i]):
                return i
        return -1

    return Loops(deal, play, choose, first_illegal)
