"""Positions of a small two-player game as 64-bit keys, and the moves between them.

A position is a state without the order of the stock. Its key has a digit for each card, which says
where the card is, and above those the seat to move, one seat's latest draw, and the *stage*. Every
move and every draw leads to a later stage, so sorting keys puts positions in the order of play.

The moves themselves are made by the engine's kernels.
"""

from typing import NamedTuple

import numpy as np

from kc_env.core.bits import lowest, members, size, without_lowest
from kc_env.core.cards import CARDS, NO_CARD
from kc_env.core.structs import copy_shared
from kc_env.cross import rules as engine
from kc_env.cross.going_out import can_go_out
from kc_env.cross.options import CrossRules
from kc_env.cross.rules import END, PILE_NAMES, PILES, SIDES, VIEW
from kc_env.kernels.jit import Array, Struct, kernel
from kc_env.kernels.simd import like, scratch

NOBODY = -1
"""In place of the seat whose latest draw the keys hold."""

# The phases of a turn. In the last, the turn has been ended and a card is about to be drawn.
_PLAYED, _FRESH, _AFTER_IDLE, _DRAWING, _PHASES = range(5)
_FIRST_PILE = 3  # a card's digit is 0 in the stock, 1 or 2 in a hand, and from here on in a pile
_DRAWS = 16  # the values of the latest draw: 0 for none, or 1 + the card's index in the deck

# The keys of the three results, with seat 0's share of each. They sort after every position.
RESULTS = np.iinfo(np.int64).max - np.array([2, 1, 0])
RESULT_SHARES = (0.0, 0.5, 1.0)

_LAYOUT = np.dtype(
    [
        ("cards", np.int64, CARDS),  # those of the deck, lowest first
        ("indices", np.int64, CARDS),  # of each card in `cards`
        ("powers", np.int64, CARDS),  # the place value of each card's digit
        ("digits", np.int64, PILES),  # of each pile, or 0 if the game lacks it
        ("places", np.int64, _FIRST_PILE + PILES),  # room for the cards that have each digit
        ("count", np.int64),  # of the cards
        ("width", np.int64),  # of a digit, in bits
        ("seat", np.int64),  # whose latest draw is kept
    ]
)


class Seen(NamedTuple):
    """What can be told from each of some keys."""

    turn: Array
    is_draw: Array
    has_secrets: Array
    """Whether there is a stock, or a kept draw: the other seat cannot tell which card that was."""
    table: Array
    """A key for all that both seats see, but for the sizes of the hands."""
    view: Array
    """A key for the table with the hand and the latest draw of the seat to move."""


class Keys:
    """The keys of one game. They keep the latest draw of `seat`, since its views show that card."""

    def __init__(self, rules: CrossRules, seat: int = NOBODY) -> None:
        self.rules, self.seat = rules, seat
        cards = list(members(rules.cards))
        piles = [PILE_NAMES.index(name) for name in rules.pile_names]
        digits, count = range(_FIRST_PILE, _FIRST_PILE + len(piles)), len(cards)
        width = digits[-1].bit_length()
        self._layout = np.zeros(1, _LAYOUT)
        layout = self._layout[0]
        layout["cards"][:count], layout["indices"][cards] = cards, range(count)
        layout["powers"][cards] = 1 << width * np.arange(count)
        layout["digits"][piles] = digits
        layout["count"], layout["width"], layout["seat"] = count, width, seat
        self.stage_size: int = 2 * _DRAWS << width * count
        """Keys of one stage have the same quotient by this."""
        assert count < _DRAWS
        assert self.stage_size * (count + 1) ** 2 * (SIDES + 1) * _PHASES < RESULTS[0]

    def of_decks(self, hands: Array, orders: Array) -> Array:
        """The first position of every deal.

        A row of `hands` holds a whole deck, with the hands first. Each row of `orders` is one
        order of the remaining cards.
        """
        keys = np.empty((len(hands), len(orders)), np.int64)
        _deal_all(self._layout, self.rules.blank(), hands, orders, keys)
        return keys.ravel()

    def of_ending(self, view: Array) -> int:
        """The position that a view with no stock shows in full."""
        return _pack_ending(self._layout, self.rules.blank(), view)

    def seen(self, keys: Array) -> Seen:
        flags, tables = np.empty((3, len(keys)), np.int8), np.empty((2, len(keys)), np.int64)
        _describe_all(self._layout, self.rules.blank(), keys, flags, tables)
        return Seen(flags[0], flags[1].view(bool), flags[2].view(bool), *tables)

    def views(self, keys: Array) -> Array:
        """The view of the seat to move in each position."""
        views = np.zeros(len(keys), VIEW)
        _redact_all(self._layout, self.rules.blank(), keys, views)
        return views

    def steps(self, keys: Array) -> tuple[Array, Array]:
        """How many steps each position has, and all of them: its moves, or the cards to draw.

        A seat that plays against `seat` and can go out has only the next step of doing so.
        """
        most = (self._layout["count"][0] + SIDES) * len(self.rules.pile_names)
        counts, steps = np.empty(len(keys), np.int64), np.empty(len(keys) * most, np.int16)
        total = _list_steps(self._layout, self.rules.blank(), keys, counts, steps)
        return counts, steps[:total].copy()

    def after(self, keys: Array, counts: Array, steps: Array) -> Array:
        """The position or the result that each of these steps leads to."""
        children = np.empty(len(steps), np.int64)
        _take_steps(self._layout, self.rules.blank(), keys, counts, steps, children)
        return children


@kernel
def _placed(layout: Struct, cards: int) -> int:
    """The sum of the place values of these cards."""
    total = 0
    while cards:
        total += layout["powers"][lowest(cards)]
        cards = without_lowest(cards)
    return total


@kernel
def _pack(layout: Struct, state: Struct, is_drawing: bool) -> int:
    if state["ending"]:
        return int(RESULTS[1 + (state["winners"] & 1) - (state["winners"] >> 1)])
    hands, piles, count = state["hands"], state["piles"], layout["count"]
    placement = _placed(layout, hands[0]) + 2 * _placed(layout, hands[1])
    for pile in range(PILES):
        placement += layout["digits"][pile] * _placed(layout, piles[pile])
    # A draw is forgotten as soon as no view can show it before the seat's next one.
    seat, drawn = layout["seat"], 0
    is_moving = state["turn"] == seat and not is_drawing
    is_waiting = state["turn"] != seat and state["draw_at_end"]
    if seat != NOBODY and (is_moving or is_waiting) and state["drawn"][seat] != NO_CARD:
        drawn = 1 + layout["indices"][state["drawn"][seat]]
    on_table = count - state["stock"] - size(hands[0] | hands[1])
    stage = (count - state["stock"]) * (count + 1) + on_table
    stage = stage * (SIDES + 1) + engine.empty_sides(piles, SIDES)
    phase = _DRAWING if is_drawing else _PLAYED if state["has_played"] else _FRESH + state["idle"]
    above = ((stage * _PHASES + phase) * _DRAWS + drawn) * 2 + state["turn"]
    return int(above << layout["width"] * count | placement)


@kernel
def _unpack(layout: Struct, key: int, state: Struct) -> int:
    """Fill a state of the right rules. Return the stock's cards if one is being drawn, else 0."""
    width = layout["width"]
    above, state["turn"] = divmod(key >> width * layout["count"], 2)
    above, drawn = divmod(above, _DRAWS)
    phase = above % _PHASES
    state["has_played"], state["idle"] = phase == _PLAYED, phase == _AFTER_IDLE
    for seat in range(2):
        is_kept = drawn and seat == layout["seat"]
        state["drawn"][seat] = layout["cards"][drawn - 1] if is_kept else NO_CARD
    places = like(layout)["places"]
    for digit in range(_FIRST_PILE + PILES):
        places[digit] = 0
    for index in range(layout["count"]):
        places[key >> width * index & (1 << width) - 1] |= 1 << layout["cards"][index]
    stock, state["hands"][0], state["hands"][1] = places[0], places[1], places[2]
    for pile in range(PILES):
        state["piles"][pile] = places[layout["digits"][pile]] if layout["digits"][pile] else 0
    state["stock"] = size(stock)
    return int(stock) if phase == _DRAWING else 0


@kernel
def _pack_ending(layouts: Array, states: Array, views: Array) -> int:
    state, view = states[0], views[0]
    copy_shared(state, view)
    state["hands"][view["seat"]] = view["hand"]
    state["hands"][1 - view["seat"]] = engine.unseen(view)
    return _pack(layouts[0], state, False)


@kernel
def _deal_all(layouts: Array, states: Array, hands: Array, orders: Array, keys: Array) -> None:
    deck, rest = states[0]["deck"], orders.shape[1]
    dealt = hands.shape[1] - rest
    for i in range(len(hands)):
        for place in range(dealt):
            deck[CARDS - rest - dealt + place] = hands[i, place]
        for j in range(len(orders)):
            for place in range(rest):
                deck[CARDS - rest + place] = hands[i, dealt + orders[j, place]]
            engine.deal(states[0])
            keys[i, j] = _pack(layouts[0], states[0], False)


@kernel
def _describe_all(layouts: Array, states: Array, keys: Array, flags: Array, tables: Array) -> None:
    layout, state = layouts[0], states[0]
    for i in range(len(keys)):
        flags[1, i] = _unpack(layout, keys[i], state) != 0
        mover, other = state["turn"], 1 - state["turn"]
        view = keys[i] - (other + 1) * _placed(layout, state["hands"][other])
        drawn = keys[i] & 2 * (_DRAWS - 1) << layout["width"] * layout["count"]
        flags[0, i], flags[2, i] = mover, state["stock"] > 0 or drawn > 0
        tables[0, i] = view - drawn - (mover + 1) * _placed(layout, state["hands"][mover])
        tables[1, i] = view if mover == layout["seat"] else view - drawn


@kernel
def _redact_all(layouts: Array, states: Array, keys: Array, views: Array) -> None:
    for i in range(len(keys)):
        _unpack(layouts[0], keys[i], states[0])
        engine.redact(states[0], states[0]["turn"], views[i])


@kernel
def step_out(view: Struct) -> int:
    """A move after which the hand can still go out in this turn, or `END` if it cannot now."""
    sides, moves = engine.side_count(view), scratch()
    after = like(view)
    if can_go_out(view["hand"], view["piles"], sides):
        for i in range(engine.legal_moves(view, moves)):
            if moves[i] != END:
                copy_shared(after, view)
                hand = engine.move_cards(after["hand"], after["piles"], moves[i])
                if can_go_out(hand, after["piles"], sides):
                    return int(moves[i])
    return END


_A_VIEW = np.zeros(1, VIEW)


@kernel
def _list_steps(layouts: Array, states: Array, keys: Array, counts: Array, steps: Array) -> int:
    state, view, moves, total = states[0], like(_A_VIEW[0]), scratch(), 0
    for i in range(len(keys)):
        stock = _unpack(layouts[0], keys[i], state)
        if stock:
            counts[i] = size(stock)
            for j in range(counts[i]):
                steps[total + j] = lowest(stock)
                stock = without_lowest(stock)
        else:
            engine.redact(state, state["turn"], view)
            counts[i] = engine.legal_moves(view, moves)
            out = step_out(view) if layouts[0]["seat"] == 1 - state["turn"] else END
            if out != END:
                counts[i], moves[0] = 1, out
            for j in range(counts[i]):
                steps[total + j] = moves[j]
        total += counts[i]
    return total


@kernel
def _take_steps(
    layouts: Array, states: Array, keys: Array, counts: Array, steps: Array, children: Array
) -> None:
    layout, state, child, done = layouts[0], states[0], like(states[0]), 0
    for i in range(len(keys)):
        is_draw = _unpack(layout, keys[i], state) != 0
        for step in range(done, done + counts[i]):
            copy_shared(child, state)
            will_draw = not is_draw and steps[step] == END and state["stock"] > 0
            if is_draw:
                child["deck"][CARDS - state["stock"]] = steps[step]
            if not will_draw:
                engine.play(child, END if is_draw else steps[step])
            children[step] = _pack(layout, child, will_draw)
        done += counts[i]
