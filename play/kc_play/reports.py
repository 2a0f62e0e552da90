"""What `kc hint` and `kc review` print, as text and as JSON."""

import io
import sys
import textwrap
from collections.abc import Sequence
from dataclasses import asdict
from operator import attrgetter
from typing import Any

from kc_agents import Advice, Review, ReviewedMove
from kc_agents.coach.review import STANDARD_ERRORS
from kc_agents.search.appraisal import MIN_CHANCE
from kc_env import Record
from kc_env.core.errors import printable
from kc_env.core.position import View
from kc_env.cross.view import CrossView
from kc_env.parsing.phrases import in_words
from kc_play.words import counted, listed

VERSION = 1

_WIDTH = 70  # as much as a page of the full-screen game holds
_MISTAKES_SHOWN = 5
_ROWS = 8
_EIGHTHS = " ▁▂▃▄▅▆▇█"
_AXIS = {_ROWS - 1: "{top:4.0%} ┤", 0: "  0% ┤"}
_MARGIN = len(_AXIS[0])


def say(text: str) -> None:
    """Print text, with the graph in ASCII if the terminal's encoding has no blocks."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        try:
            _EIGHTHS.encode(sys.stdout.encoding)
        except UnicodeEncodeError:
            text = text.translate(str.maketrans(f"{_EIGHTHS}┤│", " ...::###+|"))
        sys.stdout.reconfigure(errors="replace")
    print(text)


def percent(chance: float) -> str:
    """A chance, which is 0% or 100% only if it is that exactly."""
    if chance in (0, 1):
        return f"{chance:.0%}"
    return f"{min(max(chance, MIN_CHANCE), 1 - MIN_CHANCE):.1%}"


def goal(for_match: bool) -> str:
    """What a chance is of, to follow "the chance to"."""
    return "win the match" if for_match else "win"


def advice_as_text(advice: Advice, view: View[Any], agent: str) -> str:
    width = max(len(str(ranked.move)) for ranked in advice.moves)
    has_chances = any(ranked.chance is not None for ranked in advice.moves)
    lines = [f"{printable(agent)} suggests: {', '.join(map(str, advice.turn))}"]
    lines.append(in_words(view.rules))
    if isinstance(view, CrossView) and view.scores:
        own, *others = map(str, view.scores[view.seat :] + view.scores[: view.seat])
        lines.append(f"In this match to {view.target} you have {own}, against {listed(others)}.")
        aim = "for the match" if advice.for_match else "for this game alone"
        lines.append(f"It plays {aim}" + ", and each chance is to win that" * has_chances + ".")
    lines.append("")
    for ranked in advice.moves:
        chance = "" if ranked.chance is None else percent(ranked.chance)
        lines.append(f"  {ranked.move!s:{width}}  {chance:>{5 * has_chances}}  {ranked.reason}")
    return "\n".join(lines)


def advice_as_dict(advice: Advice, view: View[Any], agent: str) -> dict[str, Any]:
    return {
        "format": "kings-corner-hint",
        "version": VERSION,
        "game": view.game,
        "rules": view.rules.to_dict(),
        **(_match_as_dict(view, advice.for_match) if isinstance(view, CrossView) else {}),
        "agent": agent,
        "turn": list(map(str, advice.turn)),
        "moves": [
            {"move": str(ranked.move), "chance": ranked.chance, "reason": ranked.reason}
            for ranked in advice.moves
        ],
    }


def review_as_dict(review: Review) -> dict[str, Any]:
    return {
        "format": "kings-corner-review",
        "version": VERSION,
        "game": review.record.game,
        "rules": review.record.rules.to_dict(),
        **_match_as_dict(review.record, review.for_match),
        "seat": review.seat,
        "outcome": review.outcome and asdict(review.outcome),
        "moves": [_move_as_dict(review, judged) for judged in review.moves],
        "mistakes": [_move_as_dict(review, judged) for judged in review.mistakes],
    }


def _match_as_dict(game: CrossView | Record, for_match: bool) -> dict[str, Any]:
    """The keys that only a game of a match has."""
    if game.scores is None:
        return {}
    return {"scores": list(game.scores), "target": game.target, "for_match": for_match}


def _move_as_dict(review: Review, judged: ReviewedMove) -> dict[str, Any]:
    return {
        "number": judged.number,
        "own_number": review.own_number(judged),
        "move": str(judged.move),
        "chance": judged.chance,
        "best": str(judged.best),
        "best_chance": judged.best_chance,
        "loss": judged.loss,
        "noise": judged.noise,
        "reason": judged.reason,
    }


def review_as_text(review: Review, plain: bool = False) -> str:
    """A review with its graph or, if `plain`, in whole sentences and nothing else."""

    def wrapped(text: str, indent: str = "") -> list[str]:
        if plain:
            return [text]
        return textwrap.wrap(text, _WIDTH, initial_indent=indent, subsequent_indent=indent)

    who = f"Seat {review.seat}" if review.record.rules.seats > 1 else "The player"
    if review.outcome and review.record.names[review.seat :][:1] == ("you",):  # from kc play
        who = "You"
    lines = wrapped(f"{who} {_result(review)}, and made {counted(len(review.moves), 'move')}.")
    if (record := review.record).scores:
        scores = listed(list(map(str, record.scores)))
        lines += wrapped(f"The game began at {scores} by seat, in a match to {record.target}.")
    if not review.moves:
        return "\n".join(lines)
    if plain:
        lines.append(_course(review))
    else:
        lines.append(
            f"The chance to {goal(review.for_match)} after each, on what could be seen then:"
        )
        lines += ["", *_graph(review.moves, _WIDTH - _MARGIN), ""]
    if not review.mistakes:
        lines += wrapped("No move lost more than the estimate's own noise.")
    for judged in review.mistakes[:_MISTAKES_SHOWN]:
        lines += wrapped(_mistake(review, judged))
        lines += wrapped(f"Better was {judged.best}: it {judged.reason}.", "  ")
    if (more := len(review.mistakes) - _MISTAKES_SHOWN) > 0:
        lines += wrapped(f"And {counted(more, 'smaller mistake')}; kc review --json lists all.")
    return "\n".join(lines)


def _result(review: Review) -> str:
    if review.outcome is None:
        return "has not finished"
    winners = review.outcome.winners
    result = "lost" if review.seat not in winners else "won" if len(winners) == 1 else "drew"
    return f"{result} this game" if review.record.target else result


def _mistake(review: Review, judged: ReviewedMove) -> str:
    unit = "percentage points" if review.record.target else "points"  # a match has its own points
    doubt = f" (give or take {100 * STANDARD_ERRORS * judged.noise:.1f})" if judged.noise else ""
    return (
        f"Move {review.own_number(judged)}: {judged.move} cost {100 * judged.loss:.1f} {unit}"
        f"{doubt}, from {percent(judged.best_chance)} to {percent(judged.chance)}."
    )


def _course(review: Review) -> str:
    """The graph in words: its ends, its peak and its trough."""
    moves, by_chance = review.moves, attrgetter("chance")
    told = {moves[0], max(moves, key=by_chance), min(moves, key=by_chance), moves[-1]}
    points = [f"{percent(m.chance)} after move {review.own_number(m)}" for m in moves if m in told]
    chance = f"the chance to {goal(review.for_match)}"
    return f"On what could be seen then, {chance} was {listed(points)}."


def _graph(moves: Sequence[ReviewedMove], room: int) -> list[str]:
    """Bars from left to right, with a mark under the mistakes and the moves' numbers below."""
    columns = len(moves) * min(2, room // len(moves)) or room
    starts = [column * len(moves) // columns for column in range(columns + 1)]
    spans = [moves[starts[i] : max(starts[i + 1], starts[i] + 1)] for i in range(columns)]
    # The solitaire's chances are mostly small, so its scale shrinks to fit them.
    highest = max(judged.chance for judged in moves)
    top = next(top for top in (0.1, 0.25, 1.0) if highest <= top)
    heights = [round(8 * _ROWS * span[-1].chance / top) for span in spans]
    lines = [
        _AXIS.get(row, "     │").format(top=top)
        + "".join(_EIGHTHS[min(max(height - 8 * row, 0), 8)] for height in heights)
        for row in reversed(range(_ROWS))
    ]
    marks = "".join(" ^"[any(judged.is_mistake for judged in span)] for span in spans)
    numbers = "".join(f"{start + 1:<8}" for start in starts[: max(1, columns - 3) : 8])
    lines += [" " * _MARGIN + marks] * ("^" in marks) + [f"{'move':{_MARGIN}}{numbers}"]
    return [line.rstrip() for line in lines]
