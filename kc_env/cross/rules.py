"""The rules of the cross game.

Each seat is dealt seven cards, and four more are turned up as the sides N, E, S and W; kings go to
the corners. A turn draws a card, makes any number of moves, and ends. A card, or a whole side pile
by its first card, goes on a pile whose top is one rank higher and of the other colour, or on an
empty corner if it is a king. Any card from the hand may fill an empty side. The first to play
their last card wins. If the stock is gone and every seat in a row has an idle turn, the seat with
the fewest cards wins.

A smaller game keeps the top ranks, may keep only spades and hearts, and may have fewer sides.
Cards, piles and moves keep their numbers: those that the game lacks are never used.

Hands and piles are card sets. A pile runs downwards, so its first card is its highest bit and its
top card is its lowest.

A move is `8 * source + pile`, or `END`. Piles are numbered NW NE SE SW N E S W. Sources 0 to 51
are cards, and 52 to 55 are the piles N E S W.
"""

from typing import Any

import numpy as np

from kc_env.core.bits import highest, lowest, size
from kc_env.core.cards import CARDS, FULL_DECK, KINGS, LOWER, NO_CARD
from kc_env.core.structs import copy_shared
from kc_env.kernels import streams
from kc_env.kernels.jit import Array, Struct, inline_kernel, kernel

PILE_NAMES = ("NW", "NE", "SE", "SW", "N", "E", "S", "W")
CORNERS, SIDES, PILES = 4, 4, 8
MAX_SEATS = 4
HAND_SIZE = 7

SIDE_SOURCE = CARDS - CORNERS  # plus a side's number makes its source
END = (SIDE_SOURCE + PILES) * PILES
MOVES = END + 1
# An upper bound on the moves of a game. Fewer than 100 are plays and pile moves, each followed by
# at most one `end` for each seat, and fewer than 50 more are the `end` of a turn that drew a card.
LONGEST_GAME = 559

ENDINGS = ("", "went out", "blocked", "forfeit")
WENT_OUT, BLOCKED, FORFEIT = 1, 2, 3

# One field for each option of `CrossRules` except `players`. All are 0 under the default rules.
RULE_FIELDS = (
    "draw_at_end",
    "kings_forced",
    "plays_forced",
    "ranks_removed",
    "suits_removed",
    "other_hand_size",
    "sides_removed",
)
_PUBLIC: list[Any] = [
    ("piles", np.int64, PILES),
    ("scores", np.int16, MAX_SEATS),  # in a match, each seat's total before this game
    ("target", np.int16),  # the total that ends the match, or 0 in a single game
    ("players", np.int8),
    *((name, np.int8) for name in RULE_FIELDS),
    ("turn", np.int8),  # the seat to move
    ("stock", np.int8),  # how many cards it holds: they are the last of the deck
    ("idle", np.int8),  # idle turns in a row
    ("has_played", np.int8),  # whether this turn has had a play or a pile move
    ("ending", np.int8),  # an index into ENDINGS
]
STATE = np.dtype(
    [
        ("hands", np.int64, MAX_SEATS),
        *_PUBLIC,
        ("winners", np.int8),  # a set of seats
        ("drawn", np.int8, MAX_SEATS),  # each seat's latest draw
        ("deck", np.int8, CARDS),  # top card first; a smaller deck fills the last places
    ],
    align=True,
)
VIEW = np.dtype(
    [
        ("hand", np.int64),
        *_PUBLIC,
        ("seat", np.int8),
        ("drawn", np.int8),
        ("hand_sizes", np.int8, MAX_SEATS),
    ],
    align=True,
)

# By a pile's top card, the two cards that fit it; `lowest` of an empty pile is 64.
FITS = np.zeros(65, np.int64)
FITS[4:CARDS] = [0b11 << ((top - 4) & ~1 ^ 2) for top in range(4, CARDS)]


@kernel
def deck_cards(game: Struct) -> int:
    """The cards in the deck. Here and below, `game` is a state or a view."""
    suits = LOWER if game["suits_removed"] else FULL_DECK
    return int(suits & FULL_DECK << 4 * game["ranks_removed"])


@kernel
def hand_size(game: Struct) -> int:
    """How many cards each seat is dealt."""
    return int(game["other_hand_size"] or HAND_SIZE)


@kernel
def side_count(game: Struct) -> int:
    return int(SIDES - game["sides_removed"])


@kernel
def pile_set(game: Struct) -> int:
    """The set of piles that the game has: a corner for each suit, and the first sides."""
    return int(0b1111 >> game["suits_removed"] | 0b1111 >> game["sides_removed"] << CORNERS)


@kernel
def source_of(move: int) -> int:
    return move >> 3


@kernel
def target_of(move: int) -> int:
    return move & 7


@kernel
def takes(piles: Array, pile: int) -> int:
    """The cards that may be played on a pile."""
    if_empty = KINGS if pile < CORNERS else FULL_DECK
    return FITS[lowest(piles[pile])] if piles[pile] else if_empty


@kernel
def first_cards(piles: Array) -> int:
    """The first card of every side pile."""
    cards = 0
    for side in range(CORNERS, PILES):
        cards |= (1 << highest(piles[side] << 1 | 1)) >> 1  # nothing, for an empty side
    return cards


@kernel
def takes_piles(piles: Array, pile: int) -> int:
    """The first cards of the side piles that may be moved onto a pile."""
    return takes(piles, pile) if piles[pile] or pile < CORNERS else 0


@kernel
def side_holding(piles: Array, card: int) -> int:
    side = 0
    for pile in range(CORNERS, PILES):
        side += pile * (piles[pile] >> card & 1)
    return side


@kernel
def empty_sides(piles: Array, sides: int = SIDES) -> int:
    """How many sides are empty, in a game that has this many."""
    count = sides - SIDES
    for side in range(CORNERS, PILES):
        count += piles[side] == 0
    return count


@kernel
def unseen(view: Struct) -> int:
    """The cards that lie in the stock or in other hands."""
    cards: int = deck_cards(view) ^ view["hand"]
    for pile in range(PILES):
        cards ^= view["piles"][pile]
    return cards


@kernel
def is_to_move(view: Struct) -> bool:
    return bool(view["turn"] == view["seat"] and not view["ending"])


@kernel
def with_a_place(hand: int, piles: Array, sides: int = SIDES) -> int:
    """The cards of a hand that some pile takes. A king always has a corner."""
    taken = 0
    for pile in range(PILES):
        taken |= takes(piles, pile) if pile < CORNERS + sides else 0
    return hand & taken


@kernel
def may_end(view: Struct) -> bool:
    if view["plays_forced"]:
        return not with_a_place(view["hand"], view["piles"], side_count(view))
    return not (view["kings_forced"] and view["hand"] & KINGS)


@kernel
def is_legal(view: Struct, move: int) -> bool:
    if not (is_to_move(view) and 0 <= move <= END):
        return False
    if move == END:
        return may_end(view)
    piles, source, pile = view["piles"], move >> 3, move & 7
    if not pile_set(view) >> pile & 1:
        return False
    if source < CARDS:
        return bool((view["hand"] & takes(piles, pile)) >> source & 1)
    moved = piles[source - SIDE_SOURCE]
    return bool(moved and takes_piles(piles, pile) >> highest(moved) & 1)


@kernel
def legal_moves(view: Struct, moves: Array) -> int:
    """Write the legal moves into `moves`, pile by pile with `END` last, and count them."""
    if not is_to_move(view):
        return 0
    hand, piles = view["hand"], view["piles"]
    firsts, existing = first_cards(piles), pile_set(view)
    count = 0
    for pile in range(PILES):
        cards = hand & takes(piles, pile) | firsts & takes_piles(piles, pile)
        cards &= -(existing >> pile & 1)
        while cards:
            card = lowest(cards)
            cards &= cards - 1
            source = card if hand >> card & 1 else SIDE_SOURCE + side_holding(piles, card)
            moves[count] = source * PILES + pile
            count += 1
    moves[count] = END
    return count + may_end(view)


@kernel
def move_cards(hand: int, piles: Array, move: int) -> int:
    """Carry out a play or a pile move on `piles`, and return what is left of the hand."""
    source, pile = move >> 3, move & 7
    if source < CARDS:
        piles[pile] |= 1 << source
        return hand ^ 1 << source
    piles[pile] |= piles[source - SIDE_SOURCE]
    piles[source - SIDE_SOURCE] = 0
    return hand


@kernel
def _take(state: Struct) -> int:
    state["stock"] -= 1
    card: int = state["deck"][CARDS - 1 - state["stock"]]
    return card


@kernel
def _draw(state: Struct) -> None:
    seat = state["turn"]
    state["drawn"][seat] = NO_CARD
    if state["stock"]:
        card = _take(state)
        state["drawn"][seat] = card
        state["hands"][seat] |= 1 << card


@kernel
def shuffle(state: Struct, seed: np.uint64) -> np.uint64:
    """Fill the state's deck with the seed's deal, and return the random stream that follows it."""
    deck, cards = state["deck"], deck_cards(state)
    top = CARDS - size(cards)
    if not top:
        return streams.shuffle(deck, seed)
    stream = streams.shuffle(deck[top:], seed)
    step = 2 if state["suits_removed"] else 1  # a smaller deck's cards are evenly spaced
    for place in range(top, CARDS):
        deck[place] = lowest(cards) + step * deck[place]
    return stream


@kernel
def deal(state: Struct) -> None:
    """Start a game from the state's deck and rules."""
    deck, hands, piles, players = state["deck"], state["hands"], state["piles"], state["players"]
    # These are loops because assigning to a slice is slow to compile, which delays the first game.
    for seat in range(MAX_SEATS):
        hands[seat], state["drawn"][seat] = 0, NO_CARD
    for pile in range(PILES):
        piles[pile] = 0
    top = CARDS - size(deck_cards(state))
    state["stock"] = CARDS - top - hand_size(state) * players
    state["turn"] = state["idle"] = state["has_played"] = state["ending"] = state["winners"] = 0
    for seat in range(players):
        hand = 0
        for held in range(hand_size(state)):
            hand |= 1 << deck[top + held * players + seat]
        hands[seat] = hand
    corner = 0
    for side in range(CORNERS, CORNERS + side_count(state)):
        card = 1 << _take(state)
        while card & KINGS:
            piles[corner] = card
            corner += 1
            card = 1 << _take(state)
        piles[side] = card
    if not state["draw_at_end"]:
        _draw(state)


@kernel
def _block(state: Struct) -> None:
    state["ending"] = BLOCKED
    fewest = CARDS
    for seat in range(state["players"]):
        fewest = min(fewest, size(state["hands"][seat]))
    for seat in range(state["players"]):
        state["winners"] |= (size(state["hands"][seat]) == fewest) << seat


@inline_kernel
def _end_turn(state: Struct) -> None:
    # This comes before the draw at the end of a turn, because a turn that draws is not idle.
    state["idle"] = 0 if state["has_played"] or state["stock"] else state["idle"] + 1
    if state["idle"] == state["players"]:
        _block(state)
        return
    if state["draw_at_end"]:
        _draw(state)
    state["turn"] = state["turn"] + 1 if state["turn"] + 1 < state["players"] else 0
    state["has_played"] = 0
    if not state["draw_at_end"]:
        _draw(state)


@inline_kernel
def play(state: Struct, move: int) -> None:
    """Make a move that is known to be legal."""
    if move == END:
        _end_turn(state)
        return
    seat = state["turn"]
    state["hands"][seat] = move_cards(state["hands"][seat], state["piles"], move)
    state["has_played"] = 1
    state["idle"] = 0
    if not state["hands"][seat]:
        state["ending"] = WENT_OUT
        state["winners"] = 1 << seat


@kernel
def forfeit(state: Struct) -> None:
    """End the game against the seat to move."""
    state["ending"] = FORFEIT
    state["winners"] = (1 << state["players"]) - 1 ^ 1 << state["turn"]


@kernel
def reward(state: Struct, seat: int) -> float:
    """+1 for a win, 0 for the seats in a draw and -1 for the others, once the game is over."""
    if not state["winners"] >> seat & 1:
        return -1.0
    return 1.0 if size(state["winners"]) == 1 else 0.0


@inline_kernel
def redact(state: Struct, seat: int, view: Struct) -> None:
    """Fill `view` with what a seat may know."""
    copy_shared(view, state)
    view["seat"] = seat
    view["hand"] = state["hands"][seat]
    view["drawn"] = state["drawn"][seat]
    for other in range(MAX_SEATS):
        view["hand_sizes"][other] = size(state["hands"][other])
