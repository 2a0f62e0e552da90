"""What the critic is told beyond the view. It judges moves in training, and never plays.

In the cross game every turn draws one card, so the deck fixes what each seat will draw. A critic
that knows this takes the luck of the draw out of the advantages.
"""

from kc_agents.policy.choices import Allocator
from kc_agents.policy.features.cross_v1 import is_mirrored, put_kinds
from kc_agents.policy.features.rows import put, put_steps
from kc_env.core.bits import size
from kc_env.core.cards import CARDS, KINDS
from kc_env.cross.going_out import cards_left, playable, roots, top_cards
from kc_env.cross.rules import MAX_SEATS, empty_sides, first_cards
from kc_env.kernels.jit import Array, Struct, kernel
from kc_env.kernels.threads import in_parts

_SEAT = KINDS + 22
_TURNS = 8
SIZES = {"cross": MAX_SEATS * _SEAT, "solitaire": 1}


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
    at = put_kinds(row, 0, hand if ahead else 0, mirrored)
    at = put(row, at, size(roots(hand, firsts, tops)) / 5)
    at = put(row, at, (size(hand) - size(playable(hand, tops))) / 5)
    at = put_steps(row, at, left, 1, 5)
    # How the hand would fare if the table stayed as it is and nothing were played.
    turn, out_in, least = 0, 0 if left == 0 else 2 * _TURNS, left
    while place < CARDS or turn < 4:
        if place < CARDS:
            hand |= 1 << state["deck"][place]
        place, turn = place + players, turn + 1
        left = cards_left(hand, firsts, tops, spaces)
        least = min(least, left)
        if turn <= 4:
            at = put(row, at, min(left, 6) / 3)
        if not left:
            out_in = min(out_in, turn)
    at = put_steps(row, at, -out_in, -6, 6)
    at = put(row, at, 1 - out_in / (2 * _TURNS))
    at = put(row, at, least / 3)
    at = put(row, at, left / 3)
    at = put(row, at, size(roots(hand, firsts, tops)) / 5)
    put(row, at, (size(hand) - size(playable(hand, tops))) / 5)


@kernel
def _describe_cross(states: Array, games: Array, rows: Array) -> None:
    for i, game in enumerate(games):
        state = states[game]
        rows[i] = 0
        mirrored = is_mirrored(state["hands"][state["turn"]], state["piles"])
        for ahead in range(state["players"]):
            _describe_seat(state, ahead, rows[i, ahead * _SEAT :], mirrored)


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
