"""Every seat's reward for each step, of any kind, and a match's totals and points.

Each kind of reward is a running sum that the position defines, and a step pays what has been added
to it. So an episode's shaped rewards add up to its plain one, whoever moved in between.
"""

from collections.abc import Callable
from types import ModuleType
from typing import NamedTuple

import numpy as np

from kc_env.batch.stepper import Stepper
from kc_env.batch.table import seat_of, starting_seat
from kc_env.catalog import GameSpec
from kc_env.cross.rules import MAX_SEATS
from kc_env.kernels.jit import Array, Struct, kernel, kernel_maker, per_game

REWARDS = ("win", "points", "shaped")
WIN, POINTS, SHAPED = range(3)

# All by the seats in which the episode began.
ACCOUNT = np.dtype(
    [
        ("paid", np.float64, MAX_SEATS),  # the rewards so far
        ("opening", np.int16, MAX_SEATS),  # the totals that the episode began with
        ("reported", np.int16, MAX_SEATS),  # the points since then that steps have told of
        ("games", np.int16),  # the table's count of them, when a step last paid
    ],
    align=True,
)


class Statement(NamedTuple):
    """One step of every game. `scores` and `points` have no columns outside a match."""

    reward: Array  # of the seat for which the caller moved
    seat: Array  # whose view is shown
    rewards: Array
    scores: Array
    points: Array


@per_game
def _earned(
    scoring: ModuleType, kind: int, state: Struct, table: Struct, account: Struct, seat: int
) -> float:
    """The sum of a seat's rewards from the episode's start to this position."""
    earned = 0.0
    if kind == POINTS:
        for other in range(state["players"]):
            opening = account["opening"][starting_seat(state, table, other)]
            points = scoring.points_against(state, other) - opening
            earned += -points if other == seat else points / (state["players"] - 1)
    elif state["ending"]:
        earned = scoring.reward(state, seat)
    elif kind == SHAPED:
        earned = scoring.potential(state, seat)
    return earned


@per_game
def settle_game(
    scoring: ModuleType,
    kind: int,
    state: Struct,
    table: Struct,
    view: Struct,
    account: Struct,
    is_new: bool,
    is_step: bool,
    rewards: Array,
    scores: Array,
    points: Array,
) -> tuple[float, int]:
    """Write one game's rows of a statement, and return its `reward` and its `seat`.

    Only a step of an episode pays. What is due as an episode begins waits for its first step.
    """
    if is_new:
        account["games"] = 0
        for start in range(MAX_SEATS):
            account["paid"][start] = account["opening"][start] = account["reported"][start] = 0
    for start in range(MAX_SEATS):
        if start < len(rewards):
            rewards[start] = 0
        if start < len(scores):
            scores[start] = account["opening"][start] + account["reported"][start]
            points[start] = 0
    reward, pays = 0.0, is_step and not is_new
    has_game_ended = state["ending"] != 0 or account["games"] != table["games"]
    if is_new or has_game_ended or kind == SHAPED:  # at nearly every other step, nothing is due
        for seat in range(state["players"]):
            start = starting_seat(state, table, seat)
            if pays:
                earned = _earned(scoring, kind, state, table, account, seat)
                rewards[start] = earned - account["paid"][start]
                account["paid"][start], account["games"] = earned, table["games"]
            if len(scores):
                scores[start] = scoring.total(state, seat)
                due = scores[start] - account["opening"][start] - account["reported"][start]
                points[start] = due if pays else 0
                account["reported"][start] += points[start]
        reward = rewards[starting_seat(state, table, seat_of(state, table, table["last_player"]))]
    return reward, starting_seat(state, table, view["seat"])


@kernel_maker
def _loop(game: GameSpec) -> Callable[..., None]:
    scoring = game.scoring

    @kernel
    def settle(
        first: int,
        stop: int,
        kind: int,
        states: Array,
        tables: Array,
        views: Array,
        accounts: Array,
        new: Array,
        is_step: bool,
        reward: Array,
        seat: Array,
        rewards: Array,
        scores: Array,
        points: Array,
    ) -> None:
        for i in range(max(first, 0), stop):  # an index known not to be negative needs no check
            reward[i], seat[i] = settle_game(
                scoring,
                kind,
                states[i],
                tables[i],
                views[i],
                accounts[i],
                new[i],
                is_step,
                rewards[i],
                scores[i],
                points[i],
            )

    return settle


class Ledger:
    """The accounts of a stepper's episodes."""

    def __init__(self, stepper: Stepper, reward: str, is_match: bool) -> None:
        self._stepper, self._kind = stepper, REWARDS.index(reward)
        self._accounts = np.zeros(len(stepper), ACCOUNT)
        self._players = int(stepper.states["players"].max())
        self._scored = self._players * is_match

    def blank(self) -> Statement:
        """Room for a statement."""
        count = len(self._accounts)
        return Statement(
            np.empty(count, np.float32),
            np.empty(count, np.int64),
            np.empty((count, self._players), np.float32),
            np.empty((count, self._scored), np.int64),
            np.empty((count, self._scored), np.int64),
        )

    def settle(self, statement: Statement, new: Array, is_step: bool, part: slice) -> None:
        """Fill in a part of a statement. `new` marks the games whose episode has just begun."""
        stepper = self._stepper
        arrays = stepper.states, stepper.tables, stepper.views, self._accounts, new
        _loop(stepper.spec)(part.start, part.stop, self._kind, *arrays, is_step, *statement)

    def terms(self) -> tuple[int, Array]:
        """The kind of reward and the accounts, for a kernel that calls `settle_game` itself."""
        return self._kind, self._accounts

    def open_at(self, game: int, scores: tuple[int, ...]) -> None:
        """Have a new episode count its points from these totals, and not from 0."""
        self._accounts["opening"][game, : len(scores)] = scores
