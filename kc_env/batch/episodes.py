"""An environment's step for one game: the action, the replies, the rewards and the observation.

Every form of environment runs these two loops, on the CPU and on CUDA. Actions are decoded in a
loop of their own, so that one bad action can be refused before any game has changed.

Each kind of reward is a running sum that the position defines, and a step pays what has been added
to it. So an episode's shaped rewards add up to its plain one, whoever moved in between.
"""

from types import ModuleType
from typing import Any, NamedTuple

import numpy as np

from kc_env.batch.launcher import Loop
from kc_env.batch.table import FORFEIT, REDEAL, WAIT, Games, seat_of, starting_seat
from kc_env.batch.turns import play_game
from kc_env.catalog import GameSpec
from kc_env.cross.rules import MAX_SEATS
from kc_env.encodings.encoding import observe_game
from kc_env.encodings.fields import NO_MOVE
from kc_env.encodings.history import observe_history
from kc_env.kernels.jit import Array, Struct, kernel, kernel_maker, per_game

REWARDS = ("win", "points", "shaped")
WIN, POINTS, SHAPED = range(3)

# In place of a move: only write what the game shows, or leave the game and its results alone.
LOOK, SKIP = -5, -6
# Each part of a step runs over this many games before the next part. Short loops keep their values
# in registers, and so few games stay in the processor's nearest cache.
_BLOCK = 64

# Players are listed by the seats in which they began the episode.
TOTALS = np.dtype(
    [
        ("paid", np.float64, MAX_SEATS),  # the rewards so far
        ("opening", np.int16, MAX_SEATS),  # a match's scores as the episode began
        ("reported", np.int16, MAX_SEATS),  # the points since then that steps have given
        ("steps", np.int32),
        ("games", np.int16),  # the table's count of them, when a step last paid
    ],
    align=True,
)


class Progress(NamedTuple):
    """What an environment keeps of each episode, beside the stepper's game."""

    totals: Any
    done: Any  # by the game's ending or by the time limit, until the next episode is shown
    moves: Any  # what the step is to do next


class Options(NamedTuple):
    reward: int  # an index into REWARDS
    history: int
    max_steps: int  # or 0
    whole_matches: bool


class Step(NamedTuple):
    """A step's results, with a row for each game. The last three may have no columns."""

    observations: Any
    masks: Any
    rewards: Any  # of the seat for which the caller moved
    terminated: Any
    truncated: Any
    illegal: Any
    seats: Any  # whose view is shown
    seat_rewards: Any
    scores: Any
    points: Any


@kernel
def _begin(totals: Struct) -> None:
    totals["steps"] = totals["games"] = 0
    for player in range(MAX_SEATS):
        totals["paid"][player] = totals["opening"][player] = totals["reported"][player] = 0


@per_game
def _earned(
    scoring: ModuleType, kind: int, state: Struct, table: Struct, totals: Struct, seat: int
) -> float:
    """The sum of a seat's rewards from the episode's start to this position."""
    earned = 0.0
    if kind == POINTS:
        for other in range(state["players"]):
            opening = totals["opening"][starting_seat(state, table, other)]
            points = scoring.points_against(state, other) - opening
            earned += -points if other == seat else points / (state["players"] - 1)
    elif state["ending"]:
        earned = scoring.reward(state, seat)
    elif kind == SHAPED:
        earned = scoring.potential(state, seat)
    return earned


@per_game
def _pay(
    scoring: ModuleType, kind: int, state: Struct, table: Struct, totals: Struct, step: Step, i: int
) -> None:
    """Write the rewards and the points that were earned since the last step."""
    for seat in range(state["players"]):
        player = starting_seat(state, table, seat)
        earned = _earned(scoring, kind, state, table, totals, seat)
        due, totals["paid"][player] = earned - totals["paid"][player], earned
        if seat == seat_of(state, table, table["last_player"]):
            step.rewards[i] = due
        if step.seat_rewards.shape[1]:
            step.seat_rewards[i, player] = due
        if step.points.shape[1]:
            points = scoring.total(state, seat) - totals["opening"][player]
            step.points[i, player] = points - totals["reported"][player]
            totals["reported"][player] = points
    totals["games"] = table["games"]


@per_game
def _show_seats(
    scoring: ModuleType, state: Struct, table: Struct, view: Struct, step: Step, i: int
) -> None:
    """Write what self-play and matches add to a step. `_pay` then fills in any rewards."""
    step.seats[i] = starting_seat(state, table, view["seat"])
    for player in range(MAX_SEATS):  # a constant count, which unrolls
        if player < step.seat_rewards.shape[1]:
            step.seat_rewards[i, player] = 0
    for seat in range(MAX_SEATS):
        if seat < step.scores.shape[1]:
            step.scores[i, starting_seat(state, table, seat)] = scoring.total(state, seat)
            step.points[i, seat] = 0


@kernel_maker
def decode_loop(code: ModuleType) -> Loop:
    @kernel
    def decode(
        first: int, stop: int, views: Array, done: Array, moves: Array, actions: Array, if_done: int
    ) -> bool:
        """Write the move of each action. Report a forfeit, or a step in a finished game."""
        any_refused = False
        for i in range(max(first, 0), stop):  # an index known not to be negative needs no check
            move = code.decode(views[i], actions[i])
            moves[i] = move = if_done if done[i] else FORFEIT if move == NO_MOVE else move
            any_refused |= (move == FORFEIT) | (move == LOOK)
        return any_refused

    return decode


@per_game
def _play_episode(
    rules: ModuleType,
    scoring: ModuleType,
    bots: ModuleType,
    games: Games,
    progress: Progress,
    options: Options,
    step: Step,
    i: int,
) -> None:
    """Carry out a game's move. Its entry in `moves` becomes `LOOK`, or `WAIT` for an agent."""
    state, table, totals = games.states[i], games.tables[i], progress.totals[i]
    move, is_new = progress.moves[i], progress.done[i]
    step.rewards[i], step.illegal[i] = 0, move == FORFEIT
    if move == WAIT and is_new and state["ending"]:  # an agent went out before the caller's turn
        move = REDEAL
    if move != LOOK and play_game(rules, scoring, bots, games, i, move, options.whole_matches):
        progress.moves[i] = WAIT
        return
    if step.seat_rewards.shape[1]:
        _show_seats(scoring, state, table, games.views[i], step, i)
    if move != LOOK and is_new:  # an episode's first step pays for anything before it
        _begin(totals)
    elif move != LOOK:
        if options.max_steps:
            totals["steps"] += 1
        has_game_ended = state["ending"] or (table["games"] and table["games"] != totals["games"])
        if has_game_ended or options.reward == SHAPED:  # or else no reward has changed
            _pay(scoring, options.reward, state, table, totals, step, i)
    step.terminated[i] = terminated = state["ending"] != 0
    step.truncated[i] = truncated = options.max_steps > 0 and totals["steps"] >= options.max_steps
    progress.done[i], progress.moves[i] = terminated | truncated, LOOK


@kernel_maker
def step_loop(game: GameSpec, code: ModuleType, match_start: int) -> Loop:
    """`code` is an encoding's module, and `match_start` is as for `observe_game`."""
    rules, scoring, bots, history = game.kernels, game.scoring, game.bots, game.history

    @kernel
    def step(
        first: int, stop: int, games: Games, progress: Progress, options: Options, step: Step
    ) -> bool:
        """Carry out the moves, and fill in the step.

        Report the games that wait for an agent. Once it has moved, another launch finishes those.
        """
        any_waits, moves = False, progress.moves
        for start in range(first, stop, _BLOCK):
            # Unsigned indices spare each access a test for negative ones.
            block = range(np.uint64(start), np.uint64(min(start + _BLOCK, stop)))
            for i in block:
                if moves[i] != SKIP:
                    _play_episode(rules, scoring, bots, games, progress, options, step, i)
            for i in block:
                if moves[i] == LOOK:
                    view = games.views[i]
                    observe_game(code, match_start, view, step.observations[i], step.masks[i])
            if options.history:
                for i in block:
                    if moves[i] == LOOK:
                        observe_history(history, games, i, options.history, step.observations[i])
            for i in block:
                any_waits |= moves[i] == WAIT
                moves[i] = WAIT if moves[i] == WAIT else SKIP
        return any_waits

    return step
