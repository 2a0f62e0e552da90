"""The rules of one game, called from Python.

Each takes arrays of one record: handing numba the record itself takes four times as long.
"""

from collections.abc import Callable
from types import ModuleType
from typing import NamedTuple

import numpy as np

from kc_env.kernels.jit import Array, kernel, kernel_maker

MOVER = -1
"""Stands for the seat to move."""


class Calls(NamedTuple):
    redact: Callable[[Array, int, Array], tuple[int, int]]
    legal_moves: Callable[[Array, Array], int]
    is_legal: Callable[[Array, int], bool]
    play: Callable[[Array, int], None]
    shuffle: Callable[[Array, np.uint64], None]
    deal: Callable[[Array], None]


@kernel_maker
def calls(rules: ModuleType) -> Calls:
    @kernel
    def redact(states: Array, seat: int, views: Array) -> tuple[int, int]:
        """Fill the view of a seat, which may be `MOVER`. Return that seat and the stock's size."""
        seat = states[0]["turn"] if seat == MOVER else seat
        rules.redact(states[0], seat, views[0])
        return seat, states[0]["stock"]

    @kernel
    def legal_moves(views: Array, moves: Array) -> int:
        count: int = rules.legal_moves(views[0], moves)
        return count

    @kernel
    def is_legal(views: Array, move: int) -> bool:
        return bool(rules.is_legal(views[0], move))

    @kernel
    def play(states: Array, move: int) -> None:
        rules.play(states[0], move)

    @kernel
    def shuffle(states: Array, seed: np.uint64) -> None:
        rules.shuffle(states[0], seed)

    @kernel
    def deal(states: Array) -> None:
        rules.deal(states[0])

    return Calls(redact, legal_moves, is_legal, play, shuffle, deal)
