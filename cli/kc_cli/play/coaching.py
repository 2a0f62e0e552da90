"""Hints and reviews, in the words that both front ends show."""

from dataclasses import dataclass
from typing import Any

import kc_agents
from kc_cli.play import words
from kc_env import BatchAgent, Record
from kc_env.position import Move, View

DEFAULT_GIVER = "heuristic"


@dataclass(frozen=True)
class Hint:
    move: Move
    text: str


def hint(giver: BatchAgent, view: View[Any]) -> Hint:
    move = giver.choose(view)
    return Hint(move, f"Hint: {words.suggestion(move, view)} ({move}).")


def review(record: Record) -> str:
    from kc_cli.commands.review import render

    return render(kc_agents.review(record))
