"""Imagined games, in which the policy plays every seat from that seat's own view."""

import numpy as np

from kc_agents.policy.agent import PolicyAgent
from kc_agents.policy.choices import candidates, losing_ways_out
from kc_agents.policy.features.cross.match_result import going_out_loses
from kc_env.cross import rules
from kc_env.cross.going_out import can_go_out
from kc_env.cross.rules import END, VIEW, WENT_OUT
from kc_env.kernels.jit import Array, kernel

_BLOCK = 2048  # games at a time, so that their states stay in the processor's cache
_LEAST_WEIGHT = 0.1  # for the rest of a game to be worth playing


def play(states: Array, games: Array, moves: Array) -> Array:
    """Make a move in each of these games, and return the views of the seats then to move.

    A hand that can go out does so at once, unless that would lose it the match.
    """
    views = np.zeros(len(games), VIEW)
    _play(states, games, moves, views)
    return views


@kernel
def _play(states: Array, games: Array, moves: Array, views: Array) -> None:
    for j, i in enumerate(games):
        state = states[i]
        rules.play(state, moves[j])
        seat = state["turn"]
        view = views[j]
        rules.redact(state, seat, view)
        is_out = not state["ending"] and can_go_out(view["hand"], view["piles"])
        if is_out and not going_out_loses(view):
            state["ending"], state["winners"], state["hands"][seat] = WENT_OUT, 1 << seat, 0
            rules.redact(state, seat, view)


def can_be_judged(views: Array) -> Array:
    """A network has not learned to judge a position that leaves no choice, or that can go out."""
    found: Array = (candidates("cross", views).counts > 1) & ~losing_ways_out(views)
    return found


def finish_turns(policy: PolicyAgent, states: Array, moves: Array) -> None:
    """Make a move in each game, and play on until only `end` is left of the turn, or it is won."""
    games = np.arange(len(states))
    while (goes_on := moves != END).any():
        games = games[goes_on]
        views = play(states, games, moves[goes_on])
        is_live = views["ending"] == 0
        games, moves = games[is_live], _policy_moves(policy, views[is_live])


def look_ahead(policy: PolicyAgent, states: Array, decay: float) -> Array:
    """End the turn in each game, play on, and give the chance of the seat whose turn it was.

    That is a mean of the network's chances at the seat's later choices and of the result, weighted
    as in TD(λ) with `decay` as λ. So 0 stops at the first choice, and 1 plays the game to its end.
    """
    blocks = (states[first : first + _BLOCK] for first in range(0, len(states), _BLOCK))
    return np.concatenate([np.empty(0), *(_look_ahead(policy, b, decay) for b in blocks)])


def _look_ahead(policy: PolicyAgent, states: Array, decay: float) -> Array:
    seats, values, weights = states["turn"].copy(), np.zeros(len(states)), np.ones(len(states))
    games = np.flatnonzero(states["ending"] == 0)
    moves = np.full(len(games), END)
    while len(games):
        views = play(states, games, moves)
        goes_on = views["ending"] == 0
        own = np.flatnonzero(goes_on & (views["seat"] == seats[games]))
        own = own[can_be_judged(views[own])]
        if len(own):
            judged = games[own]
            left = weights[judged] * decay
            left[left < _LEAST_WEIGHT] = 0
            values[judged] += (weights[judged] - left) * policy.chances(views[own])
            weights[judged], goes_on[own] = left, left > 0
        games, moves = games[goes_on], _policy_moves(policy, views[goes_on])
    ended = np.flatnonzero(states["ending"])
    values[ended] += weights[ended] * _worth(policy, states[ended], seats[ended])
    return values


def _policy_moves(policy: PolicyAgent, views: Array) -> Array:
    return policy.choose_batch(views, np.zeros(len(views), np.uint64))  # it uses no seed


def _worth(policy: PolicyAgent, states: Array, seats: Array) -> Array:
    """What each finished game is worth to a seat: its share, or its chance to win the match."""
    worth, in_match = shares(states, seats), np.flatnonzero(states["target"])
    if len(in_match):
        chances = policy.match_chances(states[in_match])
        worth[in_match] = chances[np.arange(len(in_match)), seats[in_match]]
    return worth


def shares(states: Array, seats: Array) -> Array:
    """A seat's share of each finished game: 1 for a win, and 1/k of a k-way draw."""
    winners = states["winners"]
    has_won = winners >> seats & 1
    found: Array = has_won / np.bitwise_count(winners)
    return found
