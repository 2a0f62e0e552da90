"""An encoding turns views into observations and masks, and actions into moves and back."""

import operator
from collections.abc import Callable
from types import ModuleType
from typing import Any

import numpy as np

from kc_env.catalog import spec
from kc_env.core.arrays import valid_views, whole_numbers
from kc_env.core.errors import IllegalMoveError, OptionError, brief
from kc_env.core.options import whole_number
from kc_env.core.position import Move, View
from kc_env.encodings.cross import match as match_entries
from kc_env.encodings.fields import NO_MOVE, Field, slices
from kc_env.encodings.history import MAX_HISTORY
from kc_env.kernels.jit import Array, Struct, kernel, kernel_maker, per_game

__all__ = ["NO_MOVE", "Encoding"]


@per_game
def observe_game(code: ModuleType, match_start: int, view: Struct, out: Array, mask: Array) -> None:
    """Write a view's observation and mask. A match's entries go at `match_start`, if not 0."""
    code.observe(view, out)
    if match_start:
        match_entries.observe(view, out, match_start)
    code.mask(view, mask)


@kernel_maker
def _loops(
    rules: ModuleType, code: ModuleType, match_start: int
) -> tuple[Callable[..., None], Callable[..., None], Callable[..., int]]:
    @kernel
    def observe(views: Array, observations: Array, masks: Array) -> None:
        for i in range(len(views)):
            observe_game(code, match_start, views[i], observations[i], masks[i])

    @kernel
    def decode(views: Array, actions: Array, moves: Array) -> None:
        for i in range(len(views)):
            moves[i] = code.decode(views[i], actions[i])

    @kernel
    def encode(views: Array, moves: Array, actions: Array) -> int:
        """Write each move's action, and stop at the first that is illegal; -1 if none is."""
        for i in range(len(views)):
            if not rules.is_legal(views[i], moves[i]):
                return i
            actions[i] = code.encode(views[i], moves[i])
        return -1

    return observe, decode, encode


class Encoding:
    """The `compact` or `cards` encoding of a game. Observations and masks are `int8`.

    With `match`, an observation of the cross game goes on with the totals and the target.
    """

    def __init__(
        self, game: str = "cross", name: str = "compact", version: int = 0, match: bool = False
    ) -> None:
        self._spec = spec(game)
        if match and game != "cross":
            raise OptionError(f"the {game} game has no matches")
        self._code = self._spec.encoding(name, version)
        self.game, self.name, self.match = game, name, bool(match)
        self.version: int = self._code.VERSION
        self.actions: int = self._code.ACTIONS
        self.fields: tuple[Field, ...] = self._code.FIELDS + match_entries.FIELDS * self.match
        self.slices = slices(self.fields)
        """Where each field lies in an observation, by its name."""
        self.size = sum(field.size for field in self.fields)
        self._match_start = self.slices["totals"].start if match else 0
        loops = _loops(self._spec.kernels, self._code, self._match_start)
        self._observe, self._decode, self._encode = loops

    @property
    def high(self) -> Array:
        """The greatest value of each entry of an observation; the least is 0."""
        return np.concatenate([np.full(field.size, field.high, np.int8) for field in self.fields])

    def observe(self, views: Array) -> tuple[Array, Array]:
        """Fresh observations and masks for a batch of views."""
        views = valid_views(self.game, views)
        observations = np.empty((len(views), self.size), np.int8)
        masks = np.empty((len(views), self.actions), np.int8)
        self._observe(views, observations, masks)
        return observations, masks

    def observe_history(self, view: View[Any], moves: int) -> Array:
        """The entries that an environment with `history=moves` adds to this view's observation."""
        self._check_view(view)
        if not view._has_history:
            raise OptionError(
                "this view was made from an array or a typed position, so its moves are unknown: "
                "take the view from a game, or from an env's view()"
            )
        history, seats = self._spec.history, view.rules.seats
        rows = np.zeros((whole_number("moves", moves, 0, MAX_HISTORY), history.WIDTH), np.int8)
        for row, (seat, move) in zip(rows, reversed(view.history), strict=False):
            row[:] = history.ROWS[move.code]
            row[(seat - view.seat) % seats] = 1
        return rows.ravel()

    def decode(self, views: Array, actions: Array) -> Array:
        """The code of the move that each view's action makes, or -1 if it is not legal there."""
        views = valid_views(self.game, views)
        numbers = whole_numbers("actions", actions, len(views))
        moves = np.empty(len(views), np.int64)
        self._decode(views, numbers, moves)
        return moves

    def encode(self, views: Array, moves: Array) -> Array:
        """The action for each view's legal move, given by its code as `choose_batch` gives it."""
        views = valid_views(self.game, views)
        codes, actions = whole_numbers("moves", moves, len(views)), np.empty(len(views), np.int64)
        if (i := self._encode(views, codes, actions)) >= 0:
            raise IllegalMoveError(f"{self._spec.move(codes[i])} is not a legal move in view {i}")
        return actions

    def action_to_move(self, view: View[Any], action: int) -> Move:
        """The move that a legal action makes in this position."""
        self._check_view(view)
        action = read_action(action, self.actions)
        (code,) = self.decode(view.array, np.array([action]))
        if code == NO_MOVE:
            raise self.refusal(view, action)
        return self._spec.move(code)

    def move_to_action(self, view: View[Any], move: Move | str) -> int:
        """The action for a legal move. Under `compact`, moves that are alike share one."""
        self._check_view(view)
        return int(self.encode(view.array, np.array([view.check(move).code]))[0])

    def refusal(self, view: View[Any], action: int) -> IllegalMoveError:
        """The error for a masked-out action."""
        if view.is_over:
            return IllegalMoveError("the game is over")
        legal = {self.move_to_action(view, move): move for move in reversed(view.legal_moves())}
        listed = ", ".join(f"{action} ({move})" for action, move in sorted(legal.items()))
        return IllegalMoveError(f"action {action} is masked out: the legal actions are {listed}")

    def _check_view(self, view: object) -> None:
        if not isinstance(view, self._spec.view):
            raise OptionError(
                f"view must be a {self.game} game's, such as game.view(), not {brief(view)}"
            )

    def __repr__(self) -> str:
        return f"Encoding({self.game!r}, {self.name!r}{', match=True' * self.match})"

    def __reduce__(self) -> tuple[Any, ...]:
        return Encoding, (self.game, self.name, self.version, self.match)


def read_action(action: Any, actions: int) -> int:
    """One action, which may come as a NumPy or torch scalar."""
    try:
        number = action if isinstance(action, bool) else operator.index(action)
    except TypeError:
        number = action
    if type(number) is int and 0 <= number < actions:
        return number
    return whole_number("action", number, 0, actions - 1)
