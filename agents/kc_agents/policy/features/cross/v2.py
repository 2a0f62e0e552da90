"""Version 2 of the cross game's features: version 1, then forced plays and the match.

Since each row starts with version 1's, a network for that one can be trained on for this one.
Trained weights depend on every number here: a change needs a new `VERSION` beside this one.
"""

from kc_agents.policy.features.cross import v1
from kc_agents.policy.features.cross.outlook import after, table_of
from kc_agents.policy.features.rows import Layout, put, put_at, put_levels, put_steps, shifted
from kc_env.core.bits import size
from kc_env.core.cards import KINGS
from kc_env.cross.piles import fitting
from kc_env.cross.rules import END, MAX_SEATS, unseen
from kc_env.cross.scoring import penalty
from kc_env.kernels.jit import Array, Struct, kernel

VERSION = 2

# A seat's *room* is how far its total is below the target, and its *gap* how far that total is
# above the mover's. A *projected* one counts the hands as if the game ended now.
_ROOMS = (2, 4, 7, 11, 16, 31)
_PROJECTED_ROOMS = (1, 3, 6, 10, 19)  # a king that the hand may hide costs 9 more
_GAPS = (-9, -3, 0, 1, 4, 10)
_WINS, _LOSES, _PLAYS_ON = range(3)

_STANDING = Layout(
    room=1,
    nearness=1,
    room_levels=len(_ROOMS),
    projected_room_levels=len(_PROJECTED_ROOMS),
    gap=1,
    gap_levels=len(_GAPS),
    projected_gap=1,
    projected_gap_levels=len(_GAPS),
)
# From `match` on, every field is 0 in a single game.
POSITION = Layout(
    **v1.POSITION.sizes,
    plays_forced=1,
    match=1,
    penalty=1,
    kings_steps=3,
    unseen_kings_steps=4,
    kings_held_by_others=1,  # on average
    seat=MAX_SEATS,  # which says who moves first in the games to come
    if_out=3,  # going out now would win the match, lose it, or neither
    standings=MAX_SEATS * _STANDING.size,  # the mover's, then the others' in turn order
)
MOVE = Layout(
    **v1.MOVE.sizes,
    plays_forced=1,
    must_play_on=1,
    cards_with_a_place=1,
    match=1,
    penalty=1,
    projected_room_levels=len(_PROJECTED_ROOMS),
    projected_lead_levels=len(_GAPS),
    if_blocked=3,  # this `end` blocks the game, and so wins the match, loses it, or neither
)
_SEAT, _AT, _MOVE_AT, _STANDING_SIZE = _STANDING.spans, POSITION.spans, MOVE.spans, _STANDING.size


@kernel
def _total(view: Struct, ahead: int) -> int:
    return int(view["scores"][(view["seat"] + ahead) % view["players"]])


@kernel
def _projected(view: Struct, ahead: int) -> int:
    """A seat's total with the least that its hand can cost, as far as the mover knows."""
    if ahead == 0:
        return _total(view, 0) + penalty(view["hand"])
    if view["players"] == 2 and not view["stock"]:
        return _total(view, ahead) + penalty(unseen(view))
    return _total(view, ahead) + v1.held_by(view, ahead)


@kernel
def _others(view: Struct) -> tuple[int, int]:
    """The least and the most of the other seats' projected totals."""
    least = most = _projected(view, 1)
    for ahead in range(2, view["players"]):
        least, most = min(least, _projected(view, ahead)), max(most, _projected(view, ahead))
    return least, most


@kernel
def _verdict(view: Struct, own: int) -> int:
    """What the game would do to the match, if it ended now with this total for the mover."""
    least, most = _others(view)
    if max(own, most) < view["target"] or own == least:
        return _PLAYS_ON
    return _WINS if own < least else _LOSES


@kernel
def in_tens(points: int) -> float:
    return min(3.0, max(-3.0, points / 10))


@kernel
def _describe_standing(view: Struct, ahead: int, row: Array) -> None:
    start = _AT.standings.start + ahead * _STANDING_SIZE
    total, projected = _total(view, ahead), _projected(view, ahead)
    room = max(0, view["target"] - total)
    put(row, shifted(_SEAT.room, start), min(room, 75) / 25)
    put(row, shifted(_SEAT.nearness, start), 5 / (room + 5))
    put_levels(row, shifted(_SEAT.room_levels, start), room, _ROOMS)
    projected_room = view["target"] - projected
    put_levels(row, shifted(_SEAT.projected_room_levels, start), projected_room, _PROJECTED_ROOMS)
    if ahead:
        gap, projected_gap = total - _total(view, 0), projected - _projected(view, 0)
        put(row, shifted(_SEAT.gap, start), in_tens(gap))
        put_levels(row, shifted(_SEAT.gap_levels, start), gap, _GAPS)
        put(row, shifted(_SEAT.projected_gap, start), in_tens(projected_gap))
        put_levels(row, shifted(_SEAT.projected_gap_levels, start), projected_gap, _GAPS)


@kernel
def _describe_match(view: Struct, row: Array) -> None:
    hand, hidden = view["hand"], unseen(view)
    in_hands = 1 - view["stock"] / max(1, size(hidden))
    put(row, _AT.match, 1)
    put(row, _AT.penalty, in_tens(penalty(hand)))
    put_steps(row, _AT.kings_steps, size(hand & KINGS), 1)
    put_steps(row, _AT.unseen_kings_steps, size(hidden & KINGS), 1)
    put(row, _AT.kings_held_by_others, in_hands * size(hidden & KINGS))
    put_at(row, _AT.seat, view["seat"], 1)
    put_at(row, _AT.if_out, _verdict(view, _total(view, 0)), 1)
    for ahead in range(view["players"]):
        _describe_standing(view, ahead, row)


@kernel
def _describe_move(view: Struct, move: int, row: Array) -> None:
    firsts, tops, spaces = table_of(view)
    hand, _, tops, spaces = after(view["hand"], firsts, tops, spaces, view["piles"], move)
    if view["plays_forced"]:
        with_a_place = hand if spaces else hand & (fitting(tops) | KINGS)
        put(row, _MOVE_AT.plays_forced, 1)
        put(row, _MOVE_AT.must_play_on, with_a_place != 0)
        put(row, _MOVE_AT.cards_with_a_place, min(size(with_a_place), 6) / 3)
    if view["target"]:
        own = _total(view, 0) + penalty(hand)
        put(row, _MOVE_AT.match, 1)
        put(row, _MOVE_AT.penalty, in_tens(penalty(hand)))
        put_levels(row, _MOVE_AT.projected_room_levels, view["target"] - own, _PROJECTED_ROOMS)
        put_levels(row, _MOVE_AT.projected_lead_levels, _others(view)[0] - own, _GAPS)
        if move == END and v1.would_block(view):
            put_at(row, _MOVE_AT.if_blocked, _verdict(view, own), 1)


@kernel
def describe(view: Struct, moves: Array, position: Array, rows: Array) -> None:
    """Fill the zeroed `position`, and one of the zeroed `rows` for each of `moves`."""
    v1.describe(view, moves, position, rows)
    put(position, _AT.plays_forced, view["plays_forced"])
    if view["target"]:
        _describe_match(view, position)
    for i, move in enumerate(moves):
        _describe_move(view, move, rows[i])
