"""The `cards` encoding of the solitaire: every slot by name, and a move as its action."""

from kc_env.core.cards import NO_CARD, RANKS
from kc_env.encodings.fields import NO_MOVE, Field, starts
from kc_env.encodings.solitaire import progress
from kc_env.kernels.jit import Array, Struct, kernel
from kc_env.kernels.simd import scratch
from kc_env.solitaire.rules import MOVES, SLOTS, is_legal, legal_moves

NAME, VERSION = "cards", 0
ACTIONS = MOVES

FIELDS = (
    Field("board", SLOTS * RANKS, 1, "one-hot: the rank on each slot, in reading order"),
    Field("free", SLOTS, 1, "the free slots"),
    *progress.FIELDS,
)
_BOARD, _FREE, _PROGRESS = starts(FIELDS)[:3]


@kernel
def encode(view: Struct, move: int) -> int:
    return move


@kernel
def decode(view: Struct, action: int) -> int:
    return action if is_legal(view, action) else NO_MOVE


@kernel
def mask(view: Struct, out: Array) -> None:
    """Write 1 for each legal action and 0 for the others."""
    for action in range(ACTIONS):
        out[action] = 0
    legal = scratch()
    for i in range(legal_moves(view, legal)):
        out[legal[i]] = 1


@kernel
def observe(view: Struct, out: Array) -> None:
    """Write every entry of the observation."""
    for entry in range(_PROGRESS):
        out[entry] = 0
    for slot in range(SLOTS):
        card = view["board"][slot]
        out[_FREE + slot if card == NO_CARD else _BOARD + slot * RANKS + (card >> 2)] = 1
    progress.observe(view, out, _PROGRESS)
