"""What a network is told of a match between two games, to judge who will win it.

Backgammon programs keep a match equity table for this. With four players a table would be too
large, so a small layer corrects a rule of thumb. It belongs to version 2 of the features.
"""

from math import sqrt
from typing import NamedTuple

import numpy as np

from kc_agents.policy.features.rows import Layout, put, put_at, put_levels
from kc_env.cross.rules import MAX_SEATS
from kc_env.cross.scoring import UNDECIDED, total, winners
from kc_env.kernels.jit import Array, Struct, kernel

_ROOMS = (2, 4, 7, 11, 16)
# A seat's *room* is how far its total is below the target. "Other" is the highest other total.
ROW = Layout(
    leads=4,  # over the lowest, the highest and the mean of the others, and over the next seat
    is_lowest=1,
    is_tied=1,
    nearness=1,
    other_nearness=1,
    room=1,
    other_room=1,
    room_levels=len(_ROOMS),
    other_room_levels=len(_ROOMS),
    seat=MAX_SEATS,  # in the game to come
    players=MAX_SEATS - 1,
)
SIZE, _AT = ROW.size, ROW.spans
_NO_CHANCE = -1e4  # as a logit


class Standings(NamedTuple):
    """A row for each seat, and a first guess at the logit that it wins the match."""

    rows: Array
    guesses: Array


@kernel
def _total(state: Struct, seat: int, after: bool) -> int:
    return total(state, seat) if after else int(state["scores"][seat])


@kernel
def _describe_seat(state: Struct, seat: int, after: bool, row: Array) -> float:
    players, own = state["players"], _total(state, seat, after)
    lowest = highest = summed = next_seat = _total(state, (seat + 1) % players, after)
    for ahead in range(2, players):
        other = _total(state, (seat + ahead) % players, after)
        lowest, highest, summed = min(lowest, other), max(highest, other), summed + other
    room, other_room = max(0, state["target"] - own), max(0, state["target"] - highest)
    spread = 1.5 * sqrt(min(room, other_room) + 6)  # a lead counts less in a match with far to go

    for place, theirs in enumerate(
        (1.0 * lowest, 1.0 * highest, summed / (players - 1), 1.0 * next_seat)
    ):
        put_at(row, _AT.leads, place, min(4.0, max(-4.0, (theirs - own) / spread)))
    put(row, _AT.is_lowest, own < lowest)
    put(row, _AT.is_tied, own == lowest)
    put(row, _AT.nearness, 5 / (room + 5))
    put(row, _AT.other_nearness, 5 / (other_room + 5))
    put(row, _AT.room, min(room, 75) / 25)
    put(row, _AT.other_room, min(other_room, 75) / 25)
    put_levels(row, _AT.room_levels, room, _ROOMS)
    put_levels(row, _AT.other_room_levels, other_room, _ROOMS)
    put_at(row, _AT.seat, (seat + players - after) % players, 1)
    put_at(row, _AT.players, players - 2, 1)
    return -own / spread


@kernel
def fill(first: int, stop: int, states: Array, after: bool, rows: Array, guesses: Array) -> None:
    """The standings before these games, or `after` them, by their own seats."""
    for i in range(first, stop):
        state = states[i]
        won = winners(state) if after else UNDECIDED
        for seat in range(MAX_SEATS):
            rows[i, seat] = 0
            guesses[i, seat] = _NO_CHANCE
            if seat < state["players"] and (won == UNDECIDED or won >> seat & 1):
                guesses[i, seat] = _describe_seat(state, seat, after, rows[i, seat])


def describe(states: Array, after: bool) -> Standings:
    shape = len(states), MAX_SEATS
    found = Standings(np.empty((*shape, SIZE), np.float32), np.empty(shape, np.float32))
    fill(0, len(states), np.ascontiguousarray(states), after, *found)
    return found
