"""The rules of one game, called from Python.

Each takes arrays of one record: handing numba the record itself takes four times as long.
"""

from collections.abc import Callable
from types import ModuleType
from typing import NamedTuple

from kc_env.kernels.jit import Array, kernel, kernel_maker


class Calls(NamedTuple):
    redact: Callable[[Array, int, Array], None]
    legal_moves: Callable[[Array, Array], int]
    is_legal: Callable[[Array, int], bool]
    play: Callable[[Array, int], None]


@kernel_maker
def calls(rules: ModuleType) -> Calls:
    @kernel
    def redact(states: Array, seat: int, views: Array) -> None:
        rules.redact(states[0], seat, views[0])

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

    return Calls(redact, legal_moves, is_legal, play)
