"""Checks that a user's array holds valid views of the solitaire, which every kernel assumes."""

from kc_env.core.bits import size
from kc_env.core.cards import CARDS, FIVE, JACK, NO_CARD, RANKS, TEN
from kc_env.kernels.jit import Array, Struct, kernel
from kc_env.solitaire.rules import ALLOWED, ENDINGS, SLOTS, can_remove, open_slots, partner


@kernel
def _has_sound_numbers(view: Struct) -> bool:
    flags = view["removing"] | view["win_on_faces"] | view["removal_optional"]
    return bool(
        0 <= flags <= 1
        and view["seat"] == 0
        and 0 <= view["ending"] < len(ENDINGS)
        and NO_CARD <= view["shown"] < CARDS
    )


@kernel
def _has_sound_board(view: Struct) -> bool:
    """Whether the cards are distinct and allowed where they lie, and `slots` and `free` agree."""
    seen = 0 if view["shown"] == NO_CARD else 1 << view["shown"]
    free = 0
    for slot in range(SLOTS):
        card = view["board"][slot]
        if card == NO_CARD:
            free |= 1 << slot
            continue
        if not 0 <= card < CARDS or seen >> card & 1:
            return False
        seen |= 1 << card
        if not (view["slots"][card >> 2] & ALLOWED[card >> 2]) >> slot & 1:
            return False
    listed = size(free)
    for rank in range(RANKS):
        listed += size(view["slots"][rank])
    return bool(free == view["free"] and listed == SLOTS)


@kernel
def _removed(view: Struct, rank: int) -> int:
    is_shown = view["shown"] >> 2 == rank
    return int(4 - size(view["slots"][rank]) - view["to_come"][rank] - is_shown)


@kernel
def _has_sound_stock(view: Struct) -> bool:
    """Whether the stock holds all but the cards in sight, and tens and pairs that have left."""
    stock = 0 if view["shown"] == NO_CARD else 1
    for rank in range(RANKS):
        removed = _removed(view, rank)
        if view["to_come"][rank] < 0 or removed < 0 or (rank >= JACK and removed):
            return False
        if rank < TEN and removed != _removed(view, partner(rank)):
            return False
        stock += view["to_come"][rank]
    return bool(stock == view["stock"] and _removed(view, FIVE) % 2 == 0)


@kernel
def _has_a_move(view: Struct) -> bool:
    if view["removing"]:
        return bool(view["shown"] == NO_CARD and can_remove(view))
    return bool(view["shown"] != NO_CARD and open_slots(view))


@kernel
def first_fault(views: Array, to_move: bool) -> int:
    """The index of the first invalid view, or -1. With `to_move`, each must also have a move."""
    for i in range(len(views)):
        view = views[i]
        if not (_has_sound_numbers(view) and _has_sound_board(view) and _has_sound_stock(view)):
            return i
        if to_move if view["ending"] else not _has_a_move(view):
            return i
    return -1
