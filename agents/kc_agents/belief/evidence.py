"""What a seat has seen of each other seat's play, as the belief network's inputs.

It is all found by taking the view back through the public moves, so no hidden card can enter.
The shipped belief's weights depend on every number here.
"""

from kc_agents.policy.features.cross.outlook import count_of, table_of
from kc_agents.policy.features.rows import Layout, add_at, get, put, put_at, put_steps
from kc_env.core.bits import highest, lowest, only_lowest, size, without_lowest
from kc_env.core.cards import CARDS, KINDS, KINGS
from kc_env.cross.completion import has_had_a_turn
from kc_env.cross.going_out import movable
from kc_env.cross.piles import corner_tops, fitting, parents, side_tops
from kc_env.cross.rules import (
    CORNERS,
    END,
    MAX_SEATS,
    PILES,
    SIDE_SOURCE,
    first_cards,
    hand_size,
    source_of,
    target_of,
    unseen,
)
from kc_env.kernels.jit import Array, Struct, kernel
from kc_env.kernels.simd import scratch

# For another seat and a kind of card. A kind is *passed up* when the seat ends a turn although
# such a card would fit a pile.
KIND = Layout(
    unseen=1,
    own=1,
    side_first=1,
    side_top=1,
    corner_top=1,
    played=1,
    played_lately=1,
    played_on_a_space=1,
    played_on_a_corner=1,
    pile_moved=1,
    passed_up_in=3,  # the seat's last turn, the one before, and the one before that
    passed_up=1,
    passed_up_with_no_stock=1,
    passed_up_after_playing=1,
    passed_up_under_a_pile=1,  # which could then have moved
    passed_up_since_drawing=1,  # 1 if the seat has drawn no card since, and less for each one
)
SEAT = Layout(
    ahead=MAX_SEATS - 1,
    players_steps=2,
    held=1,
    held_steps=5,
    held_by_mover=1,
    above_fewest_steps=5,
    stock=1,
    stock_steps=4,
    turns=1,
    turns_steps=3,
    turns_with_no_stock=1,
    turns_with_a_move=1,
    moves_in=3,  # its last three turns
    cards_played=1,
    left_a_space=2,  # in its last turn, and how often
    left_a_pile_move=2,
    draw_at_end=1,
    kings_forced=1,
    plays_forced=1,
    match=1,
    room=1,
)
_KIND, _SEAT = KIND.spans, SEAT.spans
_FADING = 0.7  # of a play's weight in `played_lately`, with each turn of its seat


@kernel
def describe(view: Struct, moves: Array, kinds: Array, seats: Array, tables: Array) -> None:
    """Fill the zeroed `kinds` and `seats`, whose first index counts the seats after the mover.

    `tables` gets, by seat, the table as that seat last left it, or else as it is now.
    This uses up the view, which must be a copy.
    """
    for ahead in range(1, view["players"]):
        _describe_now(view, ahead, kinds[ahead - 1], seats[ahead - 1])
        tables[(view["seat"] + ahead) % view["players"]] = table_of(view)
    _describe_past(view, moves, kinds, seats, tables)


@kernel
def _describe_now(view: Struct, ahead: int, kinds: Array, row: Array) -> None:
    piles, players, stock = view["piles"], view["players"], view["stock"]
    for field, cards in (
        (_KIND.unseen, unseen(view)),
        (_KIND.own, view["hand"]),
        (_KIND.side_first, first_cards(piles)),
        (_KIND.side_top, side_tops(piles)),
        (_KIND.corner_top, corner_tops(piles)),
    ):
        for kind in range(KINDS):
            put(kinds[kind], field, 0.7 * count_of(cards, kind))
    seat = (view["seat"] + ahead) % players
    held, fewest = view["hand_sizes"][seat], CARDS
    for other in range(players):
        fewest = fewest if other == seat else min(fewest, view["hand_sizes"][other])
    put_at(row, _SEAT.ahead, ahead - 1, 1)
    put_steps(row, _SEAT.players_steps, players, 3)
    put(row, _SEAT.held, held / 8)
    put_steps(row, _SEAT.held_steps, held, 2)
    put(row, _SEAT.held_by_mover, size(view["hand"]) / 8)
    put_steps(row, _SEAT.above_fewest_steps, held - fewest, -1)
    put(row, _SEAT.stock, stock / 16)
    put_steps(row, _SEAT.stock_steps, (stock + 2) // 3, 1)
    put(row, _SEAT.draw_at_end, view["draw_at_end"])
    put(row, _SEAT.kings_forced, view["kings_forced"])
    put(row, _SEAT.plays_forced, view["plays_forced"])
    if view["target"]:
        put(row, _SEAT.match, 1)
        put(row, _SEAT.room, min(view["target"] - view["scores"][seat], 50) / 25)


@kernel
def _describe_past(view: Struct, moves: Array, kinds: Array, seats: Array, tables: Array) -> None:
    """Undo the moves, the latest first, as far as it is clear how."""
    piles, players, own = view["piles"], view["players"], view["seat"]
    moved_sizes = scratch()
    pile_moves, dry_turns = _count_moves(view, moves, moved_sizes)
    seat, turns_ago = view["turn"], 0
    for i in range(len(moves) - 1, -1, -1):
        if moves[i] == END:
            seat, turns_ago = (seat - 1) % players, turns_ago + 1
        other = (seat - own - 1) % players
        rounds_ago = max(0, turns_ago - 1) // players
        source, pile = source_of(moves[i]), target_of(moves[i])
        if moves[i] == END:
            if seat != own:
                has_moved = i > 0 and moves[i - 1] != END
                draws_since = max(0, turns_ago - dry_turns) // players
                turn = rounds_ago, draws_since, has_moved, turns_ago <= dry_turns
                _describe_end(view, turn, kinds[other], seats[other])
                if not rounds_ago:
                    tables[seat] = table_of(view)
            continue
        if source < CARDS:
            piles[pile] &= ~(1 << source)
        elif pile_moves:
            pile_moves -= 1
            for _ in range(moved_sizes[pile_moves]):
                piles[source - SIDE_SOURCE] |= only_lowest(piles[pile])
                piles[pile] = without_lowest(piles[pile])
        else:
            break
        if seat != own:
            _describe_move(piles, moves[i], rounds_ago, kinds[other], seats[other])


@kernel
def _count_moves(view: Struct, moves: Array, moved_sizes: Array) -> tuple[int, int]:
    """Write the size of each pile that was moved, and count those and the turns with no stock.

    If the moves did not start at a deal, the sizes are unknown, and none is counted.
    """
    sizes, pile_moves, turns = scratch(), 0, 0
    draws = -view["players"] * hand_size(view)
    for pile in range(PILES):
        sizes[pile] = pile >= CORNERS
    for move in moves:
        source, pile = source_of(move), target_of(move)
        if move == END:
            turns += 1
        elif source < CARDS:
            sizes[pile], draws = sizes[pile] + 1, draws + 1
        else:
            moved_sizes[pile_moves] = moved = sizes[source - SIDE_SOURCE]
            sizes[pile], sizes[source - SIDE_SOURCE] = sizes[pile] + moved, 0
            pile_moves += 1
    for seat in range(view["players"]):
        draws += view["hand_sizes"][seat]
    for side in range(CORNERS, PILES):
        pile_moves *= sizes[side] == size(view["piles"][side])
    return pile_moves, 0 if view["stock"] else max(0, turns + 1 - view["draw_at_end"] - draws)


@kernel
def _describe_end(
    view: Struct, turn: tuple[int, int, bool, bool], kinds: Array, row: Array
) -> None:
    rounds_ago, draws_since, has_moved, is_dry = turn
    firsts, tops, spaces = table_of(view)
    can_move_a_pile = movable(firsts, tops, 0) != 0
    put(row, _SEAT.turns, (rounds_ago + 1) / 8)
    put_steps(row, _SEAT.turns_steps, rounds_ago, 0)
    add_at(row, _SEAT.turns_with_no_stock, 0, is_dry / 3)
    add_at(row, _SEAT.turns_with_a_move, 0, has_moved / 4)
    for field, is_so in (
        (_SEAT.left_a_space, spaces > 0),
        (_SEAT.left_a_pile_move, can_move_a_pile),
    ):
        add_at(row, field, 0, is_so and not rounds_ago)
        add_at(row, field, 1, is_so / 4)
    fits, under_a_pile = fitting(tops) | KINGS, parents(firsts)
    while fits:
        card = lowest(fits)
        fits ^= 0b11 << card
        of_kind = kinds[card >> 1]
        if rounds_ago < _KIND.passed_up_in.size:
            put_at(of_kind, _KIND.passed_up_in, rounds_ago, 1)
        if not get(of_kind, _KIND.passed_up):
            put(of_kind, _KIND.passed_up_since_drawing, 2 / (2 + draws_since))
        add_at(of_kind, _KIND.passed_up, 0, 1 / 6)
        add_at(of_kind, _KIND.passed_up_with_no_stock, 0, is_dry / 2)
        add_at(of_kind, _KIND.passed_up_after_playing, 0, has_moved * 2 / (2 + draws_since))
        add_at(of_kind, _KIND.passed_up_under_a_pile, 0, (under_a_pile >> card & 1) / 4)


@kernel
def _describe_move(piles: Array, move: int, rounds_ago: int, kinds: Array, row: Array) -> None:
    """`piles` are as they were before the move."""
    source, pile, weight = source_of(move), target_of(move), _FADING**rounds_ago
    if rounds_ago < _SEAT.moves_in.size:
        add_at(row, _SEAT.moves_in, rounds_ago, 1 / 3)
    if source >= CARDS:
        add_at(kinds[highest(piles[source - SIDE_SOURCE] | 1) >> 1], _KIND.pile_moved, 0, weight)
        return
    of_kind = kinds[source >> 1]
    add_at(row, _SEAT.cards_played, 0, 1 / 8)
    add_at(of_kind, _KIND.played, 0, 1)
    add_at(of_kind, _KIND.played_lately, 0, weight)
    add_at(of_kind, _KIND.played_on_a_space, 0, weight * (pile >= CORNERS and not piles[pile]))
    add_at(of_kind, _KIND.played_on_a_corner, 0, weight * (pile < CORNERS))


@kernel
def describe_all(
    views: Array,
    moves: Array,
    counts: Array,
    kinds: Array,
    seats: Array,
    beliefs: Array,
    has_moved: Array,
) -> None:
    """`moves` has a row for each view, whose first `counts` entries led to it."""
    for i, view in enumerate(views):
        for other in range(view["players"] - 1):
            has_moved[i, other] = has_had_a_turn(view, (view["seat"] + other + 1) % view["players"])
        describe(view, moves[i, : counts[i]], kinds[i], seats[i], beliefs[i]["tables"])
        for other in range(view["players"] - 1):
            has_moved[i, other] |= get(seats[i, other], _SEAT.turns) > 0
