"""Chances in a solitaire whose deal is known to be winnable."""

import numpy as np

from kc_agents.search.appraisal import clip_estimates
from kc_env.core.cards import CARDS, FIVE, JACK, RANKS, TEN
from kc_env.kernels.jit import Array, Struct
from kc_env.solitaire.rules import FACES, SLOTS

_ORDERS = 2000


def given_winnable(view: Struct, chances: Array) -> Array:
    """Turn chances for any deal into those for a winnable one.

    Every deal that is won is winnable, so by Bayes' rule they are divided by the share that is.
    """
    share = winnable_share(view)
    is_certain = (chances == 0) | (chances == 1) | (share == 1)
    return np.where(is_certain, chances, clip_estimates(chances / max(share, 1 / _ORDERS)))


def winnable_share(view: Struct) -> float:
    """Of the orders in which the stock may come, the share that leave the deal winnable.

    This is `kc_env.solitaire.rules.is_winnable` on counts of ranks, for a fixed sample of orders.
    """
    to_come = view["to_come"].astype(np.int8)
    coming = np.repeat(np.arange(RANKS, dtype=np.int8), to_come)
    orders = np.random.default_rng(0).permuted(np.tile(coming, (_ORDERS, 1)), axis=1)
    drawn = np.zeros((RANKS, _ORDERS, len(coming) + 1), np.int8)
    drawn[:, :, 1:] = orders == np.arange(RANKS)[:, None, None]
    seen = drawn.cumsum(axis=2, dtype=np.int8) + (CARDS // RANKS - to_come)[:, None, None]
    faces = seen[JACK:].sum(axis=0)
    unpaired = abs(seen[:FIVE] - seen[TEN - 1 : FIVE : -1]).sum(axis=0) + seen[FIVE] % 2
    is_stuck = faces + unpaired >= SLOTS
    if view["win_on_faces"]:
        is_stuck &= faces < FACES
    return float(1 - is_stuck.any(axis=1).mean())
