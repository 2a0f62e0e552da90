"""What the person can pick up and where it can go, so that a front end needs no rules."""

from dataclasses import dataclass, field
from typing import Any

from kc_env import CrossView, IllegalMoveError, SolitaireView
from kc_env.core.cards import ACE, JACK, RANK_NAMES, TEN, is_red, rank_of
from kc_env.core.position import View
from kc_env.solitaire.view import MARKS
from kc_play import words
from kc_play.positions import Play

SHOWN = "shown"
"""The place of the solitaire's shown card."""


@dataclass
class Pick:
    """What can be done with a place: a card in the hand, a pile, a slot, or `SHOWN`."""

    move: str | None = None
    """The move that it makes alone, as a ten does."""
    targets: dict[str, str] = field(default_factory=dict)
    """The move that takes it to each place where it can go."""
    refusal: str = ""
    """The rule that forbids moving it, if it has no move."""
    card: str | None = None
    """The card that shows while it is dragged, if there is anything to lift."""
    prompt: str = ""
    """What to say when it is picked: where it can go, or else the refusal."""
    only: str | None = None
    """Where a double tap sends it, if it has one kind of place, such as any empty corner."""
    prefix: str = ""
    """With a target after it, this is a move, which the engine makes or explains."""


def picks_of(view: View[Any], legal: tuple[Play, ...], refusal: str = "") -> dict[str, Pick]:
    """Every place of the table, or none if there are no `legal` moves.

    `refusal` takes the place of the rules' reasons, where `legal` leaves out moves that they allow.
    """
    if not legal:
        return {}
    picks: dict[str, Pick] = {}
    for play in legal:
        if play.target:
            source = SHOWN if play.kind == "place" else play.source or play.cards[0]
            picks.setdefault(source, Pick()).targets[play.target] = play.text
            if play.kind == "place":
                picks[play.target] = Pick(move=play.text)
        elif len(play.slots) == 1:
            picks[play.slots[0]] = Pick(move=play.text)
        else:
            for slot, partner in zip(play.slots, reversed(play.slots), strict=True):
                picks.setdefault(slot, Pick()).targets[partner] = play.text
    if isinstance(view, SolitaireView):
        stuck = {slot: _why_slot_stays(view, slot) for slot in view.board if slot not in picks}
    else:
        assert isinstance(view, CrossView)
        piles = view.piles
        stuck = {
            place: refusal
            or (_why_pile_stays(place, piles[place]) if place in piles else _why_card_stays(place))
            for place in (*piles, *view.hand)
            if place not in picks
        }
    picks |= {place: Pick(refusal=why, prompt=why) for place, why in stuck.items()}
    if isinstance(view, SolitaireView):
        _describe_slots(picks, view)
    else:
        _describe_cards(picks, view)
    return picks


def _describe_cards(picks: dict[str, Pick], view: CrossView) -> None:
    piles = view.piles
    for place, pick in picks.items():
        is_side = len(place) == 1
        pick.prefix = f"{place} "
        if place not in piles:
            pick.card = place
        elif is_side and piles[place]:
            pick.card = piles[place][0]
        if targets := list(pick.targets):
            pick.prompt = f"{'Pile ' * is_side}{place} can go to {words.listed(targets, 'or')}."
            is_forced = len({piles[target] or len(target) for target in targets}) == 1
            pick.only = targets[0] if is_forced else None


def _describe_slots(picks: dict[str, Pick], view: SolitaireView) -> None:
    board = view.board
    for place, pick in picks.items():
        targets = list(pick.targets)
        pick.only = targets[0] if len(targets) == 1 else None
        if place == SHOWN:
            pick.card, pick.prompt = view.shown, words.task(view)
            pick.only = targets[0] if len({MARKS[slot] for slot in targets}) == 1 else None
        elif view.is_removing and not pick.refusal:
            pick.card, pick.prefix = board[place], f"remove {place} "
            partners = words.listed([str(board[slot]) for slot in targets], "or")
            pick.prompt = f"{pick.card} " + (
                f"pairs with {partners}." if targets else "goes alone."
            )


def _base_for(card: str) -> str:
    """What a card goes on. A king never needs one, since it always has a corner."""
    return f"a {'black' if is_red(card) else 'red'} {RANK_NAMES[rank_of(card) + 1]}"


def _why_card_stays(card: str) -> str:
    return f"{card} has no place to go: it needs {_base_for(card)} or an empty side."


def _why_pile_stays(pile: str, cards: tuple[str, ...]) -> str:
    if len(pile) == 2:
        return "Corner piles never move." if cards else "Only a king can start a corner."
    if not cards:
        return f"{pile} is empty. Pick a card from your hand to put there."
    return f"Pile {pile} cannot move: its first card, {cards[0]}, needs {_base_for(cards[0])}."


def _why_slot_stays(view: SolitaireView, slot: str) -> str:
    card = view.board[slot]
    if not view.is_removing and card is None:
        try:
            view.check(slot)
        except IllegalMoveError as error:
            return words.sentence(str(error))
    if not view.is_removing:
        return f"{slot} already holds {card}. Cards are removed only once the board is full."
    if card is None:
        return f"{slot} is empty. Remove tens, and pairs that add up to ten."
    if rank_of(card) >= JACK:
        return f"{card} is a face card, and face cards never leave."
    partner = TEN - 1 - rank_of(card)
    wanted = "ace" if partner == ACE else RANK_NAMES[partner]
    wanted = f"other {wanted}" if partner == rank_of(card) else wanted
    return f"{card} cannot be removed: there is no {wanted} on the board to make ten with it."
