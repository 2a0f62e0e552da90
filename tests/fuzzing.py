"""Damaged positions, moves and records, which must be read or refused with the product's own error.

    python tests/fuzzing.py [--cases 100000] [--seed 0]

Each case is a sound text from a real game with a few random edits, saved in some encoding. What is
accepted must be playable, and some of the accepted positions go on to the expert. It stops at the
first case that does anything else.
"""

import argparse
import io
import random
import re
import time
from collections.abc import Callable, Iterator
from dataclasses import asdict
from itertools import product
from typing import Any

import kc_agents
from kc_env import CrossGame, CrossView, KingsCornerError, Record, SolitaireGame, parse_position
from kc_env.core import files
from kc_env.core.cards import CARD_NAMES, CARDS
from kc_env.core.game import Game
from kc_env.core.position import View

_WORDS = (
    "hand opponents players stock idle played draw kings rules game shown removed row win removal "
    "plays scores target match seat holds "
    "N NW north-west corner a1 d4 remove end start forced faces optional yes no empty to of and "
    "ten king queens spades solitaire cross null true NaN 1e999 -1 0 1 3 4 51 52 200 9999 1.5 ²  ٣"
)
PIECES = [
    *_WORDS.split(),
    *CARD_NAMES,
    *" \t\r\n\0\x1b\x85\ufeff\u200b\u202e\ud800:=,;.-_#|*()[]{}\"'\\/…→♠♥🂡İßﷺ",
    *("..", "->", "\r\n", "\n  ", "9" * 5000, "[" * 3000, "." * 3000, "a " * 1500),
]
ENCODINGS = ["utf-8"] * 5 + ["utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252"]
ADVISED = 0.05


def typed(game: Game[Any, Any]) -> str:
    """The position of the seat to move, as somebody at the table would type it."""
    view = game.view()
    lines: dict[str, Any] = asdict(view.rules)
    if isinstance(view, CrossView):
        sizes = view.hand_sizes[view.seat + 1 :] + view.hand_sizes[: view.seat]
        lines |= {"hand": view.hand, **view.piles, "opponents": tuple(map(str, sizes))}
        lines |= {"idle": view.idle_turns, "played": "yes" if view.has_played else "no"}
        if view.scores:
            scores = view.scores[view.seat :] + view.scores[: view.seat]
            lines |= {"scores": tuple(map(str, scores)), "target": view.target}
    else:
        board = [card or "." for card in view.board.values()]
        lines |= {f"row {row + 1}": tuple(board[4 * row : 4 * row + 4]) for row in range(4)}
        placed = game.deck[: CARDS - view.stock_size]
        lines |= {"shown": view.shown or "", "removed": tuple(c for c in placed if c not in board)}
    return "".join(
        f"{label}: {' '.join(value) if isinstance(value, tuple) else value}\n"
        for label, value in lines.items()
    )


def moments(seeds: range) -> Iterator[Game[Any, Any]]:
    """Games under every set of rules, at each of their moves."""
    for seed in seeds:
        games: list[Game[Any, Any]] = [
            CrossGame(players, draw=draw, kings=kings, seed=seed)
            for players, draw, kings in product((2, 3, 4), ("start", "end"), ("optional", "forced"))
        ]
        games.append(CrossGame(3, plays="forced", scores=(3, 20, 0), seed=seed))
        games += [
            SolitaireGame(win=win, removal=removal, seed=seed)
            for win, removal in product(("clear", "faces"), ("all", "optional"))
        ]
        for game in games:
            agent = kc_agents.load("patient" if game.name == "cross" else "counter", game.name)
            while not game.outcome:
                yield game.copy()
                game.play(agent.choose(game.view(), seed=0))


def damaged(text: str, rng: random.Random) -> str:
    """The text after one to three edits of its characters, words or lines, and a save."""
    for _ in range(rng.choice((1, 1, 2, 3))):
        parts = re.findall(rng.choice((r".", r"\w+|\W", r"[^\n]*\n?")), text, re.S) or [""]
        here, there = (rng.randrange(len(parts)) for _ in range(2))
        piece = rng.choice(PIECES)
        parts[here] = rng.choice(
            (
                "",
                piece,
                f"{parts[here]} {piece}",
                piece + parts[here],
                parts[there],
                parts[here] * 2,
            )
        )
        text = "".join(parts)
    if rng.random() < 0.5:
        return text
    data = text.encode(rng.choice(ENCODINGS), errors="replace")
    if rng.random() < 0.1:
        data = data[: rng.randrange(len(data) + 1)] + rng.randbytes(rng.randrange(3))
    return files.read_stream(io.BytesIO(data), "the file")


def try_position(game: Game[Any, Any], rng: random.Random) -> None:
    view: View[Any] = parse_position(damaged(typed(game), rng))
    assert view.legal_moves()
    if isinstance(view, CrossView):
        laid = [card for pile in view.piles.values() for card in pile]
        assert sorted([*laid, *view.hand, *view.unseen]) == sorted(CARD_NAMES)
        assert len(laid) + sum(view.hand_sizes) + view.stock_size == CARDS
    if rng.random() < ADVISED:
        try:
            advice = kc_agents.advise("expert:count=2", view)
        except KingsCornerError as error:
            raise AssertionError("the expert refused a position that was accepted") from error
        assert {ranked.move for ranked in advice.moves} == set(view.legal_moves())
        assert all(0 <= ranked.chance <= 1 for ranked in advice.moves)  # type: ignore[operator]


def try_move(game: Game[Any, Any], rng: random.Random) -> None:
    legal = game.legal_moves()
    assert game.copy().play(damaged(str(rng.choice(legal)), rng)) in legal


def try_record(game: Game[Any, Any], rng: random.Random) -> None:
    record = Record.from_json(damaged(game.record().to_json(), rng))
    assert Record.from_json(record.to_json()) == record


def fuzz(
    attempt: Callable[[Game[Any, Any], random.Random], None],
    games: list[Game[Any, Any]],
    cases: range,
) -> tuple[int, float]:
    """How many cases were accepted, and the most processor time that a refusal took."""
    accepted, slowest = 0, 0.0
    for case in cases:
        rng, started = random.Random(case), time.process_time()
        try:
            attempt(rng.choice(games), rng)
            accepted += 1
        except KingsCornerError as error:
            assert str(error).isprintable() and len(str(error)) < 500, (case, str(error))
            slowest = max(slowest, time.process_time() - started)
        except Exception as error:
            error.add_note(f"in case {case} of {attempt.__name__}")
            raise
    return accepted, slowest


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--cases", type=int, default=100_000, help="and a tenth as many records")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    games, first = list(moments(range(3))), options.seed << 32
    print("| Parser | Cases | Accepted | Refused | Slowest refusal, ms |")
    print("|---" * 5 + "|")
    for attempt, share in ((try_position, 1), (try_move, 1), (try_record, 10)):
        count = options.cases // share
        accepted, slowest = fuzz(attempt, games, range(first, first + count))
        cells = (count, accepted, count - accepted, round(1000 * slowest))
        name = attempt.__name__.removeprefix("try_")
        print(f"| {name} | {' | '.join(f'{cell:,}' for cell in cells)} |", flush=True)


if __name__ == "__main__":
    main()
