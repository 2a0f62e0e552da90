"""What the person can pick up and where it can go, so that a front end needs no rules."""

from dataclasses import dataclass, field
from typing import Any

from kc_env import CrossView, SolitaireView
from kc_env.core.cards import ACE, JACK, RANK_NAMES, TEN, is_red, rank_of
from kc_env.core.position import View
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


def picks_of(view: View[Any], legal: tuple[Play, ...]) -> dict[str, Pick]:
    """Every place of the table, or none if there are no `legal` moves."""
    if not legal:
        return {}
    picks: dict[str, Pick] = {}
    for play in legal:
        if play.target:
            source = SHOWN if play.kind == "place" else play.source or play.cards[0]
            picks.setdefault(source, Pick()).targets[play.target] = play.text
        elif len(play.slots) == 1:
            picks[play.slots[0]] = Pick(move=play.text)
        else:
            for slot, partner in zip(play.slots, reversed(play.slots), strict=True):
                picks.setdefault(slot, Pick()).targets[partner] = play.text
    if isinstance(view, SolitaireView):
        stuck = {slot: _why_slot_stays(view, slot) for slot in view.board if slot not in picks}
    else:
        assert isinstance(view, CrossView)
        stuck = {pile: _why_pile_stays(view, pile) for pile in view.piles if pile not in picks}
        stuck |= {card: _why_card_stays(card) for card in view.hand if card not in picks}
    return picks | {place: Pick(refusal=why) for place, why in stuck.items()}


def _base_for(card: str) -> str:
    """What a card goes on. A king never needs one, since it always has a corner."""
    return f"a {'black' if is_red(card) else 'red'} {RANK_NAMES[rank_of(card) + 1]}"


def _why_card_stays(card: str) -> str:
    return f"{card} has no place to go: it needs {_base_for(card)} or an empty side."


def _why_pile_stays(view: CrossView, pile: str) -> str:
    cards = view.piles[pile]
    if len(pile) == 2:
        return "Corner piles never move." if cards else "Only a king can start a corner."
    if not cards:
        return f"{pile} is empty. Pick a card from your hand to put there."
    return f"Pile {pile} cannot move: its first card, {cards[0]}, needs {_base_for(cards[0])}."


def _why_slot_stays(view: SolitaireView, slot: str) -> str:
    card = view.board[slot]
    if not view.is_removing:
        return f"Cards are removed only once the board is full. Place {view.shown}."
    if card is None:
        return f"{slot} is empty. Remove tens, and pairs that add up to ten."
    if rank_of(card) >= JACK:
        return f"{card} is a face card, and face cards never leave."
    partner = TEN - 1 - rank_of(card)
    wanted = "ace" if partner == ACE else RANK_NAMES[partner]
    wanted = f"other {wanted}" if partner == rank_of(card) else wanted
    return f"{card} cannot be removed: there is no {wanted} on the board to make ten with it."
