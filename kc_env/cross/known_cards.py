"""Where in the deck the cards that a seat has seen can have lain."""

from kc_env.core.bits import lowest, only_lowest, size, without_lowest
from kc_env.core.cards import CARDS, KINGS
from kc_env.core.structs import copy_shared
from kc_env.cross.rules import (
    CORNERS,
    END,
    PILES,
    SIDE_SOURCE,
    deck_cards,
    hand_size,
    side_count,
    source_of,
    target_of,
)
from kc_env.kernels.jit import Array, Struct, kernel
from kc_env.kernels.simd import like, scratch


@kernel
def lay(view: Struct, moves: Array, seats: Array, draws: Array, deck: Array) -> int:
    """Write the seen cards into `deck`. Return all its cards, or 0 if no deal starts these moves.

    Each other seat is given the cards that it played before any others, in that order.
    """
    first = like(view)
    copy_shared(first, view)
    if not _undo(moves, first["piles"], side_count(view)):
        return 0
    players, held = view["players"], hand_size(view)
    top = CARDS - size(deck_cards(view))
    stock = top + players * held
    for pile in range(PILES):
        if first["piles"][pile] and stock < CARDS:
            deck[stock] = lowest(first["piles"][pile])
            stock += 1
    if CARDS - stock < view["stock"] or KINGS >> deck[stock - 1] & 1:
        return 0
    for seat in range(players):
        cards, count = scratch(), 0
        for j in range(len(moves)):
            if seats[j] == seat and source_of(moves[j]) < CARDS:
                cards[count % CARDS], count = source_of(moves[j]), count + 1
        if seat == view["seat"]:
            count = _own_cards(view["hand"], cards, count, draws, held)
        for nth in range(count):
            place = seat + (top + nth * players if nth < held else stock + (nth - held) * players)
            if place >= CARDS - view["stock"]:
                return 0
            deck[place] = cards[nth]
        if count < 0:
            return 0
    return deck_cards(view)


@kernel
def _own_cards(hand: int, cards: Array, played: int, draws: Array, held: int) -> int:
    """Replace the played `cards` by those dealt and then drawn. Count them, or give -1."""
    for card in cards[:played]:
        hand |= 1 << card
    count = held
    for card in draws:
        if card >= 0:
            hand ^= 1 << card
            cards[count], count = card, count + 1
    if size(hand) != held:
        return -1
    for nth in range(held):
        cards[nth], hand = lowest(hand), without_lowest(hand)
    return count


@kernel
def _undo(moves: Array, piles: Array, sides: int) -> bool:
    """Take the moves back on `piles`, and say whether that leaves the piles of a deal."""
    heights, lifted, count = scratch(), scratch(), 0
    for pile in range(PILES):
        heights[pile] = 1  # only those of the sides are used
    for move in moves:
        if move != END and count < len(lifted):
            lifted[count] = 1
            if source_of(move) >= CARDS:
                side = source_of(move) - SIDE_SOURCE
                lifted[count], heights[side] = heights[side], 0
            heights[target_of(move)] += lifted[count]
            count += 1
    for move in moves[::-1]:
        if move != END and count:
            count -= 1
            for _ in range(lifted[count]):
                if source_of(move) >= CARDS:
                    piles[source_of(move) - SIDE_SOURCE] |= only_lowest(piles[target_of(move)])
                piles[target_of(move)] = without_lowest(piles[target_of(move)])
    is_a_deal = True
    for pile in range(CORNERS + sides):
        is_a_deal &= size(piles[pile] & ~KINGS) == (pile >= CORNERS)
        is_a_deal &= size(piles[pile]) <= 1
    return is_a_deal
