"""What the stepper keeps of each game beside its state: who sits where, and the random streams."""

from typing import Any, NamedTuple

import numpy as np

from kc_env.cross.rules import MAX_SEATS
from kc_env.kernels.jit import Struct, kernel
from kc_env.kernels.streams import EVALUATION, mix

ANY_SEAT = -1

# Who makes a player's moves: a bot's number (0 plays at random), the caller, or `FIRST_AGENT - i`
# for the stepper's i-th agent that is not compiled.
RANDOM, CALLER, FIRST_AGENT = 0, -1, -2

# What a table can be given in place of a move. `REDEAL` starts its next episode, and passes over
# any that the bots finish before the caller's first turn. `NEXT_GAME` starts the next game of a
# match that waits after one.
WAIT, FORFEIT, REDEAL, NEXT_GAME = -1, -2, -3, -4

TABLE = np.dtype(
    [
        ("seed", np.uint64),  # of the game in play
        ("seed_stream", np.uint64),  # where the seeds of later episodes come from
        ("move_stream", np.uint64),  # where the seeds of the players' moves come from
        ("moves", np.int16),  # made so far in this game
        ("games", np.int16),  # of the match, before this one
        ("lineup", np.int8, MAX_SEATS),  # who moves for each player, in order of play
        ("seat", np.int8),  # player 0's, as the episode began
        ("rotation", np.int8),  # how many seats each player has moved down since then
        ("winners", np.int8),  # of a finished episode, as a set of the seats that they began in
        ("wanted_seat", np.int8),  # or ANY_SEAT
        ("mover", np.int8),  # the entry of `lineup` that is to move; CALLER once it is over
        ("last_player", np.int8),  # for whom the caller moved last; 0 before its first move
    ],
    align=True,
)


class Games(NamedTuple):
    """All that dealing and playing change, with a row for each game, on the host or on a device."""

    states: Any
    tables: Any
    views: Any
    log: Any  # the codes of the moves made, or no columns if they are not kept
    rewards: Any
    seat_rewards: Any


@kernel
def episode_seed(seed_stream: np.uint64) -> np.uint64:
    """The seed of the episode that a table deals at this point of its stream."""
    return mix(seed_stream) & ~EVALUATION


@kernel
def _wrapped(state: Struct, seat: int) -> int:
    """`seat % players` without a division, for a seat that is at most one round out of range."""
    players = state["players"]
    return int(seat + players * (seat < 0) - players * (seat >= players))


@kernel
def starting_seat(state: Struct, table: Struct, seat: int) -> int:
    """Where the player in this seat sat as the episode began. Results go by that seat."""
    return _wrapped(state, seat + table["rotation"])


@kernel
def player_to_move(state: Struct, table: Struct) -> int:
    return _wrapped(state, state["turn"] + table["rotation"] - table["seat"])


@kernel
def seat_of(state: Struct, table: Struct, player: int) -> int:
    """Where a player sits in this game."""
    return _wrapped(state, table["seat"] + player - table["rotation"])
