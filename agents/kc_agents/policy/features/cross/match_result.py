"""What a seat can know of the match's result if the game ends in its turn."""

from kc_env.core.bits import size
from kc_env.core.cards import KINGS
from kc_env.cross.completion import has_had_a_turn
from kc_env.cross.going_out import can_go_out
from kc_env.cross.rules import side_count, unseen
from kc_env.cross.scoring import KING_PENALTY, penalty
from kc_env.kernels.jit import Array, Struct, kernel

LOST, WON, OPEN = range(3)


@kernel
def _most_kings(view: Struct, seat: int) -> int:
    held = int(view["hand_sizes"][seat])
    if (view["kings_forced"] or view["plays_forced"]) and has_had_a_turn(view, seat):
        return min(held, int(view["draw_at_end"]))  # only one that it drew after its turn
    return held


@kernel
def match_result(view: Struct, kept: int) -> int:
    """`LOST` or `WON` if that is certain when the game ends with `kept` in the seat's hand.

    Only the hidden kings can change the totals, so this tries every way to share them out.
    """
    players, kings = view["players"], size(unseen(view) & KINGS)
    own, results = view["scores"][view["seat"]] + penalty(kept), 0
    for sharing in range((kings + 1) ** (players - 1)):
        lowest, highest, leaders, left, is_possible = own, own, 1, kings, True
        for ahead in range(1, players):
            seat = (view["seat"] + ahead) % players
            held = sharing // (kings + 1) ** (ahead - 1) % (kings + 1)
            left -= held
            is_possible &= held <= _most_kings(view, seat)
            total = view["scores"][seat] + view["hand_sizes"][seat] + (KING_PENALTY - 1) * held
            leaders = 1 if total < lowest else leaders + (total == lowest)
            lowest, highest = min(lowest, total), max(highest, total)
        if is_possible and 0 <= left <= view["stock"]:
            if highest < view["target"] or leaders > 1:
                return OPEN
            results |= 1 << (WON if own == lowest else LOST)
    return LOST if results == 1 << LOST else WON if results == 1 << WON else OPEN


@kernel
def going_out_loses(view: Struct) -> bool:
    """Whether the seat can go out in this turn, and would lose the match for certain by it."""
    if not (view["target"] and can_go_out(view["hand"], view["piles"], side_count(view))):
        return False
    return match_result(view, 0) == LOST


@kernel
def mark_losing(views: Array, marks: Array) -> None:
    for i in range(len(views)):
        marks[i] = going_out_loses(views[i])
