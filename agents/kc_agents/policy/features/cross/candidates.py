"""The moves of the cross game that a network chooses among."""

from kc_agents.policy.features.cross.outlook import after
from kc_agents.policy.features.distinct import keep_if_new
from kc_env.cross.going_out import cards_left, top_cards
from kc_env.cross.rules import empty_sides, first_cards, legal_moves, side_count
from kc_env.encodings.cross.compact import encode
from kc_env.kernels.jit import Array, Struct, kernel


@kernel
def candidates(view: Struct, moves: Array) -> int:
    """Write the candidates, and count them.

    Of moves that are alike up to symmetry only the first is kept. A hand that can go out this turn
    has one candidate, the next step of doing so.
    """
    count = legal_moves(view, moves)
    hand, piles = view["hand"], view["piles"]
    firsts, tops, spaces = (
        first_cards(piles),
        top_cards(piles),
        empty_sides(piles, side_count(view)),
    )
    if count > 1 and not cards_left(hand, firsts, tops, spaces):
        for i in range(count):
            if not cards_left(*after(hand, firsts, tops, spaces, piles, moves[i])):
                moves[0] = moves[i]
                return 1
    kept = 0
    for i in range(count):
        kept = keep_if_new(moves, kept, moves[i], encode(view, moves[i]))
    return kept
