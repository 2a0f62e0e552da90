"""Your games: starting, finding, listing and deleting tables. Starting one changes no other."""

import secrets
import threading
from collections.abc import Iterator, Sequence
from contextlib import nullcontext, suppress
from dataclasses import replace
from itertools import islice
from typing import Any

from kc_env import IllegalMoveError, Record
from kc_env.core import files
from kc_env.core.errors import brief
from kc_play import coach, seating
from kc_play.deals import deal
from kc_play.levels import CUSTOM, LEVELS
from kc_play.listings import Listing, listing_of
from kc_play.pool import AgentPool, agent_name
from kc_play.saves import News, Save, Seat, seats_for
from kc_play.settings import DEFAULT_OPPONENTS, HUMAN, PERSONAL, Settings
from kc_play.storage import Storage
from kc_play.stored_table import NoTableError, new_id
from kc_play.table import Table

_SEARCHED = 100
"""How many of the latest games a start looks through for one that suits its flags."""
_CLOCK_SLACK = 2.0  # seconds by which some file systems round a file's time down


class Library:
    """The tables of one data folder. Any thread may use it.

    A method that makes a table takes an optional `id`. If that table exists, it is returned
    instead, which makes a request safe to repeat.
    """

    def __init__(self, folder: files.PathLike, pool: AgentPool | None = None) -> None:
        self.storage, self.pool = Storage(folder), pool or AgentPool()
        self._tables: dict[str, Table] = {}
        self._mutex = threading.RLock()

    # Finding tables

    def has(self, id: str) -> bool:
        id = id.strip().lower()
        return id in self._tables or self.storage.table_stamp(id) is not None

    def read(self, id: str) -> Table:
        """A table, without loading its agents. Each table has one object in a library."""
        id = id.strip().lower()
        with self._mutex:
            if id not in self._tables:
                stamp = self.storage.table_stamp(id)
                told = len(self.storage.notices)
                if not (stamp and (save := self.storage.read_table(stamp))):
                    why = " ".join(self.storage.notices[told:]) or "kc games lists yours."
                    raise NoTableError(f"no game has the id {brief(id)}: {why.removesuffix('.')}")
                self._tables[id] = Table(id, save, self.storage, self.pool, stamp)
            table = self._tables[id]
        table.refresh()
        return table

    def open(self, id: str) -> Table:
        """A table that is ready to be played at."""
        table = self.read(id)
        seating.load_agents(table)
        return table

    def start(self, choices: dict[str, Any], is_plain: bool = False) -> Table:
        """The game that you last moved in, among those that have the chosen settings.

        If there is none, or it is finished and settings were chosen, the result is a new deal. A
        plain start, which a script may make, asks nothing, and deals the cross game by default.
        """
        wanted = {name: value for name, value in choices.items() if name not in PERSONAL}
        with self._mutex:
            table = self._latest(wanted, opens_finished=not (wanted or is_plain))
            default = {"game": "cross"} if is_plain else {}
            table = table or self.new(default | choices, may_ask=not is_plain)
        self.change(table, {name: choices[name] for name in PERSONAL if name in choices})
        self.remember(table.settings.changed(choices), *choices)
        return table

    def listings(self, limit: int | None = None) -> tuple[list[Listing], int]:
        """The latest tables, and how many there are.

        Deals that nobody has moved in come last, and do not count toward the limit.
        """
        times, found, begun = self._times(with_records=True), [], 0
        for id, save, _ in self._saves(times):
            found.append(listing_of(id, save))
            if (begun := begun + (found[-1].state != "not started")) == limit:
                break
        found.sort(key=lambda listing: (listing.state == "not started", -listing.updated))
        return found, len(times) if begun == limit else len(found)

    def has_played(self, deal: Record) -> bool:
        """Whether one of your latest games had this deal's seed and number of players."""
        saves = (save for _, save, _ in self._saves(self._times(with_records=False)))
        return any(
            save.settings.rules.seats == deal.rules.seats
            and any(game.get("seed") == deal.seed for game in save.games)
            for save in islice((save for save in saves if save.is_started), _SEARCHED)
        )

    def _latest(self, wanted: dict[str, Any], opens_finished: bool) -> Table | None:
        played: tuple[str, Save] | None = None
        untouched, seen = None, 0
        for id, save, written in self._saves(self._times(with_records=False)):
            # A file is written after its last move, so the older files hold no later one.
            if seen == _SEARCHED or (played and played[1].moved > written + _CLOCK_SLACK):
                break
            seen += save.is_started
            if not _suits(save, wanted) or (save.source == "guide" and save.winners):
                continue
            if save.moved > (played[1].moved if played else 0):
                played = id, save
            elif not (played or untouched or save.is_started or save.winners is not None):
                untouched = id
        is_wanted = played and (opens_finished or played[1].winners is None)
        if not (found := played[0] if played and is_wanted else untouched):
            return None
        try:
            return self.open(found)
        except NoTableError:  # its moves are damaged, and it has been set aside
            self._tables.pop(found, None)
            return self._latest(wanted, opens_finished)

    def _times(self, with_records: bool) -> dict[str, float]:
        unsaved = {table.id: table.save.updated for table in self.unsaved}
        return self.storage.table_times(with_records) | unsaved

    def _saves(self, times: dict[str, float]) -> Iterator[tuple[str, Save, float]]:
        """Each table with the time of its file, the latest first. They are read as they come."""
        unsaved = {table.id: table.save for table in self.unsaved}
        for id in sorted(times, key=times.__getitem__, reverse=True):
            stamp = None if id in unsaved else self.storage.table_stamp(id)
            if save := self.storage.read_table(stamp, check=False) if stamp else unsaved.get(id):
                yield id, save, times[id]

    # Making tables

    def new(
        self,
        choices: dict[str, Any],
        seats: Sequence[Seat] | None = None,
        *,
        hints: bool = False,
        may_ask: bool = True,
        id: str | None = None,
    ) -> Table:
        """A deal with your remembered settings, apart from `choices`."""
        choices = choices | ({"players": len(seats)} if seats else {})
        settings, may_ask = self.settings_for(choices, may_ask and seats is None)
        return self.create(settings, seats, id=id, hints=hints, may_ask=may_ask)

    def settings_for(self, choices: dict[str, Any], may_ask: bool = True) -> tuple[Settings, bool]:
        """Your remembered settings with `choices`, and whether there is anything left to ask.

        A player who has never chosen a level starts at Easy, if they may be asked.
        """
        remembered = self.storage.choices()
        if "opponents" in remembered:  # which the player may have written in as a level's name
            remembered["opponents"] = tuple(map(agent_name, remembered["opponents"]))
        choices = remembered | choices
        easy = {"opponents": (LEVELS["easy"].agent,)} if may_ask else {}
        settings = Settings().changed(easy | choices)
        asked = "opponents" if settings.game == "cross" else "winnable"
        return settings, may_ask and asked not in choices

    def create(
        self,
        settings: Settings,
        seats: Sequence[Seat] | None = None,
        record: Record | None = None,
        *,
        id: str | None = None,
        is_kept: bool = True,
        **fields: Any,
    ) -> Table:
        """A table with a fresh deal, or where a record leaves off. `fields` are those of `Save`."""
        seats = [
            seating.computer(seat.agent, settings.game, self.pool)
            if seat.kind == "computer"
            else replace(seat, agent="", digest="")
            for seat in seats or seats_for(settings)
        ]
        has_guests = any(seat.kind == "guest" for seat in seats)
        record = record or deal(settings, None, has_guests)
        agents = [seat.agent for seat in seats if seat.agent]
        agents += [agent for agent in (*settings.opponents, *DEFAULT_OPPONENTS) if agent != HUMAN]
        save = Save(replace(settings, opponents=(agents[0],)), seats, [record.to_dict()], **fields)
        seating.check_names(save)
        if has_guests and not save.invitation:
            save.invitation = secrets.token_urlsafe(16)
        if not (save.is_shared or save.is_watched or save.is_practice):
            save.column = save.level or "solitaire"
        with self._mutex:
            if id and self.has(id):
                return self.open(id)
            table = Table(id or new_id(), save, self.storage, self.pool)
            table.is_kept = is_kept
            with table.changing():
                table.note_position()
            self._tables[table.id] = table
        return table

    def again(self, table: Table, id: str | None = None) -> Table:
        """A new game with the same people and rules. In a rematch, the next seat moves first."""
        with self._mutex:  # guests who ask at the same time get the same table
            table.refresh()
            save = table.save
            if save.source != "shuffle":
                return self._after_given(table, {}, id)
            if save.next and save.winners is not None:
                with suppress(NoTableError):
                    return self.open(save.next)
            is_rematch = save.is_shared and save.winners is not None
            seats = save.seats[is_rematch:] + save.seats[:is_rematch]
            return self._follow(table, save.settings, seats, id)

    def _after_given(self, table: Table, choices: dict[str, Any], id: str | None) -> Table:
        """A deal by the player's own settings, some of which a given deal has overridden."""
        settings = table.settings
        custom = {"opponents": settings.opponents} if table.save.level == CUSTOM else {}
        return self.new({"game": settings.game} | custom | choices, id=id)

    def _follow(
        self, table: Table, settings: Settings, seats: Sequence[Seat], id: str | None
    ) -> Table:
        """A new table for the people of this one. Its guests are told, and keep their links."""
        save = table.save
        is_repeatable = save.is_seeded and not table.is_kept
        new = self.create(
            settings,
            seats,
            deal(settings, table.next_seed) if is_repeatable else None,
            id=id,
            is_kept=table.is_kept,
            is_seeded=is_repeatable,
            hints=save.hints,
            invitation=save.invitation if any(seat.kind == "guest" for seat in seats) else "",
        )
        if new.save.invitation:
            with table.changing():
                table.save.next = new.id
        return new

    def change(self, table: Table, choices: dict[str, Any], id: str | None = None) -> Table:
        """Change settings, or `hints`. Those that alter the deal lead to another table."""
        choices = dict(choices)
        hints, before = choices.pop("hints", None), table.settings
        settings, seats = before.changed(choices), table.save.seats
        if settings.game != before.game and table.is_kept:
            return self.start(choices)
        needs_cards = settings.deals != before.deals and not _keeps_its_cards(table.save, settings)
        is_left = bool(choices.keys() - PERSONAL) if table.save.source == "guide" else needs_cards
        if table.save.source != "shuffle" and is_left:
            table = self._after_given(table, choices, id)
            self.remember(table.settings, *choices)
            return table
        if settings.game != before.game:  # an agent may play only one of the games
            settings = replace(settings, opponents=DEFAULT_OPPONENTS)
            table = self._follow(table, settings, seats_for(settings, table.save.is_watched), id)
        elif needs_cards:
            seats = seating.resized(seats, settings.rules.seats, settings.opponents[0])
            table = self._follow(table, settings, seats, id)
        elif settings.deals != before.deals:
            table.redeal(settings)
        if "opponents" in choices and table.save.seats_of("computer"):
            seating.change_computers(table, settings.opponents)
        personal = {name: getattr(settings, name) for name in PERSONAL}
        if table.settings.changed(personal) != table.settings or hints is not None:
            with table.changing():
                table.save.settings = table.settings.changed(personal)
                if table.save.open_moves and not settings.take_back:  # so everyone sees them now
                    table.save.open_moves = 0
                    table.note_position()
                table.save.hints = table.save.hints if hints is None else hints
        if table.is_kept:
            self.remember(settings, *choices)
        return table

    def undo(self, table: Table, seat: int | None, revision: int) -> Table:
        """Take back a move. A solitaire's win stays as it is, and play goes on as practice."""
        table.refresh()
        table.check_revision(revision)
        save, record = table.save, table.record()
        if record.game == "solitaire" and save.winners and seat == 0 and not save.is_practice:
            return self._practice(table, replace(record, moves=record.moves[:-1]), new_id(revision))
        table.undo(seat, revision)
        return table

    def play_from(
        self, table: Table, step: int, number: int | None = None, id: str | None = None
    ) -> Table:
        """Practice from a step of the review of a finished game, by default the last."""
        from kc_play.review import record_before

        if table.save.is_shared or (seat := table.host_seat) is None:
            raise IllegalMoveError("only a game that you played alone can be played on from")
        _, record = coach.finished_record(table, seat, number)
        return self._practice(table, record_before(record, step), id, seat)

    def _practice(self, table: Table, record: Record, id: str | None, seat: int = 0) -> Table:
        return self.create(
            table.settings,
            table.save.seats,
            record,
            id=id,
            is_kept=table.is_kept,
            first=(seat - (record.seat or 0)) % len(table.save.seats),
            news=[News(len(record.moves), "practice")],
            is_practice=True,
            origin=table.id,
        )

    # Keeping and deleting

    def remember(self, settings: Settings, *names: str) -> None:
        """Keep these settings. An agent that is no level is kept only with its table."""
        if "hand_size" in names or ("players" in names and "hand_size" in self.storage.choices()):
            names += ("players", "hand_size")  # each limits the other
        kept = {name: getattr(settings, name) for name in names}
        if kept.pop("opponents", None) and settings.level != CUSTOM:
            kept["opponents"] = settings.opponents[:1]
        if kept:
            self.storage.keep_choices(kept)

    @property
    def unsaved(self) -> list[Table]:
        """The tables whose latest change is only in memory."""
        return [table for table in [*self._tables.values()] if table.is_kept and not table.is_saved]

    def retry_saving(self) -> None:
        for table in self.unsaved:
            with suppress(NoTableError):
                table.retry_saving()
        self.storage.retry()

    def release(self, table: Table) -> None:
        """Free the memory of a table that is no longer in use, unless it has yet to be saved."""
        with self._mutex:
            if table.is_saved and self._tables.get(table.id) is table:
                del self._tables[table.id]

    def delete(self, *ids: str) -> None:
        """Delete tables for good. If an id is wrong, none is deleted."""
        for id in ids:
            if not self.has(id):
                raise NoTableError(f"no game has the id {brief(id)}: kc games lists yours")
        for id in {id.strip().lower() for id in ids}:
            table = self._tables.get(id)
            with table.mutex if table else nullcontext(), self.storage.locking_table(id):
                self.storage.delete_table(id)
                if table:
                    table.is_deleted = True
                    self._tables.pop(id, None)


def _keeps_its_cards(save: Save, settings: Settings) -> bool:
    """Whether a deal that was asked for by day or by number can take these settings as it is."""
    before, fixed = save.settings, ("players", "hand_size", "match")
    is_alike = all(getattr(before, name) == getattr(settings, name) for name in fixed)
    return is_alike and save.source != "shuffle" and before.game == "cross" and not save.is_started


def _suits(save: Save, wanted: dict[str, Any]) -> bool:
    """Whether a table has these settings. With any given, it must have no unasked-for people."""
    if not wanted:
        return True
    rules = wanted.keys() - {"opponents"}
    if save.is_watched or save.source == "guide":
        return False
    if any(getattr(save.settings, name) != wanted[name] for name in rules):
        return False
    if "opponents" not in wanted:
        return not save.is_shared
    agents = [HUMAN if seat.kind == "here" else seat.agent for seat in save.seats]
    names = wanted["opponents"]
    seated = [HUMAN, *names * (len(agents) - 1 if len(names) == 1 else 1)]
    is_same = any(agents[n:] + agents[:n] == seated for n in range(len(agents)))
    return is_same and not save.seats_of("guest")
