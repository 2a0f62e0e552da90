"""How long hints and reviews take, by the clock and on the processor.

    python eval/benchmarks/coach_times.py [--hints 100] [--reviews 4]

Hints are timed in a running process, as in `kc play`, with the rest of the suggested turn. Large
hands come from a seat that never plays. The last rows are whole commands, with Python's start.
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
import kc_env
from kc_env import CrossGame, Record, SolitaireGame
from kc_env.core.game import Game
from kc_env.core.position import View

LARGE_HAND = 30


def played(game: Game[Any, Any], players: Sequence[str]) -> Record:
    agents = [kc_agents.load(name, game.name) for name in players]
    while not game.outcome:
        game.play(agents[game.seat].choose(game.view(), seed=len(game.moves)))
    return game.record()


def cross_games(players: int) -> Iterator[Record]:
    return (played(CrossGame(players, seed=seed), ["ppo"] * players) for seed in count())


def won_solitaires() -> Iterator[Record]:
    games = (played(SolitaireGame(seed=seed), ["counter"]) for seed in count())
    return (record for record in games if record.replay().outcome.winners)  # type: ignore[union-attr]


def views_of(record: Record) -> Iterator[View[Any]]:
    game = record.replay(0)
    for move in record.moves:
        yield game.view()
        game.play(move)


def hoarded() -> Iterator[Record]:
    """Games in which both seats pass until the stock is gone: no game deals a larger hand."""
    for seed in count():
        game = CrossGame(seed=seed)
        while game.view().stock_size:
            game.play("end")
        yield played(game, ["ppo", "ppo"])


def large_hands(opponents: Sequence[int]) -> Iterator[View[Any]]:
    """Typed positions with a hand of 30 cards, more than any game deals."""
    for seed in count():
        deck = CrossGame(seed=seed).deck
        hand, sides = deck[:LARGE_HAND], deck[LARGE_HAND : LARGE_HAND + 3 + seed % 2]
        lines = [f"{side}: {card}" for side, card in zip("NESW", sides, strict=False)]
        held = opponents or [len(deck) - len(hand) - len(sides)]
        lines += [f"hand: {' '.join(hand)}", f"opponents: {' '.join(map(str, held))}"]
        yield kc_env.parse_position("\n".join(lines))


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
        "30 cards, 2 players": large_hands([7]),
        "30 cards, 4 players": large_hands([5, 5, 5]),
        "30 cards, no stock": large_hands([]),
        "solitaire": sampled(won_solitaires()),
    }
    for view in (CrossGame(seed=1).view(), next(large_hands([])), SolitaireGame(seed=0).view()):
        kc_agents.advise("expert", view)  # loads the kernels, off the clock
    for name, views in positions.items() if options.hints else ():
        expert = kc_agents.load("expert", "solitaire" if name == "solitaire" else "cross")
        jobs = [partial(kc_agents.advise, expert, view) for view in islice(views, options.hints)]
        report(f"A hint, {name}", jobs)
    games = {
        "2 players": cross_games(2),
        "4 players": cross_games(4),
        "the largest hands": hoarded(),
        "a won solitaire": won_solitaires(),
    }
    for name, records in games.items() if options.reviews else ():
        texts = [record.to_json() for record in islice(records, options.reviews)]
        report(f"`kc review`, {name}", [partial(kc, "review", given=text) for text in texts])
    if options.hints:
        typed = "hand: 10H 9C 3D 2C\nN: JS\nE: 6D 5S\nS: 8H\nW: 4D\nNW: KH QC\nopponents: 9"
        report("`kc hint`", [partial(kc, "hint", given=typed)] * 3)


if __name__ == "__main__":
    main()
