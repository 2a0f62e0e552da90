"""The moves of the solitaire that a network chooses among."""

from kc_agents.policy.features.distinct import keep_if_new
from kc_env.core.bits import lowest, size
from kc_env.core.cards import FIVE, TEN
from kc_env.encodings.solitaire.compact import encode
from kc_env.kernels.jit import Array, Struct, kernel
from kc_env.solitaire.rules import BOARD, END, REMOVE, REMOVED, legal_moves, partner


@kernel
def touched_slots(move: int) -> int:
    """The slots that a move fills or clears."""
    if move < REMOVE:
        return 1 << move
    return (
        0 if move == END else int(1 << REMOVED[move - REMOVE, 0] | 1 << REMOVED[move - REMOVE, 1])
    )


@kernel
def must_clear(view: Struct) -> bool:
    return bool(view["removing"] and not (view["removal_optional"] and view["stock"]))


@kernel
def _next_to_go(view: Struct) -> tuple[int, bool]:
    """Slots of which one must be cleared sooner or later, and whether it is all one how."""
    slots, choice = view["slots"], 0
    if slots[TEN]:
        return int(slots[TEN]), True
    for rank in range(TEN):
        copies, partners = size(slots[rank]), size(slots[partner(rank)])
        if rank == FIVE and copies % 2:
            choice = slots[rank] if copies > 1 else choice
        elif copies and copies == partners:
            return int(slots[rank]), True
        elif 0 < copies < partners:
            choice = 1 << lowest(slots[rank])
    return choice, False


@kernel
def candidates(view: Struct, moves: Array) -> int:
    """Write the moves that the network chooses among, and count them.

    Of moves that are alike up to symmetry only the first is kept. Where everything must go, the
    order cannot matter, so only the choice of which copy goes is offered, for one rank at a time.
    """
    count = legal_moves(view, moves)
    wanted, is_forced = _next_to_go(view) if must_clear(view) else (BOARD, False)
    kept = 0
    for i in range(count):
        if moves[i] == END or touched_slots(moves[i]) & wanted:
            kept = keep_if_new(moves, kept, moves[i], encode(view, moves[i]))
    return min(kept, 1) if is_forced else kept
