"""A finished game's review, made by the expert and put into words."""

import kc_agents
from kc_agents import Review, ReviewedMove
from kc_env import Record
from kc_play import advising, words
from kc_play.steps import GameReview, Step
from kc_play.tables import play_of, table_of


def review(record: Record, revision: int = 0) -> GameReview:
    """The expert's judgement of the record's own seat."""
    found = kc_agents.review(record)
    for_match = found.for_match
    steps, counter = [], 0
    for number, judged in enumerate(found.moves, start=1):
        view, has_better = judged.view, judged.best != judged.move and judged.loss > 0
        steps.append(
            Step(
                number=number,
                table=table_of(view, counter),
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
    text = advising.review_as_text(found, plain=True)
    return GameReview(revision, _summary(found, steps), for_match, tuple(steps), text)


def _verdict(judged: ReviewedMove, has_better: bool, for_match: bool) -> str:
    deed = words.deed(words.YOU, judged.move, judged.view).removesuffix(".")
    said = f"{deed}: {advising.percent(judged.chance)} to {advising.goal(for_match)}."
    if not has_better:
        return f"{said} No move was better."
    best = f"{words.suggestion(judged.best, judged.view)} ({advising.percent(judged.best_chance)})"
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
        f"{advising.percent(worst.best_chance)} to {advising.percent(worst.chance)}."
    )
