"""Card counting for the solitaire: what the draws before the next clearing may bring."""

from math import comb

import numpy as np

from kc_env.core.bits import size
from kc_env.core.cards import CARDS, FIVE, TEN
from kc_env.kernels.jit import Struct, kernel
from kc_env.kernels.lookups import lookup
from kc_env.solitaire.rules import CENTRE, SLOTS, ZONE_SLOTS, partner

_ways = lookup(np.array([[comb(n, k) for k in range(SLOTS + 1)] for n in range(CARDS + 1)], float))


@kernel
def at_most(most: int, wanted: int, draws: int, stock: int) -> float:
    """The chance that `draws` cards of the stock hold `most` or fewer of its `wanted` cards."""
    ways = 0.0
    for found in range(min(most, wanted, draws) + 1):
        ways += _ways()[wanted, found] * _ways()[stock - wanted, draws - found]
    return float(ways / _ways()[stock, draws])


@kernel
def draws_after_placing(view: Struct) -> int:
    """How many more cards come before the next clearing, once the shown one is down."""
    return int(min(view["stock"], size(view["free"])) - 1)


@kernel
def chance_to_stay(view: Struct) -> float:
    """The chance that the shown number card, put on a marked slot, outlasts the next clearing.

    Copies in the centre do not stand in its way, since the player chooses which copy goes.
    """
    rank, slots = view["shown"] >> 2, view["slots"]
    if rank == TEN:
        return 0.0
    if rank == FIVE:
        lacking = 1 - size(slots[FIVE]) % 2
    else:
        lacking = size(slots[rank] & ~ZONE_SLOTS[CENTRE]) + 1 - size(slots[partner(rank)])
    partners = view["to_come"][partner(rank)]
    return at_most(lacking - 1, partners, draws_after_placing(view), view["stock"] - 1)
