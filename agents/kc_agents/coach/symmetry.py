"""Legal moves in groups that differ only by a symmetry, such as which empty corner is taken."""

from typing import Any

import numpy as np

from kc_agents.policy.choices import Choices
from kc_env.catalog import spec
from kc_env.core.position import Move, View


def representatives(view: View[Any]) -> dict[Move, Move]:
    """For each legal move, the first legal move of its group."""
    encode = spec(view.game).encoding("compact").encode
    firsts: dict[int, Move] = {}
    return {
        move: firsts.setdefault(encode(view.array[0], move.code), move)
        for move in view.legal_moves()
    }


def distinct_moves(view: View[Any]) -> list[Move]:
    """One legal move from each group."""
    return list(dict.fromkeys(representatives(view).values()))


def as_choices(moves_by_view: list[list[Move]]) -> Choices:
    codes = [move.code for moves in moves_by_view for move in moves]
    return Choices(np.array(codes, np.int64), np.cumsum([0, *map(len, moves_by_view)]))
