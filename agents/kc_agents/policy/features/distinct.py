"""Keeping one of the moves that share a `compact` action, and so are alike up to symmetry."""

from kc_env.kernels.jit import Array, kernel


@kernel
def keep_if_new(moves: Array, kept: int, move: int, action: int) -> int:
    """Add a move to the first `kept` of `moves`, unless one of them has its action. Count them.

    Their actions are noted in the back half of `moves`, which no position's legal moves reach.
    """
    actions = len(moves) // 2
    for i in range(kept):
        if moves[actions + i] == action:
            return kept
    moves[kept], moves[actions + kept] = move, action
    return kept + 1
