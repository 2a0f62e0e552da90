"""The two-player ending, solved exactly.

Once the stock is gone, the unseen cards are the other hand. Nor does it matter which first card
and which top belong to one pile, so a position is four tallies (see `kc_env.cross.going_out`): the
two hands, the first cards of the sides, and the tops. A depth-first search answers one question,
whether the mover wins if draws go to a given seat, and two such answers give the value.
"""

import numpy as np

from kc_agents.policy.features.cross.outlook import mirror
from kc_env.core.bits import lowest, size, without_lowest
from kc_env.core.cards import FULL_DECK, KINGS, LOWER
from kc_env.cross.going_out import minus, movable, playable, plus, room, tally, top_cards
from kc_env.cross.rules import CORNERS, first_cards
from kc_env.kernels.jit import Array, Struct, kernel
from kc_env.kernels.streams import STRIDE, mix

UNSOLVED = -1.0

_NO, _YES, _OPEN = 0, 1, 2  # whether the mover wins
_FRESH, _AFTER_IDLE, _PLAYED = 0, 1, 2  # how far the turn has got
_DEEPEST = 5 * 52  # a card is played once and moves once as a pile, with two ends in between
_LARGEST_TABLE = 1 << 22

# A move is `_CARD_SPAN * way + card`. In a node's list it is `_MOVE_SPAN * promise + move`.
_ONTO_PILE, _INTO_SPACE, _PILE_MOVE, _END = range(4)
_CARD_SPAN, _MOVE_SPAN = 64, 256
_LETS_OUT = 40  # what a play's promise falls by if the other hand can then go out

_NODE = np.dtype(
    [
        ("mine", np.int64),
        ("theirs", np.int64),
        ("firsts", np.int64),
        ("tops", np.int64),
        ("phase", np.int64),
        ("draw_wins", np.int64),  # 1 if a draw goes to the mover
        ("untried", np.int64),
        ("moves", np.int64, 48),  # in rising order of promise
    ]
)
_SEARCH = np.dtype(
    [
        ("nodes", np.int64),  # left to look at
        ("salt", np.uint64),  # of the table's entries; a new one is as good as clearing it
        ("forced", np.int64),  # the cards that must be played when they have a place
    ]
)


def solve(states: Array, nodes: int) -> Array:
    """For each ending, the share of the seat to move under best play, or `UNSOLVED`.

    Each gets about `nodes` positions to look at.
    """
    values = np.empty(len(states))
    table = np.zeros(min(_LARGEST_TABLE, 1 << (nodes // 2).bit_length()), np.uint64)
    _solve(states, nodes, values, table, np.zeros(_DEEPEST, _NODE), np.zeros(1, _SEARCH))
    return values


def is_ending(positions: Array) -> Array:
    """Which of these states or views hide nothing any more."""
    found: Array = (positions["players"] == 2) & (positions["stock"] == 0)
    return found


@kernel
def _solve(
    states: Array, nodes: int, values: Array, table: Array, stack: Array, searches: Array
) -> None:
    search = searches[0]
    for i in range(len(states)):
        state = states[i]
        search["salt"] += STRIDE
        search["nodes"] = nodes
        search["forced"] = FULL_DECK if state["plays_forced"] else KINGS * state["kings_forced"]
        for draw_wins in range(2):
            _set_root(state, draw_wins, stack[0])
            answer = _wins(table, stack, search)
            if answer != _NO:
                break
        share = 0.5 if draw_wins else 1.0
        values[i] = UNSOLVED if answer == _OPEN else share if answer == _YES else 0.0


@kernel
def _set_root(state: Struct, draw_wins: int, node: Struct) -> None:
    node["mine"] = tally(state["hands"][state["turn"]])
    node["theirs"] = tally(state["hands"][1 - state["turn"]])
    node["firsts"] = tally(first_cards(state["piles"]))
    node["tops"] = tally(top_cards(state["piles"]))
    node["phase"] = _PLAYED if state["has_played"] else _AFTER_IDLE if state["idle"] else _FRESH
    node["draw_wins"] = draw_wins


@kernel
def _wins(table: Array, stack: Array, search: Struct) -> int:
    """The answer for `stack[0]`, or `_OPEN` if the nodes run out. A kernel cannot recurse."""
    answer = _judge(stack[0], search)[0]
    if answer == _OPEN:
        answer = _enter(stack[0], stack[1], table, search)
    depth = 0
    while depth or answer == _OPEN:
        if answer != _OPEN:  # hand it up: a good move settles the parent, and a bad one does not
            depth -= 1
            turn_passed = stack[depth]["draw_wins"] != stack[depth + 1]["draw_wins"]
            answer = _YES if answer == (_NO if turn_passed else _YES) else _OPEN
        node = stack[depth]
        if answer == _OPEN and node["untried"]:
            if search["nodes"] <= 0:
                return _OPEN
            node["untried"] -= 1
            depth += 1
            _make(node, node["moves"][node["untried"]] % _MOVE_SPAN, stack[depth])
            answer = _enter(stack[depth], stack[depth + 1], table, search)
        else:
            answer = _YES if answer == _YES else _NO
            slot, entry = _entry(node, answer, table, search)
            table[slot] = entry
    return answer


@kernel
def _entry(node: Struct, answer: int, table: Array, search: Struct) -> tuple[np.uint64, np.uint64]:
    """A position's slot in the table, and what the slot holds if the position has this answer.

    The tops follow from the rest: a kind has as many uncovered parents as it has heads.
    """
    key = mix(np.uint64(8 * node["mine"] + 2 * node["phase"] + node["draw_wins"]))
    key = mix(key + np.uint64(node["theirs"] << 11) + np.uint64(node["firsts"]) * STRIDE)
    slot = key & np.uint64(len(table) - 1)  # its length is a power of two
    return slot, key + search["salt"] + np.uint64(answer)


@kernel
def fewest_alone(hand: int, firsts: int, tops: int) -> int:
    """A floor on the cards that a hand must keep, if nobody else plays. 0 means it can go out.

    Beyond what goes on the piles, each side that can be freed takes at most one run.
    """
    played = playable(hand, tops)
    left = minus(hand, played)
    if size(firsts) == CORNERS and not movable(firsts, tops, played):
        return size(left)
    parents = room(plus(hand, tops))
    spaces = CORNERS - size(minus(firsts, parents))
    kept, deep = size(left), left
    while deep:  # the cards that lie at least 1, 2, 3... deep in a run
        deeper = left & mirror(deep >> 4)
        kept -= min(spaces, size(deep) - size(deeper))
        deep = deeper
    # That count lets a card and a pile use one parent. The count of roots does not.
    roots = size(minus(plus(hand, firsts), parents))
    return max(kept, min(size(left), roots - CORNERS))


@kernel
def _must_play(node: Struct, search: Struct) -> bool:
    """Whether a house rule keeps the mover from ending the turn here."""
    with_a_place = FULL_DECK if size(node["firsts"]) < CORNERS else room(node["tops"])
    return bool(node["mine"] & search["forced"] & with_a_place)


@kernel
def _is_ahead(node: Struct, their_count: int) -> bool:
    """Whether the mover would win a blocked game against so many cards."""
    return bool(size(node["mine"]) < their_count + node["draw_wins"])


@kernel
def _judge(node: Struct, search: Struct) -> tuple[int, int, int]:
    """The answer if it needs no search, and the floors of the two hands."""
    mine, theirs = node["mine"], node["theirs"]
    search["nodes"] -= 1
    my_floor = fewest_alone(mine, node["firsts"], node["tops"])
    if not my_floor:
        return _YES, 0, 0
    # A seat that no rule can make play wins by sitting still, if the other cannot get down to its
    # count unaided.
    if not theirs & search["forced"] and my_floor >= size(theirs) + node["draw_wins"]:
        return _NO, 0, 0
    their_floor = fewest_alone(theirs, node["firsts"], node["tops"])
    if node["phase"] == _AFTER_IDLE:  # `end` blocks the game at once
        wins_by_waiting = _is_ahead(node, size(theirs)) and not _must_play(node, search)
    else:
        wins_by_waiting = _is_ahead(node, their_floor) and not mine & search["forced"]
    if wins_by_waiting:
        return _YES, 0, 0
    return _OPEN, my_floor, their_floor


@kernel
def _is_worth_ending(node: Struct, search: Struct) -> bool:
    """Whether `end` is legal and may win. `_judge` has dealt with an `end` that blocks the game."""
    if node["phase"] == _AFTER_IDLE or _must_play(node, search):
        return False
    # A seat that ends its turn behind is only asked to move again, unless the other has to play.
    return _is_ahead(node, size(node["theirs"])) or bool(node["theirs"] & search["forced"])


@kernel
def _enter(node: Struct, child: Struct, table: Array, search: Struct) -> int:
    """The answer, if the table or a single move gives it; else `_OPEN`, with the moves listed."""
    for known in (_NO, _YES):
        slot, entry = _entry(node, known, table, search)
        if table[slot] == entry:
            return known
    kinds, fitting = node["mine"] & LOWER, room(node["tops"]) & LOWER
    cards_by_way = (
        kinds & fitting,
        kinds if size(node["firsts"]) < CORNERS else 0,
        node["firsts"] & fitting,
        1 if _is_worth_ending(node, search) else 0,
    )
    node["untried"] = 0
    for way, cards in enumerate(cards_by_way):
        while cards:
            move = _CARD_SPAN * way + lowest(cards)
            cards = without_lowest(cards)
            _make(node, move, child)
            answer, movers_floor, others_floor = _judge(child, search)
            if answer == (_NO if way == _END else _YES):
                return _YES
            if answer == _OPEN:
                _list_move(node, _MOVE_SPAN * _promise(way, movers_floor, others_floor) + move)
    return _OPEN


@kernel
def _promise(way: int, movers_floor: int, others_floor: int) -> int:
    """How soon to try a move, by the floors that it leaves. A play goes before an equal `end`."""
    if way == _END:  # the other seat is then the mover
        return 2 * (movers_floor - others_floor)
    return 2 * (others_floor - movers_floor) + 1 - (0 if others_floor else _LETS_OUT)


@kernel
def _list_move(node: Struct, entry: int) -> None:
    """One step of an insertion sort."""
    moves, place = node["moves"], node["untried"]
    while place and moves[place - 1] > entry:
        moves[place] = moves[place - 1]
        place -= 1
    moves[place] = entry
    node["untried"] += 1


@kernel
def _make(node: Struct, move: int, child: Struct) -> None:
    mine, theirs, firsts, tops = node["mine"], node["theirs"], node["firsts"], node["tops"]
    way, card = move // _CARD_SPAN, 1 << (move % _CARD_SPAN)
    parent = mirror((card << 4) & FULL_DECK)  # none for a king
    phase, draw_wins = _PLAYED, node["draw_wins"]
    if way == _ONTO_PILE:
        mine, tops = minus(mine, card), plus(minus(tops, parent), card)
    elif way == _INTO_SPACE:
        mine, firsts, tops = minus(mine, card), plus(firsts, card), plus(tops, card)
    elif way == _PILE_MOVE:
        firsts, tops = minus(firsts, card), minus(tops, parent)
    else:
        mine, theirs, draw_wins = theirs, mine, 1 - draw_wins
        phase = _AFTER_IDLE if node["phase"] == _FRESH else _FRESH
    child["mine"], child["theirs"], child["firsts"], child["tops"] = mine, theirs, firsts, tops
    child["phase"], child["draw_wins"] = phase, draw_wins
