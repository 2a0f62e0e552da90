"""Imagined games, in which each seat is played from its own view."""

from collections.abc import Sequence

import numpy as np

from kc_agents.policy.choices import candidates, losing_ways_out
from kc_agents.policy.features.cross.match_result import going_out_loses
from kc_agents.policy.guide import Guide
from kc_agents.search.cross.opponents import Opponents
from kc_env.core.agent import BatchAgent
from kc_env.cross import rules
from kc_env.cross.going_out import can_go_out
from kc_env.cross.rules import END, VIEW, WENT_OUT
from kc_env.kernels import streams
from kc_env.kernels.jit import Array, kernel

HINT_SEED = 0
"""A hint's seed for every move, so that advice in mid-turn continues the turn that was shown."""

_BLOCK = 2048  # games at a time, so that their states stay in the processor's cache
_LEAST_WEIGHT = 0.1  # for the rest of a game to be worth playing


def play(states: Array, games: Array, moves: Array, goes_out: bool = True) -> Array:
    """Make a move in each of these games, and return the views of the seats then to move.

    With `goes_out`, a hand that can go out does so at once, unless that would lose it the match.
    """
    views = np.zeros(len(games), VIEW)
    _play(states, games, moves, views, goes_out)
    return views


@kernel
def _play(states: Array, games: Array, moves: Array, views: Array, goes_out: bool) -> None:
    for j, i in enumerate(games):
        state = states[i]
        rules.play(state, moves[j])
        seat = state["turn"]
        view = views[j]
        rules.redact(state, seat, view)
        is_out = goes_out and not state["ending"] and can_go_out(view["hand"], view["piles"])
        if is_out and not going_out_loses(view):
            state["ending"], state["winners"], state["hands"][seat] = WENT_OUT, 1 << seat, 0
            rules.redact(state, seat, view)


def can_be_judged(views: Array) -> Array:
    """A network has not learned to judge a position that leaves no choice, or that can go out."""
    found: Array = (candidates("cross", views).counts > 1) & ~losing_ways_out(views)
    return found


def finish_turns(policy: Guide, states: Array, moves: Array) -> None:
    """Make a move in each game, and play on until only `end` is left of the turn, or it is won."""
    games = np.arange(len(states))
    while (goes_on := moves != END).any():
        games = games[goes_on]
        views = play(states, games, moves[goes_on])
        is_live = views["ending"] == 0
        games, moves = games[is_live], _policy_moves(policy, views[is_live])


def look_ahead(
    policy: Guide,
    states: Array,
    deals: range,
    decay: float,
    opponents: Opponents,
    own: BatchAgent | None = None,
    firsts: Array | None = None,
) -> Array:
    """End the turn in each game, play on, and give the chance of the seat whose turn it was.

    That is a mean of the network's chances at the seat's later choices and of the result, weighted
    as in TD(λ) with `decay` as λ. So 0 stops at the first choice, and 1 plays the game to its end.

    `states` has a column for each of `deals`. `own` plays the seat in place of the policy, and
    `firsts` are moves to begin with in place of `end`.
    """
    games = states.ravel()
    seeds = np.tile(streams.spawn(0, len(deals), deals.start), len(states))
    firsts = np.full(len(games), END) if firsts is None else firsts
    values = np.empty(len(games))
    for start in range(0, len(games), _BLOCK):
        part = slice(start, start + _BLOCK)
        values[part] = _look_ahead(
            policy, games[part], seeds[part], firsts[part], decay, opponents, own
        )
    return values.reshape(states.shape)


def _look_ahead(
    policy: Guide,
    states: Array,
    seeds: Array,
    moves: Array,
    decay: float,
    opponents: Opponents,
    player: BatchAgent | None,
) -> Array:
    seats, values, weights = states["turn"].copy(), np.zeros(len(states)), np.ones(len(states))
    games = np.flatnonzero(states["ending"] == 0)
    moves = moves[games]
    is_self_play = player is None and not opponents.agents  # other agents can miss a way out
    while len(games):
        views = play(states, games, moves, is_self_play)
        goes_on = views["ending"] == 0
        own = np.flatnonzero(goes_on & (views["seat"] == seats[games]) & (decay < 1))
        own = own[can_be_judged(views[own])]
        if len(own):
            judged = games[own]
            left = weights[judged] * decay
            left[left < _LEAST_WEIGHT] = 0
            values[judged] += (weights[judged] - left) * policy.chances(views[own])
            weights[judged], goes_on[own] = left, left > 0
        games, views, seeds = games[goes_on], views[goes_on], _next_seeds(seeds)
        if is_self_play:
            moves = _policy_moves(policy, views)
        else:
            others = opponents.agents or (policy,) * (int(states["players"][0]) - 1)
            moves = _moves_by_seat((player or policy, *others), views, seats[games], seeds[games])
    ended = np.flatnonzero(states["ending"])
    values[ended] += weights[ended] * _worth(policy, states[ended], seats[ended])
    return values


def _moves_by_seat(agents: Sequence[BatchAgent], views: Array, seats: Array, seeds: Array) -> Array:
    """`agents` are in the order of play, starting with the one in each game's `seats`."""
    places = (views["seat"] - seats) % len(agents)
    seeds = np.where(places == 0, streams.spawn(HINT_SEED, 1), seeds)
    callers = np.array([agents.index(agent) for agent in agents])[places]  # one batch an agent
    moves = np.empty(len(views), np.int64)
    for caller in np.unique(callers).tolist():
        its = callers == caller
        moves[its] = agents[caller].choose_batch(views[its], seeds[its])
    return moves


def _next_seeds(seeds: Array) -> Array:
    """One step of the xorshift generator."""
    seeds = seeds ^ seeds << np.uint64(13)
    seeds ^= seeds >> np.uint64(7)
    stepped: Array = seeds ^ seeds << np.uint64(17)
    return stepped


def _policy_moves(policy: Guide, views: Array) -> Array:
    return policy.choose_batch(views, np.zeros(len(views), np.uint64))  # it uses no seed


def _worth(policy: Guide, states: Array, seats: Array) -> Array:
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
