"""A fixed set of solved two-player endings of the full game, and an agent's score on it."""

import hashlib
import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from kc_agents.loading.names import AgentLike, load
from kc_env.batch.players import ask
from kc_env.core.histories import Histories
from kc_env.core.position import Move
from kc_env.cross.game import CrossGame
from kc_env.cross.moves import CrossMove
from kc_env.cross.view import CrossView
from kc_env.kernels import streams
from kc_eval.episodes import seeded_globals
from kc_eval.statistics import Estimate, Moments

FILE = Path(__file__).with_name("endings-v1.jsonl")
DIFFICULTIES = {"easy": 10_000, "medium": 100_000, "hard": float("inf")}
"""The most positions that the exact search needs to prove all the moves of an ending."""


@dataclass(frozen=True)
class Ending:
    """A position in which every move is proved, and some move gives away the result."""

    view: CrossView
    share: float
    """What best play gives the seat to move: 1 for a win, or 0.5 for a draw."""
    best_moves: tuple[Move, ...]
    """The moves that keep that result."""
    difficulty: str


@dataclass(frozen=True)
class EndingScore:
    """How often an agent's move keeps the result."""

    overall: Estimate
    by_difficulty: dict[str, Estimate]
    endings: int
    sha256: str
    """The digest of the set."""


@cache
def solved_endings() -> tuple[Ending, ...]:
    """Version 1 of the set. Each view has the history of the game that it comes from."""
    parse, endings = cache(CrossMove.parse), []
    _header, *lines = FILE.read_text("utf-8").splitlines()
    for row in map(json.loads, lines):
        game = CrossGame(seed=row["seed"])
        for move in row["moves"].split(","):
            game._apply(parse(move))
        best = tuple(map(parse, row["best"].split(",")))
        difficulty = next(name for name, most in DIFFICULTIES.items() if row["nodes"] <= most)
        endings.append(Ending(game.view(), row["share"], best, difficulty))
    return tuple(endings)


def ending_score(agent: AgentLike, *, trust: bool = False) -> EndingScore:
    """Ask an agent, given as to `kc_agents.load`, for one move in each of the solved endings."""
    player, endings = load(agent, "cross", trust=trust), solved_endings()
    views = [each.view for each in endings]
    player.check_view(views[0])
    seeds = np.concatenate([streams.spawn(seed, 1) for seed in range(len(views))])
    with seeded_globals(0):
        moves = ask(player, Histories.of(views).views, seeds, Histories.of(views))
    keeps = np.array([CrossMove(m) in e.best_moves for m, e in zip(moves, endings, strict=True)])
    difficulties = np.array([each.difficulty for each in endings])
    return EndingScore(
        overall=Moments.of(keeps).estimate(1),
        by_difficulty={d: Moments.of(keeps[difficulties == d]).estimate(1) for d in DIFFICULTIES},
        endings=len(endings),
        sha256=hashlib.sha256(FILE.read_text("utf-8").encode()).hexdigest(),  # with LF line ends
    )
