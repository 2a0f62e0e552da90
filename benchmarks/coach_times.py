"""How long hints and reviews take.

Hints are timed in a running process, as in `kc play`, with the rest of the suggested turn. The
commands are timed whole, with Python's start. Times are of the processor, but for the last column,
which is by the clock and needs a quiet machine.
"""

import os
import random
import subprocess
from collections.abc import Callable, Iterator
from functools import partial
from itertools import count, islice
from typing import Any

import numpy as np

import kc_agents
from harness import KC, run, seconds_for, table
from kc_env import CrossGame, CrossView, Record, SolitaireGame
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


def hints_in(records: Iterator[Record], giver: str = "expert", **known: Any) -> Iterator[Job]:
    rng = random.Random(0)
    for record in records:
        agent = kc_agents.load(giver, record.game)
        for moves in rng.sample(range(len(record.moves)), 5):
            view = record.replay(moves).view()
            yield partial(kc_agents.advise, agent, view, estimate=True, **known)


def endings() -> Iterator[CrossView]:
    """Positions in which the stock has just run out."""
    for record in cross_games(2):
        game = record.replay(0)
        for move in record.moves:
            if not game.view().stock_size:
                yield game.view()
                break
            game.play(move)


def command(name: str, given: str, *flags: str) -> Job:
    return partial(subprocess.check_output, [*KC, name, "-", *flags], input=given, text=True)


def reviews_of(records: Iterator[Record], *flags: str) -> Iterator[Job]:
    return (command("review", record.to_json(), *flags) for record in records)


def times_of(job: Job) -> tuple[float, float]:
    """Seconds of the processor, with those of child processes, and seconds by the clock."""
    before, waited = sum(os.times()[:4]), seconds_for(job)
    return sum(os.times()[:4]) - before, waited


def row(name: str, jobs: Iterator[Job], tries: int) -> list[object]:
    chosen = list(islice(jobs, tries))
    if name.startswith("A hint"):
        chosen[0]()  # loads the kernels
    used, waited = zip(*map(times_of, chosen), strict=True)
    figures = *np.percentile(used, [50, 95, 100]), np.percentile(waited, 95)
    return [name, tries, *(f"{each:.2f}" for each in figures)]


def main(hints: int = 40, reviews: int = 2) -> None:
    large = (played(game, "ppo") for game in largest_hands())
    medium, ask = ("--opponent", "medium"), partial(kc_agents.advise, kc_agents.load("expert"))
    in_endings = (partial(ask, view, opponents="medium") for view in endings())
    cases = [
        ("A hint against Hard", hints_in(cross_games(2), opponents="ppo"), hints),
        ("A hint against Medium", hints_in(cross_games(2), opponents="medium"), hints),
        ("A hint against Sharp", hints_in(cross_games(2), opponents="sharp"), hints),
        (
            "A hint of Sharp's, 4 players",
            hints_in(cross_games(4), "sharp", opponents="sharp"),
            hints,
        ),
        ("A hint as the stock runs out", in_endings, hints),
        ("A hint, winnable solitaire", hints_in(won_solitaires(), winnable=True), hints),
        ("`kc review` against Medium", reviews_of(cross_games(2), *medium), reviews),
        ("`kc review` against Sharp", reviews_of(cross_games(2), "--opponent", "sharp"), reviews),
        ("`kc review` against Medium, 4 players", reviews_of(cross_games(4), *medium), reviews),
        ("`kc review`, the largest hands", reviews_of(large), reviews),
        ("`kc review`, a won solitaire", reviews_of(won_solitaires()), reviews),
        ("`kc hint`", (command("hint", POSITION) for _ in count()), reviews),
    ]
    header = ["Seconds for", "Tried", "Median", "95th percentile", "Longest", "95th by the clock"]
    table(header, (row(*case) for case in cases))
    # Only against the expert is every proved result shown as it is.
    proved = sum(ask(view).moves[0].chance in (0, 0.5, 1) for view in islice(endings(), hints))
    print(f"Endings proved: {proved} of {hints}")


if __name__ == "__main__":
    run(main)
