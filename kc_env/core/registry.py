"""The games by name. Views and records make games through this table, to avoid circular imports."""

from typing import Any, TypeVar

from kc_env.core.options import one_of

_GameClass = TypeVar("_GameClass", bound=type[Any])

_GAMES: dict[str, type[Any]] = {}


def register(game: _GameClass) -> _GameClass:
    _GAMES[game.name] = game
    return game


def game_class(name: str) -> type[Any]:
    return _GAMES[one_of("game", name, _GAMES)]
