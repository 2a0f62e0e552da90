"""The episodes behind every environment: resets, steps, refusals and pictures.

Steps run wherever the launcher runs them. Everything else reads and changes the games on the host.
"""

import warnings
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from typing import Any, Self

import numpy as np
from gymnasium.error import ResetNeeded

from kc_env.batch.episodes import (
    LOOK,
    REWARDS,
    TOTALS,
    Options,
    Progress,
    Step,
    decode_loop,
    step_loop,
)
from kc_env.batch.launcher import Launcher
from kc_env.batch.stepper import MAX_GAMES, Lineup, Stepper
from kc_env.batch.table import FORFEIT, REDEAL, Games, episode_seed
from kc_env.core.arrays import copied, require_memory
from kc_env.core.errors import IllegalMoveError, OptionError
from kc_env.core.game import Game
from kc_env.core.histories import Histories
from kc_env.core.options import one_of, whole_number
from kc_env.core.position import View
from kc_env.envs.arguments import RENDER_MODES, Settings
from kc_env.envs.observer import Observer
from kc_env.envs.starts import Start, deal_starts, require_same_rules
from kc_env.kernels import streams
from kc_env.kernels.jit import Array

FRAMES_PER_SECOND = 2
MOST_WITH_MOVES = 256  # a larger batch keeps its moves only if asked: they would double its memory
UNFINISHED_STEP = "the last step did not finish"
_MAX_STEPS = 2**31 - 1


class Episodes:
    """A stepper's games as an environment's episodes. Hold `lock` while changing them."""

    _NOT_PICKLED: tuple[str, ...] = (
        "_device_games",
        "_device_progress",
        "_no_seats",
        "_decode",
        "_step",
    )

    def __init__(
        self, stepper: Stepper, settings: Settings, launch: Launcher, max_steps: int | None = None
    ) -> None:
        if settings.reward == "points" and stepper.spec.name != "cross":
            raise OptionError("the solitaire has no points: its reward is 'win' or 'shaped'")
        if settings.history and not stepper.keeps_moves:
            raise OptionError("history needs the moves: make the stepper with keep_moves=True")
        self.stepper, self.settings, self.launch = stepper, settings, launch
        self.observer = Observer(stepper.spec.name, settings)
        self.encoding, self.count, self.lock = self.observer.encoding, len(stepper), stepper.lock
        if max_steps is not None:
            max_steps = whole_number("max_episode_steps", max_steps, 1, _MAX_STEPS)
        self._options = Options(
            REWARDS.index(settings.reward),
            settings.history,
            max_steps or 0,
            bool(stepper.whole_matches),
        )
        self._players = int(stepper.states["players"].max())
        self._progress = Progress(*(np.zeros(self.count, t) for t in (TOTALS, bool, np.int64)))
        # The seed that each table was last given, and where its stream stood after that reset.
        self._given_seeds = np.zeros((2, self.count), np.uint64)
        self._promised_seeds: dict[int, int] = {}
        self._has_warned = False
        # Why a reset is needed, or "". Until then a view may hold an opponent's cards: show none.
        self._needs_reset = "" if stepper.dealt.all() else "no game has been dealt"
        self._move_to_device()

    @classmethod
    def of(
        cls,
        lineup: Lineup,
        count: int,
        settings: Settings,
        launch: Launcher,
        max_steps: int | None = None,
    ) -> Self:
        """`count` games of one lineup, if there is the memory for them."""
        count = whole_number("num_envs", count, 1, MAX_GAMES)
        observer = Observer(lineup.rules.game, settings)
        # Gymnasium's batched space takes four observations' room, and a loop holds two steps.
        size = 6 * observer.size + 2 * observer.actions + 400
        require_memory(count * size, f"num_envs is too large: {count:,} games")
        keep_moves = settings.history > 0 or count <= MOST_WITH_MOVES
        return cls(Stepper([(lineup, count)], keep_moves), settings, launch, max_steps)

    def require_ready(self) -> None:
        if self._needs_reset:
            raise ResetNeeded(f"{self._needs_reset}: call reset() first")

    def blank(self) -> Step:
        """New arrays for a step's results."""
        empty, count, settings = self.launch.empty, self.count, self.settings
        seen = (
            empty((count, self.observer.size), np.int8),
            empty((count, self.observer.actions), np.int8),
        )
        ending = empty(count, np.float32), empty(count, bool), empty(count, bool)
        if not settings.by_seat:
            return Step(*seen, *ending, empty(count, bool), *self._no_seats)
        seats = empty(count, np.int64), empty((count, self._players), np.float32)
        scored = count, self._players * settings.is_match
        scores = empty(scored, np.int64), empty(scored, np.int64)
        return Step(*seen, *ending, empty(count, bool), *seats, *scores)

    def reset(self, games: Array, seeds: Sequence[int | None], starts: Sequence[Start]) -> None:
        """Start a live game at each of these tables. `starts` is empty, or has one for each."""
        if len(games) < self.count:
            self.require_ready()
        self.download()
        stepper, (totals, done, _) = self.stepper, self._progress
        fixed = {int(games[j]): start for j, start in enumerate(starts) if start is not None}
        require_same_rules(stepper, fixed)
        if self._promised_seeds:
            promised = map(self._promised_seeds.get, games.tolist())
            seeds = [other if s is None else s for s, other in zip(seeds, promised, strict=True)]
        seeded = np.array([seed is not None for seed in seeds], bool)
        numbers = np.array([seed for seed in seeds if seed is not None], np.uint64)
        before = (stepper.snapshot(), self._needs_reset) if fixed else None
        self._needs_reset = "the last reset did not finish"
        stepper._dismiss(games)
        stepper._seed_new_tables(games)
        deal_starts(stepper, games[seeded], numbers, fixed)
        deal_starts(stepper, games[~seeded], None, fixed)
        if before and (lost := [index for index in fixed if stepper.states["ending"][index]]):
            seat = stepper.tables["seat"][lost[0]]
            stepper.restore(before[0])
            self._needs_reset = before[1]
            game = "game" if isinstance(fixed[lost[0]], Game) else "deck's game"
            raise OptionError(
                f"this {game} ends before seat {seat}'s first turn: choose an earlier seat"
            )
        self._given_seeds[:, games[seeded]] = numbers, stepper.tables["seed_stream"][games[seeded]]
        self._promised_seeds.clear()
        totals[:, None].view(np.uint8)[games] = done[games] = 0
        for index, start in fixed.items():
            scores = getattr(start, "scores", None) or ()
            totals["opening"][index, : len(scores)] = scores
        self._upload()
        self._needs_reset = ""

    def step(self, actions: Any, into: Step, autoreset: bool) -> Step:
        """Play `actions`, which are checked `int64`, and fill in a step.

        With `autoreset`, a game that was done ignores its action and starts its next episode.
        """
        self.require_ready()
        any_refused = self._decode(actions, REDEAL if autoreset else LOOK)
        if self.launch.can_wait and any_refused:
            self._refuse(*map(self.launch.to_host, (actions, self._device_progress.moves)))
        return self._run_step(into)

    def restart(self, into: Step) -> Step:
        """Start the next episode of each game that is done, and write only those rows."""
        self.require_ready()
        _, done, moves = self._device_progress
        moves[done] = REDEAL
        return self._run_step(into)

    def look(self, into: Step | None = None) -> Step:
        """What the games show now, with no rewards."""
        with self.lock:
            self.require_ready()
            self._device_progress.moves[:] = LOOK
            self._step(step := into or self.blank())
            return step

    def _run_step(self, into: Step) -> Step:
        """After Ctrl-C or an agent's error, games have moved unseen, so only a reset may follow."""
        self._needs_reset = UNFINISHED_STEP
        self._step(into)
        self._needs_reset = ""
        return into

    def _step_with_agents(self, launch_step: Callable[[Step], Any], step: Step) -> None:
        while launch_step(step):
            self.download()
            self.stepper._finish_turns()
            self._upload()

    def _refuse(self, actions: Array, moves: Array) -> None:
        """Raise for the actions that have no move, or else warn, once, that they forfeit."""
        if (is_over := moves == LOOK).any():
            raise ResetNeeded(
                f"game {is_over.argmax()} is over and autoreset is disabled: "
                'call reset(options={"reset_mask": terminated | truncated}) first'
            )
        forfeits = moves == FORFEIT
        outside = forfeits & ((actions < 0) | (actions >= self.encoding.actions))
        game = int(np.argmax(outside if outside.any() else forfeits))
        action, where = int(actions[game]), f" in game {game}" * (self.count > 1)
        whole_number(f"the action{where}", action, 0, self.encoding.actions - 1)
        if self.settings.illegal == "raise" or not self._has_warned:
            self.download()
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

    def by_seat(self, step: Step, game: int | None = None) -> dict[str, Any]:
        """What self-play and matches add to the infos of every game, or of one."""
        if not self.settings.by_seat:
            return {}
        infos = {"seat": step.seats, "rewards": step.seat_rewards}
        if self.settings.is_match:
            infos |= {"scores": step.scores, "points": step.points}
        if game is None:
            return infos
        return {key: rows[game].copy() for key, rows in infos.items()} | {
            "seat": step.seats.item(game)
        }

    def seed_of(self, game: int) -> int:
        """The seed with which `reset` gives this table's episode again, or will give its first."""
        table = self.stepper.tables[game]
        if not table["move_stream"]:
            return self._promised_seeds.setdefault(game, streams.fresh_seed())
        given, stream = self._given_seeds[:, game]
        return int(given if stream == table["seed_stream"] else episode_seed(table["seed_stream"]))

    def views(self, games: slice = slice(None)) -> Array:
        with self.lock:
            self.require_ready()
            return copied(self.stepper.views[games])

    def histories(self) -> Histories:
        with self.lock:
            self.require_ready()
            return self.stepper.histories(self.stepper.everywhere)

    def view(self, game: int, seat: int | None = None) -> View[Any]:
        with self.lock:
            self.require_ready()
            return self.stepper._view(whole_number("index", game, 0, self.count - 1), seat)

    def render(self, game: int, mode: str | None, seat: int | None = None) -> Any:
        """One game as its learner sees it: text, a picture, or nothing once it is printed."""
        if mode is None:
            warnings.warn("render() needs a render_mode, such as 'ansi'", stacklevel=3)
            return None
        view = self.view(game, seat)
        if one_of("render_mode", mode, RENDER_MODES) == "rgb_array":
            from kc_env.render import draw  # imports Pillow

            return draw(view)
        if mode == "ansi":
            return str(view)
        print(view, end="\n\n")
        return None

    def download(self) -> Self:
        """Copy the device's games to the host, where seeds, views and pictures are read."""
        with self.lock:
            self.launch.download(self._device_games, self.stepper._games)
            self.launch.download(self._device_progress, self._progress)
        return self

    def _upload(self) -> None:
        self.launch.upload(self.stepper._games, self._device_games)
        self.launch.upload(self._progress, self._device_progress)

    def _move_to_device(self) -> None:
        launch = self.launch
        self._device_games = Games(*map(launch.to_device, self.stepper._games))
        self._device_progress = Progress(*map(launch.to_device, self._progress))
        no_rewards, no_scores = (launch.empty((0, 0), dtype) for dtype in (np.float32, np.int64))
        self._no_seats = launch.empty(0, np.int64), no_rewards, no_scores, no_scores

    @cached_property
    def _decode(self) -> Callable[[Any, int], Any]:
        _, done, moves = self._device_progress
        loop, fixed = decode_loop(self.encoding._code), (self._device_games.views, done, moves)
        return partial(self.launch.prepare(loop, self.count, *fixed, moves, LOOK), *fixed)

    @cached_property
    def _step(self) -> Callable[[Step], Any]:
        loop = step_loop(self.stepper.spec, self.encoding._code, self.encoding._match_start)
        fixed = self._device_games, self._device_progress, self._options
        launch_step = partial(self.launch.prepare(loop, self.count, *fixed, self.blank()), *fixed)
        return partial(self._step_with_agents, launch_step) if self.stepper.agents else launch_step

    def __getstate__(self) -> dict[str, Any]:
        state = vars(self.download())
        return {key: value for key, value in state.items() if key not in self._NOT_PICKLED}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._move_to_device()
