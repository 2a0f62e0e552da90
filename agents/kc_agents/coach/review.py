"""The review of a game: one seat's chance to win as it went, and the moves that cost the most."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from kc_agents.coach.habits import Habit, habit_for
from kc_agents.coach.opponents import Basis, Seated, TableExpert, imagined, known_opponents
from kc_agents.coach.reasons import COACHES, as_agent_sees, reason, require_full_size
from kc_agents.coach.symmetry import as_choices, distinct_moves, representatives
from kc_agents.loading.names import AgentLike, Expert, built_in_names
from kc_agents.search.appraisal import Appraisal
from kc_agents.search.cross.proofs import DEEP_NODES
from kc_agents.search.solitaire.winnable import given_winnable
from kc_env.core.errors import OptionError, brief
from kc_env.core.options import whole_number
from kc_env.core.position import Move, Outcome, View
from kc_env.core.record import Record

STANDARD_ERRORS = 2
"""A move is flagged once its loss is this many times the noise."""
_EFFORT = 4  # times the count that the expert plays with
_SPARE_NODES = 3 * DEEP_NODES  # for all the endings of a game
_PLAYOUTS = 128  # half of a hint's, since a review has dozens of positions
_HABITS = 2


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
    hinted_by: str | None = None
    """Whose hint the player followed with this move, if any."""

    @property
    def loss(self) -> float:
        return max(0.0, self.best_chance - self.chance)

    @property
    def is_mistake(self) -> bool:
        return self.loss > STANDARD_ERRORS * self.noise + 1e-9


@dataclass(frozen=True)
class MistakeGroup:
    """The player's mistakes that one habit would have avoided."""

    habit: Habit
    moves: tuple[ReviewedMove, ...]
    """Costliest first. The first is the position to try again."""

    @property
    def loss(self) -> float:
        return sum(move.loss for move in self.moves)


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
    basis: Basis = field(default_factory=Basis)
    """Whose play the chances hold for, and against whom."""

    def own_number(self, move: ReviewedMove) -> int:
        """A move's place among the seat's own, from 1, which is how a player counts."""
        return [each.number for each in self.moves].index(move.number) + 1

    @property
    def mistakes(self) -> tuple[ReviewedMove, ...]:
        """The moves whose loss is clearly larger than the noise, costliest first."""
        return tuple(sorted((m for m in self.moves if m.is_mistake), key=lambda m: -m.loss))

    @property
    def groups(self) -> tuple[MistakeGroup, ...]:
        """The player's own mistakes by kind, costliest first. Those of hints are left out."""
        found: dict[Habit, list[ReviewedMove]] = {}
        for each in self.mistakes:
            if not each.hinted_by:
                found.setdefault(habit_for(each.view, each.move, each.best), []).append(each)
        groups = (MistakeGroup(habit, tuple(moves)) for habit, moves in found.items())
        return tuple(sorted(groups, key=lambda group: -group.loss))

    @property
    def habits(self) -> tuple[MistakeGroup, ...]:
        """The one or two groups whose habits would gain most."""
        return self.groups[:_HABITS]


class _Made(NamedTuple):
    number: int
    view: View[Any]
    move: Move


def review(
    record: Record,
    seat: int | None = None,
    *,
    count: int | None = None,
    policy: AgentLike = "ppo",
    opponents: Seated = None,
    winnable: bool = False,
    hinted: Mapping[int, str] | None = None,
) -> Review:
    """Have the expert judge a seat's moves: by default, the record's own seat, or else seat 0.

    `count` is the expert's budget for each move, and `policy` the trained agent that guides it.
    `opponents` are by default the built-in agents that the record names. `hinted` says whose hint
    was followed, by the move's number in the record.
    """
    if not isinstance(record, Record):
        raise OptionError(f"a review needs a record, such as game.record(), not {brief(record)}")
    require_full_size(record.rules)
    seat = (record.seat or 0) if seat is None else seat
    seat = whole_number("seat", seat, 0, record.rules.seats - 1)
    expert = Expert(record.game, count=count, policy=policy)
    if count is None:
        expert.count *= _EFFORT
    given = _named_opponents(record, seat) if opponents is None else opponents
    known = known_opponents(given, record.rules, winnable)
    others = imagined([each or expert for each in known], expert.policy, record.rules)
    names = tuple(each.name if each else None for each in known)
    game, made = record.replay(0), []
    for number, move in enumerate(record.replay().moves, start=1):
        if game.seat == seat:
            made.append(_Made(number, game.view(), move))
        game.play(move)
    for_match = record.target is not None and expert.plays_for_match
    judge = TableExpert(expert, replace(others, playouts=_PLAYOUTS), _SPARE_NODES)
    moves = _judge_all(judge, made, for_match, winnable) if made else ()
    return Review(
        record=record,
        seat=seat,
        outcome=game.outcome,
        moves=tuple(replace(move, hinted_by=(hinted or {}).get(move.number)) for move in moves),
        for_match=for_match,
        basis=Basis(opponents=names, winnable=winnable),
    )


def _named_opponents(record: Record, seat: int) -> list[str | None] | None:
    """Only built-in names count, since a record must never make us load a file or run code."""
    names = record.names[seat + 1 :] + record.names[:seat]
    return [name if name in built_in_names(record.game) else None for name in names] or None


def _judge_all(
    expert: TableExpert, made: list[_Made], for_match: bool, winnable: bool
) -> tuple[ReviewedMove, ...]:
    """Search all the positions as one batch."""
    options = [_worth_judging(each, for_match) for each in made]
    choices = as_choices(options)
    views = np.concatenate([each.view.array for each in made])
    found = expert.appraise(views, choices, [each.view._moves for each in made])
    by_view = np.split(np.stack(found), choices.starts[1:-1], axis=1)
    return tuple(
        _judge(each, moves, Appraisal(*own), for_match, winnable)
        for each, moves, own in zip(made, options, by_view, strict=True)
    )


def _worth_judging(made: _Made, for_match: bool) -> list[Move]:
    """The distinct moves, but only those that win at once if the player made one of them."""
    view, moves = as_agent_sees(made.view, for_match), distinct_moves(made.view)
    wins_in = COACHES[view.game].wins_in
    if not for_match and wins_in(view, made.move):
        return [move for move in moves if wins_in(view, move)]
    return moves


def _judge(
    made: _Made, moves: list[Move], found: Appraisal, for_match: bool, winnable: bool
) -> ReviewedMove:
    view = as_agent_sees(made.view, for_match)
    like = representatives(view)
    own, best = moves.index(like[made.move]), int(found.scores.argmax())
    wins = {move: count for move in moves if (count := COACHES[view.game].wins_in(view, move))}
    if for_match and moves[best] not in wins:  # they win the game, and lose the match
        wins = {}
    better = min(wins, key=wins.__getitem__) if wins else moves[best]  # the quickest of the wins
    proved = float(found.chances[best]) if found.noise[best] == 0 else None
    chances, noise = found.chances[[own, best]], float(found.noise[own])
    if winnable:
        before, chances = chances, given_winnable(view.array[0], chances)
        noise *= float(chances[1] / before[1]) if before[1] else 1
    if better == like[made.move]:
        better = made.move
    return ReviewedMove(
        number=made.number,
        view=made.view,
        move=made.move,
        chance=float(chances[0]),
        best=better,
        best_chance=float(chances[1]),
        reason=reason(view, better, proved=proved, is_advised=True),
        noise=noise,
    )
