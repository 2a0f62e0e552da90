"""Counting arguments which show that no game reaches a position, and name the likely mistake.

Each holds in every game, so a position from a real table is never refused.
"""

import math
from collections import Counter

from kc_env.core.cards import CARDS, FIVE, JACK, KING, rank_of
from kc_env.core.errors import FormatError
from kc_env.cross.rules import CORNERS, PILE_NAMES
from kc_env.cross.view import CrossView
from kc_env.solitaire.rules import SLOTS
from kc_env.solitaire.view import SolitaireView

_SIDES = PILE_NAMES[CORNERS:]
_MISCOUNT = 1  # by which a hand that was counted from across the table may be too large


def check_cross(view: CrossView) -> None:
    if sum(rank_of(card) != KING for pile in view.piles.values() for card in pile) < len(_SIDES):
        raise FormatError(
            "the deal alone puts four cards besides kings on the table: is a pile missing?"
        )
    players, draws_first = view.rules.players, view.rules.draw == "start"
    dealt_stock = CARDS - view.rules.hand_size * players - len(_SIDES)
    draws = dealt_stock - view.stock_size  # at most: a king that was dealt took a card as well
    if draws < 0:
        raise FormatError(
            f"these lines leave a stock of {view.stock_size}, and no game for {players} has over "
            f"{dealt_stock}: were only the top cards typed? Give each pile from its first card, "
            "as in NW: KH..6C, and each hand's size, as in opponents: 9 7"
        )
    if draws == 0 and draws_first:
        raise FormatError(
            f"these lines leave the stock as it was dealt, with {dealt_stock}, but a turn starts "
            "with a draw: add the card that you drew, or the line draw: end"
        )
    _check_hands(view, draws)


def _check_hands(view: CrossView, draws: int) -> None:
    rules, sizes = view.rules, view.hand_sizes
    others = sizes[: view.seat] + sizes[view.seat + 1 :]
    largest = rules.hand_size + math.ceil(draws / rules.players)
    if len(view.hand) > largest or max(others) > largest + _MISCOUNT:
        raise FormatError(
            f"with a stock of {view.stock_size}, no hand can have grown past {largest}, and one "
            f"has {max(sizes)}: is a size wrong, or is a pile or an opponent missing?"
        )
    others_turns = draws - (rules.draw == "start")  # while the stock lasts, each has had a draw
    if sum(size < rules.hand_size for size in others) > others_turns:
        raise FormatError(
            f"with a stock of {view.stock_size}, an opponent has had no turn yet and must hold "
            f"{rules.hand_size}: is a size wrong, or were only the top cards typed?"
        )
    if rules.draw == "end" and view.stock_size and 1 in others:
        raise FormatError(
            "under draw: end, an opponent holds 2 cards or more while the stock lasts: "
            "have they yet to draw?"
        )


def check_start_of_turn(view: CrossView) -> None:
    """Refuse a position that can only arise after a move in this turn."""
    if view.stock_size and len(view.hand) == 1:
        raise FormatError("one card is in the hand after a draw, so this turn has had a play")
    if view.rules.plays == "forced":
        for side in _SIDES:
            if not view.piles[side]:
                raise FormatError(
                    f"under plays: forced, the last turn cannot have left {side} empty: "
                    "is that pile missing, or has this turn had a move?"
                )


def check_solitaire(view: SolitaireView) -> None:
    """Cards leave only a full board, so enough must have been there when the last ones left."""
    ranks = Counter(rank_of(card) for card in view.board.values() if card)
    on_board = ranks.total()
    removed = CARDS - view.stock_size - on_board
    if not removed:
        return
    if on_board + removed < SLOTS:
        raise FormatError(
            f"cards leave only once all {SLOTS} slots are full, but the board and these make "
            f"{on_board + removed}: is a card or a row missing?"
        )
    has_placed_since = not view.is_removing or on_board == SLOTS
    if view.rules.removal == "all" and has_placed_since and removed + _unpaired(ranks) < SLOTS:
        raise FormatError(
            "a ten or a pair that is still on the board would have left with these: "
            "is a card missing, or the line removal: optional?"
        )


def _unpaired(ranks: Counter[int]) -> int:
    """The most of these cards that could have stayed when every ten and pair was removed."""
    faces = sum(count for rank, count in ranks.items() if rank >= JACK)
    halves = sum(max(ranks[rank], ranks[2 * FIVE - rank]) for rank in range(FIVE))
    return faces + halves + min(ranks[FIVE], 1)
