"""What a reader can do besides moving cards, and the help for the keys, for both front ends."""

from collections.abc import Sequence
from dataclasses import dataclass

from kc_play import coach
from kc_play.settings import AUTO_END_PAUSES
from kc_play.table import Table

_KEYS = {
    "cross": (
        ("Arrows", "move along your hand"),
        ("Enter, Space", "pick a card or a side pile, then play it"),
        ("Tab, Shift+Tab", "move over the piles"),
        ("Esc", "put back what you picked"),
        ("E", "end your turn"),
        ("U", "take back a move of this turn"),
        ("H", "hint; press it again for the expert's"),
    ),
    "solitaire": (
        ("Arrows", "move over the board"),
        ("Enter, Space", "place the card, remove a ten, or pick one of a pair"),
        ("Tab, Shift+Tab", "move over the lit slots"),
        ("Esc", "put back what you picked"),
        ("U", "undo"),
        ("H", "hint"),
        ("E", "end removing, where the house rule allows it"),
    ),
}
_COMMON_KEYS = (("N", "new game, or a match's next game"), ("V", "review a finished game"))


@dataclass(frozen=True)
class Action:
    name: str
    label: str
    key: str


def actions_for(
    table: Table, awaits: str | None, seats: Sequence[int], is_host: bool
) -> tuple[Action, ...]:
    """What can be done now by a reader who has these seats, and whom the table `awaits` thus."""
    save, is_cross, is_own_turn = table.save, table.game.name == "cross", awaits == "you"
    is_finished, goes_on = save.winners is not None, table.match_goes_on
    may_end = is_own_turn and (is_cross or save.settings.removal == "optional")
    may_undo = not save.is_watched and bool(table.game.moves)
    if is_cross:
        may_undo = is_own_turn and bool(save.open_moves)
    has_moved = len(save.games) > 1 or any(map(table.has_moved, seats))
    may_review = bool(seats) and has_moved and bool(coach.finished_games(table))
    may_review &= save.source != "guide"  # whose moves were not the learner's choice
    may_start = is_host or (bool(seats) and is_finished)
    again = "Rematch" if save.is_shared and is_finished else "New game"
    if save.source == "guide":
        again = "Play a real game" if is_finished else "Skip"
    offers = (
        (awaits == "handover", Action("uncover", "Show my hand", "Enter")),
        (may_end, Action("end", "End turn" if is_cross else "End removing", "e")),
        (is_own_turn and coach.allows_hints(table), Action("hint", "Hint", "h")),
        (may_undo, Action("undo", "Undo", "u")),
        (may_review, Action("review", "Review", "v")),
        (goes_on and (is_host or bool(seats)), Action("next", "Next game", "n")),
        (may_start, Action("new", again, "" if goes_on else "n")),
    )
    return tuple(action for is_offered, action in offers if is_offered)


def keys_for(table: Table) -> tuple[tuple[str, str], ...]:
    own = () if table.save.is_watched else _KEYS[table.game.name]
    may_undo = table.game.name != "cross" or table.settings.take_back
    is_on = {"H": coach.allows_hints(table), "U": may_undo}
    return (*(row for row in own if is_on.get(row[0], True)), *_COMMON_KEYS)


def auto_end_pause(table: Table) -> float | None:
    """The seconds after which a front end ends the turn of the person to move, if it is to.

    It never does while a move can be taken back. Nor among people who may hold cards back, where
    the others would learn from its pace that this player has no move.
    """
    save, settings = table.save, table.settings
    if not settings.auto_end or settings.game != "cross" or save.source == "guide":
        return None
    if save.open_moves or (save.is_shared and settings.plays != "forced"):
        return None
    has_move = any(not move.is_end for move in table.game.legal_moves())
    return None if has_move else AUTO_END_PAUSES[settings.speed]
