"""Hints and reviews, in the words that both front ends show."""

from dataclasses import dataclass
from typing import Any

import kc_agents
from kc_cli import advising
from kc_cli.play import words
from kc_env import BatchAgent, Record
from kc_env.position import Move, View

DEFAULT_GIVER = "expert"
REVIEW_WIDTH = 70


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
    if rest:
        said.append(f"Then {', '.join(map(str, rest))}.")
    return Hint(best.move, " ".join(said))


def review(record: Record) -> str:
    return advising.review_as_text(kc_agents.review(record), REVIEW_WIDTH)
