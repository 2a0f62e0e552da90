"""A table: a game or a match, with an id, its seats and its log. The engine decides every rule."""

import time
import zlib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import count
from typing import Any

from kc_env import (
    CrossGame,
    CrossView,
    IllegalMoveError,
    KingsCornerError,
    Match,
    Record,
    SolitaireGame,
)
from kc_env.core.game import Game
from kc_env.core.position import Move, View
from kc_play import guide
from kc_play.deals import deal, deal_number
from kc_play.events import Fact
from kc_play.levels import LEVELS
from kc_play.pool import AgentPool
from kc_play.positions import Play, play_of
from kc_play.saves import News, Save
from kc_play.settings import Settings
from kc_play.storage import Stamp, Storage
from kc_play.stored_table import StaleRevisionError, StoredTable, higher_than


@dataclass(frozen=True)
class Reply:
    """An agent's move, and the revision that it answers."""

    revision: int
    agent: str
    move: Move


class Table(StoredTable):
    """It knows the hidden cards, so a front end shows only a `snapshot` of it.

    A refused change changes nothing. What is slow is handed out as a *job*, a function that any
    thread can run.
    """

    def __init__(
        self, id: str, save: Save, storage: Storage, pool: AgentPool, stamp: Stamp | None = None
    ) -> None:
        self.pool = pool
        self.away: frozenset[int] = frozenset()
        """The seats whose people are not connected, which only a server knows."""
        super().__init__(id, save, storage, stamp)

    def _load(self, save: Save) -> None:
        record = save.record()
        self.save = save
        self.game: Game[Any, Any] = record.replay(0)
        self.log: list[Fact] = []
        self.failure: KingsCornerError | None = None
        """Why the computer whose turn it is cannot move."""
        self._numbers = count(1)
        self._is_uncovered = False
        for moves, move in enumerate([*record.moves, None]):
            for news in save.news:
                if news.moves == moves:
                    self.mention(news.kind, news.seat)
            if move:
                self._play(move)
        self.touch()

    # How things stand

    @property
    def settings(self) -> Settings:
        return self.save.settings

    @property
    def turn(self) -> int | None:
        """The seat to move, until the game is over."""
        return None if self.game.outcome else self.save.seat_at(self.game.seat)

    @property
    def awaits(self) -> str | None:
        """A "person" or a "computer" to move, or "guests" to take their seats; None once over."""
        if (turn := self.turn) is None:
            return None
        if any(seat.is_open for seat in self.save.seats):
            return "guests"
        return "computer" if self.save.seats[turn].agent else "person"

    @property
    def host_seat(self) -> int | None:
        """The seat whose hand the host's device may show now."""
        here = self.save.seats_of("here")
        if len(here) == 1:
            return here[0]
        return self.turn if self._is_uncovered else None

    @property
    def is_covered(self) -> bool:
        """Whether the host's device waits to be passed to the person whose turn it is."""
        is_here = self.awaits == "person" and self.turn in self.save.seats_of("here")
        return is_here and self.host_seat is None

    @property
    def match(self) -> Match | None:
        return self.save.match_after(self.game)

    @property
    def match_goes_on(self) -> bool:
        """Whether the match's next game can be dealt now."""
        is_between_games = bool(self.game.outcome or self.save.is_practice)
        return is_between_games and self.match is not None and self.save.winners is None

    def view(self, seat: int) -> View[Any]:
        view: View[Any] = self.game.view(self.save.place_of(seat))
        return view

    def seen_by(self, reader: int | None) -> tuple[Game[Any, Any], list[Fact]]:
        """The game and its log, without another's moves that may yet be taken back.

        Or the reader would know a card that has gone back into that hand.
        """
        if not (count := self.save.open_moves) or reader == self.turn:
            return self.game, self.log
        first = [place for place, fact in enumerate(self.log) if fact.kind == "move"][-count]
        game = self.game.record().replay(len(self.game.moves) - count)
        return game, self.log[:first]

    @property
    def number(self) -> str | None:
        """The deal's, unless it would give another hand: whoever plays a number moves first."""
        is_same_hand = self.save.first == 0 or self.save.is_shared
        return deal_number(self.game.record()) if is_same_hand else None

    @property
    def guide_step(self) -> guide.GuideStep | None:
        game, is_guided = self.game, self.save.source == "guide"
        return guide.step_in(game) if is_guided and isinstance(game, CrossGame) else None

    def result(self, seat: int) -> str:
        """How the finished game went for a seat."""
        winners = self.game.outcome.winners if self.game.outcome else ()
        if self.save.place_of(seat) not in winners:
            return "lost"
        return "won" if len(winners) == 1 else "drawn"

    def has_moved(self, seat: int) -> bool:
        return any(fact.kind == "move" and fact.seat == seat for fact in self.log)

    def record(self) -> Record:
        save = self.save
        names = [
            seat.name or seat.agent
            if seat.kind == "computer"
            else name
            if save.is_shared
            else "you"
            for seat, name in zip(save.seats, save.names(), strict=True)
        ]
        by_place = tuple(names[save.first :] + names[: save.first])
        return replace(self.game.record(), names=by_place, seat=save.place_of(save.own_seat))

    def seed_at(self, moment: int) -> int:
        """A seed that depends only on the deal, so that a game played alike goes alike."""
        return zlib.crc32(f"{self.game.deck}{moment}".encode())

    @property
    def next_seed(self) -> int:
        """The seed of the deal after this one, where a series of games must be repeatable."""
        return self.seed_at(-1) % 10**9

    # Playing

    def move(self, seat: int | None, move: Move | str, revision: int) -> None:
        with self.changing(revision):
            self.check_turn(seat)
            if step := self.guide_step:
                guide.check(step, self.game, move)
            self._play(move)
            self._note_move_by(seat)

    def undo(self, seat: int | None, revision: int) -> None:
        """Take back a move. `Library.undo` also keeps a solitaire's win from being lost."""
        with self.changing(revision):
            if seat is None and self.is_covered:
                raise IllegalMoveError("a move can be taken back only with its player's hand shown")
            if seat is None:
                raise IllegalMoveError("only a move of your own can be taken back")
            if isinstance(self.game, SolitaireGame):
                play = play_of(self.game.undo(), self.game.view())
                self.log = [fact for fact in self.log if fact.kind != "ending"]
                self.mention("undo", play=play)
            else:
                self._take_back(seat)
            self._note_move_by(seat, change=-1)

    def _take_back(self, seat: int) -> None:
        """Go on as if the latest move had not been made. Only a lone player's log tells of it."""
        save, made = self.save, len(self.game.moves) - 1
        if not save.settings.take_back:
            raise IllegalMoveError("taking back is off at this table")
        self.check_turn(seat)
        if not save.open_moves:
            raise IllegalMoveError("there is no move of this turn to take back")
        self.game = self.game.record().replay(made)
        save.news = [replace(news, moves=min(news.moves, made)) for news in save.news]
        self.log.remove(fact := next(f for f in reversed(self.log) if f.kind == "move"))
        if not save.is_shared:
            self.mention("undo", play=fact.play)

    def redeal(self, settings: Settings) -> None:
        """Lay out the same deck under other house rules, before anyone has moved."""
        with self.changing():
            if self.save.is_started:
                raise StaleRevisionError("the game has begun since then")
            record = deal(settings, self.game.seed)
            self._load(replace(self.save, settings=settings, games=[record.to_dict()]))
            self.note_position()

    def next_game(self, revision: int) -> None:
        with self.changing(revision):
            if not (self.match_goes_on and (match := self.match)):
                raise IllegalMoveError("no match is waiting for its next game")
            save, seed = self.save, self.next_seed if self.save.is_seeded else None
            record = deal(save.settings, seed, bool(save.seats_of("guest")))
            column = None if save.is_shared or save.is_watched else save.level
            save = replace(save, games=[*save.games, record.to_dict()], news=[], column=column)
            first = len(match.sheet) % match.players
            self._load(replace(save, first=first, sheet=match.sheet, is_practice=False))
            self.note_position()

    def uncover(self, revision: int) -> None:
        """Show the hand of the person to whom the device has been passed, for one turn."""
        with self.mutex:
            self.refresh()
            self.check_revision(revision)
            self._is_uncovered |= self.is_covered
            self.touch()

    def cover(self) -> None:
        """Hide that hand again, since whoever comes back to the table may be someone else."""
        with self.mutex:
            if self._is_uncovered:
                self._is_uncovered = False
                self.touch()

    def computer_job(self) -> Callable[[], Reply]:
        """The job of choosing the computer's next move, for `apply`."""
        with self.mutex:
            if self.awaits != "computer" or self.turn is None:
                raise IllegalMoveError("it is no computer's turn")
            agent, pool, revision = self.save.seats[self.turn].agent, self.pool, self.revision
            view, seed = self.game.view(), self.seed_at(len(self.game.moves))
        return lambda: Reply(revision, agent, pool.get(agent, view.game).choose(view, seed))

    def apply(self, reply: Reply) -> bool:
        """Make a computer's move, unless the table has changed meanwhile. Say whether it did."""
        with suppress(StaleRevisionError), self.changing(reply.revision):
            seat = self.save.seat_at(self.game.seat)
            if self.awaits != "computer" or self.save.seats[seat].agent != reply.agent:
                raise StaleRevisionError("the seat has changed hands")
            self.pin_agent(seat)
            self._play(reply.move, self._why_it_holds_back(reply))
            self._note_move_by(None)
            return True
        return False

    def check_turn(self, seat: int | None) -> None:
        if (turn := self.turn) is None:
            raise IllegalMoveError("the game is over")
        if self.awaits == "guests":
            raise IllegalMoveError("the game waits until every seat is taken")
        if seat != turn:
            raise IllegalMoveError(f"it is {self.save.names()[turn]}'s turn")

    def _play(self, move: Move | str, note: str = "") -> None:
        seat, before = self.save.seat_at(self.game.seat), self.game.view()
        play = play_of(self.game.play(move), before)
        self.mention("move", seat, play, note)
        self._is_uncovered &= not (play.ends or self.game.outcome)
        if self.game.outcome:
            self.mention("ending")
            if self.match and not self.save.is_practice:
                self.mention("standing")

    def _note_move_by(self, person: int | None, change: int = 1) -> None:
        save = self.save
        goes_on = person is not None and person == self.turn and self.game.name == "cross"
        save.open_moves = save.open_moves + change if goes_on and save.settings.take_back else 0
        save.is_started |= person is not None or save.is_watched
        if person in save.seats_of("here"):
            save.moved, save.next = time.time(), None
        self.note_position()
        if self.game.outcome:
            # These are written first: after a crash the game ends again, and is counted once.
            name = f"{self.id}.{len(save.games)}"
            self.storage.keep_record(name, self.record())
            if self.is_kept and save.column and self.host_seat is not None:
                self.storage.count(name, save.column, self.result(self.host_seat))

    def note_position(self) -> None:
        """Bring the save up to date with the game, as a new revision."""
        self.save.games[-1] = self.record().to_dict()
        self.save.note_winners(self.game)
        self.save.revision = higher_than(self.revision)

    def _why_it_holds_back(self, reply: Reply) -> str:
        """An explanation for a lone player, the first time that a computer seems to hold back.

        It goes by what that player can see, or it would give a hidden card away.
        """
        may_hold = any(level.holds_back and level.agent == reply.agent for level in LEVELS.values())
        if not may_hold or str(reply.move) != "end" or self.save.is_shared or self.save.is_watched:
            return ""
        view = self.view(self.host_seat or 0)
        if not isinstance(view, CrossView) or any(fact.note for fact in self.log):
            return ""
        if view.has_played and all(view.piles[side] for side in "NESW"):
            return ""
        from kc_agents.coach.holding import why_hold_back

        return why_hold_back(view, self.game.seat) or ""

    # The log

    def mention(self, kind: str, seat: int = 0, play: Play | None = None, note: str = "") -> None:
        """Add to the log without storing anything."""
        self.log.append(Fact(next(self._numbers), kind, seat, play, note))

    def announce(self, kind: str, seat: int = 0) -> None:
        """Add news to the log and to the save, inside `changing`."""
        news = News(len(self.game.moves), kind, seat)
        if news not in self.save.news[-1:]:
            self.save.news.append(news)
            self.mention(kind, seat)

    def pin_agent(self, number: int) -> None:
        """Store which version of its agent a seat has, and say so if that has changed."""
        seat = self.save.seats[number]
        digest = self.pool.digest(seat.agent, self.game.name)
        if seat.digest not in ("", digest):
            self.announce("changed", number)
            self.storage.notices.append(
                f"The opponent {seat.name or seat.agent} has changed since this game began. "
                "Its new version plays from here on."
            )
        seat.digest = digest
