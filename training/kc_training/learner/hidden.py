"""What the critic is told beyond the view. It judges moves in training, and never plays.

In the cross game every turn draws one card, so the deck fixes what each seat will draw. A critic
that knows this takes the noise of the draws out of the advantages.
"""

from kc_agents.policy.choices import Allocator
from kc_agents.policy.features.cross.v1 import is_mirrored, put_kinds
from kc_agents.policy.features.rows import Layout, put, put_at, put_steps
from kc_env.core.bits import size
from kc_env.core.cards import CARDS, KINDS
from kc_env.cross.going_out import cards_left, playable, roots, top_cards
from kc_env.cross.rules import MAX_SEATS, empty_sides, first_cards
from kc_env.kernels.jit import Array, Struct, kernel
from kc_env.kernels.threads import in_parts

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
_AT, _SEAT_SIZE = _SEAT.spans, _SEAT.size
SIZES = {"cross": MAX_SEATS * _SEAT_SIZE, "solitaire": 1}


@kernel
def _describe_seat(state: Struct, ahead: int, row: Array, mirrored: bool) -> None:
    players, piles = state["players"], state["piles"]
    hand = state["hands"][(state["turn"] + ahead) % players]
    firsts, tops, spaces = first_cards(piles), top_cards(piles), empty_sides(piles)
    # The deck's place of this seat's next draw, which comes before its next moves if it is not
    # the seat to move and turns start with their draw.
    place = CARDS - state["stock"] + (ahead if state["draw_at_end"] else (ahead - 1) % players)
    if ahead and not state["draw_at_end"] and place < CARDS:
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
def _describe_cross(states: Array, games: Array, rows: Array) -> None:
    for i, game in enumerate(games):
        state = states[game]
        rows[i] = 0
        mirrored = is_mirrored(state["hands"][state["turn"]], state["piles"])
        for ahead in range(state["players"]):
            _describe_seat(state, ahead, rows[i, ahead * _SEAT_SIZE :], mirrored)


def describe_hidden(
    game: str, states: Array, games: Array, threads: int, empty: Allocator
) -> Array:
    """A row for each of `games`. The solitaire's says nothing: its critic sees only the view."""
    rows = empty(len(games), SIZES[game])
    if game == "cross":
        in_parts(lambda part: _describe_cross(states, games[part], rows[part]), len(games), threads)
    else:
        rows[:] = 0
    return rows
