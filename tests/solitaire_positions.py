"""Positions of the solitaire from real games, and a slow way to step through them."""

from functools import cache

import numpy as np

from kc_agents.policy.choices import Choices
from kc_env.batch.players import Bot
from kc_env.batch.stepper import Lineup, Stepper
from kc_env.core.cards import CARDS, NO_CARD
from kc_env.kernels import streams
from kc_env.solitaire import rules as kernels


@cache
def played(rules, deals=400):
    """The state and the view at every position of some games of `counter`, their ends included."""
    stepper, bot = Stepper([(Lineup(rules, [None]), deals)]), Bot("counter", "solitaire")
    stepper.deal(stepper.everywhere, streams.training_seeds(0, deals))
    states, views = [], []
    while len(live := np.flatnonzero(~stepper.over)):
        states.append(stepper.states[live])
        views.append(stepper.views[live])
        stepper.play(live, bot.choose_batch(views[-1], stepper.tables["move_stream"][live]))
    return np.concatenate([*states, stepper.states]), np.concatenate([*views, stepper.views])


def legal(position):
    """The legal moves of an array of one state or view."""
    moves = np.empty(kernels.MOVES, np.int16)
    return moves[: kernels.legal_moves(position[0], moves)].tolist()


def every_move(views):
    moves = [legal(view) for view in views[:, None]]
    return Choices(np.concatenate(moves).astype(np.int64), np.cumsum([0, *map(len, moves)]))


def after(state, move, rank=0):
    """A copy of the state after a move, with a card of this rank on top of the stock."""
    state = state.copy()
    state["deck"][0, min(CARDS - 1, CARDS - state["stock"][0] + (state["shown"][0] != NO_CARD))] = (
        4 * rank
    )
    kernels.play(state[0], move)
    return state


def by_zone(state):
    """What matters of a state's board: how many of each rank lie in each zone."""
    return np.bitwise_count(state["slots"][0][:, None] & kernels.ZONE_SLOTS).tobytes()
