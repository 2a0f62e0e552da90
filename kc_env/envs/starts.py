"""What an episode can start from in place of a shuffle: a deck, or a game in progress."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any, TypeAlias

import numpy as np

from kc_env.batch.stepper import Stepper
from kc_env.batch.table import WAIT
from kc_env.core.errors import KingsCornerError, OptionError, brief
from kc_env.core.game import Game
from kc_env.core.notation import parse_deck
from kc_env.core.position import View
from kc_env.kernels.jit import Array

Start: TypeAlias = Any
"""None for a shuffle, the card numbers of a deck, or a `Game`."""

FOR_ONE = ("deck", "game")
FOR_EACH = ("decks", "games")


def read_starts(
    options: Mapping[str, Any], names: tuple[str, ...], stepper: Stepper, slots: range | None = None
) -> list[Start]:
    """A start for each of a stepper's `slots`, or for all, from an option of these `names`.

    The list is empty if no such option is given.
    """
    given = [name for name in names if options.get(name) is not None]
    if not given:
        return []
    if len(given) > 1:
        raise OptionError(f"give reset the option {given[0]!r} or {given[1]!r}, not both")
    name, value = given[0], options[given[0]]
    slots = range(len(stepper)) if slots is None else slots
    count = len(slots)

    def read(start: Any, slots: range) -> Start:
        if name.startswith("deck"):
            return parse_deck(start, stepper._cards_at(slots))
        return _read_game(start)

    if name in FOR_ONE:
        return [read(value, slots)] * count
    if not (isinstance(value, list | tuple) or (isinstance(value, np.ndarray) and value.ndim)):
        raise OptionError(
            f"{name} must be a list of {count:,}, one for each slot, not {brief(value)}"
        )
    if len(value) != count:
        raise OptionError(f"{name} needs one for each of {count:,} slots, not {len(value):,}")
    starts = []
    for slot, each in enumerate(value):
        try:
            starts.append(None if each is None else read(each, slots[slot : slot + 1]))
        except KingsCornerError as error:
            raise type(error)(f"{name}[{slot}]: {error}") from None
    return starts


def _read_game(game: object) -> Game[Any, Any]:
    if isinstance(game, View):
        raise OptionError("a view lacks the hidden cards: give view.sample(seed), which is a game")
    if not isinstance(game, Game):
        raise OptionError(f"game must be a CrossGame or a SolitaireGame, not {brief(game)}")
    if game.outcome is not None:
        raise OptionError(
            f"this game is over ({game.outcome.reason}): give one that is in progress"
        )
    return game


def deal_starts(
    stepper: Stepper, games: Array, seeds: Array | None, starts: Mapping[int, Start]
) -> None:
    """Deal these games up to the caller's first turn: from their starts, or else from shuffles."""
    is_fixed = np.isin(games, list(starts)) if starts else np.zeros(len(games), bool)
    if not is_fixed.all():
        stepper._deal_live(games[~is_fixed], None if seeds is None else seeds[~is_fixed])
    for j in np.flatnonzero(is_fixed).tolist():
        index, seed = int(games[j]), None if seeds is None else seeds[j : j + 1]
        if isinstance(start := starts[index], Game):
            stepper._shuffle(games[j : j + 1], seed)
            stepper._take_over(index, start)
        else:
            stepper._shuffle(games[j : j + 1], seed, np.array([start], np.int8))
    if is_fixed.any():
        stepper._play(games[is_fixed], np.full(is_fixed.sum(), WAIT))


def require_same_rules(stepper: Stepper, starts: Mapping[int, Start]) -> None:
    """Refuse a game that its table does not play. A single game may open a match."""
    for index, start in starts.items():
        if isinstance(start, Game):
            where = "this game" if len(stepper) == 1 else f"the game for slot {index}"
            _require_rules_of(stepper._view(index, 0), start, where)


def _require_rules_of(table: View[Any], game: Game[Any, Any], where: str) -> None:
    if game.name != table.game:
        raise OptionError(
            f"{where} is of the {game.name} game, and the env plays the {table.game} game"
        )
    for rule, value in asdict(game.rules).items():
        if value != (own := getattr(table.rules, rule)):
            raise OptionError(
                f"{where} has other rules: {rule}={value!r}, and the env {rule}={own!r}"
            )
    target, own = getattr(game, "target", None), getattr(table, "target", None)
    if target not in (None, own):
        plays = f"to {own}" if own else "single games: use KingsCornerMatch-v0"
        raise OptionError(
            f"{where} is part of a match with target {target}, and the env plays {plays}"
        )
