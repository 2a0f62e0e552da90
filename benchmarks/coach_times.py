"""How long hints and reviews take, by the clock and on the processor.

    python benchmarks/coach_times.py [--hints 100] [--reviews 4]

Hints are timed in a running process, as in `kc play`, with the rest of the suggested turn. The
largest hands come from seats that never play. The last rows are whole commands, with their start.
"""

import argparse
import os
import random
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import count, islice
from typing import Any

import kc_agents
from kc_agents.policy.choices import candidates
from kc_env import CrossGame, Record, SolitaireGame
from kc_env.core.game import Game
from kc_env.core.position import View

LEVELS = ("heuristic", "ppo")  # one that needs an estimate for its chance, and one with its own


def played(game: Game[Any, Any], players: Sequence[str]) -> Record:
    agents = [kc_agents.load(name, game.name) for name in players]
    while not game.outcome:
        game.play(agents[game.seat].choose(game.view(), seed=len(game.moves)))
    return game.record()


def cross_games(players: int) -> Iterator[Record]:
    return (played(CrossGame(players, seed=seed), ["ppo"] * players) for seed in count())


def won_solitaires() -> Iterator[Record]:
    games = (played(SolitaireGame(seed=seed), ["counter"]) for seed in count())
    return (record for record in games if record.replay().outcome.winners)


def views_of(record: Record) -> Iterator[View[Any]]:
    game = record.replay(0)
    for move in record.moves:
        yield game.view()
        game.play(move)


def hoarded(players: int, stock: int) -> Iterator[CrossGame]:
    """Games in which every seat has passed until the stock is so small: none has larger hands."""
    for seed in count():
        game = CrossGame(players, seed=seed)
        while game.view().stock_size > stock:
            game.play("end")
        yield game


def large_hands(players: int, stock: int) -> Iterator[View[Any]]:
    """Those of the `hoarded` hands that have to be searched, since they cannot go out."""
    views = (game.view() for game in hoarded(players, stock))
    return (view for view in views if candidates("cross", view.array).counts[0] > 1)


def sampled(records: Iterator[Record]) -> Iterator[View[Any]]:
    chance = random.Random(0)
    return (view for record in records for view in chance.sample([*views_of(record)], 5))


def report(name: str, jobs: Sequence[Callable[[], object]]) -> None:
    walls, cpus = [], []
    for job in jobs:
        wall, cpu = time.perf_counter(), sum(os.times()[2:4]) + time.process_time()
        job()
        walls.append(time.perf_counter() - wall)
        cpus.append(sum(os.times()[2:4]) + time.process_time() - cpu)
    seconds = (statistics.median(walls), max(walls), max(cpus))
    print(f"| {name} | {len(jobs)} | {' | '.join(f'{s:.2f}' for s in seconds)} |", flush=True)


def kc(*arguments: str, given: str) -> None:
    command = [sys.executable, "-m", "kc_cli", *arguments, "-"]
    subprocess.run(command, input=given, text=True, check=True, stdout=subprocess.DEVNULL)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--hints", type=int, default=100, help="of each kind")
    parser.add_argument("--reviews", type=int, default=4, help="of each kind")
    options = parser.parse_args()
    print("| Seconds for | Tried | Median | Longest | Longest on the processor |")
    print("|---" * 5 + "|")
    positions = {
        "2 players": sampled(cross_games(2)),
        "4 players": sampled(cross_games(4)),
        "the largest hands, 2 players": large_hands(2, stock=1),
        "the largest hands, 4 players": large_hands(4, stock=1),
        "the largest hands, no stock": large_hands(2, stock=0),
        "solitaire": sampled(won_solitaires()),
    }
    for view in (
        CrossGame(seed=1).view(),
        next(large_hands(2, stock=0)),
        SolitaireGame(seed=0).view(),
    ):
        kc_agents.advise("expert", view)  # loads the kernels, off the clock
    for name, views in positions.items() if options.hints else ():
        expert = kc_agents.load("expert", "solitaire" if name == "solitaire" else "cross")
        jobs = [partial(kc_agents.advise, expert, view) for view in islice(views, options.hints)]
        report(f"A hint, {name}", jobs)
    for name in LEVELS if options.hints else ():
        hint = partial(kc_agents.advise, kc_agents.load(name), estimate=True)
        views = islice(sampled(cross_games(4)), options.hints)
        report(f"A hint from `{name}`, 4 players", [partial(hint, view) for view in views])
    games = {
        "2 players": cross_games(2),
        "4 players": cross_games(4),
        "the largest hands": (played(game, ["ppo", "ppo"]) for game in hoarded(2, stock=0)),
        "a won solitaire": won_solitaires(),
    }
    for name, records in games.items() if options.reviews else ():
        texts = [record.to_json() for record in islice(records, options.reviews)]
        report(f"`kc review`, {name}", [partial(kc, "review", given=text) for text in texts])
    if options.hints:
        typed = "hand: 10H 9C 3D 2C\nN: JS\nE: 6D 5S\nS: 8H\nW: 4D\nNW: KH..6C\nopponents: 9"
        report("`kc hint`", [partial(kc, "hint", given=typed)] * 3)


if __name__ == "__main__":
    main()
