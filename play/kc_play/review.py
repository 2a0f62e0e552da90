"""A finished game's review, as steps to go through on the table and to play on from."""

from dataclasses import dataclass, replace
from typing import Any

import kc_agents
from kc_agents import Review
from kc_env import Record
from kc_env.core.options import whole_number
from kc_play import reports, words
from kc_play.positions import Play, Position, play_of, position_of


@dataclass(frozen=True)
class Step:
    """One of the player's moves, judged from what they could see before it."""

    number: int
    """Its place among the player's own moves, from 1."""
    position: Position
    """Before the move."""
    play: Play
    chance: float
    better: Play | None
    """The expert's move, if it is clearly better."""
    better_chance: float
    reason: str
    """The reason for the expert's move."""
    is_mistake: bool
    text: str


@dataclass(frozen=True)
class Lesson:
    """A habit that would gain the player much, and the step at which to try it."""

    name: str
    advice: str
    step: int
    times: int
    """How many of the game's mistakes it would have avoided."""


@dataclass(frozen=True)
class GameReview:
    game: int
    """Its number at the table, from 1."""
    seat: int
    summary: str
    for_match: bool
    """Whether the chances are of winning the match."""
    steps: tuple[Step, ...]
    text: str
    """The whole review in sentences."""
    lessons: tuple[Lesson, ...]


def record_before(record: Record, step: int) -> Record:
    """A game up to one of its own seat's moves, which are numbered as a review's steps are."""
    game, places = record.replay(0), []
    for place, move in enumerate(record.moves):
        if game.seat == record.seat:
            places.append(place)
        game.play(move)
    place = places[whole_number("the step", step, 1, len(places)) - 1]
    return replace(record, moves=record.moves[:place])


def review(
    record: Record, game: int, seat: int, note: str = "", **circumstances: Any
) -> GameReview:
    """The expert's judgement of the record's own seat, which is `seat` at the table.

    `note` says more about its chances. `circumstances` are keywords of `kc_agents.review`.
    """
    found = kc_agents.review(record, **circumstances)
    for_match = found.for_match
    steps, counter = [], 0
    for number, judged in enumerate(found.moves, start=1):
        view, has_better = judged.view, judged.is_mistake
        steps.append(
            Step(
                number=number,
                position=position_of(view, counter),
                play=play_of(judged.move, view),
                chance=judged.chance,
                better=play_of(judged.best, view) if has_better else None,
                better_chance=judged.best_chance,
                reason=judged.reason,
                is_mistake=judged.is_mistake,
                text=reports.verdict(judged, for_match),
            )
        )
        counter += str(judged.move) != "end"
    text = reports.review_as_text(found, plain=True, note=note)
    lessons = tuple(
        Lesson(g.habit.name, g.habit.advice, found.own_number(g.moves[0]), len(g.moves))
        for g in found.habits
    )
    return GameReview(game, seat, _summary(found, note), for_match, tuple(steps), text, lessons)


def _summary(found: Review, note: str) -> str:
    if not found.moves:
        return "The game ended before your first move, so there is nothing to review."
    own = sum(len(group.moves) for group in found.groups)
    mistakes = words.counted(own, "clear mistake") if own else "no clear mistake"
    said = f"You made {words.counted(len(found.moves), 'move')}, with {mistakes}"
    if hinted := len(found.mistakes) - own:
        said += f" of your own and {hinted} from {'hints' if hinted > 1 else 'a hint'}"
    return f"{said}. {reports.chances_note(found, note)}"
