"""The kinds of mistake, each with the habit that avoids it."""

from dataclasses import dataclass
from typing import Any

from kc_agents.coach import cross
from kc_env import CrossMove, CrossView, SolitaireMove
from kc_env.core.position import Move, View
from kc_env.solitaire.rules import CENTRE, SLOT_NAMES, ZONE_OF


@dataclass(frozen=True)
class Habit:
    name: str
    """A few words, as a command."""
    mistake: str
    """What the player did, to follow "you"."""
    advice: str
    """A sentence on how to keep the habit."""


GO_OUT = Habit(
    "Look for a way to play every card",
    "missed a way to play all your cards",
    "Before each move, check whether moving piles would make room for your whole hand.",
)
HOLD_BACK = Habit(
    "Hold cards back",
    "played a card that was better kept",
    "Before you play a card, think what the others could put on it.",
)
PLAY_ON = Habit(
    "Do not wait too long",
    "ended your turn when a card was worth playing",
    "Play a card when it blocks the others, or when nobody else can use it.",
)
MOVE_PILES = Habit(
    "Look for piles that can move",
    "missed a good pile move",
    "Moving a pile gives you an empty side, which takes any card.",
)
LEAVE_PILES = Habit(
    "Move a pile only when it pays",
    "moved a pile too soon",
    "Keep a pile move until the empty side helps you more than the others.",
)
CHOOSE_CARD = Habit(
    "Choose your card with care",
    "played the wrong card, or in the wrong place",
    "Prefer a play that makes a place for your own cards and none for the others.",
)
USE_CENTRE = Habit(
    "Use the centre for cards that will stay",
    "used a face card's slot while the centre had room",
    "Jacks, queens and kings need their own slots, and never need the centre.",
)
CHOOSE_SLOT = Habit(
    "Keep a slot for each face card",
    "used a slot that was better kept free",
    "Leave a slot for the face cards that are most likely to come, and put there only cards "
    "that you can remove soon.",
)
CHOOSE_REMOVAL = Habit(
    "Free the slots that face cards need",
    "made the wrong choice when removing",
    "When you have a choice, remove the cards that sit where a jack, queen or king must go.",
)


def habit_for(view: View[Any], made: Move, best: Move) -> Habit:
    """The habit that would have led to the best move in place of the one that was made."""
    if isinstance(best, SolitaireMove):
        if best.is_end or best.is_removal:
            return CHOOSE_REMOVAL
        return USE_CENTRE if ZONE_OF[SLOT_NAMES.index(best.slots[0])] == CENTRE else CHOOSE_SLOT
    assert isinstance(view, CrossView) and isinstance(made, CrossMove)
    assert isinstance(best, CrossMove)
    if not best.is_end and cross.wins_in(view, best):
        return GO_OUT
    if best.source:
        return MOVE_PILES
    if made.source:
        return LEAVE_PILES
    return HOLD_BACK if best.is_end else PLAY_ON if made.is_end else CHOOSE_CARD
