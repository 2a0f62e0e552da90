"""What can be said of a move in the cross game from the view alone."""

import numpy as np

from kc_agents.search.cross.ending import is_ending
from kc_agents.search.cross.way_out import NO_WAY, moves_to_go_out
from kc_env.core.bits import highest, lowest, members, size
from kc_env.core.cards import CARD_NAMES, CARDS, KINGS, is_red
from kc_env.cross.going_out import can_go_out
from kc_env.cross.moves import CrossMove
from kc_env.cross.rules import (
    CORNERS,
    FITS,
    PILE_NAMES,
    PILES,
    empty_sides,
    first_cards,
    move_cards,
    side_holding,
    unseen,
)
from kc_env.cross.view import CrossView
from kc_env.kernels.jit import Array

_RANKS = "aces twos threes fours fives sixes sevens eights nines tens jacks queens"
_PROOFS: dict[float | None, str] = {
    1.0: ", and wins by force",
    0.5: ", and draws with best play",
    0.0: ", but loses to best play",
}


def after(view: CrossView, move: CrossMove) -> CrossView | None:
    """The view after a legal move, or None if that ends the turn or the game."""
    if move.is_end:
        return None
    array = view.array.copy()
    array["hand"] = hand = move_cards(int(array["hand"][0]), array["piles"][0], move.code)
    array["hand_sizes"][0, view.seat] = size(hand)
    array["has_played"], array["idle"] = 1, 0
    return CrossView(array) if hand else None


def wins_in(view: CrossView, move: CrossMove) -> int | None:
    """The fewest moves, with this one, that win in this turn whatever is hidden."""
    if move.is_end:
        return 1 if _blocks(view) and len(view.hand) < _fewest_elsewhere(view) else None
    return None if (count := moves_to_go_out(view.array[0], move.code)) == NO_WAY else count


def reason(view: CrossView, move: CrossMove, proved: float | None = None) -> str:
    """A few words on what a legal move does, all of them true of the position.

    `proved` is its share under best play, if a search has found that.
    """
    if move.is_end and _blocks(view):
        mine, fewest = len(view.hand), _fewest_elsewhere(view)
        result = "win" if mine < fewest else "draw" if mine == fewest else "lose"
        return f"blocks the game, which you {result} with {_counted(mine)} to {fewest}"
    if count := wins_in(view, move):
        return "goes out" if count == 1 else f"goes out in {count} moves"
    hand, piles, hidden = _cards(view)
    if move.is_end and is_ending(view.array)[0] and can_go_out(hidden, piles):
        return "lets the other hand go out"
    deed = "gives up going out this turn" if can_go_out(hand, piles) else _deed(view, move)
    return deed + _PROOFS.get(proved, "")


def _blocks(view: CrossView) -> bool:
    """Whether to end the turn is to end the game."""
    is_idle = not (view.has_played or view.stock_size)
    return is_idle and view.idle_turns + 1 == view.rules.players


def _deed(view: CrossView, move: CrossMove) -> str:
    if (then := after(view, move)) is None:
        return _why_end(view)
    return f"frees the side {move.source}" if move.source else _why_play(view, move, then)


def _why_end(view: CrossView) -> str:
    hand, piles, hidden = _cards(view)
    fitting = _fitting(piles)
    held = sorted(members(hand & (fitting | KINGS)), reverse=True)
    if not empty_sides(piles) and not first_cards(piles) & (fitting | KINGS):
        for card in held:
            if FITS[card] & hidden & ~fitting:
                return f"keeps the {_kinds(lowest(FITS[card]))} blocked"
    if held:
        return f"holds back {' '.join(CARD_NAMES[card] for card in held[:3])}"
    return "is the only move" if len(view.legal_moves()) == 1 else "leaves the table as it is"


def _why_play(view: CrossView, move: CrossMove, then: CrossView) -> str:
    card, pile = divmod(move.code, PILES)
    (_, before, _), (hand, piles, hidden) = _cards(view), _cards(then)
    opened, closed = _fitting(piles) & ~_fitting(before), _fitting(before) & ~_fitting(piles)
    if opened & first_cards(piles):
        side = PILE_NAMES[side_holding(piles, highest(opened & first_cards(piles)))]
        return f"lets {side} move onto it, which frees a side"
    if opened & hand:
        return f"makes a place for your {CARD_NAMES[lowest(opened & hand)]}"
    if closed & hidden and not empty_sides(piles):
        return f"leaves no pile for the {_kinds(lowest(closed))}"
    if not before[pile] and pile >= CORNERS and not empty_sides(piles):
        return "fills the last empty side"
    if not FITS[card] & hidden:
        return "sheds a card on which no unseen card fits"
    return f"leaves you {_counted(size(hand))} to {_fewest_elsewhere(view)}"


def _cards(view: CrossView) -> tuple[int, Array, int]:
    """The hand, the piles and the unseen cards."""
    return int(view.array["hand"][0]), view.array["piles"][0], unseen(view.array[0])


def _fitting(piles: Array) -> int:
    """The cards that fit the top of some pile."""
    return int(np.bitwise_or.reduce(FITS[[lowest(pile) for pile in piles]]))


def _fewest_elsewhere(view: CrossView) -> int:
    return min(CARDS if seat == view.seat else held for seat, held in enumerate(view.hand_sizes))


def _kinds(card: int) -> str:
    return f"{'red' if is_red(CARD_NAMES[card]) else 'black'} {_RANKS.split()[card >> 2]}"


def _counted(cards: int) -> str:
    return f"{cards} card{'s' * (cards != 1)}"
