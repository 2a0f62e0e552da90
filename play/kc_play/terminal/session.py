"""The player at a terminal: the table on show, and the way from it to the next one."""

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from kc_env.core.position import Move
from kc_play import coach, given, words
from kc_play.hints import Hint
from kc_play.library import Library
from kc_play.listings import badge_of
from kc_play.pool import agent_name, games_played_by
from kc_play.settings import HUMAN
from kc_play.snapshot import Snapshot, host_snapshot
from kc_play.stored_table import NoTableError
from kc_play.table import Table

if TYPE_CHECKING:
    from kc_play.review import GameReview


class Session:
    """`hints` names the agent that gives hints, which turns them on at a shared table."""

    def __init__(self, library: Library, table: Table, hints: str | None = None) -> None:
        self.library, self.table = library, table
        self._hint_givers: dict[str, str] = {}
        if hints:
            giver, game = agent_name(hints), table.game.name
            self._hint_givers = dict.fromkeys([game, *games_played_by(giver)], giver)
            if table.save.is_shared:
                self.change(hints=True)

    def snapshot(self) -> Snapshot:
        return host_snapshot(self.table)

    def take_notices(self) -> list[str]:
        return self.library.storage.take_notices()

    @property
    def deal_name(self) -> str:
        """A seed gives the cards away, so no snapshot holds it, and no shared table shows it."""
        if self.table.save.is_shared:
            return f"Game {self.table.id}"
        if self.table.save.source in ("day", "guide"):
            return badge_of(self.table.save)
        if self.table.save.source == "number":
            return f"Deal {self.table.number}"
        seed = self.table.game.seed
        return "Given deck" if seed is None else f"Seed {seed}"

    @property
    def sharing(self) -> str:
        """The deal's number in a sentence. A lone player has it at once, as they have the seed."""
        is_shared = self.table.save.is_shared
        return self.snapshot().sharing if is_shared else words.sharing(self.table.number)

    def keep_up(self) -> None:
        """Retry failed writes, and take in what has been done at this table elsewhere."""
        self.library.retry_saving()
        try:
            self.table.refresh()
        except NoTableError:
            self.library.storage.notices.append("The game that you had open has been deleted.")
            self.table = self.library.start({})

    def move(self, move: Move | str, revision: int) -> None:
        self.table.move(self.table.host_seat, move, revision)

    def undo(self, revision: int) -> None:
        self.table = self.library.undo(self.table, self.table.host_seat, revision)

    def new_game(self) -> None:
        self.table = self.library.again(self.table)

    def learn(self) -> None:
        self.table = given.guided(self.library, {})

    def daily(self) -> None:
        self.table = given.of_the_day(self.library, {"game": self.table.game.name})

    def deal(self, number: str) -> None:
        self.table = given.numbered(self.library, number, {})

    def play_from(self, step: int) -> None:
        self.table = self.library.play_from(self.table, step)

    def change(self, **choices: Any) -> None:
        self.table = self.library.change(self.table, choices)

    def seat_players(self, players: int, are_people: bool) -> None:
        """Deal for you and computers, or for people who share this terminal."""
        table = self.table
        if not (are_people or table.save.is_shared):
            self.change(players=players)
            return
        opponents = (HUMAN,) if are_people else table.settings.opponents
        settings = replace(table.settings, players=players, opponents=opponents)
        self.table = self.library.create(settings, is_kept=table.is_kept)

    def resume(self, id: str) -> None:
        self.table = self.library.open(id)
        self.table.cover()

    def delete(self, id: str) -> None:
        self.library.delete(id)
        if self.table.is_deleted:
            self.table = self.library.start({})

    def hint_job(self, revision: int, expert: bool = False) -> Callable[[], Hint]:
        giver = self._hint_givers.get(self.table.game.name)
        return coach.hint_job(self.table, self.table.host_seat, revision, expert, giver)

    def review_job(self, seat: int | None = None) -> Callable[[], "GameReview"]:
        return coach.review_job(self.table, self.table.save.own_seat if seat is None else seat)

    def close(self) -> None:
        """Try once more to save what could not be, and leave a notice if that fails."""
        self.library.retry_saving()
        if self.library.unsaved:
            self.library.storage.notices.append("Your latest moves could not be saved.")
