"""What can be said of a move in the cross game from the view alone.

A view with a target is described as a game of a match.
"""

from collections.abc import Iterator, Sequence

from kc_agents.coach.cards import cards_of, counted, fewest_elsewhere, kinds
from kc_agents.coach.facts import Facts
from kc_agents.coach.holding import why_end
from kc_agents.policy.features.cross.match_result import LOST, WON, going_out_loses, match_result
from kc_agents.search.cross.ending import is_ending
from kc_agents.search.cross.way_out import NO_WAY, moves_to_go_out
from kc_env.core.bits import size
from kc_env.core.cards import CARD_NUMBERS, KING, rank_of
from kc_env.cross.going_out import can_go_out
from kc_env.cross.match import penalty
from kc_env.cross.moves import CrossMove
from kc_env.cross.rules import CORNERS, FITS, PILE_NAMES, move_cards
from kc_env.cross.scoring import KING_PENALTY
from kc_env.cross.view import CrossView

_VERDICTS: dict[float | None, str] = {
    1.0: "and wins by force",
    0.5: "and draws with best play",
    0.0: "but loses to best play",
}


def after(view: CrossView, move: CrossMove) -> CrossView | None:
    """The view after a legal move, or None if that ends the turn or the game."""
    if move.is_end:
        return None
    array = view.array.copy()
    array["hand"] = hand = move_cards(int(array["hand"][0]), array["piles"][0], move.code)
    array["hand_sizes"][0, view.seat] = size(hand)
    array["has_played"], array["idle"] = 1, 0
    moves = None if view._moves is None else (*view._moves, move)
    return CrossView._trusted(array, moves, view._draws) if hand else None


def wins_in(view: CrossView, move: CrossMove) -> int | None:
    """The fewest moves, with this one, that win the game in this turn whatever is hidden.

    In a match only going out counts, since the winner of a blocked game pays for its hand too,
    and it does not count if it loses the match.
    """
    if move.is_end:
        has_fewest = len(view.hand) < fewest_elsewhere(view)
        return 1 if _blocks(view) and has_fewest and not view.target else None
    count = moves_to_go_out(view.array[0], move.code)
    return None if count == NO_WAY or going_out_loses(view.array[0]) else count


def facts(
    view: CrossView, move: CrossMove, rest: Sequence[CrossMove] = (), proved: float | None = None
) -> Facts:
    """What a legal move does. The facts still hold after the `rest` of the turn.

    `proved` is the move's share under best play, if a search has found that.
    """
    if move.is_end and _blocks(view):
        return _block(view)
    if (count := _goes_out_in(view, move, rest)) is not None:
        claim = "goes out" if count == 1 else f"goes out in {count} moves"
        return Facts([claim], _match_verdict(view, kept=0))
    cards, piles = cards_of(view), view.array["piles"][0]
    if move.is_end and is_ending(view.array)[0] and can_go_out(cards.unseen, piles):
        return Facts(["lets the other hand go out"])

    verdict = "" if view.target else _VERDICTS.get(proved, "")
    if going_out_loses(view.array[0]):
        if move.is_end:
            return Facts(["stays in the game, since going out would lose the match"])
    elif can_go_out(cards.hand, piles) and not wins_in(view, move):
        return Facts(["gives up going out this turn"], verdict)
    if move.is_end:
        return Facts([why_end(view)], verdict)
    claims = _pile_move(move, rest) if move.source else _play(view, move, rest)
    return Facts([*claims, _destination(view, move)], verdict)


def _blocks(view: CrossView) -> bool:
    """Whether ending the turn ends the game."""
    is_idle = not (view.has_played or view.stock_size)
    return is_idle and view.idle_turns + 1 == view.rules.players


def _block(view: CrossView) -> Facts:
    if view.target:
        claim = f"blocks the game, which adds {counted(penalty(view.hand), 'point')} to your score"
        return Facts([claim], _match_verdict(view, kept=cards_of(view).hand))
    mine, fewest = len(view.hand), fewest_elsewhere(view)
    result = "win" if mine < fewest else "draw" if mine == fewest else "lose"
    return Facts([f"blocks the game, which you {result} with {counted(mine, 'card')} to {fewest}"])


def _match_verdict(view: CrossView, kept: int) -> str:
    verdicts = {WON: "and wins the match", LOST: "but loses the match"}
    return verdicts.get(match_result(view.array[0], kept), "") if view.target else ""


def _goes_out_in(view: CrossView, move: CrossMove, rest: Sequence[CrossMove]) -> int | None:
    """If the turn is known, this counts its own moves, even if a shorter way out exists."""
    if rest:
        return None if rest[-1].is_end else 1 + len(rest)
    if move.card and len(view.hand) == 1:
        return 1
    return None if move.is_end else wins_in(view, move)


def _last_view(view: CrossView, moves: Sequence[CrossMove]) -> CrossView:
    """The view after these moves, before any `end`."""
    for move in moves:
        view = after(view, move) or view
    return view


def _pile_move(move: CrossMove, rest: Sequence[CrossMove]) -> Iterator[str]:
    filler = next((later.card for later in rest if later.target == move.source), None)
    yield f"frees the side {move.source}" + (f" for your {filler}" if filler else "")


def _play(view: CrossView, move: CrossMove, rest: Sequence[CrossMove]) -> Iterator[str]:
    """The claims of a play. One about the table must still hold after the rest of the turn."""
    card, next_view = str(move.card), _last_view(view, [move])
    before, then, last = map(cards_of, (view, next_view, _last_view(next_view, rest)))
    opened = then.fitting & ~before.fitting
    closed = before.fitting & ~then.fitting & ~last.fitting
    is_full = not (then.has_empty_side or last.has_empty_side)

    if opened:
        yield from _followers(next_view, move, rest)
    if view.target and rank_of(card) == KING:
        yield f"sheds a king, worth {KING_PENALTY} points"
    if closed & last.unseen and is_full:
        yield f"leaves no pile for the {kinds(closed)}"
    if before.has_empty_side and is_full:
        yield "fills the last empty side"
    if not FITS[CARD_NUMBERS[card]] & last.unseen:
        yield f"sheds {card}, which no unseen card fits"
    count = f"leaves you {counted(size(last.hand), 'card')} to {fewest_elsewhere(view)}"
    yield count if last.hand == then.hand else f"starts a turn that {count}"
    if opened & last.fitting & last.unseen:
        yield f"opens a pile to the {kinds(opened)}"


def _followers(then: CrossView, play: CrossMove, rest: Sequence[CrossMove]) -> Iterator[str]:
    """What can go on a card just played. If the turn is known, only what it puts there."""
    onto = [move for move in then.legal_moves() if move.target == play.target]
    if rest:
        first = next((later for later in rest if later.target == play.target), None)
        onto = [move for move in onto if move == first]
    yield from (f"lets {move.source} move onto it, freeing a side" for move in onto if move.source)
    yield from (f"makes a place for your {move.card}" for move in onto if move.card)


def _destination(view: CrossView, move: CrossMove) -> str:
    """The most basic claim, which differs between any two moves of a card that are not alike."""
    if pile := view.piles[str(move.target)]:
        return f"covers {pile[-1]}"
    place = "corner" if move.target in PILE_NAMES[:CORNERS] else "side"
    return f"starts a {place} with {move.card or view.piles[str(move.source)][0]}"
