"""The controller behind every front end. It asks the engine about every rule."""

import time
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from functools import partial
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any

from kc_env import (
    BatchAgent,
    IllegalMoveError,
    KingsCornerError,
    Match,
    OptionError,
    Record,
    SolitaireGame,
)
from kc_env.catalog import spec
from kc_env.core.errors import printable
from kc_env.core.options import MAX_SEED, one_of
from kc_env.core.position import Move
from kc_play import words
from kc_play.events import Event
from kc_play.hints import EXPERT, Hint, hint
from kc_play.levels import CUSTOM, LEVELS, easiest
from kc_play.live import LiveGame
from kc_play.pool import AgentPool, games_played_by
from kc_play.saves import Save
from kc_play.settings import DEFAULT_OPPONENTS, Settings
from kc_play.snapshot import Snapshot, take_snapshot
from kc_play.storage import Storage, new_name

if TYPE_CHECKING:
    from kc_play.review import GameReview

_OWN_SETTINGS = {"cross": ("opponents", "match"), "solitaire": ("winnable",)}
"""What a saved game brings back besides its rules."""
_NEXT_DEAL = -1
"""The moment of a game whose seed deals the one after it."""


class StaleRevisionError(KingsCornerError):
    """The game has changed since the snapshot that a request was made from."""


@dataclass(frozen=True)
class Reply:
    """A computer's move, and the revision that it answers."""

    revision: int
    move: Move


class Session:
    """One sitting at the table, game after game. `opening.open_session` makes one.

    A front end draws a `snapshot`, and acts against its revision. One thread at a time may use a
    session. What is slow is handed out as a *job*, which touches no session and which any thread
    can run. A watched or scripted sitting leaves the saves and counts alone.
    """

    live: LiveGame
    record_path: Path | None
    """Where this game's record is kept, once it is over."""
    abandoned_path: Path | None
    """Where the game that was left unfinished for this one is kept."""

    def __init__(
        self,
        settings: Settings,
        storage: Storage,
        pool: AgentPool,
        *,
        hints: str | None = None,
        watching: bool = False,
        scripted: bool = False,
    ) -> None:
        self.settings, self.storage, self.pool = settings, storage, pool
        self.asks_level = False
        # From the clock, so that a revision from before a restart is stale too.
        self.revision = time.time_ns() // 1000
        self._watching, self._scripted = watching, scripted
        self._is_kept = not (watching or scripted)
        self._counts = storage.win_counts()
        self._hints: dict[str, str] = {}
        if hints:
            pool.get(hints, settings.game)
            self._hints = dict.fromkeys([settings.game, *games_played_by(hints)], hints)

    # What there is to see

    def snapshot(self) -> Snapshot:
        asks_level = self.asks_level and self.settings.game == "cross"
        return take_snapshot(self.live, self.settings, self._counts, self.revision, asks_level)

    @property
    def awaits(self) -> str | None:
        return self.live.awaits

    @property
    def deal_name(self) -> str:
        """For the player's own terminal. It gives the cards away, so no snapshot holds it."""
        seed = self.live.game.seed
        return "Given deck" if seed is None else f"Seed {seed}"

    def take_notices(self) -> list[str]:
        notices, self.storage.notices = self.storage.notices, []
        return list(map(printable, notices))

    # What the person can do. A refusal changes nothing.

    def submit(self, move: Move | str, revision: int) -> None:
        self._check(revision)
        self._check_turn()
        self._play(move)

    def undo(self, revision: int) -> None:
        self._check(revision)
        self.live.undo()
        self.revision += 1
        self.save()

    def new_game(self, revision: int) -> None:
        """Go on to the match's next game if this one is over, or else leave it for a new one."""
        self._check(revision)
        self._leave_for(self.live.match if self.live.match_goes_on else None)

    def play_from(self, step: int, revision: int) -> None:
        """Take a finished game up again at a step of its review, for practice. A match waits."""
        self._check(revision)
        self._check_over()
        from kc_play.review import record_before

        left = self.live
        record = record_before(left.record(), step)
        self._start(Save(self.settings, record, left.match if left.match_goes_on else None, None))
        self.live.events.append(Event(f"You play on from move {step}. This game is not counted."))
        self.save()
        self._drop(left.name)

    def change(self, **choices: Any) -> None:
        """Change settings, or the `level`. A change that alters the deal starts a new game."""
        if "level" in choices:
            choices["opponents"] = (LEVELS[one_of("level", choices.pop("level"), LEVELS)].agent,)
        before, settings = self.settings, self.settings.changed(choices)
        if settings.game != before.game and (settings.level == CUSTOM or self._watching):
            settings = replace(settings, opponents=DEFAULT_OPPONENTS)  # they play only one game
        elif settings.players != before.players and "opponents" not in choices:
            settings = replace(settings, opponents=settings.opponents[:1])
        agents = self._agents(settings)
        self.settings = settings
        if settings.game != before.game:
            if not self.resume():
                self.deal()
        elif settings.deals != before.deals:
            self._leave_for(None)
        elif settings.opponents != before.opponents:
            self._replace_opponents(agents)
        self.asks_level &= "opponents" not in choices
        self.remember(*choices)

    # Jobs

    def computer_job(self) -> Callable[[], Reply]:
        """The job of choosing the computer's next move, for `apply`."""
        live, revision = self.live, self.revision
        if live.game.outcome or (agent := live.agents[live.player]) is None:
            raise IllegalMoveError("it is no computer's turn")
        view, seed = live.game.view(), live.seed_at(len(live.game.moves))
        return lambda: Reply(revision, agent.choose(view, seed))

    def apply(self, reply: Reply) -> bool:
        """Make a computer's move, unless the game has changed meanwhile. Say whether it did."""
        if is_current := reply.revision == self.revision:
            self._play(reply.move)
        return is_current

    def hint_job(self, expert: bool = False) -> Callable[[], Hint]:
        """The job of finding the move that the level would make, or else the expert's."""
        self._check_turn()
        pool, view, revision = self.pool, self.live.view, self.revision
        level = LEVELS.get(self.settings.level) if view.game == "cross" else None
        giver, estimate = EXPERT, False
        if not expert and view.game in self._hints:
            giver = self._hints[view.game]
        elif not expert and level:
            giver, estimate = level.agent, True
        return lambda: hint(pool.get(giver, view.game), view, estimate, revision)

    def review_job(self) -> Callable[[], "GameReview"]:
        self._check_over()
        from kc_play.review import review

        return partial(review, self.live.record(), self.revision)

    # Starting and keeping games

    def deal(self, seed: int | None = None, match: Match | None = None) -> None:
        """Start a game from a seed, or from a fresh one."""
        make = partial(spec(self.settings.game).game, **asdict(self.settings.rules))
        game = make(seed=seed)
        if isinstance(game, SolitaireGame) and self.settings.winnable:
            games = (make(seed=later & MAX_SEED) for later in count(game.seed or 0))
            game = next(g for g in games if isinstance(g, SolitaireGame) and g.is_winnable)
        self.start(replace(game.record(), seat=match.seat_of(0) if match else 0), match)

    def start(self, record: Record, match: Match | None = None) -> None:
        """Start a game where a record leaves off."""
        settings = self.settings
        if match is None and settings.game == "cross" and settings.match:
            match = Match(settings.players, settings.match)
        column = settings.level if settings.game == "cross" else "solitaire"
        self._start(Save(settings, record, match, column))
        if match and match.sheet:
            self.save()

    def resume(self, prefer: str | None = None, **wanted: Any) -> bool:
        """Take up a saved game that has the wanted settings, if there is one."""
        wanted["game"] = self.settings.game

        def suits(save: Save) -> bool:
            return all(getattr(save.settings, key) == value for key, value in wanted.items())

        if not (self._is_kept and (found := self.storage.resume(suits, prefer))):
            return False
        name, save = found
        own = (
            *save.settings.rules.options().keys() & vars(Settings),
            *_OWN_SETTINGS[save.settings.game],
        )
        self.settings = replace(self.settings, **{key: getattr(save.settings, key) for key in own})
        if save.settings.game == "cross":  # a deal may have been saved behind the question
            is_untouched = not (save.record.moves or (save.match and save.match.sheet))
            self.asks_level &= is_untouched and save.settings.level == "easy"
        try:
            self._agents(self.settings)
        except KingsCornerError as error:
            self.settings = replace(self.settings, opponents=DEFAULT_OPPONENTS)
            save = replace(save, column=save.column and CUSTOM)
            self.storage.notices.append(f"The Hard level takes over, because {error}.")
        self._sit(name, save)
        self.live.events.append(Event(words.RESUMED))
        return True

    def save(self) -> None:
        """Keep the game as it stands. Every move does this by itself."""
        live = self.live
        if self._is_kept and (live.match_goes_on or not live.game.outcome):
            save = Save(self.settings, live.record(), live.earlier_games, live.column)
            self.storage.keep_game(live.name, save)

    def remember(self, *names: str) -> None:
        """Keep these settings. An agent that is no level is kept only with its saved game."""
        kept = {name: getattr(self.settings, name) for name in names}
        if kept.pop("opponents", None) and self.settings.level != CUSTOM:
            kept["opponents"] = self.settings.opponents[:1]
        if self._is_kept and kept:
            self.storage.keep_choices(kept)

    def close(self) -> None:
        """Leave the saved game for any other session to take up."""
        self.storage.let_go()

    # Behind the scenes

    def _check(self, revision: int) -> None:
        if revision != self.revision:
            raise StaleRevisionError("the game has moved on since then")

    def _check_turn(self) -> None:
        if self.live.game.outcome:
            raise IllegalMoveError("the game is over")
        if self.awaits != "person":
            raise IllegalMoveError(f"it is {self.live.names[self.live.player]}'s turn")

    def _check_over(self) -> None:
        if not self.live.game.outcome:
            raise IllegalMoveError("a game can be reviewed once it is over")

    def _agents(self, settings: Settings) -> list[BatchAgent | None]:
        """Each player's agent, or None for the person."""
        names, seats = settings.opponents, settings.rules.seats - (not self._watching)
        if seats and len(names) not in (1, seats):
            raise OptionError(
                f"{len(names)} opponents do not fill {words.counted(seats, 'seat')}: "
                "give one agent for all, or one for each"
            )
        by_seat = (names[seat % len(names)] for seat in range(seats))
        agents = [self.pool.opponent(name, settings.game) for name in by_seat]
        return [*agents] if self._watching else [None, *agents]

    def _replace_opponents(self, agents: list[BatchAgent | None]) -> None:
        live, level = self.live, self.settings.level
        live.agents = agents
        if live.column and live.game.name == "cross" and not live.game.outcome:
            # A game counts under the easiest level that took part in it.
            has_played = live.has_moved(*range(1, live.game.players))
            live.column = easiest(level, live.column) if has_played else level
        if self.awaits == "computer":  # a reply on its way is the old opponent's
            self.revision += 1
        self.save()

    def _start(self, save: Save) -> None:
        self.storage.let_go()
        self._sit(new_name(), save)

    def _sit(self, name: str, save: Save) -> None:
        self.live = LiveGame(name, save, self._agents(self.settings))
        self.record_path = self.abandoned_path = None
        self.revision += 1

    def _play(self, move: Move | str) -> None:
        self.live.play(move)
        self.revision += 1
        if self.live.game.outcome:
            self._finish()
        else:
            self.save()

    def _finish(self) -> None:
        # The save goes last: after a crash the game ends again, and the counts know its name.
        live = self.live
        self.record_path = self.storage.keep_record(live.name, live.record())
        if self._is_kept and live.column:
            self.storage.count(live.name, live.column, live.result)
            self._counts = self.storage.win_counts()
        self.save()
        if not live.match_goes_on:
            self._drop(live.name)

    def _drop(self, name: str) -> None:
        if self._is_kept:
            self.storage.drop_game(name)

    def _leave_for(self, match: Match | None) -> None:
        """Deal a match's next game, or a new one, and say what was left unfinished."""
        left, news = self.live, []
        if not match and left.match and left.match.sheet and left.match.winner is None:
            news.append(f"You left a match. {words.match_standing(left.match, left.names)}")
        is_worth_keeping = self._is_kept and left.has_moved(0) and not left.game.outcome
        path = self.storage.keep_abandoned(left.record()) if is_worth_keeping else None
        self.deal(left.seed_at(_NEXT_DEAL) % 10**9 if match or self._scripted else None, match)
        self._drop(left.name)
        self.live.events += map(Event, news)
        self.abandoned_path = path
