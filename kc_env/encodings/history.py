"""The last moves of a game, as entries to follow an observation: a row for each, newest first.

Each game's `history` module lays out the row, which starts with who moved.
"""

from types import ModuleType

import numpy as np

from kc_env.cross.rules import BLOCKED
from kc_env.kernels.jit import Array, Struct, per_game

MAX_HISTORY = 500


@per_game
def observe_history(
    history: ModuleType, state: Struct, seat: int, moves: Array, rows: int, out: Array, start: int
) -> None:
    """Write the rows of a game's last `moves` as a seat sees them, into `out` from `start` on.

    Of the state it reads only the number of players, the turn and the ending, which are public.
    """
    players = np.int64(state["players"])
    # Every `end` passed the turn on, except the one that blocked a cross game.
    mover = (state["turn"] + (state["ending"] == BLOCKED) + players - seat) % players
    shown = min(rows, len(moves))
    for row in range(shown):
        move = np.uint16(moves[np.uint64(len(moves) - 1 - row)])
        mover -= move == history.END
        mover += players & mover >> 63  # from below the first seat to the last, without a branch
        history.write_row(out, start + row * history.WIDTH, history.ROWS[move] | 1 << mover)
    for row in range(shown, rows):
        history.write_row(out, start + row * history.WIDTH, 0)
