"""Moves within a turn, made on tallies (see `kc_env.cross.going_out`), for searches.

A *step* is `SPAN * way + card`, where the card is the lower one of its kind.
"""

from kc_agents.policy.features.cross.outlook import mirror
from kc_env.core.cards import FULL_DECK, LOWER
from kc_env.cross.going_out import minus, plus, room
from kc_env.kernels.jit import inline_kernel

ONTO_PILE, INTO_SPACE, PILE_MOVE = range(3)
SPAN = 64


@inline_kernel
def legal_steps(hand: int, firsts: int, tops: int, has_space: bool) -> tuple[int, int, int]:
    """For each way, the cards that can move in that way."""
    fitting = room(tops) & LOWER
    return hand & fitting, hand & LOWER if has_space else 0, firsts & fitting


@inline_kernel
def after_step(hand: int, firsts: int, tops: int, step: int) -> tuple[int, int, int]:
    way, card = step // SPAN, 1 << step % SPAN
    parent = mirror(card << 4 & FULL_DECK)  # none for a king
    if way == ONTO_PILE:
        return minus(hand, card), firsts, plus(minus(tops, parent), card)
    if way == INTO_SPACE:
        return minus(hand, card), plus(firsts, card), plus(tops, card)
    return hand, minus(firsts, card), minus(tops, parent)
