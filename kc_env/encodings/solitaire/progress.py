"""The part of an observation that both encodings of the solitaire end with."""

from kc_env.core.cards import NO_CARD, RANKS
from kc_env.encodings.fields import Field, starts
from kc_env.kernels.jit import Array, Struct, kernel
from kc_env.kernels.simd import counter

FIELDS = (
    Field("to_come", RANKS, 4, "cards of each rank in the stock, below the shown card"),
    Field("shown", RANKS, 1, "one-hot: the rank to be placed; all 0 while removing"),
    Field("removing", 1, 1, "cards are being removed"),
    Field("win", 1, 1, 'the house rule `win="faces"`'),
    Field("removal", 1, 1, 'the house rule `removal="optional"`'),
)
TO_COME, SHOWN, REMOVING, WIN, REMOVAL = starts(FIELDS)
_write_ranks = counter(RANKS)


@kernel
def observe(view: Struct, out: Array, start: int) -> None:
    """Write the fields into `out`, from `start` on."""
    for rank in range(RANKS):
        out[start + TO_COME + rank] = view["to_come"][rank]
    _write_ranks(out, start + SHOWN, 0 if view["shown"] == NO_CARD else 1 << (view["shown"] >> 2))
    out[start + REMOVING] = view["removing"]
    out[start + WIN] = view["win_on_faces"]
    out[start + REMOVAL] = view["removal_optional"]
