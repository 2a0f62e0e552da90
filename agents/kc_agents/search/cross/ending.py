"""The two-player ending, solved exactly.

Once the stock is gone, the unseen cards are the other hand. Nor does it matter which first card
and which top belong to one pile, so a position is four tallies (see `kc_env.cross.going_out`): the
two hands, the first cards of the sides, and the tops. A depth-first search answers one question:
whether the mover can make sure of a given result. Bisection over the results gives the value.
"""

import zlib
from typing import NamedTuple

import numpy as np

from kc_agents.policy.features.cross.outlook import mirror
from kc_agents.policy.features.cross.steps import PILE_MOVE, SPAN, after_step, legal_steps
from kc_env.core.bits import lowest, size, without_lowest
from kc_env.core.cards import CARDS, FULL_DECK, KINGS
from kc_env.cross.going_out import minus, movable, playable, plus, room, tally, top_cards
from kc_env.cross.rules import CORNERS, first_cards
from kc_env.cross.scoring import WORST_HAND
from kc_env.kernels.jit import Array, Struct, kernel
from kc_env.kernels.streams import STRIDE, mix

UNSOLVED = -1.0

_NO, _YES, _OPEN = 0, 1, 2  # whether the mover wins, which means reaching its goal
_FRESH, _AFTER_IDLE, _PLAYED = 0, 1, 2  # how far the turn has got
_DEEPEST = 5 * 52  # a card is played once and moves once as a pile, with two ends in between
_LARGEST_TABLE = 1 << 22

# A move is a step, or `SPAN * _END`. In a node's list it is `_MOVE_SPAN * priority + move`.
_END, _MOVE_SPAN = PILE_MOVE + 1, 256
_LETS_OUT = 40  # what a play's priority falls by if the other hand can then go out

_NODE = np.dtype(
    [
        ("mine", np.int64),
        ("theirs", np.int64),
        ("firsts", np.int64),
        ("tops", np.int64),
        ("phase", np.int64),
        ("side", np.int64),  # 0 if the mover is the seat that the question is about
        ("untried", np.int64),
        ("moves", np.int64, 48),  # in rising order of priority
    ]
)
_SEARCH = np.dtype(
    [
        ("nodes", np.int64),  # left to look at
        ("salt", np.uint64),  # of the table's entries; a new one is as good as clearing it
        ("forced", np.int64),  # the cards that must be played when they have a place
        ("king_cost", np.int64),
        # By a side and the cost of its hand, the least cost of the other hand at which it wins.
        ("goals", np.int64, (2, WORST_HAND + 1)),
    ]
)


class Payoffs(NamedTuple):
    """What each way to end the game is worth to a seat."""

    table: Array
    """By the cost of its own hand and of the other. It falls with one, and rises with the other."""
    king_cost: int
    """What a king left in a hand costs. Any other card costs 1."""


_COUNTS = np.arange(CARDS + 1)
SHARES = Payoffs((1 + np.sign(_COUNTS - _COUNTS[:, None])) / 2, king_cost=1)
"""Those of a single game, in which the hand with fewer cards wins."""


class Solver:
    """Solves endings one by one, and looks at no more than about `nodes` positions for each.

    `spare` positions are shared among the endings that need more. A solver that has any also
    remembers what it has proved, so its answers depend on what it was asked before.
    """

    def __init__(self, nodes: int, spare: int = 0) -> None:
        self.nodes, self.spare, self._remembers = nodes, spare, spare > 0
        self.visited = 0
        """The positions looked at so far, over all the endings."""
        slots = 1 << ((nodes + spare) // 2).bit_length()
        self._table = np.zeros(min(_LARGEST_TABLE, slots), np.uint64)
        self._stack, self._search = np.zeros(_DEEPEST, _NODE), np.zeros(1, _SEARCH)[0]

    def value(self, state: Struct, seat: int, payoffs: Payoffs = SHARES, extra: int = 0) -> float:
        """A seat's payoff under best play by both, or `UNSOLVED`. The game may be over.

        It may use up to `extra` of the spare positions.
        """
        search, budget = self._search, self.nodes + min(extra, self.spare)
        search["nodes"], search["king_cost"] = budget, payoffs.king_cost
        own, other = (_cost(state["hands"][each], search) for each in (seat, 1 - seat))
        table = payoffs.table[: own + 1, : other + 1]  # no hand can grow any more
        results = table[own, other:] if state["ending"] else np.unique(table)
        while len(results) > 1:
            middle = (len(results) + 1) // 2
            reached = table >= results[middle]
            search["goals"][0, : own + 1] = (~reached).sum(axis=1)
            search["goals"][1, : other + 1] = reached.sum(axis=0)
            if self._remembers:  # the same question gets the same salt
                search["salt"] = _salt(state, payoffs, results[middle])
            answer = _reaches_goal(state, seat, self._table, self._stack, search)
            if answer == _OPEN:
                results = np.array([UNSOLVED])
            else:
                results = results[middle:] if answer == _YES else results[:middle]
        used = budget - int(search["nodes"])
        self.visited += used
        self.spare = max(0, self.spare - max(0, used - self.nodes))
        return float(results[0])


def _salt(state: Struct, payoffs: Payoffs, goal: float) -> int:
    rules = int(state["plays_forced"]), int(state["kings_forced"]), payoffs.king_cost
    return hash((*rules, float(goal), zlib.crc32(payoffs.table.tobytes()))) % 2**63


def is_ending(positions: Array) -> Array:
    """Which of these states or views hide nothing any more."""
    found: Array = (positions["players"] == 2) & (positions["stock"] == 0)
    return found


@kernel
def _reaches_goal(state: Struct, seat: int, table: Array, stack: Array, search: Struct) -> int:
    """The answer for a seat, whether or not it is the mover."""
    search["salt"] += STRIDE
    search["forced"] = FULL_DECK if state["plays_forced"] else KINGS * state["kings_forced"]
    node = stack[0]
    node["mine"] = tally(state["hands"][state["turn"]])
    node["theirs"] = tally(state["hands"][1 - state["turn"]])
    node["firsts"] = tally(first_cards(state["piles"]))
    node["tops"] = tally(top_cards(state["piles"]))
    node["phase"] = _PLAYED if state["has_played"] else _AFTER_IDLE if state["idle"] else _FRESH
    node["side"] = state["turn"] != seat
    answer = _wins(table, stack, search)
    return _YES - answer if node["side"] and answer != _OPEN else answer


@kernel
def _wins(table: Array, stack: Array, search: Struct) -> int:
    """The answer for `stack[0]`, or `_OPEN` if the nodes run out. A kernel cannot recurse."""
    answer = _judge(stack[0], search)[0]
    if answer == _OPEN:
        answer = _enter(stack[0], stack[1], table, search)
    depth = 0
    while depth or answer == _OPEN:
        if answer != _OPEN:  # a winning move settles the parent; a losing one leaves it open
            depth -= 1
            turn_passed = stack[depth]["side"] != stack[depth + 1]["side"]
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
    key = mix(np.uint64(8 * node["mine"] + 2 * node["phase"] + node["side"]))
    key = mix(key + np.uint64(node["theirs"] << 11) + np.uint64(node["firsts"]) * STRIDE)
    slot = key & np.uint64(len(table) - 1)  # its length is a power of two
    return slot, key + search["salt"] + np.uint64(answer)


@kernel
def fewest_alone(hand: int, firsts: int, tops: int) -> int:
    """A lower bound on the cards that a hand must keep if nobody else plays. 0: it can go out.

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
def _cost(hand: int, search: Struct) -> int:
    return int(size(hand) + (search["king_cost"] - 1) * size(hand & KINGS))


@kernel
def _is_win(node: Struct, my_cost: int, their_cost: int, search: Struct) -> bool:
    """Whether the mover wins if the game ends with hands of these costs."""
    return bool(their_cost >= search["goals"][node["side"], my_cost])


@kernel
def _judge(node: Struct, search: Struct) -> tuple[int, int, int]:
    """The answer if it needs no search, and the lower bounds of the two hands."""
    mine, theirs = node["mine"], node["theirs"]
    my_cost, their_cost = _cost(mine, search), _cost(theirs, search)
    search["nodes"] -= 1
    if not _is_win(node, 0, their_cost, search):  # even going out would not be enough
        return _NO, 0, 0
    my_floor = fewest_alone(mine, node["firsts"], node["tops"])
    if not my_floor or _is_win(node, my_cost, 0, search):
        return _YES, 0, 0
    # A seat that no rule can make play wins by passing, if the other cannot shed enough unaided.
    if not theirs & search["forced"] and not _is_win(node, my_floor, their_cost, search):
        return _NO, 0, 0
    their_floor = fewest_alone(theirs, node["firsts"], node["tops"])
    if node["phase"] == _AFTER_IDLE:  # `end` blocks the game at once
        can_wait, their_least = not _must_play(node, search), their_cost
    else:
        can_wait, their_least = not mine & search["forced"], their_floor
    if can_wait and _is_win(node, my_cost, their_least, search):
        return _YES, 0, 0
    return _OPEN, my_floor, their_floor


@kernel
def _is_worth_ending(node: Struct, search: Struct) -> bool:
    """Whether `end` is legal and may win. `_judge` has dealt with an `end` that blocks the game."""
    if node["phase"] == _AFTER_IDLE or _must_play(node, search):
        return False
    # If the mover ends its turn while behind, the other just passes, unless it has to play.
    is_ahead = _is_win(node, _cost(node["mine"], search), _cost(node["theirs"], search), search)
    return is_ahead or bool(node["theirs"] & search["forced"])


@kernel
def _enter(node: Struct, child: Struct, table: Array, search: Struct) -> int:
    """The answer, if the table or a single move gives it; else `_OPEN`, with the moves listed."""
    for known in (_NO, _YES):
        slot, entry = _entry(node, known, table, search)
        if table[slot] == entry:
            return known
    has_space = size(node["firsts"]) < CORNERS
    onto, into, moved = legal_steps(node["mine"], node["firsts"], node["tops"], has_space)
    cards_by_way = onto, into, moved, 1 if _is_worth_ending(node, search) else 0
    node["untried"] = 0
    for way, cards in enumerate(cards_by_way):
        while cards:
            move = SPAN * way + lowest(cards)
            cards = without_lowest(cards)
            _make(node, move, child)
            answer, movers_floor, others_floor = _judge(child, search)
            if answer == (_NO if way == _END else _YES):
                return _YES
            if answer == _OPEN:
                _list_move(node, _MOVE_SPAN * _priority(way, movers_floor, others_floor) + move)
    return _OPEN


@kernel
def _priority(way: int, movers_floor: int, others_floor: int) -> int:
    """How soon to try a move, by the lower bounds after it. A play goes before an equal `end`."""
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
    phase, side = _PLAYED, node["side"]
    if move < SPAN * _END:
        mine, firsts, tops = after_step(mine, firsts, tops, move)
    else:
        mine, theirs, side = theirs, mine, 1 - side
        phase = _AFTER_IDLE if node["phase"] == _FRESH else _FRESH
    child["mine"], child["theirs"], child["firsts"], child["tops"] = mine, theirs, firsts, tops
    child["phase"], child["side"] = phase, side
