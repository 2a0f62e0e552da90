"""What the network is told about a position of the cross game and about each move in it.

A move is described by the cards around it and by what it does to everyone's prospects of going
out, in the same terms for every rank and colour, so what is learned about one card holds for all.
Trained weights depend on every number here: a change needs a new `VERSION` beside this one.
"""

from kc_agents.policy.features.cross_outlook import (
    after,
    count_of,
    draws,
    expected_roots,
    mirror,
    relative,
    safe_plays,
    tops_after_playing,
)
from kc_agents.policy.features.rows import put, put_steps
from kc_env.core.bits import highest, lowest, size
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
from kc_env.cross.piles import corner_tops as _corner_tops
from kc_env.cross.rules import (
    CORNERS,
    END,
    MAX_SEATS,
    SIDE_SOURCE,
    empty_sides,
    first_cards,
    legal_moves,
    unseen,
)
from kc_env.encodings.cross.compact import encode
from kc_env.kernels.jit import Array, Struct, kernel

VERSION = 1
POSITION, MOVE = 326, 104

_PROSPECTS = 20
_OWN_ROOTS, _OWN_LEFT, _THEIR_LEFT, _OWN_KEPT, _THEIR_KEPT = 0, 1, 5, 13, 15  # among the prospects
_LEVELS = 24
_BLACK_KINGS_RUN = sum(0b11 << 4 * rank + 2 * (rank & 1) for rank in range(RANKS))


@kernel
def candidates(view: Struct, moves: Array) -> int:
    """Write the moves that the network chooses among, and count them.

    Of moves that are alike up to symmetry only the first is kept. A hand that can go out this turn
    has one candidate, the next step of doing so.
    """
    count = legal_moves(view, moves)
    hand, piles = view["hand"], view["piles"]
    firsts, tops, spaces = first_cards(piles), top_cards(piles), empty_sides(piles)
    if count > 1 and not cards_left(hand, firsts, tops, spaces):
        for i in range(count):
            if not cards_left(*after(hand, firsts, tops, spaces, piles, moves[i])):
                moves[0] = moves[i]
                return 1
    kept = 0
    actions = len(moves) // 2  # the back half of `moves` is free: no position has so many
    for i in range(count):
        action, fresh = encode(view, moves[i]), True
        for j in range(kept):
            fresh &= moves[actions + j] != action
        if fresh:
            moves[kept], moves[actions + kept] = moves[i], action
            kept += 1
    return kept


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
def put_kinds(row: Array, at: int, cards: int, mirrored: bool) -> int:
    while cards:
        row[at + (lowest(cards) >> 1 ^ mirrored)] += 0.7
        cards &= cards - 1
    return at + KINDS


@kernel
def _opponent(view: Struct, ahead: int) -> int:
    """The size of the hand this many seats on, or 0 if the table has no such seat."""
    players = view["players"]
    return int(view["hand_sizes"][(view["seat"] + ahead) % players]) if ahead < players else 0


@kernel
def _put_prospects(
    row: Array, at: int, view: Struct, hand: int, firsts: int, tops: int, spaces: int
) -> None:
    """Twenty counts, of cards or roots, that say how a table suits this hand and the others."""
    hidden = unseen(view)
    ours, theirs = (hand, playable(hand, tops)), (hidden, playable(hidden, tops))
    for cards, played in (ours, theirs):
        at = put(row, at, size(roots(cards, firsts, tops)))
        at = put(row, at, cards_left_given(cards, firsts, tops, spaces, played))
        at = put(row, at, size(cards) - size(played))
        at = put(row, at, size(movable(firsts, tops, played)))
    for count in draws(hand, firsts, tops, spaces, hidden):
        at = put(row, at, 5 * count / max(1, size(hidden)))
    at = put(row, at, size(tally(hidden) & room(tally(tops))))
    at = put(row, at, size(movable(firsts, tops, 0)) + spaces)
    for (cards, played), (others, their_played) in ((ours, theirs), (theirs, ours)):
        stuck = minus(tally(others), their_played)
        later = tops_after_playing(others, their_played, tops)
        at = put(row, at, size(cards) - safe_plays(played, stuck, firsts))
        at = put(row, at, cards_left(cards, firsts, later, spaces))
    for ahead in range(1, MAX_SEATS):
        held = _opponent(view, ahead)
        if held:
            held += view["stock"] >= ahead and not view["draw_at_end"]
            row[at] = expected_roots(hidden, held, firsts, tops)
        at += 1


@kernel
def _fewest_elsewhere(view: Struct) -> int:
    fewest = CARDS
    for ahead in range(1, view["players"]):
        fewest = min(fewest, _opponent(view, ahead))
    return fewest


@kernel
def _describe_position(view: Struct, row: Array, mirrored: bool) -> None:
    """The row starts with the prospects, which stay in whole cards until `describe` is done."""
    hand, piles, hidden, stock = view["hand"], view["piles"], unseen(view), view["stock"]
    firsts, tops, spaces = first_cards(piles), top_cards(piles), empty_sides(piles)
    _put_prospects(row, 0, view, hand, firsts, tops, spaces)
    own_roots, corner_tops = roots(hand, firsts, tops), _corner_tops(piles)
    at = _PROSPECTS
    for cards in (hand, hidden, firsts, tops ^ corner_tops, corner_tops, own_roots):
        at = put_kinds(row, at, cards, mirrored)
    at = put_kinds(row, at, playable(hand, tops), mirrored)
    at = put_kinds(row, at, roots(hidden, firsts, tops), mirrored)

    left, fewest = cards_left(hand, firsts, tops, spaces), _fewest_elsewhere(view)
    at = put(row, at, size(hand) / 8)
    at = put_steps(row, at, size(hand), 2, 6)
    at = put_steps(row, at, size(own_roots), 4, 6)
    at = put_steps(row, at, left, 2, 4)
    at = put_steps(row, at, spaces, 1, 3)
    at = put_steps(row, at, fewest - size(hand), -2, 6)
    at = put_steps(row, at, fewest - left, 0, 3)
    for ahead in range(1, MAX_SEATS):
        held = _opponent(view, ahead)
        at = put(row, at, held / 8)
        at = put_steps(row, at, held, 1, 5)
        at = put_steps(row, at, held - size(hand) if held else -1, 0, 2)
        at = put(row, at, max(0.0, 5 - row[_PROSPECTS - MAX_SEATS + ahead]) if held else 0.0)
    at = put(row, at, stock / 16)
    at = put_steps(row, at, stock, 1, 8)
    at = put_steps(row, at, stock // 4, 3, 4)
    row[at + stock % view["players"]] = 1  # who draws the last card
    at = put_steps(row, at + MAX_SEATS, view["idle"], 1, 3)
    at = put(row, at, view["has_played"])
    at = put(row, at, view["draw_at_end"])
    at = put(row, at, view["kings_forced"])
    if view["players"] == 2 and not stock:  # the unseen cards are the other hand
        their_left = cards_left(hidden, firsts, tops, spaces)
        at = put_steps(row, at, their_left, 0, 5)
        at = put_steps(row, at, their_left - left, -2, 6)
        put_steps(row, at, round(row[_THEIR_KEPT] - row[_OWN_KEPT]), -3, 8)


@kernel
def _describe_end(view: Struct, row: Array) -> None:
    idle = not (view["has_played"] or view["stock"])
    blocks = idle and view["idle"] + 1 == view["players"]
    lead = _fewest_elsewhere(view) - size(view["hand"])
    row[0], row[1] = 1, idle
    row[2], row[3] = blocks and lead > 0, blocks and lead < 0


@kernel
def _describe_play(view: Struct, move: int, row: Array, mirrored: bool) -> None:
    hand, piles, hidden = view["hand"], view["piles"], unseen(view)
    firsts, tops, corner_tops = first_cards(piles), top_cards(piles), _corner_tops(piles)
    source, pile = move >> 3, move & 7
    moved = 1 << source if source < CARDS else piles[source - SIDE_SOURCE]
    kind = highest(moved) >> 1
    if source < CARDS:
        row[4 + 2 * (pile >= CORNERS) + (piles[pile] == 0)] = 1
    else:
        row[8 + (pile >= CORNERS)] = 1
    row[10 + (kind >> 1)] = 1
    at = put(row, 10 + RANKS, (_BLACK_KINGS_RUN >> 2 * kind & 1) ^ mirrored)
    for ranks in range(-2, 3):
        for cards in (hand, hidden, firsts, tops ^ corner_tops, corner_tops):
            at = put(row, at, 0.7 * count_of(cards, relative(kind, ranks)))
    # The two ends of the pile that the move makes.
    made = moved | piles[pile]
    at = put(row, at, size(moved) / 4)
    at = put(row, at, size(made) / 4)
    for cards in (hand, hidden, firsts):
        at = put(row, at, 0.7 * count_of(cards, relative(lowest(made) >> 1, -1)))
    for cards in (hand, hidden, tops):
        at = put(row, at, 0.7 * count_of(cards, relative(highest(made) >> 1, 1)))
    held = size(hand) - (source < CARDS)
    put_steps(row, at, _fewest_elsewhere(view) - held, 0, 3)


@kernel
def describe(view: Struct, moves: Array, position: Array, rows: Array) -> None:
    """Fill the zeroed `position`, and one of the zeroed `rows` for each of `moves`."""
    hand, piles = view["hand"], view["piles"]
    firsts, tops, spaces = first_cards(piles), top_cards(piles), empty_sides(piles)
    mirrored = is_mirrored(hand, piles)
    _describe_position(view, position, mirrored)
    changes, levels = MOVE - _PROSPECTS - _LEVELS, MOVE - _LEVELS
    for i, move in enumerate(moves):
        row = rows[i]
        if move == END:
            _describe_end(view, row)
            for j in range(_PROSPECTS):
                row[changes + j] = position[j]
        else:
            _describe_play(view, move, row, mirrored)
            left, now_firsts, now_tops, now_spaces = after(hand, firsts, tops, spaces, piles, move)
            _put_prospects(row, changes, view, left, now_firsts, now_tops, now_spaces)
        then = row[changes:]
        at = put_steps(row, levels, round(then[_OWN_ROOTS]), 5, 4)
        at = put_steps(row, at, round(then[_OWN_LEFT]), 2, 3)
        at = put_steps(row, at, round(then[_THEIR_LEFT]), 1, 5)
        at = put_steps(row, at, round(then[_OWN_KEPT + 1]), 1, 2)
        at = put_steps(row, at, round(then[_THEIR_KEPT + 1]), 1, 2)
        if view["players"] == 2:  # the race for the fewest cards, as if the stock were gone
            put_steps(row, at, round(then[_THEIR_KEPT] - then[_OWN_KEPT]) - view["stock"], -3, 8)
        for j in range(_PROSPECTS):
            row[changes + j] = min(3.0, max(-3.0, row[changes + j] - position[j]))
    for j in range(_PROSPECTS):
        position[j] /= 5
