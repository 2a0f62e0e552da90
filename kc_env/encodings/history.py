"""The last moves of a game, as entries to follow an observation: a row for each, newest first.

Each game's `history` module lays out the row, which starts with who moved.
"""

from types import ModuleType
from typing import Any

import numpy as np

from kc_env.cross.rules import BLOCKED
from kc_env.kernels.jit import Array, per_game

MAX_HISTORY = 500


@per_game
def observe_history(history: ModuleType, games: Any, i: int, rows: int, out: Array) -> None:
    """End the observation of a stepper's game `i` with rows for its last moves.

    Of the state it reads only the number of players, the turn and the ending, which are public.
    """
    state, seat = games.states[i], games.views[i]["seat"]
    log, made = games.log[i], games.tables[i]["moves"]
    players, start = np.int64(state["players"]), len(out) - rows * history.WIDTH
    # Every `end` passed the turn on, except the one that blocked a cross game.
    mover = state["turn"] + (state["ending"] == BLOCKED) - seat
    mover += players * (mover < 0) - players * (mover == players)
    # Unsigned indices spare a test for negative ones, and let a row be copied in a few wide moves.
    shown = min(rows, made)
    for row in range(shown):
        move = np.uint16(log[np.uint64(made - 1 - row)])
        mover -= move == history.END
        mover += players & mover >> 63  # from before the first seat to the last, with no branch
        place = np.uint64(start + row * history.WIDTH)
        for entry in range(np.uint64(history.WIDTH)):
            out[place + entry] = history.ROWS[move, entry]
        out[place + np.uint64(mover)] = 1
    for entry in range(np.uint64(start + shown * history.WIDTH), np.uint64(len(out))):
        out[entry] = 0
