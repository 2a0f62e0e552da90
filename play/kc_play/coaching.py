"""Hints and reviews, in the words that both front ends show."""

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import kc_agents
from kc_env import BatchAgent, Record
from kc_env.core.position import Move, View
from kc_play import advising, words

DEFAULT_GIVER = "expert"

_COLUMNS, _LINES = 78, 2  # the status line, in a terminal of 80 columns


@dataclass(frozen=True)
class Hint:
    move: Move
    text: str


def hint(giver: BatchAgent, view: View[Any]) -> Hint:
    """The best move, its reason, its chance to win if the giver has one, and what follows it."""
    advice = kc_agents.advise(giver, view)
    best, rest = advice.moves[0], advice.turn[1:]
    said = [f"Hint: {words.suggestion(best.move, view)}."]
    if len(advice.moves) > 1:
        said.append(f"It {best.reason}.")
    if best.chance is not None:
        said.append(f"Chance to win: {advising.percent(best.chance)}.")
    texts = (" ".join([*said, _sequel(rest, shown)]) for shown in range(len(rest), 0, -1))
    return Hint(best.move, next(filter(_fits, texts), " ".join(said)))


def _fits(text: str) -> bool:
    return len(textwrap.wrap(text, _COLUMNS, break_on_hyphens=False)) <= _LINES


def _sequel(moves: Sequence[Move], shown: int) -> str:
    more = f" and {len(moves) - shown} more" * (shown < len(moves))
    return f"Then {', '.join(map(str, moves[:shown]))}{more}."


def review(record: Record, plain: bool = False) -> str:
    return advising.review_as_text(kc_agents.review(record), plain)
