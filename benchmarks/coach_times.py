"""How long hints and reviews take.

Hints are timed in a running process, as in `kc play`, with the rest of the suggested turn. The
commands are timed whole, with Python's start.
"""

import random
import statistics
import subprocess
from collections.abc import Callable, Iterator
from functools import partial
from itertools import count, islice
from typing import Any

import kc_agents
from harness import KC, run, seconds_for, table
from kc_env import CrossGame, Record, SolitaireGame
from kc_env.core.game import Game

POSITION = "hand: 10H 9C 3D 2C\nN: JS\nE: 6D 5S\nS: 8H\nW: 4D\nNW: KH..6C\nopponents: 9"
Job = Callable[[], object]


def played(game: Game[Any, Any], name: str) -> Record:
    agent = kc_agents.load(name, game.name)
    while not game.outcome:
        game.play(agent.choose(game.view(), seed=len(game.moves)))
    return game.record()


def cross_games(players: int) -> Iterator[Record]:
    return (played(CrossGame(players, seed=seed), "ppo") for seed in count())


def won_solitaires() -> Iterator[Record]:
    games = (played(SolitaireGame(seed=seed), "counter") for seed in count())
    return (record for record in games if record.replay().outcome.winners)


def largest_hands() -> Iterator[CrossGame]:
    """Games in which both seats have passed until the stock is gone."""
    for seed in count():
        game = CrossGame(seed=seed)
        while game.view().stock_size:
            game.play("end")
        yield game


def hints_in(records: Iterator[Record], game: str = "cross") -> Iterator[Job]:
    expert, rng = kc_agents.load("expert", game), random.Random(0)
    for record in records:
        for moves in rng.sample(range(len(record.moves)), 5):
            yield partial(kc_agents.advise, expert, record.replay(moves).view())


def command(name: str, given: str) -> Job:
    return partial(subprocess.check_output, [*KC, name, "-"], input=given, text=True)


def reviews_of(records: Iterator[Record]) -> Iterator[Job]:
    return (command("review", record.to_json()) for record in records)


def row(name: str, jobs: Iterator[Job], tries: int) -> list[object]:
    chosen = list(islice(jobs, tries))
    chosen[0]()  # compiles, or loads the kernels
    seconds = [seconds_for(job) for job in chosen]
    return [name, tries, f"{statistics.median(seconds):.2f}", f"{max(seconds):.2f}"]


def main(hints: int = 100, reviews: int = 4) -> None:
    large = (played(game, "ppo") for game in largest_hands())
    cases = [
        ("A hint, 2 players", hints_in(cross_games(2)), hints),
        ("A hint, 4 players", hints_in(cross_games(4)), hints),
        ("A hint, solitaire", hints_in(won_solitaires(), "solitaire"), hints),
        ("`kc review`, 2 players", reviews_of(cross_games(2)), reviews),
        ("`kc review`, 4 players", reviews_of(cross_games(4)), reviews),
        ("`kc review`, the largest hands", reviews_of(large), reviews),
        ("`kc review`, a won solitaire", reviews_of(won_solitaires()), reviews),
        ("`kc hint`", (command("hint", POSITION) for _ in count()), 3),
    ]
    table(["Seconds for", "Tried", "Median", "Longest"], (row(*case) for case in cases))


if __name__ == "__main__":
    run(main)
