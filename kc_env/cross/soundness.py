"""Checks that a user's array holds valid views of the cross game, which every kernel assumes."""

from kc_env.core.bits import highest, lowest, size
from kc_env.core.cards import CARDS, KINGS, NO_CARD, RANKS
from kc_env.cross.piles import fitting
from kc_env.cross.rules import (
    BLOCKED,
    CORNERS,
    ENDINGS,
    HAND_SIZE,
    MAX_SEATS,
    PILES,
    SIDES,
    deck_cards,
    hand_size,
    is_to_move,
    pile_set,
    side_count,
)
from kc_env.cross.totals import MAX_TARGET
from kc_env.kernels.jit import Array, Struct, kernel


@kernel
def _is_run(pile: int) -> bool:
    """Whether cards hold one of each rank from their highest down, each fitting the one above."""
    ranks = (highest(pile) >> 2) - (lowest(pile) >> 2) + 1
    return ranks == size(pile) and size(pile & ~fitting(pile)) == 1


@kernel
def _has_sound_numbers(view: Struct) -> bool:
    players = view["players"]
    flags = view["draw_at_end"] | view["kings_forced"] | view["plays_forced"] | view["has_played"]
    return bool(
        2 <= players <= MAX_SEATS
        and 0 <= view["seat"] < players
        and 0 <= view["turn"] < players
        and 0 <= flags <= 1
        and 0 <= view["ending"] < len(ENDINGS)
        and 0 <= view["idle"] < players + (view["ending"] == BLOCKED)
        and NO_CARD <= view["drawn"] < CARDS
        and 0 <= view["target"] <= MAX_TARGET
        and view["stock"] >= 0
    )


@kernel
def _has_sound_size(view: Struct) -> bool:
    suits = 4 - view["suits_removed"]
    return bool(
        0 <= view["ranks_removed"] < RANKS
        and (suits == 4 or suits == 2)
        and 0 <= view["sides_removed"] < SIDES
        and 0 <= view["other_hand_size"] != HAND_SIZE
        and view["players"] * hand_size(view) + side_count(view) + suits <= size(deck_cards(view))
    )


@kernel
def _has_sound_cards(view: Struct) -> bool:
    seen, counted = view["hand"], view["stock"] + 0
    for pile in range(PILES):
        cards = view["piles"][pile]
        if cards and (cards & seen or not _is_run(cards) or (pile < CORNERS and not cards & KINGS)):
            return False
        if cards and not pile_set(view) >> pile & 1:
            return False
        seen |= cards
        counted += size(cards)
    for seat in range(MAX_SEATS):
        held, score = view["hand_sizes"][seat], view["scores"][seat]
        if seat >= view["players"]:
            if held or score:
                return False
        elif held < 0 or score < 0 or not (held or view["ending"]):
            return False
        counted += held
    is_own_size = view["hand_sizes"][view["seat"]] == size(view["hand"])
    deck = deck_cards(view)
    return bool(is_own_size and counted == size(deck) and not seen & ~deck)


@kernel
def first_fault(views: Array, to_move: bool) -> int:
    """The index of the first invalid view, or -1. With `to_move`, each must also have a move."""
    for i in range(len(views)):
        view = views[i]
        if not (_has_sound_numbers(view) and _has_sound_size(view) and _has_sound_cards(view)):
            return i
        if to_move and not is_to_move(view):
            return i
    return -1
