"""Reading a move of the cross game with the table in sight."""

from collections.abc import Mapping

from kc_env.cross.moves import CrossMove


def read_move(text: str, piles: Mapping[str, tuple[str, ...]]) -> CrossMove:
    return CrossMove.parse(text)
