"""Reading the histories of a stepper's games out of its log and its decks."""

import numpy as np

from kc_env.batch.table import Games
from kc_env.catalog import CROSS, GameSpec
from kc_env.core.bits import size
from kc_env.core.cards import CARDS, KINGS, NO_CARD
from kc_env.core.histories import PADDING, Histories
from kc_env.cross.rules import BLOCKED, deck_cards, hand_size, side_count
from kc_env.kernels.jit import Array, kernel


def histories_of(spec: GameSpec, games: Games, chosen: Array) -> Histories:
    """Those of the chosen entries of `views`: a batch form of `Stepper.view`."""
    views, lengths = games.views.take(chosen), games.tables["moves"][chosen].astype(np.int64)
    shape = len(chosen), lengths.max(initial=0)
    moves, seats = np.empty(shape, np.int16), np.empty(shape, np.int8)
    _copy_moves(games.states, games.log, chosen, lengths, spec.kernels.END, moves, seats)
    if spec is CROSS:
        firsts = np.empty(len(chosen), np.int64)
        _find_first_draws(games.states, chosen, firsts)
    else:
        firsts = np.where(games.states["deck"][chosen, 0] == NO_CARD, CARDS, 0)
    draws = np.empty((len(chosen), CARDS // 2 if spec is CROSS else CARDS), np.int8)
    _copy_draws(games.states, chosen, views, firsts, draws)
    return Histories(spec.name, views, moves, seats, lengths, draws)


@kernel
def _copy_moves(
    states: Array, log: Array, chosen: Array, lengths: Array, end: int, moves: Array, seats: Array
) -> None:
    for i in range(len(chosen)):
        state = states[chosen[i]]
        # Every `end` passed the turn on, except the one that blocked a cross game.
        seat = (state["turn"] + (state["ending"] == BLOCKED)) % state["players"]
        for j in range(lengths[i] - 1, -1, -1):
            moves[i, j] = move = log[chosen[i], j]
            seat -= move == end
            seat += state["players"] * (seat < 0)
            seats[i, j] = seat
        for j in range(lengths[i], moves.shape[1]):
            moves[i, j] = seats[i, j] = PADDING


@kernel
def _find_first_draws(states: Array, chosen: Array, firsts: Array) -> None:
    """Where in each deck the stock began, or `CARDS` if the game was sampled and never dealt."""
    for i in range(len(chosen)):
        state = states[chosen[i]]
        place = CARDS - size(deck_cards(state))
        if state["deck"][place] == NO_CARD:
            firsts[i] = CARDS
            continue
        place += state["players"] * hand_size(state)
        for _ in range(side_count(state)):
            while KINGS >> state["deck"][place] & 1:
                place += 1
            place += 1
        firsts[i] = place


@kernel
def _copy_draws(states: Array, chosen: Array, views: Array, firsts: Array, draws: Array) -> None:
    for i in range(len(chosen)):
        state = states[chosen[i]]
        for j in range(draws.shape[1]):
            place = firsts[i] + views[i]["seat"] + j * state["players"]
            draws[i, j] = state["deck"][place] if place < CARDS - state["stock"] else PADDING
