"""The two-player ending, solved exactly.

Once the stock is gone, the unseen cards are the other hand. Nor does it matter which first card
and which top belong to one pile, so a position is four tallies (see `kc_env.cross.going_out`): the
two hands, the first cards of the sides, and the tops. A depth-first search answers one question,
whether the mover wins if draws go to a given seat, and two such answers give the value.
"""

import numpy as np

from kc_agents.cross.outlook import mirror
from kc_env.bits import highest, size
from kc_env.cards import FULL_DECK, KINGS
from kc_env.cross.going_out import cards_left, minus, plus, room, tally, top_cards
from kc_env.cross.rules import CORNERS, first_cards
from kc_env.jit import Array, Struct, kernel
from kc_env.streams import STRIDE, mix

UNSOLVED = -1.0

_LOWER = FULL_DECK // 0b11
_NO, _YES, _OPEN = 0, 1, 2
_FRESH, _AFTER_IDLE, _PLAYED = 0, 1, 2  # how far the turn has got
_DEEPEST = 5 * 52  # a card is played once and moves once as a pile, with two ends in between
_NODE = np.dtype(
    [
        (name, np.int64)
        for name in (
            *("mine", "theirs", "firsts", "tops", "phase", "draw_wins"),
            *("onto_piles", "pile_moves", "into_spaces", "may_end"),  # moves not yet tried
            "passed",  # whether the move being tried ends the turn
        )
    ]
)
_SEARCH = np.dtype([("nodes", np.int64), ("salt", np.uint64), ("kings_forced", np.int64)])


def solve(states: Array, owners: Array, nodes: int) -> Array:
    """For each ending, the share of the seat to move under best play, or `UNSOLVED`.

    Each gets `nodes` positions to look at. Neighbours with the same owner share what they learn.
    """
    values = np.empty(len(states))
    table = np.zeros(1 << min(22, (4 * nodes).bit_length()), np.uint64)
    _solve(states, owners, nodes, values, table, np.zeros(_DEEPEST, _NODE), np.zeros(1, _SEARCH))
    return values


def is_ending(positions: Array) -> Array:
    """Which of these states or views hide nothing any more."""
    found: Array = (positions["players"] == 2) & (positions["stock"] == 0)
    return found


@kernel
def _solve(
    states: Array,
    owners: Array,
    nodes: int,
    values: Array,
    table: Array,
    stack: Array,
    searches: Array,
) -> None:
    search = searches[0]
    for i in range(len(states)):
        state = states[i]
        if not i or owners[i] != owners[i - 1]:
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
    depth, answer = 0, _enter(node, table, search)
    while depth or answer == _OPEN:
        if answer != _OPEN:
            depth -= 1
            answer = _YES if answer != stack[depth]["passed"] else _OPEN
        node = stack[depth]
        if answer == _OPEN and _try_next(node, stack[depth + 1]):
            if not search["nodes"]:
                return _OPEN
            search["nodes"] -= 1
            depth += 1
            answer = _enter(stack[depth], table, search)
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
def _enter(node: Struct, table: Array, search: Struct) -> int:
    """The answer if it needs no search; else `_OPEN`, with the node's moves listed."""
    mine, theirs, firsts, tops = node["mine"], node["theirs"], node["firsts"], node["tops"]
    spaces, draw_wins = CORNERS - size(firsts), node["draw_wins"]
    kept = KINGS * search["kings_forced"]
    my_floor = cards_left(mine, firsts, tops, spaces)
    if not my_floor:
        return _YES
    # A seat wins by sitting still if the other cannot get down to its count unaided.
    if not theirs & kept and my_floor >= size(theirs) + draw_wins:
        return _NO
    lead = size(theirs) + draw_wins - size(mine)
    may_end = False
    if not mine & kept:
        their_floor = cards_left(theirs, firsts, tops, spaces)
        if their_floor + draw_wins > size(mine) or (node["phase"] == _AFTER_IDLE and lead > 0):
            return _YES
        # A seat that ends its turn behind is only asked to move again, or loses.
        may_end = their_floor > 0 and (
            lead > 0 or (theirs & kept != 0 and node["phase"] != _AFTER_IDLE)
        )
    slot, mark = _place(node, table, search)
    if table[slot] & ~np.uint64(1) == mark:
        return _YES if table[slot] & np.uint64(1) else _NO
    fitting = room(tops) & _LOWER
    node["onto_piles"], node["pile_moves"] = mine & fitting, firsts & fitting
    node["into_spaces"] = mine & _LOWER if spaces else 0
    node["may_end"] = may_end
    return _OPEN


@kernel
def _try_next(node: Struct, child: Struct) -> bool:
    """Write the position after the node's next move into `child`, unless none is left."""
    mine, theirs, firsts, tops = node["mine"], node["theirs"], node["firsts"], node["tops"]
    node["passed"] = passed = node["may_end"]
    if passed:
        node["may_end"] = 0
        mine, theirs = theirs, mine
    elif node["onto_piles"]:
        card = 1 << highest(node["onto_piles"])
        node["onto_piles"] ^= card
        mine, tops = minus(mine, card), plus(minus(tops, mirror(card << 4 & FULL_DECK)), card)
    elif node["into_spaces"]:
        card = 1 << highest(node["into_spaces"])
        node["into_spaces"] ^= card
        mine, firsts, tops = minus(mine, card), plus(firsts, card), plus(tops, card)
    elif node["pile_moves"]:
        card = 1 << highest(node["pile_moves"])
        node["pile_moves"] ^= card
        firsts, tops = minus(firsts, card), minus(tops, mirror(card << 4 & FULL_DECK))
    else:
        return False
    child["mine"], child["theirs"], child["firsts"], child["tops"] = mine, theirs, firsts, tops
    child["phase"] = (node["phase"] == _FRESH) * _AFTER_IDLE if passed else _PLAYED
    child["draw_wins"] = node["draw_wins"] ^ passed
    return True
