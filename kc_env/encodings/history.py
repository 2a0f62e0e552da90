"""The last moves of a game, as entries to follow an observation: a row for each, newest first."""

from functools import cache

import numpy as np

from kc_env.core.cards import CARD_NUMBERS, RANKS
from kc_env.cross import rules as cross
from kc_env.cross.moves import CrossMove
from kc_env.encodings.fields import Field, slices
from kc_env.kernels.jit import Array, Struct, kernel
from kc_env.solitaire import rules as solitaire
from kc_env.solitaire.moves import SolitaireMove

MAX_HISTORY = 500

FIELDS = {
    "cross": (
        Field("seat", cross.MAX_SEATS, 1, "one-hot: who moved; oneself, then the others in turn"),
        Field("rank", RANKS, 1, "one-hot: the rank of a card played from the hand"),
        Field("suit", 4, 1, "one-hot: its suit, in the order S C H D"),
        Field("source", 4, 1, "one-hot: the side whose pile was moved, N E S W"),
        Field("target", cross.PILES, 1, "one-hot: where it went, NW NE SE SW N E S W"),
        Field("end", 1, 1, "the move was `end`"),
    ),
    "solitaire": (
        Field("seat", 1, 1, "there is a move in this row"),
        Field("slots", solitaire.SLOTS, 1, "the slots filled or cleared, in reading order"),
        Field("removal", 1, 1, "they were cleared"),
        Field("end", 1, 1, "the move was `end`"),
    ),
}


def _cross_marks(code: int) -> list[tuple[str, int]]:
    move = CrossMove(code)
    if move.is_end:
        return [("end", 0)]
    target = ("target", cross.PILE_NAMES.index(str(move.target)))
    if move.card is None:
        return [("source", cross.PILE_NAMES.index(str(move.source)) - cross.CORNERS), target]
    rank, suit = divmod(CARD_NUMBERS[move.card], 4)
    return [("rank", rank), ("suit", suit), target]


def _solitaire_marks(code: int) -> list[tuple[str, int]]:
    move = SolitaireMove(code)
    slots = [("slots", solitaire.SLOT_NAMES.index(slot)) for slot in move.slots]
    return slots + [("removal", 0)] * move.is_removal + [("end", 0)] * move.is_end


@cache
def rows(game: str) -> Array:
    """The row of each move code, with its seat left blank."""
    moves, marks = (cross.MOVES, _cross_marks)
    if game == "solitaire":
        moves, marks = solitaire.MOVES, _solitaire_marks
    where = slices(FIELDS[game])
    table = np.zeros((moves, where["end"].stop), np.int8)
    for code in range(moves):
        for field, place in marks(code):
            table[code, where[field].start + place] = 1
    return table


@kernel
def observe(state: Struct, seat: int, moves: Array, table: Array, out: Array) -> None:
    """Fill `out` with the rows, from `table`, of the last `moves` of a game as a seat sees it.

    Of the state it reads only the number of players, the turn and the ending, which are public.
    """
    players, width = state["players"], table.shape[1]
    mover = state["turn"] - seat + players * (state["turn"] < seat)
    shown = min(len(moves), len(out) // width)
    for back in range(shown):
        row, entries = table[moves[len(moves) - 1 - back]], out[back * width :]
        # Every `end` passed the turn on, except the one that blocked a cross game.
        if row[width - 1] and (back or state["ending"] != cross.BLOCKED):
            mover = (mover if mover else players) - 1
        for entry in range(width):
            entries[entry] = row[entry]
        entries[mover] = 1
    blanks = out[shown * width :]
    for entry in range(len(blanks)):
        blanks[entry] = 0


@kernel
def observe_all(
    states: Array, tables: Array, views: Array, log: Array, table: Array, out: Array, start: int
) -> None:
    for i in range(len(states)):
        observe(states[i], views[i]["seat"], log[i][: tables[i]["moves"]], table, out[i][start:])


def observe_moves(game: str, history: list[tuple[int, int]], count: int) -> Array:
    """The same entries, from a list of how many seats on each mover sits, and the move's code."""
    table = rows(game)
    out = np.zeros((count, table.shape[1]), np.int8)
    for row, (mover, code) in zip(out, reversed(history), strict=False):
        row[:] = table[code]
        row[mover] = 1
    return out.ravel()
