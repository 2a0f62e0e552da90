"""What `kc hint` and `kc review` print, as text and as JSON."""

import io
import sys
import textwrap
from collections.abc import Sequence
from dataclasses import asdict
from operator import attrgetter
from typing import Any

from kc_agents import Advice, Basis, MistakeGroup, Review, ReviewedMove
from kc_agents.search.appraisal import MIN_CHANCE
from kc_env import Record
from kc_env.core.errors import printable
from kc_env.core.position import Move, View
from kc_env.cross.view import CrossView
from kc_env.parsing.phrases import in_words
from kc_play.levels import LEVELS
from kc_play.positions import play_of
from kc_play.words import YOU, counted, deed, listed, pile_name, suggestion

VERSION = 1

_WIDTH = 70  # as much as a page of the full-screen game holds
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


def title(agent: str) -> str:
    """An agent's name as a player knows it, which is its level's if it has one."""
    levels = (name.title() for name, level in LEVELS.items() if level.agent == agent)
    return next(levels, printable(agent))


def basis(found: Basis, for_match: bool = False) -> str:
    """Whose play a chance holds for and against whom, to follow the figure."""
    said = f"with {title(found.player)}'s hints"
    if not found.opponents:
        return f"{said}, in {'a deal that can be won' if found.winnable else 'a random deal'}"
    if known := [title(name) for name in dict.fromkeys(found.opponents) if name]:
        said += f" against {listed(known)}"
    if None in found.opponents:
        said += f", if the others play like {title(found.assumed)}"
    if for_match and {name or found.assumed for name in found.opponents} != {found.player}:
        said += ", counting later games as even"
    return said


def recommendation(move: Move, view: View[Any], reason: str) -> str:
    """A move and why it is good, to follow a colon."""
    if str(move) != "end":  # the reason's first clause only says again what the move is
        play, what = play_of(move, view), suggestion(move, view)
        if play.source:
            what = (
                f"move the pile that starts with {play.cards[0]} to {pile_name(str(play.target))}"
            )
        return f"{what}, {reason.partition(', ')[2]}."
    if len(view.legal_moves()) == 1 and not reason.startswith("ends the game"):
        return f"{suggestion(move, view)}."
    return f"{'end your turn' if view.game == 'cross' else 'stop removing'}. That {reason}."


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
    if has_chances:
        lines.append(f"Each chance holds {basis(advice.basis, advice.for_match)}.")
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
        "basis": asdict(advice.basis),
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
        "basis": asdict(review.basis),
        "habits": [
            asdict(group.habit) | {"moves": [judged.number for judged in group.moves]}
            for group in review.habits
        ],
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
        "hinted_by": judged.hinted_by,
    }


def review_as_text(review: Review, plain: bool = False, note: str = "") -> str:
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
    lines += wrapped(chances_note(review, note))
    if not review.groups:
        lines += wrapped("No move of your own was clearly a mistake.")
    for group in review.groups:
        worst = group.moves[0]
        lines += wrapped(_repeats(review, group))
        lines += wrapped(
            f"Move {review.own_number(worst)}: {verdict(worst, review.for_match)}", "  "
        )
    if confession := hinted_mistakes(review):
        lines += wrapped(confession)
    for group in review.habits:
        habit, worst = group.habit, group.moves[0]
        lines += ["", *wrapped(f"A habit to work on: {habit.name.lower()}. {habit.advice}")]
        lines += wrapped(f"Try move {review.own_number(worst)} again, from this position:")
        lines += [f"  {line}" for line in str(worst.view).splitlines()]
    return "\n".join(lines)


def verdict(judged: ReviewedMove, for_match: bool) -> str:
    """A move, its chance, and how it compares with the best one."""
    made = deed(YOU, play_of(judged.move, judged.view)).removesuffix(".")
    said = f"{made}: {percent(judged.chance)} to {goal(for_match)}."
    if judged.best == judged.move or not judged.loss:
        return f"{said} No move was better."
    if not judged.is_mistake:
        return f"{said} No move was clearly better."
    if judged.hinted_by:
        said += f" That was {judged.hinted_by}'s hint, so it is not your mistake."
    better = recommendation(judged.best, judged.view, judged.reason)
    return f"{said} Better, for {percent(judged.best_chance)}: {better}"


def chances_note(review: Review, note: str = "") -> str:
    """What a review's chances hold for, and why they are not the ones that its hints showed."""
    said = f"These chances hold {basis(review.basis, review.for_match)}"
    if note:
        return f"{said}. {note}"
    givers = {judged.hinted_by for judged in review.moves} - {None}
    if givers - {title(review.basis.player)}:
        return f"{said}, so they differ from those of other hints."
    return f"{said}." + " A hint looks less far ahead, so its figure can differ." * bool(givers)


def hinted_mistakes(review: Review) -> str:
    """A sentence that owns up to the mistakes which came from hints, if there are any."""
    hinted = [judged for judged in review.moves if judged.hinted_by and judged.is_mistake]
    if not hinted:
        return ""
    return f"At {_numbers(review, hinted)} you followed a hint, and the hint was not the best move."


def _numbers(review: Review, moves: Sequence[ReviewedMove]) -> str:
    numbers = sorted(map(review.own_number, moves))
    return f"move{'s' * (len(numbers) > 1)} {listed(list(map(str, numbers)))}"


def _result(review: Review) -> str:
    if review.outcome is None:
        return "has not finished"
    winners = review.outcome.winners
    result = "lost" if review.seat not in winners else "won" if len(winners) == 1 else "drew"
    return f"{result} this game" if review.record.target else result


def _repeats(review: Review, group: MistakeGroup) -> str:
    said = f"At {_numbers(review, group.moves)} you {group.habit.mistake}."
    return said + " This one cost the most:" * (len(group.moves) > 1)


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
