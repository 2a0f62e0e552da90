"""How a finished cross game counts: by itself, or as one game of a match.

In a match each seat adds its hand's penalty to its total. Once a total reaches the target the
lowest wins, and a tie for lowest plays on. Between games the seats rotate, so that whoever was
second moves first.
"""

from kc_env.core.bits import size
from kc_env.core.cards import KINGS
from kc_env.cross import rules
from kc_env.kernels.jit import Struct, kernel

KING_PENALTY = 10
WORST_HAND = 4 * KING_PENALTY + 48
UNDECIDED = 0
_WINNING_LEAD = 25  # the lead, in cards and points, whose potential is that of a win


@kernel
def penalty(hand: int) -> int:
    return size(hand) + (KING_PENALTY - 1) * size(hand & KINGS)


@kernel
def total(state: Struct, seat: int) -> int:
    """A seat's total in the match, which counts this game once it has been played out."""
    is_scored = state["ending"] == rules.WENT_OUT or state["ending"] == rules.BLOCKED
    return int(state["scores"][seat] + is_scored * penalty(state["hands"][seat]))


@kernel
def winners(state: Struct) -> int:
    """The set of seats that a finished game makes winners of the episode, or `UNDECIDED`."""
    if not state["target"] or state["ending"] == rules.FORFEIT:
        return int(state["winners"])
    least = most = total(state, 0)
    leaders = 1
    for seat in range(1, state["players"]):
        points = total(state, seat)
        if points < least:
            least, leaders = points, 0
        leaders |= (points == least) << seat
        most = max(most, points)
    return leaders if most >= state["target"] and size(leaders) == 1 else UNDECIDED


@kernel
def goes_on(state: Struct) -> bool:
    """Whether another game of the match follows this finished one."""
    return winners(state) == UNDECIDED


@kernel
def reward(state: Struct, seat: int) -> float:
    """A seat's reward for a finished game. In a match it is 0 until the match is won."""
    if not state["target"] or state["ending"] == rules.FORFEIT:
        return rules.reward(state, seat)
    won = winners(state)
    return 0.0 if won == UNDECIDED else 1.0 if won >> seat & 1 else -1.0


@kernel
def points_against(state: Struct, seat: int) -> int:
    """A seat's total, where a forfeit costs more than any hand could."""
    has_forfeited = state["ending"] == rules.FORFEIT and state["turn"] == seat
    return int(total(state, seat) + has_forfeited * (WORST_HAND + state["target"]))


@kernel
def potential(state: Struct, seat: int) -> float:
    """A seat's lead over the others' mean in cards held plus totals. It uses no hidden card."""
    everyone = 0
    for other in range(state["players"]):
        everyone += size(state["hands"][other]) + state["scores"][other]
    own = size(state["hands"][seat]) + state["scores"][seat]
    lead = (everyone - own) / (state["players"] - 1) - own
    return float(lead / max(_WINNING_LEAD, state["target"]))


@kernel
def clear_scores(state: Struct) -> None:
    state["scores"][:] = 0


@kernel
def carry_scores(state: Struct) -> None:
    """Add a finished game to the totals, and move each to its player's seat in the next."""
    first, last = total(state, 0), state["players"] - 1
    for seat in range(last):
        state["scores"][seat] = total(state, seat + 1)
    state["scores"][last] = first
