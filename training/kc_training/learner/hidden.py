"""What the critic is told beyond the view. It judges moves in training, and never plays.

In the cross game every turn draws one card, so the deck fixes what each seat will draw. A critic
that knows this takes the noise of the draws out of the advantages.
"""

from torch import Tensor

from kc_agents.policy.features.cross.outlook import table_of
from kc_agents.policy.features.cross.v1 import is_mirrored, put_kinds
from kc_agents.policy.features.cross.v2 import in_tens
from kc_agents.policy.features.rows import Layout, put, put_at, put_levels, put_steps
from kc_agents.policy.features.versions import FeatureSet
from kc_env.core.bits import size
from kc_env.core.cards import CARDS, KINDS, KINGS
from kc_env.cross.going_out import cards_left, playable, roots
from kc_env.cross.rules import MAX_SEATS
from kc_env.cross.scoring import penalty
from kc_env.device.launcher import DeviceLauncher
from kc_env.device.records import Records
from kc_env.kernels.jit import Array, Struct, kernel

_TURNS = 8
# The last seven fields say how the hand would fare if the table stayed as it is and the seat only
# drew: after each of its next draws, at the best moment, and once the stock is gone.
_SEAT = Layout(
    hand=KINDS,
    roots=1,
    stuck=1,
    left_steps=5,
    left_after_draws=4,
    turns_to_go_out_steps=6,
    turns_to_go_out=1,
    least_left=1,
    last_left=1,
    last_roots=1,
    last_stuck=1,
)
# With features that see the scores, each seat's stake in the match follows all of those.
_ROOMS, _GAPS = (-4, 1, 3, 6, 10), (-9, -3, 0, 1, 4, 10)
_STAKE = Layout(
    penalty=1,
    kings_to_draw=1,
    room_levels=len(_ROOMS),  # below the target, with this penalty
    gap=1,  # above the mover's total, with both penalties
    gap_levels=len(_GAPS),
    lowest_if_out=1,  # the seat would have the lowest total if it went out now,
    ends_if_out=1,  # and that would bring someone to the target
)
_AT, _STAKE_AT, _SEAT_SIZE, _STAKE_SIZE = _SEAT.spans, _STAKE.spans, _SEAT.size, _STAKE.size


def row_size(features: FeatureSet) -> int:
    if features.game == "solitaire":
        return 1
    return MAX_SEATS * (_SEAT_SIZE + _STAKE_SIZE * features.sees_scores)


@kernel
def _next_draw(state: Struct, ahead: int) -> int:
    """The deck's place of the next card that the seat this far ahead will draw."""
    waits = ahead if state["draw_at_end"] else (ahead - 1) % state["players"]
    return int(CARDS - state["stock"] + waits)


@kernel
def _describe_seat(state: Struct, ahead: int, row: Array, mirrored: bool) -> None:
    players = state["players"]
    hand = state["hands"][(state["turn"] + ahead) % players]
    firsts, tops, spaces = table_of(state)
    place = _next_draw(state, ahead)
    if ahead and not state["draw_at_end"] and place < CARDS:  # it draws before it next moves
        hand |= 1 << state["deck"][place]
        place += players
    left = cards_left(hand, firsts, tops, spaces)
    put_kinds(row, _AT.hand, hand if ahead else 0, mirrored)
    put(row, _AT.roots, size(roots(hand, firsts, tops)) / 5)
    put(row, _AT.stuck, (size(hand) - size(playable(hand, tops))) / 5)
    put_steps(row, _AT.left_steps, left, 1)

    turn, turns_to_go_out, least = 0, 2 * _TURNS if left else 0, left
    while place < CARDS or turn < _AT.left_after_draws.size:
        if place < CARDS:
            hand |= 1 << state["deck"][place]
        left = cards_left(hand, firsts, tops, spaces)
        least = min(least, left)
        if turn < _AT.left_after_draws.size:
            put_at(row, _AT.left_after_draws, turn, min(left, 6) / 3)
        place, turn = place + players, turn + 1
        if not left:
            turns_to_go_out = min(turns_to_go_out, turn)
    put_steps(row, _AT.turns_to_go_out_steps, -turns_to_go_out, -6)
    put(row, _AT.turns_to_go_out, 1 - turns_to_go_out / (2 * _TURNS))
    put(row, _AT.least_left, least / 3)
    put(row, _AT.last_left, left / 3)
    put(row, _AT.last_roots, size(roots(hand, firsts, tops)) / 5)
    put(row, _AT.last_stuck, (size(hand) - size(playable(hand, tops))) / 5)


@kernel
def _projected(state: Struct, seat: int) -> int:
    return int(state["scores"][seat] + penalty(state["hands"][seat]))


@kernel
def _describe_stake(state: Struct, ahead: int, row: Array) -> None:
    players, target = state["players"], state["target"]
    seat = (state["turn"] + ahead) % players
    put(row, _STAKE_AT.penalty, in_tens(penalty(state["hands"][seat])))
    kings = 0
    for place in range(_next_draw(state, ahead), CARDS, players):
        kings += KINGS >> state["deck"][place] & 1
    put(row, _STAKE_AT.kings_to_draw, kings)
    put_levels(row, _STAKE_AT.room_levels, target - _projected(state, seat), _ROOMS)
    gap = _projected(state, seat) - _projected(state, state["turn"])
    put(row, _STAKE_AT.gap, in_tens(gap))
    put_levels(row, _STAKE_AT.gap_levels, gap, _GAPS)
    is_lowest, ends = True, False
    for other in range(players):
        if other != seat:
            is_lowest &= state["scores"][seat] < _projected(state, other)
            ends |= _projected(state, other) >= target
    put(row, _STAKE_AT.lowest_if_out, is_lowest)
    put(row, _STAKE_AT.ends_if_out, ends)


@kernel
def _describe_cross(first: int, stop: int, states: Array, games: Array, rows: Array) -> None:
    for i in range(first, stop):
        state = states[games[i]]
        rows[i] = 0
        mirrored = is_mirrored(state["hands"][state["turn"]], state["piles"])
        for ahead in range(state["players"]):
            _describe_seat(state, ahead, rows[i, ahead * _SEAT_SIZE :], mirrored)
            if state["target"]:
                start = MAX_SEATS * _SEAT_SIZE + ahead * _STAKE_SIZE
                _describe_stake(state, ahead, rows[i, start:])


def describe_hidden(
    features: FeatureSet, states: Records, games: Tensor, launch: DeviceLauncher
) -> Tensor:
    """A row for each of `games`. The solitaire's says nothing: its critic sees only the view."""
    rows = launch.empty((len(games), row_size(features)))
    if features.game == "solitaire":
        return rows.zero_()
    launch(_describe_cross, len(games), states, games, rows, cost=4)
    return rows
