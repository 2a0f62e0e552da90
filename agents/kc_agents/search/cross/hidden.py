"""Deals of the hidden cards for the search, by the sampler of `view.sample`."""

import numpy as np

from kc_env.cross.belief import BELIEF, follow
from kc_env.cross.completion import CONSTRAINTS, fill_state
from kc_env.cross.going_out import tally
from kc_env.cross.rules import STATE, unseen
from kc_env.kernels.jit import Array, kernel
from kc_env.kernels.streams import mix

CLUES = np.dtype([("constraints", CONSTRAINTS), ("belief", BELIEF)], align=True)
"""What is ruled out of the hidden hands, and what is likely. Zeros say nothing of either."""


def deal_hidden(views: Array, clues: Array, deals: range) -> Array:
    """A state for each view and deal. It depends only on the view, its clues and the number."""
    states = np.zeros((len(views), len(deals)), STATE)
    _deal_all(views, clues, states, deals.start)
    return states


def any_states(views: Array) -> Array:
    """A state for each view, for a search in which nothing is hidden or no hidden card matters."""
    return deal_hidden(views, np.zeros(len(views), CLUES), range(1))[:, 0]


@kernel
def _deal_all(views: Array, clues: Array, states: Array, first_deal: int) -> None:
    for i in range(len(views)):
        view, constraints = views[i], clues[i]["constraints"]
        # Without the suits, so that a pile typed by its ends gets the deals of the pile in full.
        seed = mix(mix(np.uint64(tally(view["hand"]))) + np.uint64(tally(unseen(view))))
        for deal in range(states.shape[1]):
            stream = mix(seed + np.uint64(first_deal + deal))
            fill_state(view, constraints, states[i, deal], stream)
            follow(view, constraints, clues[i]["belief"], states[i, deal], stream)
