"""The two-player ending, solved exactly.

Once the stock is gone, the unseen cards are the other hand. Nor does it matter which first card
and which top belong to one pile, so a position is four tallies (see `kc_env.cross.going_out`): the
two hands, the first cards of the sides, and the tops. A depth-first search answers one question,
whether the mover wins if draws go to a given seat, and two such answers give the value.
"""

import numpy as np

from kc_agents.policy.features.cross.outlook import mirror
from kc_env.core.bits import lowest, size
from kc_env.core.cards import FULL_DECK, KINGS, LOWER
from kc_env.cross.going_out import minus, movable, playable, plus, room, tally, top_cards
from kc_env.cross.rules import CORNERS, first_cards
from kc_env.kernels.jit import Array, Struct, kernel
from kc_env.kernels.streams import STRIDE, mix

UNSOLVED = -1.0

_NO, _YES, _OPEN = 0, 1, 2
_FRESH, _AFTER_IDLE, _PLAYED = 0, 1, 2  # how far the turn has got
_DEEPEST = 5 * 52  # a card is played once and moves once as a pile, with two ends in between
_ONTO_PILE, _INTO_SPACE, _PILE_MOVE, _END = range(4)  # a move is `64 * way + card`
_NODE = np.dtype(
    [
        *((name, np.int64) for name in ("mine", "theirs", "firsts", "tops", "phase", "draw_wins")),
        ("untried", np.int64),
        ("moves", np.int64, 48),  # in rising order of promise, which their high bits hold
    ]
)
_SEARCH = np.dtype([("nodes", np.int64), ("salt", np.uint64), ("kings_forced", np.int64)])


def solve(states: Array, nodes: int) -> Array:
    """For each ending, the share of the seat to move under best play, or `UNSOLVED`.

    Each gets about `nodes` positions to look at.
    """
    values = np.empty(len(states))
    table = np.zeros(1 << min(22, (nodes // 2).bit_length()), np.uint64)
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
        search["salt"] += STRIDE  # as good as clearing the table
        search["nodes"], search["kings_forced"] = nodes, state["kings_forced"]
        for draw_wins in range(2):
            answer = _wins(state, draw_wins, table, stack, search)
            if answer != _NO:
                break
        values[i] = UNSOLVED if answer == _OPEN else answer / (1 + draw_wins)


@kernel
def _wins(state: Struct, draw_wins: int, table: Array, stack: Array, search: Struct) -> int:
    node = stack[0]
    node["mine"] = tally(state["hands"][state["turn"]])
    node["theirs"] = tally(state["hands"][1 - state["turn"]])
    node["firsts"] = tally(first_cards(state["piles"]))
    node["tops"] = tally(top_cards(state["piles"]))
    node["phase"] = _PLAYED if state["has_played"] else state["idle"]
    node["draw_wins"] = draw_wins
    answer = _judge(node, search)[0]
    if answer == _OPEN:
        answer = _enter(node, stack[1], table, search)
    depth = 0
    while depth or answer == _OPEN:
        if answer != _OPEN:
            depth -= 1
            turn_passed = stack[depth]["draw_wins"] != stack[depth + 1]["draw_wins"]
            answer = _YES if answer != turn_passed else _OPEN
        node = stack[depth]
        if answer == _OPEN and node["untried"]:
            if search["nodes"] <= 0:
                return _OPEN
            node["untried"] -= 1
            depth += 1
            _make(node, node["moves"][node["untried"]] & 255, stack[depth])
            answer = _enter(stack[depth], stack[depth + 1], table, search)
        else:
            answer = _YES if answer == _YES else _NO
            slot, mark = _place(node, table, search)
            table[slot] = mark | np.uint64(answer)
    return answer


@kernel
def _place(node: Struct, table: Array, search: Struct) -> tuple[np.uint64, np.uint64]:
    """A position's slot in the table, and what marks the slot as its own, with the low bit free.

    The tops follow from the rest: a kind has as many uncovered parents as it has heads.
    """
    key = mix(np.uint64(node["mine"] << 3 | node["phase"] << 1 | node["draw_wins"]))
    key = mix(key + np.uint64(node["theirs"] << 11) + np.uint64(node["firsts"]) * STRIDE)
    return key & np.uint64(len(table) - 1), (key + search["salt"]) & ~np.uint64(1)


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
    return max(kept, min(size(left), size(minus(plus(hand, firsts), parents)) - CORNERS))


@kernel
def _judge(node: Struct, search: Struct) -> tuple[int, int, int]:
    """The answer if it needs no search, and the floors of the two hands."""
    mine, theirs, draw_wins = node["mine"], node["theirs"], node["draw_wins"]
    kings = KINGS * search["kings_forced"]
    search["nodes"] -= 1
    my_floor = fewest_alone(mine, node["firsts"], node["tops"])
    if not my_floor:
        return _YES, 0, 0
    # A seat wins by sitting still if the other cannot get down to its count unaided.
    if not theirs & kings and my_floor >= size(theirs) + draw_wins:
        return _NO, 0, 0
    their_floor = fewest_alone(theirs, node["firsts"], node["tops"])
    out_of_reach = size(theirs) if node["phase"] == _AFTER_IDLE else their_floor
    if not mine & kings and out_of_reach + draw_wins > size(mine):
        return _YES, 0, 0
    return _OPEN, my_floor, their_floor


@kernel
def _enter(node: Struct, child: Struct, table: Array, search: Struct) -> int:
    """The answer, if the table or a single move gives it; else `_OPEN`, with the moves listed."""
    slot, mark = _place(node, table, search)
    if table[slot] & ~np.uint64(1) == mark:
        return _YES if table[slot] & np.uint64(1) else _NO
    mine, theirs, firsts = node["mine"], node["theirs"], node["firsts"]
    kings, fitting = KINGS * search["kings_forced"], room(node["tops"]) & LOWER
    # A seat that ends its turn behind is only asked to move again, unless kings must be played.
    is_ahead = size(theirs) + node["draw_wins"] > size(mine)
    may_end = not mine & kings and (is_ahead or (theirs & kings and node["phase"] != _AFTER_IDLE))
    into_spaces = mine & LOWER if size(firsts) < CORNERS else 0
    moves, count = node["moves"], 0
    for way, cards in enumerate(
        (mine & fitting, into_spaces, firsts & fitting, 1 if may_end else 0)
    ):
        while cards:
            move = 64 * way + lowest(cards)
            cards &= cards - 1
            _make(node, move, child)
            answer, movers, others = _judge(child, search)
            if answer == (_NO if way == _END else _YES):
                return _YES
            if answer == _OPEN:
                lead = movers - others if way == _END else others - movers
                entry = (2 * lead + (way != _END) - 40 * (others == 0 and way != _END)) << 8 | move
                place = count
                while place and moves[place - 1] > entry:
                    moves[place] = moves[place - 1]
                    place -= 1
                moves[place] = entry
                count += 1
    node["untried"] = count
    return _OPEN


@kernel
def _make(node: Struct, move: int, child: Struct) -> None:
    mine, theirs, firsts, tops = node["mine"], node["theirs"], node["firsts"], node["tops"]
    way, card = move >> 6, 1 << (move & 63)
    parent = mirror(card << 4 & FULL_DECK)
    if way == _ONTO_PILE:
        mine, tops = minus(mine, card), plus(minus(tops, parent), card)
    elif way == _INTO_SPACE:
        mine, firsts, tops = minus(mine, card), plus(firsts, card), plus(tops, card)
    elif way == _PILE_MOVE:
        firsts, tops = minus(firsts, card), minus(tops, parent)
    else:
        mine, theirs = theirs, mine
    child["mine"], child["theirs"], child["firsts"], child["tops"] = mine, theirs, firsts, tops
    child["phase"] = (node["phase"] == _FRESH) * _AFTER_IDLE if way == _END else _PLAYED
    child["draw_wins"] = node["draw_wins"] ^ (way == _END)
