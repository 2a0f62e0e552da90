"""What a seat can know of the match when its game ends."""

from kc_env.core.bits import size
from kc_env.core.cards import KINGS
from kc_env.cross.rules import unseen
from kc_env.cross.scoring import KING_PENALTY, penalty
from kc_env.kernels.jit import Struct


def sure_winner(view: Struct, kept: int) -> int | None:
    """The seat that wins the match whatever is hidden, if the game ends in this turn.

    `kept` are the cards that the view's seat is left with.
    """
    seats = range(view["players"])
    lows, highs = zip(*(_total_range(view, seat, kept) for seat in seats), strict=True)
    if max(lows) < view["target"]:
        return None
    for seat in seats:
        if all(highs[seat] < lows[other] for other in seats if other != seat):
            return seat
    return None


def _total_range(view: Struct, seat: int, kept: int) -> tuple[int, int]:
    """The least and the most that a seat's total can come to. Only hidden kings leave it open."""
    score, held = int(view["scores"][seat]), int(view["hand_sizes"][seat])
    if seat == view["seat"]:
        return score + penalty(kept), score + penalty(kept)
    hidden = unseen(view)
    fewest_kings = max(0, held - size(hidden & ~KINGS))
    most_kings = min(held, size(hidden & KINGS))
    extra = KING_PENALTY - 1
    return score + held + extra * fewest_kings, score + held + extra * most_kings
