"""The player's data folder. A problem with it becomes a notice, and never stops a game.

settings.json       the latest choices
wins.json           the win counts, with a spare in wins-copy.json
tables/ID.json      each table
records/ID.N.json   each finished game
locks/              empty files that keep two processes from writing the same file at once

Earlier releases left games/NAME.json, records/NAME.json and abandoned.json. Each is read as a table
where it lies, until a change puts that table in tables/.
"""

import json
import os
import re
import secrets
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from filelock import FileLock
from platformdirs import user_data_path

from kc_env import FormatError, KingsCornerError, Record
from kc_env.core import files
from kc_env.core.errors import NewerFormatError, UnreadableFileError, printable
from kc_play.saves import Save
from kc_play.settings import Settings
from kc_play.wins import WinCounts

FOLDER_VARIABLE = "KC_DATA_DIR"
VERSION = 1
ID = re.compile(r"[a-z0-9-]{1,64}")

_LOCK_SECONDS = 5
_MAX_BYTES = 16_000_000  # a match to 1,000 points can hold hundreds of games
_WINS = ("wins.json", "wins-copy.json")
_ABANDONED = "abandoned"

_Content = TypeVar("_Content")


class Stamp(NamedTuple):
    """Tells one content of a file from the next."""

    file: str
    time: float
    size: int
    inode: int


def data_folder() -> Path:
    """Where the commands keep a user's games."""
    chosen = os.environ.get(FOLDER_VARIABLE)
    return files.expand_home(chosen) if chosen else user_data_path("kings-corner-rl", False)


def last_record_path(folder: Path) -> Path | None:
    """The record of the game that was finished last, if any has been."""
    times = _times(folder / "records")
    return folder / "records" / f"{max(times, key=times.__getitem__)}.json" if times else None


def _times(folder: Path) -> dict[str, float]:
    """When each JSON file in a folder was written, by its name without the suffix."""
    times = {}
    with suppress(OSError), os.scandir(folder) as entries:
        for entry in entries:
            if entry.name.endswith(".json"):
                try:
                    times[entry.name[:-5]] = entry.stat().st_mtime
                except OSError:  # another process has just removed it
                    continue
    return times


def _files_of(id: str) -> list[str]:
    """Where a table may be stored. The first that exists counts."""
    earlier = [f"{id}.json"] if id == _ABANDONED else [f"games/{id}.json", f"records/{id}.json"]
    return [f"tables/{id}.json", *earlier]


class Storage:
    """Any thread may use it, and any number of processes may share the folder."""

    def __init__(self, folder: files.PathLike) -> None:
        self.folder = Path(folder)
        self.notices: list[str] = []
        """What the player has yet to be told."""
        self._untouched: set[str] = set()
        """Files that could not be read and may be sound, so that nothing is written over them."""
        self._unreadable: set[str] = set()
        """Those among them that are worth another try: another program may have had them open."""
        self._unsaved_tables: set[str] = set()
        self._pending: dict[str, Callable[[], object]] = {}
        """Other writes that have failed, to be tried again."""
        self._counts: tuple[Stamp | None, WinCounts] | None = None
        self._mutex = threading.RLock()

    def take_notices(self) -> list[str]:
        notices, self.notices = self.notices, []
        return list(map(printable, notices))

    # Tables

    def table_times(self, with_records: bool = True) -> dict[str, float]:
        """When each table was last written, by id, without reading any."""
        times = _times(self.folder / "records") if with_records else {}
        if with_records and (stamp := self._stamp(f"{_ABANDONED}.json")):
            times[_ABANDONED] = stamp.time
        times |= _times(self.folder / "games") | _times(self.folder / "tables")
        return {id: time for id, time in times.items() if ID.fullmatch(id)}

    def table_stamp(self, id: str) -> Stamp | None:
        stamps = map(self._stamp, _files_of(id) if ID.fullmatch(id) else ())
        return next(filter(None, stamps), None)

    def read_table(self, stamp: Stamp, check: bool = True) -> Save | None:
        """A table, or None after a notice. Without `check`, its game is not replayed."""

        def parse(document: Any) -> Save:
            save = Save.from_dict(document)
            if check:
                save.record()
            return save

        if stamp.file.startswith("tables/"):
            return self._read(stamp.file, "table", parse)
        if stamp.file.startswith("games/"):
            return self._read(stamp.file, "save", partial(Save.from_version_1, time=stamp.time))
        return self._read(stamp.file, None, partial(Save.from_record, time=stamp.time))

    @contextmanager
    def locking_table(self, id: str) -> Iterator[bool]:
        """Keep other processes from changing a table. Yields whether that worked."""
        with ExitStack() as stack:
            is_locked = False
            with self._reporting(id):
                is_locked = bool(stack.enter_context(self._lock(id)))
            yield is_locked

    def write_table(self, id: str, save: Save) -> bool:
        """Store a table, and say whether that worked."""
        with self._reporting(id):
            if not self._write(f"tables/{id}.json", "table", save.to_dict()):
                return False
            self.note_saved(id)
            return True
        return False

    def note_saved(self, id: str) -> None:
        with self._mutex:
            if self._unsaved_tables == {id}:
                self.notices.append("Saving works again, and your games are saved.")
            self._unsaved_tables.discard(id)

    def delete_table(self, id: str) -> None:
        """Remove a table with its records. Its own file goes last, so no older one takes over."""
        paths = [*self.folder.glob(f"records/{id}.*.json")]
        paths += [self.folder / file for file in (f"locks/{id}.lock", *reversed(_files_of(id)))]
        self._unsaved_tables.discard(id)
        for path in paths:
            try:
                if os.path.lexists(path):
                    path.unlink(missing_ok=True)
            except OSError as error:
                if path.suffix != ".lock":  # which Windows keeps while it is held
                    raise FormatError(f"cannot delete {path}: {error.strerror}") from None

    # Settings, records and counts

    def choices(self) -> dict[str, Any]:
        """The settings that the player has chosen, without those that were never set."""
        return self._read("settings.json", "settings", _choices_in) or {}

    def keep_choices(self, choices: dict[str, Any]) -> None:
        def write() -> None:
            self._write("settings.json", "settings", self.choices() | choices)

        self._attempt(f"the settings for {', '.join(choices)}", write)

    def keep_record(self, name: str, record: Record) -> None:
        path = self.folder / "records" / f"{name}.json"
        self._attempt(f"the record of game {name}", partial(record.save, path))

    def count(self, name: str, column: str, result: str) -> None:
        change = partial(WinCounts.count, game=name, column=column, result=result)
        self._attempt(f"the result of game {name}", partial(self._update_counts, change))

    def win_counts(self) -> WinCounts:
        """The win counts. If they have to come from the spare, both copies are made whole."""
        with self._mutex:
            stamp = self._stamp(_WINS[0])
            if self._counts is None or self._counts[0] != stamp:
                self._counts = stamp, self._read_counts(_WINS[0]) or self._spare_counts()
            return self._counts[1]

    def retry(self) -> None:
        """Try the settings, records and counts that could not be written."""
        with self._mutex:
            for what, write in list(self._pending.items()):
                self._attempt(what, write)

    def _spare_counts(self) -> WinCounts:
        if not (spare := self._read_counts(_WINS[1])):
            return WinCounts()
        if self.notices and self.notices[-1].startswith(f"{_WINS[0]} is damaged"):
            self.notices[-1] += " Your wins are safe in the spare copy."
        self._attempt("the win counts", partial(self._update_counts, lambda _: None))
        return spare

    def _read_counts(self, file: str) -> WinCounts | None:
        return self._read(file, "wins", WinCounts.from_dict)

    def _update_counts(self, change: Callable[[WinCounts], None]) -> None:
        with self._lock("wins"):
            counts = next(filter(None, [self._read_counts(file) for file in _WINS]), WinCounts())
            change(counts)
            self._counts = None
            for file in _WINS:
                self._write(file, "wins", asdict(counts))

    # Files

    def _attempt(self, what: str, write: Callable[[], object]) -> None:
        with self._mutex:
            is_known = self._pending.pop(what, None) or self._unsaved_tables
            try:
                write()
            except (OSError, KingsCornerError) as error:
                self._pending[what] = write
                if not is_known:
                    self.notices.append(f"Play goes on, but {what} could not be saved: {error}.")

    @contextmanager
    def _reporting(self, id: str) -> Iterator[None]:
        """Turn a failure to store a table into a notice, once for each outage."""
        try:
            yield
        except (OSError, KingsCornerError) as error:
            with self._mutex:
                if not self._unsaved_tables:
                    self.notices.append(f"Play goes on, but it is not being saved: {error}.")
                self._unsaved_tables.add(id)

    def _lock(self, name: str) -> FileLock:
        (self.folder / "locks").mkdir(parents=True, exist_ok=True)
        return FileLock(self.folder / "locks" / f"{name}.lock", timeout=_LOCK_SECONDS)

    def _stamp(self, file: str) -> Stamp | None:
        try:
            status = (self.folder / file).stat()
        except OSError:
            return None
        return Stamp(file, status.st_mtime, status.st_size, status.st_ino)

    def _read(
        self, file: str, kind: str | None, parse: Callable[[Any], _Content]
    ) -> _Content | None:
        path = self.folder / file
        is_refused = file in self._untouched and file not in self._unreadable
        if is_refused or not os.path.isfile(path):  # noqa: PTH113 - it never raises
            return None
        try:
            text = files.read_text(path, _MAX_BYTES)
            self._untouched.discard(file)
            self._unreadable.discard(file)
            document = files.parse_json(text, "it")
            if kind:
                files.check_format(document, "it", f"kings-corner-{kind}", VERSION)
            return parse(document)
        except NewerFormatError:
            self._leave(file, "is from a newer release")
        except UnreadableFileError as error:
            if file not in self._unreadable:
                self._unreadable.add(file)
                self._leave(file, f"cannot be read ({error})")
        except KingsCornerError as error:
            cause = str(error).removeprefix("it: ")  # the notice names the file
            if kind is None:  # records/ may also hold files that the player has put there
                self._leave(file, f"is not a game that can be opened ({cause})")
                return None
            aside = path.with_name(f"{path.name}.{secrets.token_hex(3)}.damaged")
            try:
                path.rename(aside)
                self.notices.append(f"{file} is damaged ({cause}). It is set aside as {aside}.")
            except OSError:
                self._leave(file, f"is damaged ({cause})")
        return None

    def _leave(self, file: str, why: str) -> None:
        self._untouched.add(file)
        self.notices.append(f"{file} {why}, and is left as it is.")

    def _write(self, file: str, kind: str, content: dict[str, Any]) -> bool:
        if file in self._untouched:
            return False
        document = {"format": f"kings-corner-{kind}", "version": VERSION} | content
        lines = (f'  "{key}": {json.dumps(value)}' for key, value in document.items())
        files.write_whole(self.folder / file, "{\n" + ",\n".join(lines) + "\n}\n")
        return True

    def stored_host_key(self) -> str | None:
        return self._read("host.json", "host", _key_in)

    def host_key(self) -> str:
        """The key of the host's link under `kc serve --lan`. It is the same after a restart."""
        if key := self.stored_host_key():
            return key
        key = secrets.token_urlsafe(16)

        def write() -> None:
            self._write("host.json", "host", {"key": key})
            (self.folder / "host.json").chmod(0o600)

        self._attempt("the key of your link", write)
        return key


def _choices_in(document: dict[str, Any]) -> dict[str, Any]:
    from kc_play.schemas import validated

    settings = asdict(validated(Settings, document))
    return {name: value for name, value in settings.items() if name in document}


def _key_in(document: dict[str, Any]) -> str:
    if not re.fullmatch(r"[\w-]{22,64}", key := str(document.get("key")), re.ASCII):
        raise FormatError("its key must be from 22 to 64 letters and digits")
    return key
