"""What the network is told about a position of the cross game and about each move in it.

A move is described by the cards around it and by what it does to everyone's prospects of going
out, in the same terms for every rank and colour, so what is learned about one card holds for all.
Trained weights depend on every number here: a change needs a new `VERSION` beside this one.
"""

from kc_agents.policy.features.cross.outlook import (
    after,
    count_of,
    draws,
    expected_roots,
    mirror,
    relative,
    safe_plays,
    table_of,
    tops_after_playing,
)
from kc_agents.policy.features.rows import (
    Layout,
    Span,
    add_at,
    get,
    put,
    put_at,
    put_steps,
    shifted,
)
from kc_env.core.bits import highest, lowest, size, without_lowest
from kc_env.core.cards import CARDS, KINDS, RANKS
from kc_env.cross.going_out import (
    cards_left,
    cards_left_given,
    minus,
    movable,
    playable,
    room,
    roots,
    tally,
    top_cards,
)
from kc_env.cross.piles import corner_tops, side_tops
from kc_env.cross.rules import (
    CORNERS,
    END,
    MAX_SEATS,
    SIDE_SOURCE,
    first_cards,
    source_of,
    target_of,
    unseen,
)
from kc_env.kernels.jit import Array, Struct, kernel

VERSION = 1

# Counts of cards or roots that say how a table suits the hand ("own") and the unseen cards
# ("their"). `left` is the floor on what a turn leaves, `stuck` what cannot go down without a
# space, `kept` what is left after the plays that help nobody, and `left_later` the floor once the
# other side has played all that it can.
PROSPECTS = Layout(
    own_roots=1,
    own_left=1,
    own_stuck=1,
    own_movable=1,
    their_roots=1,
    their_left=1,
    their_stuck=1,
    their_movable=1,
    draws=3,  # that would remove a root, add one, and let the hand go out
    their_plays=1,
    openings=1,  # sides that are empty or can be emptied
    own_kept=1,
    own_left_later=1,
    their_kept=1,
    their_left_later=1,
    expected_roots=MAX_SEATS - 1,  # of each opponent, in turn order
)
_OPPONENT = Layout(size=1, size_steps=5, holds_more=2, nearness=1)
POSITION = Layout(
    **PROSPECTS.sizes,
    hand=KINDS,
    unseen=KINDS,
    side_firsts=KINDS,
    side_tops=KINDS,
    corner_tops=KINDS,
    own_root_kinds=KINDS,
    playable=KINDS,
    their_root_kinds=KINDS,
    hand_size=1,
    hand_size_steps=6,
    own_roots_steps=6,
    own_left_steps=4,
    spaces_steps=3,
    lead_steps=6,  # in cards, over the smallest other hand
    lead_after_turn_steps=3,
    opponents=(MAX_SEATS - 1) * _OPPONENT.size,
    stock=1,
    stock_steps=8,
    stock_fours_steps=4,
    last_draw=MAX_SEATS,  # how many seats on the stock runs out
    idle_steps=3,
    has_played=1,
    draw_at_end=1,
    kings_forced=1,
    # With two players and no stock, the unseen cards are the other hand.
    ending_their_left_steps=5,
    ending_left_lead_steps=6,
    ending_kept_lead_steps=8,
)
MOVE = Layout(
    end=1,
    idle=1,
    blocks_ahead=1,
    blocks_behind=1,
    card_onto=4,  # a corner, an empty corner, a side, an empty side
    pile_onto=2,  # a corner, a side
    rank=RANKS,
    colour=1,
    neighbours=5 * 5,  # by rank, from two below to two above, and by where they lie
    moved_size=1,
    made_size=1,
    fit_on_top=3,  # in the hand, unseen, and as the first card of a side
    parents_of_first=3,  # in the hand, unseen, and on top of a pile
    lead_steps=3,
    prospects_change=PROSPECTS.size,
    own_roots_steps=4,  # these and the rest are as the move leaves them
    own_left_steps=3,
    their_left_steps=5,
    own_left_later_steps=2,
    their_left_later_steps=2,
    kept_lead_steps=8,
)
_PROSPECT, _SEAT, _AT, _MOVE_AT = PROSPECTS.spans, _OPPONENT.spans, POSITION.spans, MOVE.spans
_PROSPECTS, _OPPONENT_SIZE = PROSPECTS.size, _OPPONENT.size

_CARD = 0.7  # what one card of a kind counts
_MOST_CHANGE = 3.0
_BLACK_KINGS_RUN = sum(0b11 << 4 * rank + 2 * (rank & 1) for rank in range(RANKS))


@kernel
def is_mirrored(hand: int, piles: Array) -> bool:
    """Whether to exchange the colours, so that a position and its mirror image look the same."""
    corners = piles[0] | piles[1] | piles[2] | piles[3]
    lead = 2 * size(corners & _BLACK_KINGS_RUN) - size(corners)
    if lead:
        return lead < 0
    for cards in (hand, corners, first_cards(piles), top_cards(piles)):
        if tally(cards) != tally(mirror(cards)):
            return tally(cards) < tally(mirror(cards))
    return False


@kernel
def put_kinds(row: Array, field: Span, cards: int, mirrored: bool) -> None:
    while cards:
        add_at(row, field, lowest(cards) >> 1 ^ mirrored, _CARD)
        cards = without_lowest(cards)


@kernel
def held_by(view: Struct, ahead: int) -> int:
    """The size of the hand this many seats on, or 0 if the table has no such seat."""
    players = view["players"]
    return int(view["hand_sizes"][(view["seat"] + ahead) % players]) if ahead < players else 0


@kernel
def _fewest_elsewhere(view: Struct) -> int:
    fewest = CARDS
    for ahead in range(1, view["players"]):
        fewest = min(fewest, held_by(view, ahead))
    return fewest


@kernel
def _put_prospects(
    row: Array, view: Struct, hand: int, firsts: int, tops: int, spaces: int
) -> None:
    hidden = unseen(view)
    own_plays, their_plays = playable(hand, tops), playable(hidden, tops)
    own_stuck, their_stuck = minus(tally(hand), own_plays), minus(tally(hidden), their_plays)

    put(row, _PROSPECT.own_roots, size(roots(hand, firsts, tops)))
    put(row, _PROSPECT.own_left, cards_left_given(hand, firsts, tops, spaces, own_plays))
    put(row, _PROSPECT.own_stuck, size(hand) - size(own_plays))
    put(row, _PROSPECT.own_movable, size(movable(firsts, tops, own_plays)))
    put(row, _PROSPECT.own_kept, size(hand) - safe_plays(own_plays, their_stuck, firsts))
    later = tops_after_playing(hidden, their_plays, tops)
    put(row, _PROSPECT.own_left_later, cards_left(hand, firsts, later, spaces))

    put(row, _PROSPECT.their_roots, size(roots(hidden, firsts, tops)))
    put(row, _PROSPECT.their_left, cards_left_given(hidden, firsts, tops, spaces, their_plays))
    put(row, _PROSPECT.their_stuck, size(hidden) - size(their_plays))
    put(row, _PROSPECT.their_movable, size(movable(firsts, tops, their_plays)))
    put(row, _PROSPECT.their_kept, size(hidden) - safe_plays(their_plays, own_stuck, firsts))
    later = tops_after_playing(hand, own_plays, tops)
    put(row, _PROSPECT.their_left_later, cards_left(hidden, firsts, later, spaces))

    for place, count in enumerate(draws(hand, firsts, tops, spaces, hidden)):
        put_at(row, _PROSPECT.draws, place, 5 * count / max(1, size(hidden)))
    put(row, _PROSPECT.their_plays, size(tally(hidden) & room(tally(tops))))
    put(row, _PROSPECT.openings, size(movable(firsts, tops, 0)) + spaces)
    for ahead in range(1, view["players"]):
        held = held_by(view, ahead)
        if held:
            held += view["stock"] >= ahead and not view["draw_at_end"]
            expected = expected_roots(hidden, held, firsts, tops)
            put_at(row, _PROSPECT.expected_roots, ahead - 1, expected)


@kernel
def _kept_lead(prospects: Array) -> int:
    return round(float(get(prospects, _PROSPECT.their_kept) - get(prospects, _PROSPECT.own_kept)))


@kernel
def _describe_opponent(view: Struct, ahead: int, row: Array) -> None:
    held, start = held_by(view, ahead), _AT.opponents.start + (ahead - 1) * _OPPONENT_SIZE
    if held:
        expected = row[_AT.expected_roots.start + ahead - 1]
        put(row, shifted(_SEAT.size, start), held / 8)
        put_steps(row, shifted(_SEAT.size_steps, start), held, 1)
        put_steps(row, shifted(_SEAT.holds_more, start), held - size(view["hand"]), 0)
        put(row, shifted(_SEAT.nearness, start), max(0.0, 5 - expected))


@kernel
def _describe_position(view: Struct, row: Array, mirrored: bool) -> None:
    """The row starts with the prospects, which stay in whole cards until `describe` is done."""
    hand, piles, hidden, stock = view["hand"], view["piles"], unseen(view), view["stock"]
    firsts, tops, spaces = table_of(view)
    _put_prospects(row, view, hand, firsts, tops, spaces)
    own_roots = roots(hand, firsts, tops)
    put_kinds(row, _AT.hand, hand, mirrored)
    put_kinds(row, _AT.unseen, hidden, mirrored)
    put_kinds(row, _AT.side_firsts, firsts, mirrored)
    put_kinds(row, _AT.side_tops, side_tops(piles), mirrored)
    put_kinds(row, _AT.corner_tops, corner_tops(piles), mirrored)
    put_kinds(row, _AT.own_root_kinds, own_roots, mirrored)
    put_kinds(row, _AT.playable, playable(hand, tops), mirrored)
    put_kinds(row, _AT.their_root_kinds, roots(hidden, firsts, tops), mirrored)

    left, fewest = cards_left(hand, firsts, tops, spaces), _fewest_elsewhere(view)
    put(row, _AT.hand_size, size(hand) / 8)
    put_steps(row, _AT.hand_size_steps, size(hand), 2)
    put_steps(row, _AT.own_roots_steps, size(own_roots), 4)
    put_steps(row, _AT.own_left_steps, left, 2)
    put_steps(row, _AT.spaces_steps, spaces, 1)
    put_steps(row, _AT.lead_steps, fewest - size(hand), -2)
    put_steps(row, _AT.lead_after_turn_steps, fewest - left, 0)
    for ahead in range(1, view["players"]):
        _describe_opponent(view, ahead, row)

    put(row, _AT.stock, stock / 16)
    put_steps(row, _AT.stock_steps, stock, 1)
    put_steps(row, _AT.stock_fours_steps, stock // 4, 3)
    put_at(row, _AT.last_draw, stock % view["players"], 1)
    put_steps(row, _AT.idle_steps, view["idle"], 1)
    put(row, _AT.has_played, view["has_played"])
    put(row, _AT.draw_at_end, view["draw_at_end"])
    put(row, _AT.kings_forced, view["kings_forced"])
    if view["players"] == 2 and not stock:
        their_left = cards_left(hidden, firsts, tops, spaces)
        put_steps(row, _AT.ending_their_left_steps, their_left, 0)
        put_steps(row, _AT.ending_left_lead_steps, their_left - left, -2)
        put_steps(row, _AT.ending_kept_lead_steps, _kept_lead(row), -3)


@kernel
def would_block(view: Struct) -> bool:
    """Whether ending the turn now would end the game."""
    return bool(not (view["has_played"] or view["stock"]) and view["idle"] + 1 == view["players"])


@kernel
def _describe_end(view: Struct, row: Array) -> None:
    lead = _fewest_elsewhere(view) - size(view["hand"])
    put(row, _MOVE_AT.end, 1)
    put(row, _MOVE_AT.idle, not (view["has_played"] or view["stock"]))
    put(row, _MOVE_AT.blocks_ahead, would_block(view) and lead > 0)
    put(row, _MOVE_AT.blocks_behind, would_block(view) and lead < 0)


@kernel
def _describe_play(view: Struct, move: int, row: Array, mirrored: bool) -> None:
    hand, piles, hidden = view["hand"], view["piles"], unseen(view)
    firsts, tops = first_cards(piles), top_cards(piles)
    source, pile = source_of(move), target_of(move)
    is_card, is_onto_side = source < CARDS, pile >= CORNERS
    moved = 1 << source if is_card else piles[source - SIDE_SOURCE]
    kind = highest(moved) >> 1
    if is_card:
        put_at(row, _MOVE_AT.card_onto, 2 * is_onto_side + (piles[pile] == 0), 1)
    else:
        put_at(row, _MOVE_AT.pile_onto, int(is_onto_side), 1)
    put_at(row, _MOVE_AT.rank, kind >> 1, 1)
    put(row, _MOVE_AT.colour, (_BLACK_KINGS_RUN >> 2 * kind & 1) ^ mirrored)
    place = 0
    for ranks in range(-2, 3):
        for cards in (hand, hidden, firsts, side_tops(piles), corner_tops(piles)):
            put_at(row, _MOVE_AT.neighbours, place, _CARD * count_of(cards, relative(kind, ranks)))
            place += 1

    made = moved | piles[pile]
    put(row, _MOVE_AT.moved_size, size(moved) / 4)
    put(row, _MOVE_AT.made_size, size(made) / 4)
    below_top, above_first = relative(lowest(made) >> 1, -1), relative(highest(made) >> 1, 1)
    for place, cards in enumerate((hand, hidden, firsts)):
        put_at(row, _MOVE_AT.fit_on_top, place, _CARD * count_of(cards, below_top))
    for place, cards in enumerate((hand, hidden, tops)):
        put_at(row, _MOVE_AT.parents_of_first, place, _CARD * count_of(cards, above_first))
    put_steps(row, _MOVE_AT.lead_steps, _fewest_elsewhere(view) - (size(hand) - is_card), 0)


@kernel
def _describe_outcome(view: Struct, prospects: Array, row: Array) -> None:
    """The levels at which a move leaves the `prospects`."""
    for steps, field, first in (
        (_MOVE_AT.own_roots_steps, _PROSPECT.own_roots, 5),
        (_MOVE_AT.own_left_steps, _PROSPECT.own_left, 2),
        (_MOVE_AT.their_left_steps, _PROSPECT.their_left, 1),
        (_MOVE_AT.own_left_later_steps, _PROSPECT.own_left_later, 1),
        (_MOVE_AT.their_left_later_steps, _PROSPECT.their_left_later, 1),
    ):
        put_steps(row, steps, round(get(prospects, field)), first)
    if view["players"] == 2:  # the race for the fewest cards, as if the stock were gone
        put_steps(row, _MOVE_AT.kept_lead_steps, _kept_lead(prospects) - view["stock"], -3)


@kernel
def describe(view: Struct, moves: Array, position: Array, rows: Array) -> None:
    """Fill the zeroed `position`, and one of the zeroed `rows` for each of `moves`."""
    hand, piles = view["hand"], view["piles"]
    firsts, tops, spaces = table_of(view)
    mirrored = is_mirrored(hand, piles)
    _describe_position(view, position, mirrored)
    for i, move in enumerate(moves):
        row = rows[i]
        prospects = row[_MOVE_AT.prospects_change.start :]  # first as they will be, then the change
        if move == END:
            _describe_end(view, row)
            for j in range(_PROSPECTS):
                prospects[j] = position[j]
        else:
            _describe_play(view, move, row, mirrored)
            left, now_firsts, now_tops, now_spaces = after(hand, firsts, tops, spaces, piles, move)
            _put_prospects(prospects, view, left, now_firsts, now_tops, now_spaces)
        _describe_outcome(view, prospects, row)
        for j in range(_PROSPECTS):
            prospects[j] = min(_MOST_CHANGE, max(-_MOST_CHANGE, prospects[j] - position[j]))
    for j in range(_PROSPECTS):
        position[j] /= 5
