"""What can be said of a move in the cross game from the view alone.

A view with a target is described as a game of a match.
"""

from collections.abc import Iterator, Sequence

from kc_agents.coach.cards import a_card, cards_of, counted, fewest_elsewhere, pile_at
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


def ends_game(view: CrossView, move: CrossMove) -> bool:
    return _blocks(view) if move.is_end else bool(move.card) and len(view.hand) == 1


def reason(
    view: CrossView,
    move: CrossMove,
    rest: Sequence[CrossMove],
    proved: float | None,
    is_advised: bool,
) -> str:
    """See `kc_agents.coach.reasons.reason`."""
    if move.is_end and _blocks(view):
        return _block(view)
    deed = "ends your turn" if move.is_end else _deed(view, move)
    if (count := _goes_out_in(view, move, rest)) is not None:
        why = "and that is your last card"
        if count > 1:
            why = f"because you can play all your cards this turn, in {count} moves"
        return f"{deed}, {why}{_match_verdict(view, kept=0)}"
    stays_in = going_out_loses(view.array[0])
    if move.is_end and stays_in:
        return f"{deed}, because playing all your cards now would lose the match"
    proved = None if view.target else proved
    if not is_advised and (fault := _fault(view, move, proved, stays_in)):
        return f"{deed}, but {fault}"
    if move.is_end:
        return why_end(view)
    if proved == 1:
        return f"{deed}, and from there you can win whatever the other player does"
    return f"{deed}, {_why_move(move, rest) if move.source else next(_why_play(view, move, rest))}"


def _fault(view: CrossView, move: CrossMove, proved: float | None, stays_in: bool) -> str | None:
    cards, piles = cards_of(view), view.array["piles"][0]
    if move.is_end and is_ending(view.array)[0] and can_go_out(cards.unseen, piles):
        return "then the other player can play every card"
    if not stays_in and can_go_out(cards.hand, piles) and not wins_in(view, move):
        return "misses a way to play all your cards this turn"
    return "then the other player can force a win" if proved == 0 else None


def _deed(view: CrossView, move: CrossMove) -> str:
    """What a play or a pile move does, which differs between any two that are not alike."""
    if pile := view.piles[str(move.target)]:
        place = f"on {pile[-1]}"
    else:
        place = "in a corner" if move.target in PILE_NAMES[:CORNERS] else "on an empty side"
    if move.card:
        return f"plays {move.card} {place}"
    return f"puts {pile_at(view, str(move.source))} {place}"


def _blocks(view: CrossView) -> bool:
    """Whether ending the turn ends the game."""
    is_idle = not (view.has_played or view.stock_size)
    return is_idle and view.idle_turns + 1 == view.rules.players


def _block(view: CrossView) -> str:
    if view.target:
        cost = counted(penalty(view.hand), "point")
        verdict = _match_verdict(view, kept=cards_of(view).hand)
        return f"ends the game, and your cards add {cost} to your score{verdict}"
    mine, fewest = len(view.hand), fewest_elsewhere(view)
    result = "win" if mine < fewest else "draw" if mine == fewest else "lose"
    return f"ends the game, and you {result}: the fewest cards win, and it is {mine} to {fewest}"


def _match_verdict(view: CrossView, kept: int) -> str:
    verdicts = {WON: ", which wins the match", LOST: ", which loses the match"}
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


def _why_move(move: CrossMove, rest: Sequence[CrossMove]) -> str:
    filler = next((later.card for later in rest if later.target == move.source), None)
    return f"so you get an empty side for {f'your {filler}' if filler else 'any card you like'}"


def _why_play(view: CrossView, move: CrossMove, rest: Sequence[CrossMove]) -> Iterator[str]:
    """What speaks for a play, the strongest first. It must hold after the rest of the turn."""
    card, next_view = str(move.card), _last_view(view, [move])
    before, then, last = map(cards_of, (view, next_view, _last_view(next_view, rest)))
    closed = before.fitting & ~then.fitting & ~last.fitting & last.unseen
    is_full = not (then.has_empty_side or last.has_empty_side)
    children = int(FITS[CARD_NUMBERS[card]])

    if then.fitting & ~before.fitting:
        yield from _followers(next_view, move, rest)
    if view.target and rank_of(card) == KING:
        yield f"so this king cannot cost you {KING_PENALTY} points when the game ends"
    if closed and is_full:
        yield f"which covers the only pile where the others could put {a_card(closed)}"
    if before.has_empty_side and is_full:
        yield "so the others cannot use that empty side"
    if not children:
        yield "so you get rid of a card, and nobody can play on an ace"
    if not children & last.unseen:
        yield f"which is safe: nobody else has {a_card(children)} to put on it"
    if (played := size(before.hand) - size(last.hand)) > 1:
        yield f"so you can get rid of {played} cards this turn, starting with this one"
    if not children & ~before.fitting:
        tops = (pile[-1] for pile in view.piles.values() if pile)
        twin = next(top for top in tops if FITS[CARD_NUMBERS[top]] == children)
        yield f"so you get rid of a card safely: {a_card(children)} can already go on {twin}"
    yield f"so you are one card closer to winning, with {size(then.hand)} left to play"


def _followers(then: CrossView, play: CrossMove, rest: Sequence[CrossMove]) -> Iterator[str]:
    """What can go on a card just played. If the turn is known, only what it puts there."""
    onto = [move for move in then.legal_moves() if move.target == play.target]
    if rest:
        first = next((later for later in rest if later.target == play.target), None)
        onto = [move for move in onto if move == first]
    for side in (move.source for move in onto if move.source):
        yield f"so you can move {pile_at(then, side)} onto it and get an empty side"
    yield from (f"so you can play your {move.card} on top of it" for move in onto if move.card)
