"""Why a player of the cross game holds cards back, in a player's words."""

from kc_agents.coach.cards import a_card, cards_of, fewest_elsewhere, kind, pile_at
from kc_env.core.bits import lowest, members
from kc_env.core.cards import CARD_NAMES, CARD_NUMBERS, KINGS
from kc_env.cross.rules import FITS
from kc_env.cross.view import CrossView, card_names

_NAMED = 3  # cards, in a list of those held back


def why_end(view: CrossView) -> str:
    """The reason for an `end` that neither ends the game nor gives one away, to follow "it"."""
    cards = cards_of(view)
    held = cards.hand if cards.has_empty_side else cards.hand & (cards.fitting | KINGS)
    if not held:
        if side := next((move.source for move in view.legal_moves() if move.source), None):
            risk = "moving it makes an empty side, which you would have to fill or give away"
            return f"leaves {pile_at(view, side)} alone: {risk}"
        return "is all you can do, because none of your cards fits on a pile"
    names = card_names(held)
    # A card that the player could cover from the hand would be a poor example of the danger.
    fits = {name: int(FITS[CARD_NUMBERS[name]]) for name in names}
    followers = {name: each & cards.unseen for name, each in fits.items() if not each & cards.hand}
    keeps = f"keeps {_listed(names)}, because played cards help the others"
    for name in () if cards.has_empty_side else followers:
        if helped := followers[name] & ~cards.fitting:
            return f"{keeps}: they could get rid of {a_card(helped)} on {name}"
    mine, fewest = len(view.hand), fewest_elsewhere(view)
    if mine < fewest and not (view.target or view.stock_size):
        lead = f"you have the fewest cards, {mine} to {fewest}"
        return f"keeps {_listed(names)}: {lead}, so you win if nobody plays again"
    if not any(fits.values()):
        return f"saves {_listed(names)} for later, since an ace blocks its pile for you too"
    for name, helped in followers.items():
        if helped:
            return f"{keeps}: {name} would be one more place for {a_card(helped)}"
    return f"saves {_listed(names)} for later, when you may be able to play all your cards at once"


def why_hold_back(view: CrossView, seat: int) -> str | None:
    """Why another seat may be holding cards back, or None if the rules do not let it.

    `view` is that of whoever is watching, so the sentence gives away nothing of that seat's hand.
    """
    if view.rules.plays == "forced":
        return None
    others = list(view.hand_sizes)
    theirs = others.pop(seat)
    if not view.stock_size and not view.target and theirs < min(others):
        lead = f"{theirs} to your {len(view.hand)}"
        return f"Waiting can win: if nobody plays, the fewest cards win, and that is {lead}."
    cards = cards_of(view)
    stuck = 0 if cards.has_empty_side else cards.hand & ~cards.fitting
    for parent in members(cards.unseen):
        if helped := int(FITS[parent]) & stuck:
            return (
                f"Strong players hold cards back: a {kind(1 << parent)} on the table "
                f"would give your {CARD_NAMES[lowest(helped)]} a place."
            )
    return "Strong players hold cards back, since a card on the table is a place for another."


def _listed(names: tuple[str, ...]) -> str:
    if len(names) > _NAMED:
        names = (*names[: _NAMED - 1], f"{len(names) - _NAMED + 1} more cards")
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
