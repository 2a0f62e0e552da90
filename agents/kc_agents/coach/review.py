"""The review of a game: one seat's chance to win as it went, and the moves that cost the most."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from kc_agents.coach.reasons import COACHES, as_agent_sees, reasons, require_full_size
from kc_agents.coach.symmetry import as_choices, distinct_moves, representatives
from kc_agents.loading.names import AgentLike, Expert
from kc_agents.search.appraisal import Appraisal
from kc_env.core.errors import OptionError, brief
from kc_env.core.options import whole_number
from kc_env.core.position import Move, Outcome, View
from kc_env.core.record import Record

STANDARD_ERRORS = 2
"""A move is flagged once its loss is this many times the noise."""
_EFFORT = 4  # times the count that the expert plays with


@dataclass(frozen=True, kw_only=True)
class ReviewedMove:
    """One of the seat's moves, judged from what the seat could see before it."""

    number: int
    """Its place in the record, from 1."""
    view: View[Any]
    move: Move
    chance: float
    best: Move
    best_chance: float
    reason: str
    """The reason for the best move."""
    noise: float
    """The standard error of the loss."""

    @property
    def loss(self) -> float:
        return max(0.0, self.best_chance - self.chance)

    @property
    def is_mistake(self) -> bool:
        return self.loss > STANDARD_ERRORS * self.noise + 1e-9


@dataclass(frozen=True, kw_only=True)
class Review:
    record: Record
    seat: int
    outcome: Outcome | None
    """None if the game was left unfinished."""
    moves: tuple[ReviewedMove, ...]
    """Every move that the seat made, in order."""
    for_match: bool = False
    """Whether the scores of a match were weighed, so that each chance is to win the match."""

    def own_number(self, move: ReviewedMove) -> int:
        """A move's place among the seat's own, from 1, which is how a player counts."""
        return [each.number for each in self.moves].index(move.number) + 1

    @property
    def mistakes(self) -> tuple[ReviewedMove, ...]:
        """The moves whose loss is clearly larger than the noise, costliest first."""
        return tuple(sorted((m for m in self.moves if m.is_mistake), key=lambda m: -m.loss))


class _Made(NamedTuple):
    number: int
    view: View[Any]
    move: Move


def review(
    record: Record, seat: int | None = None, *, count: int | None = None, policy: AgentLike = "ppo"
) -> Review:
    """Have the expert judge a seat's moves: by default, the record's own seat, or else seat 0.

    `count` is the expert's budget for each move, and `policy` the trained agent that guides it.
    """
    if not isinstance(record, Record):
        raise OptionError(f"a review needs a record, such as game.record(), not {brief(record)}")
    require_full_size(record.rules)
    seat = (record.seat or 0) if seat is None else seat
    seat = whole_number("seat", seat, 0, record.rules.seats - 1)
    expert = Expert(record.game, count=count, policy=policy)
    if count is None:
        expert.count *= _EFFORT
    game, made = record.replay(0), []
    for number, move in enumerate(record.replay().moves, start=1):
        if game.seat == seat:
            made.append(_Made(number, game.view(), move))
        game.play(move)
    for_match = record.target is not None and expert.plays_for_match
    moves = _judge_all(expert, made, for_match) if made else ()
    return Review(record=record, seat=seat, outcome=game.outcome, moves=moves, for_match=for_match)


def _judge_all(expert: Expert, made: list[_Made], for_match: bool) -> tuple[ReviewedMove, ...]:
    """Search all the positions as one batch."""
    choices = as_choices([distinct_moves(each.view) for each in made])
    views = np.concatenate([each.view.array for each in made])
    found = expert.appraise(views, choices, [each.view._moves for each in made])
    by_view = np.split(np.stack(found), choices.starts[1:-1], axis=1)
    return tuple(
        _judge(each, Appraisal(*own), for_match) for each, own in zip(made, by_view, strict=True)
    )


def _judge(made: _Made, found: Appraisal, for_match: bool) -> ReviewedMove:
    view = as_agent_sees(made.view, for_match)
    like, moves = representatives(view), distinct_moves(view)
    own, best = moves.index(like[made.move]), int(found.scores.argmax())
    wins = {move: count for move in moves if (count := COACHES[view.game].wins_in(view, move))}
    if for_match and moves[best] not in wins:  # they win the game, and lose the match
        wins = {}
    better = min(wins, key=wins.__getitem__) if wins else moves[best]  # the quickest of the wins
    proved = {better: float(found.chances[best])} if found.noise[best] == 0 else {}
    if better == like[made.move]:
        better = made.move
    return ReviewedMove(
        number=made.number,
        view=made.view,
        move=made.move,
        chance=float(found.chances[own]),
        best=better,
        best_chance=float(found.chances[best]),
        reason=reasons(view, [better], proved)[better],
        noise=float(found.noise[own]),
    )
