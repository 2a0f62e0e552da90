"""The shortest way to go out, with the terms of `kc_env.cross.going_out`.

Every card in the hand takes a move, so only the pile moves can be saved. Each root of the hand
needs a side, and moving a pile gains one unless it takes a parent that the hand needs.
"""

import numpy as np

from kc_agents.policy.features.cross.match_result import going_out_loses
from kc_agents.policy.features.cross.outlook import after
from kc_env.core.bits import size
from kc_env.cross.going_out import cards_left, minus, movable, playable, room, tally, top_cards
from kc_env.cross.rules import END, MOVES, empty_sides, first_cards, legal_moves
from kc_env.kernels.jit import Array, Struct, kernel

NO_WAY = 99


@kernel
def moves_to_go_out(view: Struct, move: int) -> int:
    """The fewest moves in which a turn that goes on with this legal move goes out, or `NO_WAY`."""
    piles = view["piles"]
    hand, firsts, tops, spaces = after(
        view["hand"], first_cards(piles), top_cards(piles), empty_sides(piles), piles, move
    )
    if move == END or cards_left(hand, firsts, tops, spaces):
        return NO_WAY
    parents = room(tally(hand | tops))
    lacking = size(minus(tally(hand), parents)) - spaces
    if lacking <= 0:
        return 1 + size(hand)
    can_spare = movable(firsts, tops, playable(hand, tops)) & minus(parents, tally(hand))
    # With no empty side to start from, the first pile to move may cost a parent that is needed.
    wasted = not spaces and not can_spare
    return 1 + size(hand) + lacking + wasted


def first_steps(views: Array) -> Array:
    """For each view, the first move of a shortest way out, or `END` if none is to be taken."""
    steps = np.full(len(views), END)
    _first_steps(views, steps, np.empty(MOVES, np.int16))
    return steps


@kernel
def _first_steps(views: Array, steps: Array, moves: Array) -> None:
    for i in range(len(views)):
        if going_out_loses(views[i]):
            continue
        fewest = NO_WAY
        for j in range(legal_moves(views[i], moves)):
            count = moves_to_go_out(views[i], moves[j])
            if count < fewest:
                fewest, steps[i] = count, moves[j]
