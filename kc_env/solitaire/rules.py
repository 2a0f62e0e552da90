"""The rules of the solitaire.

Cards are turned up one at a time and placed on a 4×4 board. Kings go only in the corners, queens
on the top and bottom edges and jacks on the left and right; aces to tens go anywhere. When the
board is full or the stock is gone, tens are removed singly and other cards in pairs that add up to
ten. The game is won when only the twelve face cards remain. It is lost when a face card finds no
slot, or when a full board offers nothing to remove.

Slots are numbered in reading order. Moves 0 to 15 place the shown card on a slot, 16 to 31 remove
the ten from a slot, 32 to 151 remove a pair, in the order of `REMOVED`, and 152 is `END`.
"""

from itertools import combinations
from typing import Any

import numpy as np

from kc_env.core.bits import lowest, size
from kc_env.core.cards import CARDS, FIVE, JACK, NO_CARD, RANKS, TEN
from kc_env.core.structs import copy_shared
from kc_env.kernels import streams
from kc_env.kernels.jit import Array, Struct, kernel

SLOTS = 16
SLOT_NAMES = tuple(column + row for row in "1234" for column in "abcd")
BOARD = (1 << SLOTS) - 1
FACES = 12
MAX_SEATS = 1

# Zones are the four slots marked for jacks, for queens and for kings, and the centre.
ZONE_NAMES = ("jack", "queen", "king", "centre")
CENTRE, ZONES = 3, 4
ZONE_OF = np.array(["JQK.".index(mark) for mark in "KQQK" + "J..J" + "J..J" + "KQQK"])
ZONE_SLOTS = np.array([sum(1 << np.flatnonzero(zone == ZONE_OF)) for zone in range(ZONES)])
ALLOWED = np.array([BOARD] * JACK + list(ZONE_SLOTS[:CENTRE]))  # slots, by rank

REMOVE = SLOTS
REMOVED = np.array([*((slot, slot) for slot in range(SLOTS)), *combinations(range(SLOTS), 2)])
END = REMOVE + len(REMOVED)
MOVES = END + 1
REMOVAL = np.zeros((SLOTS, SLOTS), np.int16)  # by two slots, or by a ten's slot twice
REMOVAL[*REMOVED.T] = REMOVAL[*REMOVED.T[::-1]] = np.arange(REMOVE, END)
LONGEST_GAME = 74 + 22  # a win, with an `end` after every removal

ENDINGS = ("", "cleared", "faces placed", "no slot", "nothing to remove", "forfeit")
CLEARED, FACES_PLACED, NO_SLOT, NOTHING_TO_REMOVE, FORFEIT = 1, 2, 3, 4, 5

RULE_FIELDS = ("win_on_faces", "removal_optional")  # one for each option of `SolitaireRules`
_PUBLIC: list[Any] = [
    ("slots", np.uint16, RANKS),  # the board again, as the set of slots that hold each rank
    ("free", np.uint16),
    ("board", np.int8, SLOTS),
    ("to_come", np.int8, RANKS),  # in the stock, below the shown card
    ("shown", np.int8),  # NO_CARD while removing
    ("stock", np.int8),  # cards not yet placed, the shown one among them
    ("removing", np.int8),
    *((name, np.int8) for name in RULE_FIELDS),
    ("ending", np.int8),  # an index into ENDINGS
]
STATE = np.dtype(
    [
        *_PUBLIC,
        ("players", np.int8),
        ("turn", np.int8),
        ("winners", np.int8),
        ("deck", np.int8, CARDS),
    ],
    align=True,
)
VIEW = np.dtype([*_PUBLIC, ("seat", np.int8)], align=True)


@kernel
def partner(rank: int) -> int:
    """The rank that makes ten with an ace to a nine."""
    return 2 * FIVE - rank


@kernel
def can_remove(position: Struct) -> bool:
    slots = position["slots"]
    found = (slots[TEN] != 0) | (size(slots[FIVE]) > 1)
    for rank in range(FIVE):
        found |= (slots[rank] != 0) & (slots[partner(rank)] != 0)
    return bool(found)


@kernel
def open_slots(position: Struct) -> int:
    """Where the shown card may go."""
    return int(position["free"] & ALLOWED[position["shown"] >> 2])


@kernel
def may_end(view: Struct) -> bool:
    return bool(view["removing"] and view["removal_optional"] and view["stock"] and view["free"])


@kernel
def _partners(view: Struct, slot: int) -> int:
    """The slots that can be removed together with this one: itself alone, if it holds a ten."""
    rank = view["board"][slot] >> 2
    if not 0 <= rank < TEN:
        return int((rank == TEN) << slot)
    return int(view["slots"][partner(rank)] & ~(1 << slot))


@kernel
def is_legal(view: Struct, move: int) -> bool:
    if view["ending"] or not 0 <= move <= END:
        return False
    if not view["removing"]:
        return bool(move < REMOVE and open_slots(view) >> move & 1)
    if move < REMOVE or move == END:
        return move == END and may_end(view)
    return bool(_partners(view, REMOVED[move - REMOVE, 0]) >> REMOVED[move - REMOVE, 1] & 1)


@kernel
def legal_moves(view: Struct, moves: Array) -> int:
    """Write the legal moves into `moves`, slot by slot with `END` last, and count them."""
    if view["ending"]:
        return 0
    count = 0
    if not view["removing"]:
        slots = open_slots(view)
        while slots:
            moves[count] = lowest(slots)
            slots &= slots - 1
            count += 1
        return count
    for slot in range(SLOTS):
        others = _partners(view, slot) >> slot << slot
        while others:
            moves[count] = REMOVAL[slot, lowest(others)]
            others &= others - 1
            count += 1
    moves[count] = END
    return count + may_end(view)


@kernel
def _finish(state: Struct, ending: int) -> None:
    state["ending"] = ending
    state["winners"] = ending <= FACES_PLACED


@kernel
def _show_next(state: Struct) -> None:
    state["removing"] = 0
    if not state["stock"]:  # every number card has met its partner by now
        _finish(state, CLEARED)
        return
    state["shown"] = state["deck"][CARDS - state["stock"]]
    state["to_come"][state["shown"] >> 2] -= 1
    if not open_slots(state):
        _finish(state, NO_SLOT)


@kernel
def shuffle(state: Struct, seed: np.uint64) -> np.uint64:
    """Fill the state's deck with the seed's deal, and return the random stream that follows it."""
    return streams.shuffle(state["deck"], seed)


@kernel
def deal(state: Struct) -> None:
    """Start a game from the state's deck and rules."""
    state["slots"][:] = 0
    state["board"][:] = NO_CARD
    state["to_come"][:] = 4
    state["free"] = BOARD
    state["stock"] = CARDS
    state["ending"] = state["winners"] = 0
    _show_next(state)


@kernel
def _place(state: Struct, slot: int) -> None:
    slots = state["slots"]
    state["board"][slot] = state["shown"]
    slots[state["shown"] >> 2] |= 1 << slot
    state["free"] ^= 1 << slot
    state["shown"] = NO_CARD
    state["stock"] -= 1
    if state["win_on_faces"] and size(slots[JACK] | slots[JACK + 1] | slots[JACK + 2]) == FACES:
        _finish(state, FACES_PLACED)
    elif state["free"] and state["stock"]:
        _show_next(state)
    elif can_remove(state):
        state["removing"] = 1
    else:
        _finish(state, CLEARED if state["free"] else NOTHING_TO_REMOVE)


@kernel
def _clear(state: Struct, slot: int) -> None:
    state["slots"][state["board"][slot] >> 2] ^= 1 << slot
    state["board"][slot] = NO_CARD
    state["free"] |= 1 << slot


@kernel
def play(state: Struct, move: int) -> None:
    """Make a move that is known to be legal."""
    if move < REMOVE:
        _place(state, move)
        return
    if move != END:
        first, second = REMOVED[move - REMOVE, 0], REMOVED[move - REMOVE, 1]
        _clear(state, first)
        if second != first:
            _clear(state, second)
    if move == END or not can_remove(state):
        _show_next(state)


@kernel
def forfeit(state: Struct) -> None:
    _finish(state, FORFEIT)


@kernel
def reward(state: Struct, seat: int) -> float:
    """1 for a win and 0 for a loss, once the game is over."""
    return float(state["winners"])


@kernel
def redact(state: Struct, seat: int, view: Struct) -> None:
    """Fill `view` with what the player may know: all but the order of the stock."""
    copy_shared(view, state)
    view["seat"] = seat


@kernel
def is_winnable(state: Struct) -> bool:
    """Whether a player who knew the order of the deck could win it.

    Such a player can keep a slot for every face card, so only sixteen cards with nothing to remove
    can stop them, and that depends on the order alone.
    """
    waiting = 0  # four bits for each rank: cards that no partner has come for
    stuck = faces = 0
    for card in state["deck"]:
        rank = card >> 2
        if rank < TEN and waiting >> 4 * partner(rank) & 0b1111:
            waiting -= 1 << 4 * partner(rank)
            stuck -= 1
        elif rank != TEN:
            waiting += 1 << 4 * rank
            stuck += 1
            faces += rank >= JACK
        if state["win_on_faces"] and faces == FACES:
            return True
        if stuck == SLOTS:
            return False
    return True
