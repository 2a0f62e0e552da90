"""The review of a game: one seat's chance to win as it went, and the moves that cost the most."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from kc_agents.coach.advice import COACHES
from kc_agents.coach.alike import as_choices, stand_ins
from kc_agents.loading.names import load
from kc_agents.policy.agent import PolicyAgent
from kc_agents.search.agent import SearchAgent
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

    @property
    def mistakes(self) -> tuple[ReviewedMove, ...]:
        """The moves whose loss stands clear of the noise, costliest first."""
        return tuple(sorted((m for m in self.moves if m.is_mistake), key=lambda m: -m.loss))


def review(record: Record, seat: int | None = None, *, count: int | None = None) -> Review:
    """Have the expert judge a seat's moves: by default, the record's own seat, or else seat 0.

    `count` is the expert's budget for each move.
    """
    if not isinstance(record, Record):
        raise OptionError(f"a review needs a record, such as game.record(), not {brief(record)}")
    seat = (record.seat or 0) if seat is None else seat
    seat = whole_number("seat", seat, 0, record.rules.seats - 1)
    policy = load("ppo", record.game)
    assert isinstance(policy, PolicyAgent)
    expert = SearchAgent(policy, count=count)
    if count is None:
        expert.count *= _EFFORT
    game, made = record.replay(0), []
    for number, move in enumerate(record.replay().moves, start=1):
        if game.seat == seat:
            made.append((number, game.view(), move))
        game.play(move)
    return Review(record=record, seat=seat, outcome=game.outcome, moves=_judge(expert, made))


def _judge(
    expert: SearchAgent, made: list[tuple[int, View[Any], Move]]
) -> tuple[ReviewedMove, ...]:
    if not made:
        return ()
    likes = [stand_ins(view) for _, view, _ in made]
    distinct = [list(dict.fromkeys(like.values())) for like in likes]
    choices = as_choices(distinct)
    found = expert.appraise(np.concatenate([view.array for _, view, _ in made]), choices)
    judged = []
    for (number, view, move), like, moves, first, best in zip(
        made, likes, distinct, choices.starts, choices.best(found.scores), strict=False
    ):
        own, coach = first + moves.index(like[move]), COACHES[view.game]
        wins = {other: count for other in moves if (count := coach.wins_in(view, other))}
        better = min(wins, key=wins.__getitem__, default=moves[best - first])
        better, chance = move if better == like[move] else better, float(found.chances[best])
        proved = chance if found.noise[best] == 0 else None
        judged.append(
            ReviewedMove(
                number=number,
                view=view,
                move=move,
                chance=float(found.chances[own]),
                best=better,
                best_chance=chance,
                reason=coach.reason(view, better, proved),
                noise=float(found.noise[own]),
            )
        )
    return tuple(judged)
