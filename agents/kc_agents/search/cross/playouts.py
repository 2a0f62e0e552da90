"""Imagined games, in which the policy plays every seat from that seat's own view."""

import numpy as np

from kc_agents.policy.agent import PolicyAgent
from kc_agents.policy.choices import candidates
from kc_env.cross import rules
from kc_env.cross.going_out import can_go_out, tally, top_cards
from kc_env.cross.rules import END, VIEW, WENT_OUT, first_cards
from kc_env.kernels.jit import Array, kernel
from kc_env.kernels.streams import mix

_BLOCK = 2048  # games at a time, so that their features stay in the processor's cache
_LEAST_SAY = 0.1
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


@kernel
def mark_tables(states: Array, marks: Array) -> None:
    """Mix into each mark what a turn has left, such that the order of its moves does not count."""
    for i in range(len(states)):
        state = states[i]
        mark = mix(marks[i]) + np.uint64(tally(state["hands"][state["turn"]]))
        mark = mix(mark) + np.uint64(tally(first_cards(state["piles"])))
        marks[i] = mix(mark) + np.uint64(
            tally(top_cards(state["piles"])) << 1 | state["has_played"]
        )


def look_ahead(policy: PolicyAgent, states: Array, patience: float) -> Array:
    """End the turn in each game, play on, and give the chance of the seat whose turn it was.

    The network judges each of the seat's later choices. Of the say that is left, `patience` goes
    on to what comes after, so 0 stops at the first of them and 1 plays the game out.
    """
    seats, values, say = states["turn"].copy(), np.zeros(len(states)), np.ones(len(states))
    for first in range(0, len(states), _BLOCK):
        games = np.arange(first, min(first + _BLOCK, len(states)))
        moves = np.full(len(games), END)
        while len(games):
            views = play(states, games, moves)
            if (over := views["ending"] != 0).any():
                ended = games[over]
                values[ended] += say[ended] * shares(states[ended], seats[ended])
                games, views = games[~over], views[~over]
            choices = candidates("cross", views)
            moves = choices.moves[choices.starts[:-1]]
            # The network has not learned to judge a position that leaves no choice.
            free = choices.counts > 1
            is_own = views["seat"] == seats[games]
            stops = free & is_own & (say[games] * patience < _LEAST_SAY)
            if stops.any():
                values[games[stops]] += say[games[stops]] * policy.chances(views[stops])
            if (asked := free & ~stops).any():
                choices = choices.select(asked)
                logits, chances = policy.judge(views[asked], choices)
                moves[asked] = choices.moves[choices.likeliest(logits)]
                judged = games[asked & is_own]
                values[judged] += say[judged] * (1 - patience) * chances[is_own[asked]]
                say[judged] *= patience
            games, moves = games[~stops], moves[~stops]
    return values


def shares(states: Array, seats: Array) -> Array:
    """What each finished game is worth to a seat."""
    winners = states["winners"]
    worth: Array = (winners >> seats & 1) / np.bitwise_count(winners)
    return worth
