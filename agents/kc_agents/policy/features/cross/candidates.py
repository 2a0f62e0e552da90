"""The moves of the cross game that a network chooses among."""

from kc_agents.policy.features.cross.match_result import LOST, match_result
from kc_agents.policy.features.cross.outlook import after, table_of
from kc_agents.policy.features.cross.steps import SPAN, after_step, legal_steps
from kc_agents.policy.features.distinct import keep_if_new
from kc_env.core.bits import lowest, size
from kc_env.core.cards import FULL_DECK, KINGS
from kc_env.cross.going_out import cards_left, room, tally, top_cards
from kc_env.cross.rules import END, first_cards, legal_moves, side_count
from kc_env.encodings.cross.compact import encode
from kc_env.kernels.jit import Array, Struct, kernel

_MOST_POSITIONS = 20_000  # after so many, a move is given the benefit of the doubt


@kernel
def candidates(view: Struct, moves: Array) -> int:
    """Write the candidates, and count them.

    Of moves that are alike up to symmetry only the first is kept. A hand that can go out this turn
    has one candidate, the next step of doing so. The exception is when going out loses the match
    for certain: then the candidates are the moves after which the game can go on, if there are any.
    """
    count, kept = legal_moves(view, moves), 0
    hand, piles = view["hand"], view["piles"]
    firsts, tops, spaces = table_of(view)
    goes_out = count > 1 and not cards_left(hand, firsts, tops, spaces)
    declines = goes_out and view["target"] > 0 and match_result(view, 0) == LOST
    if declines or not goes_out:
        for i in range(count):
            if not declines or _game_can_go_on(view, moves[i], moves):
                kept = keep_if_new(moves, kept, moves[i], encode(view, moves[i]))
    if goes_out and not kept:
        for i in range(count):
            if not cards_left(*after(hand, firsts, tops, spaces, piles, moves[i])):
                moves[0] = moves[i]
                return 1
    return kept


@kernel
def _game_can_go_on(view: Struct, move: int, scratch: Array) -> bool:
    """Whether a turn that continues with this move can end without ending the game.

    A house rule may force out the rest of the hand, so this is a depth-first search. Its path is
    kept at the far end of `scratch`.
    """
    if move == END:
        return bool(view["stock"] or view["has_played"] or view["idle"] + 1 < view["players"])
    forced = FULL_DECK if view["plays_forced"] else KINGS * view["kings_forced"]
    piles = view["piles"]
    start = after(view["hand"], first_cards(piles), top_cards(piles), 0, piles, move)
    depth, tried = 0, -1
    for _ in range(_MOST_POSITIONS):
        hand, firsts, tops = tally(start[0]), tally(start[1]), tally(start[2])
        for made in range(depth):
            hand, firsts, tops = after_step(hand, firsts, tops, scratch[-1 - made])
        has_space = size(firsts) < side_count(view)
        if hand and not hand & forced & (FULL_DECK if has_space else room(tops)):
            return True
        step = _next_step(legal_steps(hand, firsts, tops, has_space), tried) if hand else -1
        if step >= 0:
            scratch[-1 - depth], depth, tried = step, depth + 1, -1
        elif depth:
            depth, tried = depth - 1, scratch[-depth]
        else:
            return False
    return True


@kernel
def _next_step(cards_by_way: tuple[int, int, int], tried: int) -> int:
    """The first step that is numbered above `tried`, or -1."""
    for way in range(max(0, tried) // SPAN, len(cards_by_way)):
        first = max(0, tried + 1 - SPAN * way)
        if cards_by_way[way] >> first:
            return SPAN * way + first + lowest(cards_by_way[way] >> first)
    return -1
