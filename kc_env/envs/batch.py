"""A stepper behind an encoding: the resets, checks and pictures that every adapter shares."""

import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium.error import ResetNeeded

from kc_env.batch.ledger import Ledger, Statement
from kc_env.batch.stepper import Stepper
from kc_env.batch.table import WAIT, episode_seed
from kc_env.core.arrays import copied
from kc_env.core.errors import IllegalMoveError, OptionError
from kc_env.core.game import Game
from kc_env.core.options import one_of, whole_number
from kc_env.core.position import View
from kc_env.envs.arguments import RENDER_MODES, Settings
from kc_env.envs.observer import Observer
from kc_env.envs.starts import Start, require_same_rules
from kc_env.kernels import streams
from kc_env.kernels.jit import Array

FRAMES_PER_SECOND = 2
ALL = slice(None)


class Batch:
    """Games that are reset and looked at. Every array that it returns is fresh.

    Whoever changes them holds `lock`, so that a second thread waits its turn.
    """

    def __init__(self, stepper: Stepper, settings: Settings) -> None:
        if settings.reward == "points" and stepper.spec.name != "cross":
            raise OptionError("the solitaire has no points: its reward is 'win' or 'shaped'")
        if settings.history and not stepper.keeps_moves:
            raise OptionError("history needs the moves: make the stepper with keep_moves=True")
        self.stepper, self.settings, self.lock = stepper, settings, stepper.lock
        self.observer = Observer(stepper.spec.name, settings)
        self.encoding, self.count = self.observer.encoding, len(stepper)
        self.ledger = None
        if settings.by_seat or settings.reward != "win":
            self.ledger = Ledger(stepper, settings.reward, settings.is_match)
        # The seed that each table was last given, and where its stream stood after that reset.
        self._given_seeds = np.zeros((2, self.count), np.uint64)
        self._promised_seeds: dict[int, int] = {}
        self._has_warned = False
        # While this is set, `views` may hold an opponent's cards, so nothing may be shown.
        self._trouble = "" if stepper.dealt.all() else "no game has been dealt"

    def require_ready(self) -> None:
        if self._trouble:
            raise ResetNeeded(f"{self._trouble}: call reset() first")

    def reset(
        self, games: Array, seeds: Sequence[int | None], starts: Sequence[Start] = ()
    ) -> Statement | None:
        """Start a live game at each of these tables. `starts` is empty, or has one for each."""
        if len(games) < self.count:
            self.require_ready()
        stepper = self.stepper
        fixed = {int(games[j]): start for j, start in enumerate(starts) if start is not None}
        for index, start in fixed.items():
            if isinstance(start, Game):
                where = "this game" if self.count == 1 else f"the game for slot {index}"
                require_same_rules(start, stepper._view(index, 0), where)
        if self._promised_seeds:
            promised = map(self._promised_seeds.get, games.tolist())
            seeds = [other if s is None else s for s, other in zip(seeds, promised, strict=True)]
        seeded = np.array([seed is not None for seed in seeds], bool)
        numbers = np.array([seed or 0 for seed in seeds], np.uint64)
        before = (stepper.snapshot(), self._trouble) if fixed else None
        self._trouble = "the last reset did not finish"
        stepper._dismiss(games)
        stepper._seed_new_tables(games)
        self._deal(games[seeded], numbers[seeded], fixed)
        self._deal(games[~seeded], None, fixed)
        if before and (lost := [index for index in fixed if stepper.states["ending"][index]]):
            seat = stepper.tables["seat"][lost[0]]
            stepper.restore(before[0])
            self._trouble = before[1]
            game = "game" if isinstance(fixed[lost[0]], Game) else "deck's game"
            raise OptionError(
                f"this {game} ends before seat {seat}'s first turn: choose an earlier seat"
            )
        streams_now = stepper.tables["seed_stream"][games[seeded]]
        self._given_seeds[:, games[seeded]] = numbers[seeded], streams_now
        self._promised_seeds.clear()
        self._trouble = ""
        return self._open_accounts(games, fixed)

    def _deal(self, games: Array, seeds: Array | None, fixed: dict[int, Start]) -> None:
        stepper = self.stepper
        is_fixed = np.isin(games, list(fixed)) if fixed else np.zeros(len(games), bool)
        if not is_fixed.all():
            stepper._deal_live(games[~is_fixed], None if seeds is None else seeds[~is_fixed])
        for j in np.flatnonzero(is_fixed).tolist():
            index, seed = int(games[j]), None if seeds is None else seeds[j : j + 1]
            if isinstance(start := fixed[index], Game):
                stepper._shuffle(games[j : j + 1], seed)
                stepper._take_over(index, start)
            else:
                stepper._shuffle(games[j : j + 1], seed, np.array([start], np.int8))
        if is_fixed.any():
            stepper._play(games[is_fixed], np.full(is_fixed.sum(), WAIT))

    def _open_accounts(self, games: Array, fixed: dict[int, Start]) -> Statement | None:
        if self.ledger is None:
            return None
        new = np.zeros(self.count, bool)
        new[games] = True
        statement = self.statement(new, is_step=False)
        for index, start in fixed.items():
            self.ledger.open_at(index, getattr(start, "scores", None) or ())
        return statement

    def statement(self, new: Array, is_step: bool) -> Statement | None:
        """Settle every account, if there is a ledger. `new` marks episodes that have just begun."""
        if self.ledger is None:
            return None
        statement = self.ledger.blank()
        self.ledger.settle(statement, new, is_step, slice(0, self.count))
        return statement

    def by_seat(self, statement: Statement | None) -> dict[str, Array]:
        """What self-play and matches add to the infos."""
        if statement is None or not self.settings.by_seat:
            return {}
        infos = {"seat": statement.seat, "rewards": statement.rewards}
        if self.settings.is_match:
            infos |= {"scores": statement.scores, "points": statement.points}
        return infos

    def by_seat_of(self, statement: Statement | None, game: int) -> dict[str, Any]:
        """The same for one game."""
        infos = {key: rows[game] for key, rows in self.by_seat(statement).items()}
        return infos and infos | {"seat": int(infos["seat"])}

    def seed_of(self, game: int) -> int:
        """The seed with which `reset` gives this table's episode again, or will give its first."""
        table = self.stepper.tables[game]
        if not table["move_stream"]:
            return self._promised_seeds.setdefault(game, streams.fresh_seed())
        given, stream = self._given_seeds[:, game]
        return int(given if stream == table["seed_stream"] else episode_seed(table["seed_stream"]))

    def refuse(self, game: int, action: int) -> None:
        """Raise for an action that has no move, or else warn, once, that it forfeits."""
        where = f" in game {game}" * (self.count > 1)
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

    def observe(
        self, games: slice | Array = ALL, views: Array | None = None
    ) -> tuple[Array, Array]:
        """Observations and masks of these games; by default, as their learners see them."""
        with self.lock:
            self.require_ready()
            if views is None:
                own = self.stepper.views
                views = own[games] if isinstance(games, slice) else own.take(games)
            seen = self.observer.blanks(len(views))
            self.observer.write(self.stepper, games, views, *seen)
        return seen

    def views(self) -> Array:
        with self.lock:
            self.require_ready()
            return copied(self.stepper.views)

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
