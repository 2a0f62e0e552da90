"""The guided deal: a fixed deck, and a lesson for each of the learner's moves."""

from dataclasses import dataclass
from typing import Any

from kc_env import CrossGame, CrossMove, IllegalMoveError, Record
from kc_env.core.cards import CARD_NAMES
from kc_env.core.game import Game
from kc_env.core.position import Move
from kc_play import words

OPPONENT = "heuristic"
FAREWELL = "Now you know every kind of move, and are ready for a real game."

_HANDS = ("8H KS QH JD 9D 8S 5S", "10C 6H 4H 4S 7D AD QC")
_SIDES, _DRAWS = "9S 3H AC 7C", "4D 3S KD"
_STEPS = (
    (
        "8H",
        "A card on a pile",
        "Play all your cards to win. A card goes on the next higher card of the other colour: "
        "pick your red 8H, and then the black 9S.",
    ),
    ("KS", "A king", "Only a king can start a corner. Move your KS to an empty corner."),
    ("QH", "Go on", "You may make many moves in one turn. Your red QH now fits on the black KS."),
    (
        "W",
        "A pile move",
        "A whole side pile can move too, if its first card fits. Move the 7C pile onto 8H.",
    ),
    ("JD", "An empty side", "That left an empty side, which takes any card. Put your JD there."),
    ("end", "End your turn", "None of your cards has a place now, so end your turn."),
    (
        None,
        "Going out",
        "Each turn you draw a card. Whoever plays their last card wins, and all of yours can go. "
        "Find their places!",
    ),
)
"""What is to move, a title and the words. The last step leaves the choice to the learner."""


@dataclass(frozen=True)
class GuideStep:
    label: str
    """How far the learner has come."""
    text: str
    moves: tuple[str, ...]
    """The legal moves that the step allows."""
    is_shown: bool
    """Whether the first of those is pointed out."""


def guided_deal() -> Record:
    dealt = [card for pair in zip(*map(str.split, _HANDS), strict=True) for card in pair]
    deck = [*dealt, *_SIDES.split(), *_DRAWS.split()]
    return CrossGame(deck=deck + [card for card in CARD_NAMES if card not in deck]).record()


def step_in(game: CrossGame) -> GuideStep | None:
    """What the learner is to do now, if it is their move."""
    if game.outcome or game.seat:
        return None
    number = min(len(game.moves), len(_STEPS) - 1)
    mover, title, text = _STEPS[number]

    def is_wanted(move: CrossMove) -> bool:
        return (move.card or move.source or "end") == mover if mover else not move.is_end

    moves = tuple(str(move) for move in game.legal_moves() if is_wanted(move))
    label = f"{number + 1} of {len(_STEPS)}: {title}"
    return GuideStep(label, text, moves, bool(mover)) if moves else None


def check(step: GuideStep, game: Game[Any, Any], move: Move | str) -> None:
    """Refuse any move but the step's, and say again what that is."""
    try:
        checked = game.view().check(move)
    except IllegalMoveError as error:
        raise IllegalMoveError(f"{words.sentence(str(error))} {step.text}") from None
    if str(checked) not in step.moves:
        raise IllegalMoveError(not_yet(step))


def not_yet(step: GuideStep) -> str:
    return f"Not yet. {step.text}"
