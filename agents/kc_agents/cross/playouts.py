"""Imagined games, in which the policy plays every seat from that seat's own view."""

import numpy as np

from kc_agents.choices import candidates
from kc_agents.cross.ending import UNSOLVED, is_ending, solve
from kc_agents.policy import PolicyAgent
from kc_env.cross import rules
from kc_env.cross.going_out import can_go_out
from kc_env.cross.rules import END, VIEW, WENT_OUT
from kc_env.jit import Array, kernel

_NO_SEEDS = np.empty(0, np.uint64)


def play(states: Array, games: Array, moves: Array) -> Array:
    """Make a move in each of these games, and return the views of the seats then to move.

    A hand that can go out wins there and then.
    """
    views = np.zeros(len(games), VIEW)
    _play(states, games, moves, views)
    return views


@kernel
def _play(states: Array, games: Array, moves: Array, views: Array) -> None:
    for j, i in enumerate(games):
        state = states[i]
        rules.play(state, moves[j])
        if not state["ending"] and can_go_out(state["hands"][state["turn"]], state["piles"]):
            state["ending"], state["winners"] = WENT_OUT, 1 << state["turn"]
        rules.redact(state, state["turn"], views[j])


def finish_turns(policy: PolicyAgent, states: Array, moves: Array) -> None:
    """Make a move in each game, and play on until only `end` is left of the turn, or it is won."""
    games = np.arange(len(states))
    while (going_on := moves != END).any():
        views = play(states, games := games[going_on], moves[going_on])
        live = views["ending"] == 0
        games, moves = games[live], policy.choose_batch(views[live], _NO_SEEDS)


def look_ahead(policy: PolicyAgent, states: Array, rounds: Array, nodes: int) -> Array:
    """End the turn in each game, play on, and give the chance of the seat whose turn it was.

    The network judges the seat's first choice once it has ended `rounds` turns. An ending that
    can be solved in `nodes` is solved instead.
    """
    seats, values = states["turn"].copy(), np.empty(len(states))
    rounds, tried = rounds.copy(), np.zeros(len(states), np.bool_)
    games, moves = np.arange(len(states)), np.full(len(states), END)
    while len(games):
        rounds[games] -= (moves == END) & (states["turn"][games] == seats[games])
        views = play(states, games, moves)
        over = views["ending"] != 0
        values[games[over]] = shares(states[games[over]], seats[games[over]])
        if (reached := np.flatnonzero(is_ending(views) & ~over & ~tried[games])).size:
            tried[ended := games[reached]] = True
            solved = solve(states[ended], ended, nodes)
            values[ended] = np.where(views["seat"][reached] == seats[ended], solved, 1 - solved)
            over[reached] = solved != UNSOLVED
        games, views = games[~over], views[~over]
        # The network has not learned to judge a position without a choice, so that is played on.
        due = np.flatnonzero((views["seat"] == seats[games]) & (rounds[games] <= 0))
        due = due[candidates("cross", views[due]).counts > 1]
        values[games[due]] = policy.chances(views[due])
        games, views = np.delete(games, due), np.delete(views, due)
        moves = policy.choose_batch(views, _NO_SEEDS)
    return values


def shares(states: Array, seats: Array) -> Array:
    """What each finished game is worth to a seat."""
    winners = states["winners"]
    worth: Array = (winners >> seats & 1) / np.bitwise_count(winners)
    return worth
