"""A stepper behind an encoding: the spaces, checks and pictures that every adapter shares."""

import warnings
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.error import ResetNeeded

from kc_env.batch.stepper import Stepper
from kc_env.batch.table import FORFEIT, REDEAL
from kc_env.core.errors import IllegalMoveError, OptionError
from kc_env.core.options import whole_number
from kc_env.core.position import View
from kc_env.encodings.encoding import NO_MOVE, Encoding
from kc_env.envs.arguments import Settings
from kc_env.kernels import streams
from kc_env.kernels.jit import Array
from kc_env.kernels.threads import MAX_THREADS, in_parts

FRAMES_PER_SECOND = 2


class Batch:
    """Games that take actions and give observations. Every array that it returns is fresh."""

    def __init__(self, stepper: Stepper, settings: Settings, threads: int = 1) -> None:
        self.stepper, self.settings = stepper, settings
        self.encoding = Encoding(stepper.spec.name, settings.encoding)
        self.threads = whole_number("threads", threads, 1, MAX_THREADS)
        self.count = len(stepper)
        self.actions = np.zeros(self.count, np.int64)
        """Where the caller puts the actions for `play`."""
        self._moves = np.zeros(self.count, np.int64)
        self._has_warned = False
        # While this is set, `views` may hold an opponent's cards, so nothing may be shown.
        self._trouble = "" if stepper.dealt.all() else "no game has been dealt"

    def action_space(self) -> spaces.Discrete[np.int64]:
        return spaces.Discrete(self.encoding.actions)

    def observation_space(self) -> spaces.Space[Any]:
        box = spaces.Box(0, self.encoding.high, dtype=np.int8)
        if (key := self.settings.observation_key) is None:
            return box
        mask = spaces.Box(0, 1, (self.encoding.actions,), np.int8)
        return spaces.Dict({key: box, "action_mask": mask})

    def wrap(self, observations: Array, masks: Array) -> Any:
        """Observations in the form that `observation_space` describes."""
        key = self.settings.observation_key
        return observations if key is None else {key: observations, "action_mask": masks.copy()}

    def require_ready(self) -> None:
        if self._trouble:
            raise ResetNeeded(f"{self._trouble}: call reset() first")

    def reset(self, games: Array, seeds: Sequence[int | None], decks: Sequence[Any] = ()) -> None:
        """Start a live game at each of these tables. `decks` holds a read deck or None for each."""
        if len(games) < self.count:
            self.require_ready()
        stepper = self.stepper
        stacked = np.array([deck is not None for deck in decks] or [False] * len(games))
        before = (stepper.snapshot(), self._trouble) if stacked.any() else None
        seeded = np.array([seed is not None for seed in seeds])
        numbers = np.array([seed or 0 for seed in seeds], np.uint64)
        if (unseeded := ~seeded & ~stepper.dealt[games]).any():
            numbers[unseeded] = streams.training_seeds(streams.fresh_seed(), unseeded.sum())
            seeded |= unseeded
        self._trouble = "the last reset did not finish"
        stepper.dismiss(games)
        for group, given in ((seeded, numbers), (~seeded, None)):
            shuffled, fixed = group & ~stacked, group & stacked
            stepper.deal_live(games[shuffled], None if given is None else given[shuffled])
            if fixed.any():
                cards = np.array([decks[j] for j in np.flatnonzero(fixed).tolist()], np.int8)
                stepper.deal(games[fixed], None if given is None else given[fixed], cards)
        if before and len(lost := games[stacked & stepper.over[games]]):
            seat = stepper.tables["seat"][lost[0]]
            stepper.restore(before[0])
            self._trouble = before[1]
            raise OptionError(
                f"this deck's game ends before seat {seat}'s first turn: choose an earlier seat"
            )
        self._trouble = ""

    def play(
        self, redeal: Array | None = None, read: Callable[[slice], None] | None = None
    ) -> Array | None:
        """Play `actions` and the replies, but start anew the games that `redeal` marks.

        `read` is called for each part of the batch once it has been played, if possible by the
        thread that played it, which saves waking the threads again.
        Return which games were forfeited, or None if none was.
        """
        self.require_ready()
        stepper, moves = self.stepper, self._moves
        if self.threads == 1:  # `_decode_part` would cost 3% of a step of 1,024 games
            refused = self.encoding.decode_into(stepper.views, self.actions, moves)
            if redeal is not None:
                np.putmask(moves, redeal, REDEAL)
        else:
            refused = sum(in_parts(partial(self._decode_part, redeal), self.count, self.threads))
        forfeits = self._forfeit() if refused else None
        self._trouble = "the last step did not finish"
        if read is None:
            stepper.advance(stepper.everywhere, moves)
        else:
            in_parts(partial(self._play_part, read), self.count, self.threads)
        if stepper.agents:
            while stepper.ask_agents():
                pass
            if redeal is not None:
                stepper.deal_live(np.flatnonzero(redeal & stepper.over))
            if read is not None:
                in_parts(read, self.count, self.threads)
        self._trouble = ""
        return forfeits

    def redeal(self, games: Array) -> None:
        """Start the next live game of each of these tables' streams."""
        self._trouble = "the last deal did not finish"
        self.stepper.deal_live(games)
        self._trouble = ""

    def _decode_part(self, redeal: Array | None, part: slice) -> int:
        moves = self._moves[part]
        refused = self.encoding.decode_into(self.stepper.views[part], self.actions[part], moves)
        if redeal is not None:
            np.putmask(moves, redeal[part], REDEAL)
        return refused

    def _play_part(self, read: Callable[[slice], None], part: slice) -> None:
        self.stepper.advance(self.stepper.everywhere[part], self._moves[part])
        if not self.stepper.agents:
            read(part)

    def _forfeit(self) -> Array | None:
        """Deal with the actions that have no move, before any game has changed."""
        refused: Array = self._moves == NO_MOVE
        if not refused.any():
            return None
        outside = refused & ((self.actions < 0) | (self.actions >= self.encoding.actions))
        game = int(np.argmax(outside if outside.any() else refused))
        action, where = int(self.actions[game]), f" in game {game}" * (self.count > 1)
        whole_number(f"the action{where}", action, 0, self.encoding.actions - 1)
        if self.settings.illegal == "raise" or not self._has_warned:
            reason = f"{where.strip()}, " * bool(where)
            reason += str(self.encoding.refusal(self.stepper.view(game), action))
            if self.settings.illegal == "raise":
                raise IllegalMoveError(reason)
            warnings.warn(
                f"{reason}. Such an action forfeits the game; this is the only warning. Choose "
                'from info["action_mask"], or pass illegal="raise".',
                stacklevel=4,
            )
            self._has_warned = True
        self._moves[refused] = FORFEIT
        return refused

    def observe(self) -> tuple[Array, Array]:
        """Every game's observation and mask."""
        self.require_ready()
        seen = self.blanks()
        if self.threads == 1:
            self.encoding.observe_into(self.stepper.views, *seen)
        else:
            in_parts(partial(self._observe_part, seen), self.count, self.threads)
        return seen

    def blanks(self) -> tuple[Array, Array]:
        """Room for every game's observation and mask."""
        count, encoding = self.count, self.encoding
        observations = np.empty((count, encoding.size), np.int8)
        return observations, np.empty((count, encoding.actions), np.int8)

    def _observe_part(self, seen: tuple[Array, Array], part: slice) -> None:
        self.encoding.observe_into(self.stepper.views[part], seen[0][part], seen[1][part])

    def view(self, game: int, seat: int | None = None) -> View[Any]:
        self.require_ready()
        return self.stepper.view(whole_number("index", game, 0, self.count - 1), seat)

    def render(self, game: int) -> Any:
        """One game as its learner sees it: text, a picture, or nothing once it is printed."""
        mode = self.settings.render_mode
        if mode is None:
            warnings.warn("render() needs a render_mode, such as 'ansi'", stacklevel=3)
            return None
        view = self.view(game)
        if mode == "rgb_array":
            from kc_env.render import draw  # imports Pillow

            return draw(view)
        if mode == "ansi":
            return str(view)
        print(view, end="\n\n")
        return None
