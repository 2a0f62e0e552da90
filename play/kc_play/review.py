"""A finished game's review, as steps to go through on the table and to play on from."""

from dataclasses import dataclass, replace

import kc_agents
from kc_agents import Review, ReviewedMove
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
    """The expert's move, if it is another."""
    better_chance: float
    reason: str
    """The reason for the expert's move."""
    is_mistake: bool
    text: str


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


def record_before(record: Record, step: int) -> Record:
    """A game up to one of its own seat's moves, which are numbered as a review's steps are."""
    game, places = record.replay(0), []
    for place, move in enumerate(record.moves):
        if game.seat == record.seat:
            places.append(place)
        game.play(move)
    place = places[whole_number("the step", step, 1, len(places)) - 1]
    return replace(record, moves=record.moves[:place])


def review(record: Record, game: int, seat: int) -> GameReview:
    """The expert's judgement of the record's own seat, which is `seat` at the table."""
    found = kc_agents.review(record)
    for_match = found.for_match
    steps, counter = [], 0
    for number, judged in enumerate(found.moves, start=1):
        view, has_better = judged.view, judged.best != judged.move and judged.loss > 0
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
                text=_verdict(judged, has_better, for_match),
            )
        )
        counter += str(judged.move) != "end"
    text = reports.review_as_text(found, plain=True)
    return GameReview(game, seat, _summary(found, steps), for_match, tuple(steps), text)


def _verdict(judged: ReviewedMove, has_better: bool, for_match: bool) -> str:
    deed = words.deed(words.YOU, play_of(judged.move, judged.view)).removesuffix(".")
    said = f"{deed}: {reports.percent(judged.chance)} to {reports.goal(for_match)}."
    if not has_better:
        return f"{said} No move was better."
    best = f"{words.suggestion(judged.best, judged.view)} ({reports.percent(judged.best_chance)})"
    if judged.is_mistake:
        return f"{said} Better: {best}. It {judged.reason}."
    return f"{said} The expert prefers {best}, but the gap may be noise."


def _summary(found: Review, steps: list[Step]) -> str:
    if not steps:
        return "The game ended before your first move, so there is nothing to review."
    made = f"You made {words.counted(len(steps), 'move')}"
    if not found.mistakes:
        return f"{made}, and none was clearly a mistake."
    worst = found.mistakes[0]
    return (
        f"{made}, with {words.counted(len(found.mistakes), 'clear mistake')}. "
        f"The costliest was move {found.own_number(worst)}, from "
        f"{reports.percent(worst.best_chance)} to {reports.percent(worst.chance)}."
    )
