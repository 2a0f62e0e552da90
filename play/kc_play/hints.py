"""A hint, as data and in the words that every front end shows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from kc_env import BatchAgent, CrossView
from kc_env.core.position import View
from kc_play.events import fits_status_line
from kc_play.levels import LEVELS
from kc_play.positions import Play, play_of

EXPERT = LEVELS["expert"].agent
_SURE = "Chance to win: 100% if you follow every hint, as this deal was picked for that."
_ASTRAY = "You have left the hints' way, so a win is no longer sure. Undo leads back to it."


@dataclass(frozen=True)
class Hint:
    revision: int
    """The revision of the game that it was asked at."""
    play: Play
    reason: str
    chance: float | None
    then: tuple[str, ...]
    """The rest of the turn."""
    giver: str
    is_expert: bool
    for_match: bool
    """Whether it plays for the match, and its chance is that of winning the match."""
    brief: str
    """The move, its reason and its chance, in sentences."""
    text: str
    """The same, with as much of the rest of the turn as fits a status line."""


def hint(
    giver: BatchAgent,
    view: View[Any],
    estimate: bool = False,
    revision: int = 0,
    *,
    opponents: Sequence[BatchAgent | None] | None = None,
    winnable: bool = False,
    winning: Sequence[str] | None = None,
) -> Hint:
    """The giver's move, with its reason and what follows it.

    With `estimate`, it has a chance to win even if the giver has no opinion of that. `winning` are
    the moves that keep to a known win. Without any, no chance is given: the usual one is for deals
    that are harder on average, and the true one would tell of the cards to come.
    """
    import kc_agents
    from kc_play import reports

    advice = kc_agents.advise(
        giver, view, estimate=estimate, opponents=opponents, winnable=winnable
    )
    best, rest = advice.moves[0], tuple(map(str, advice.turn[1:]))
    if winning:
        best, rest = replace(next(m for m in advice.moves if str(m.move) in winning), chance=1), ()
    elif winning is not None:
        best, rest = replace(best, chance=None), ()
    is_expert = giver.name.partition(":")[0] == EXPERT
    is_second_opinion = is_expert and isinstance(view, CrossView)
    heading = "Expert's hint" if is_second_opinion else "Hint"
    said = [f"{heading}: {reports.recommendation(best.move, view, best.reason)}"]
    if winning is not None:
        said.append(_SURE if winning else _ASTRAY)
    elif best.chance is not None:
        goal, basis = reports.goal(advice.for_match), reports.basis(advice.basis, advice.for_match)
        said.append(f"Chance to {goal}: {reports.percent(best.chance)} {basis}.")
    texts = (" ".join([*said, _sequel(rest, shown)]) for shown in range(len(rest), 0, -1))
    return Hint(
        revision=revision,
        play=play_of(best.move, view),
        reason=best.reason,
        chance=best.chance,
        then=rest,
        giver=reports.title(giver.name),
        is_expert=is_expert,
        for_match=advice.for_match,
        brief=" ".join(said),
        text=next(filter(fits_status_line, texts), " ".join(said)),
    )


def _sequel(moves: Sequence[str], shown: int) -> str:
    if list(moves) == ["end"]:
        return "Then end your turn."
    more = f" and {len(moves) - shown} more" if shown < len(moves) else ""
    return f"Then {', '.join(moves[:shown])}{more}."
