"""Positions as somebody at a real table types them: labelled lines, with only what they can see."""

from typing import Any

from kc_env.catalog import GAMES
from kc_env.core import record
from kc_env.core.errors import FormatError
from kc_env.core.options import one_of
from kc_env.core.position import View
from kc_env.parsing import cross, solitaire
from kc_env.parsing.sheet import Sheet

_READERS = {"cross": cross, "solitaire": solitaire}


def parse_position(text: str, *, game: str | None = None, name: str = "the position") -> View[Any]:
    """The view, of the seat to move, that a position file describes.

    The labels tell the game, and it must be `game` if that is given. Text that is not a possible
    position raises `FormatError`, which names the line; `name` is what it calls the text.
    """
    if game is not None:
        one_of("game", game, GAMES)
    if isinstance(text, str) and f'"{record.FORMAT}"' in text:
        raise FormatError(f"{name} is a saved game, for kc review or kc replay, and not a position")
    sheet = Sheet(text, name, {game: reader.LABELS for game, reader in _READERS.items()})
    if sheet.game is None:
        raise FormatError(
            f"{name} holds no position: it needs lines such as hand: 10H 9C, "
            "or shown: 7H for the solitaire"
        )
    if game not in (None, sheet.game):
        raise FormatError(f"{name} is a position of the {sheet.game} game, not the {game} game")
    with sheet.errors_with_line_number():
        view: View[Any] = _READERS[sheet.game].read(sheet)
    return view
