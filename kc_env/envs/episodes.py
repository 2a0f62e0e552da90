"""Episodes in a batch: steps, time limits and restarts, for the Gymnasium and SB3 vector envs."""

from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple, Self

import numpy as np

from kc_env.batch.ledger import Statement
from kc_env.batch.stepper import MAX_GAMES, Lineup, Stepper
from kc_env.batch.table import FORFEIT, REDEAL
from kc_env.core.arrays import require_memory, whole_numbers
from kc_env.core.options import whole_number
from kc_env.encodings.encoding import NO_MOVE
from kc_env.envs.arguments import Settings
from kc_env.envs.batch import Batch
from kc_env.envs.fused import many_games, many_with_accounts
from kc_env.envs.observer import Observer
from kc_env.envs.starts import Start
from kc_env.kernels.jit import Array
from kc_env.kernels.threads import MAX_THREADS, in_parts

BATCH_OPTIONS = ("num_envs", "max_episode_steps", "threads")
MOST_WITH_MOVES = 256  # a larger batch keeps its moves only if asked: they would double its memory
_LONGEST_LIMIT = 2**31 - 1


class Step(NamedTuple):
    rewards: Array
    terminated: Array
    truncated: Array
    illegal: Array
    statement: Statement | None


class Episodes(Batch):
    """A batch that knows which of its games are `done`, by their ending or by a time limit."""

    def __init__(
        self, stepper: Stepper, settings: Settings, max_episode_steps: int | None, threads: int
    ) -> None:
        super().__init__(stepper, settings)
        self.threads = whole_number("threads", threads, 1, MAX_THREADS)
        if max_episode_steps is not None:
            max_episode_steps = whole_number(
                "max_episode_steps", max_episode_steps, 1, _LONGEST_LIMIT
            )
        self._limit = max_episode_steps
        self._steps = np.zeros(self.count, np.int32)
        self._moves = np.zeros(self.count, np.int64)
        self._nowhere = np.zeros(self.count, bool)
        self._whole = slice(0, self.count)
        self.done = self._nowhere.copy()

    @classmethod
    def of(
        cls, lineup: Lineup, count: int, settings: Settings, limit: int | None, threads: int
    ) -> Self:
        """`count` games of one lineup, if there is the memory for them."""
        count = whole_number("num_envs", count, 1, MAX_GAMES)
        observer = Observer(lineup.rules.game, settings)
        # Gymnasium's batched space takes four observations' room, and a loop holds two steps.
        size = 6 * observer.size + 2 * observer.actions + 400
        require_memory(count * size, f"num_envs is too large: {count:,} games")
        keep_moves = settings.history > 0 or count <= MOST_WITH_MOVES
        return cls(Stepper([(lineup, count)], keep_moves), settings, limit, threads)

    def reset(
        self, games: Array, seeds: Sequence[int | None], starts: Sequence[Start] = ()
    ) -> Statement | None:
        statement = super().reset(games, seeds, starts)
        self._steps[games] = self.done[games] = 0
        return statement

    def step(self, actions: Any, seen: tuple[Array, Array]) -> Step:
        """Play the actions; games that were done ignore theirs and start anew.

        The new observations and masks are written into `seen`, from `blanks`.
        """
        self.require_ready()
        moves = self._moves
        is_usual = type(actions) is np.ndarray and actions.dtype == moves.dtype
        if not (is_usual and actions.shape == moves.shape and actions.flags.carray):
            actions = whole_numbers("actions", actions, self.count)
        illegal = self._decode(actions)
        were_done, terminated = self.done, np.empty(self.count, bool)
        statement = None if self.ledger is None else self.ledger.blank()
        rewards = np.empty(self.count, np.float32) if statement is None else statement.reward
        self._trouble = "the last step did not finish"
        if self.stepper.agents:
            self._play_with_agents(rewards, terminated, statement, seen)
        elif self.threads == 1:
            self._play_part(rewards, terminated, statement, seen, self._whole)
        else:
            play = partial(self._play_part, rewards, terminated, statement, seen)
            in_parts(play, self.count, self.threads)
        self._trouble = ""
        if self._limit is None:
            truncated, self.done = self._nowhere.copy(), terminated.copy()
        else:
            self._steps = np.where(were_done, 0, self._steps + 1)
            truncated = self._steps >= self._limit
            self.done = terminated | truncated
        return Step(rewards, terminated, truncated, illegal, statement)

    def restart(self, seen: tuple[Array, Array]) -> tuple[Array, Array, Array, Statement | None]:
        """Start anew the games that are done, and replace their rows in what the step has `seen`.

        Return them, their last observations and masks, and the statement of the new positions.
        """
        games = np.flatnonzero(self.done)
        observations, masks = seen[0].take(games, 0), seen[1].take(games, 0)
        self._trouble = "the last deal did not finish"
        self.stepper._deal_live(games)
        self._trouble = ""
        seen[0][games], seen[1][games] = self.observe(games)
        statement = self.statement(self.done, is_step=False)
        self._steps[games] = self.done[games] = 0
        return games, observations, masks, statement

    def blanks(self) -> tuple[Array, Array]:
        """Room for every game's observation and mask."""
        return self.observer.blanks(self.count)

    def observe_all(self) -> tuple[Array, Array]:
        """Like `observe`, with the work shared among the threads."""
        with self.lock:
            self.require_ready()
            seen = self.blanks()
            if self.threads == 1:
                self.observer.write(self.stepper, self._whole, self.stepper.views, *seen)
            else:
                in_parts(partial(self._observe_part, seen), self.count, self.threads)
        return seen

    def _observe_part(self, seen: tuple[Array, Array], part: slice) -> None:
        stepper = self.stepper
        self.observer.write(stepper, part, stepper.views[part], seen[0][part], seen[1][part])

    def _decode(self, actions: Array) -> Array:
        """Turn the actions into `_moves`, before any game has changed. Return which forfeit."""
        moves = self._moves
        if self.threads == 1:  # `_decode_part` would cost 3% of a step of 1,024 games
            refusals = self.encoding.decode_into(self.stepper.views, actions, moves)
            np.putmask(moves, self.done, REDEAL)
        else:
            refusals = sum(in_parts(partial(self._decode_part, actions), self.count, self.threads))
        if not refusals or not (refused := moves == NO_MOVE).any():
            return self._nowhere.copy()
        outside = refused & ((actions < 0) | (actions >= self.encoding.actions))
        game = int(np.argmax(outside if outside.any() else refused))
        self.refuse(game, int(actions[game]))
        moves[refused] = FORFEIT
        return np.asarray(refused)

    def _decode_part(self, actions: Array, part: slice) -> int:
        moves = self._moves[part]
        refusals = self.encoding.decode_into(self.stepper.views[part], actions[part], moves)
        np.putmask(moves, self.done[part], REDEAL)
        return refusals

    def _play_part(
        self,
        rewards: Array,
        terminated: Array,
        statement: Statement | None,
        seen: tuple[Array, Array],
        part: slice,
    ) -> None:
        """Play `_moves` and the bots' replies in a part of the batch, and write its results."""
        stepper, code = self.stepper, self.encoding._code
        games = *stepper._changing(), self._moves, bool(stepper.whole_matches), terminated, *seen
        if self.ledger is None or statement is None:
            many_games(stepper.spec, code)(part.start, part.stop, *games, rewards)
        else:
            step = many_with_accounts(stepper.spec, code, self.settings.is_match)
            step(part.start, part.stop, *games, *self.ledger.terms(), *statement)
        if self.settings.history:
            self.observer.add_history(stepper, part, stepper.views[part], seen[0][part])

    def _play_with_agents(
        self,
        rewards: Array,
        terminated: Array,
        statement: Statement | None,
        seen: tuple[Array, Array],
    ) -> None:
        """The same for the whole batch, where nothing is final until the agents have moved."""
        stepper = self.stepper
        stepper._play(stepper.everywhere, self._moves)
        stepper._deal_live(np.flatnonzero(self.done & stepper.over))
        rewards[:], terminated[:] = stepper.rewards, stepper.over
        if self.ledger is not None and statement is not None:
            self.ledger.settle(statement, self.done, True, self._whole)
        in_parts(partial(self._observe_part, seen), self.count, self.threads)
