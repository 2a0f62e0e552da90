"""The player's data folder. Trouble with it becomes a notice, and never stops a game.

settings.json      the latest choices
wins.json          the win counts, with a spare in wins-copy.json
games/NAME.json    each game in progress, locked by the session that is playing it
records/NAME.json  each finished game
abandoned.json     the record of the last game that was left for a new one
"""

import json
import os
import secrets
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any, TypeVar

from filelock import BaseFileLock, FileLock, Timeout
from platformdirs import user_data_path

from kc_env import KingsCornerError, Record
from kc_env.core import files
from kc_env.core.errors import NewerFormatError, UnreadableFileError
from kc_play.saves import Save, WinCounts, choices_in

FOLDER_VARIABLE = "KC_DATA_DIR"
VERSION = 1
_LOCK_SECONDS = 5
_WINS = ("wins.json", "wins-copy.json")

_Content = TypeVar("_Content")


def data_folder() -> Path:
    """Where the commands keep a user's games."""
    chosen = os.environ.get(FOLDER_VARIABLE)
    return files.expand_home(chosen) if chosen else user_data_path("kings-corner-rl", False)


def last_record_path(folder: Path) -> Path | None:
    """The record of the game that was finished last, if any has been."""
    return next(iter(_newest_first(folder / "records")), None)


def new_name() -> str:
    """A name for a game, under which it is saved, recorded and counted."""
    return f"{time.strftime('%Y-%m-%d-%H%M%S')}-{secrets.token_hex(3)}"


def _newest_first(folder: Path) -> list[Path]:
    found = []
    with suppress(OSError):
        for path in folder.glob("*.json"):
            with suppress(OSError):  # another process has just removed it
                found.append((path.stat().st_mtime_ns, path))
    return [path for _, path in sorted(found, reverse=True)]


class Storage:
    """One session's use of the folder. It holds at most one game in progress at a time."""

    def __init__(self, folder: files.PathLike) -> None:
        self.folder = Path(folder)
        self.notices: list[str] = []
        """What the player has yet to be told."""
        self._has_failed = False
        self._held: BaseFileLock | None = None
        self._untouched: set[str] = set()
        """Files that could not be read and may be sound, so that nothing is written over them."""

    def choices(self) -> dict[str, Any]:
        """The settings that the player has chosen, without those that were never set."""
        return self._read("settings.json", "settings", choices_in) or {}

    def keep_choices(self, choices: dict[str, Any]) -> None:
        with self._trying():
            self._write("settings.json", "settings", self.choices() | choices)

    def resume(
        self, suits: Callable[[Save], bool], prefer: str | None = None
    ) -> tuple[str, Save] | None:
        """Take a game in progress that suits and that no other session is playing.

        It is the one called `prefer` if that will do, and else the latest.
        """
        saved = _newest_first(self.folder / "games")
        for path in sorted(saved, key=lambda path: path.stem != prefer):
            try:
                self._hold(path.stem)
            except Timeout:
                continue
            except OSError:
                pass  # a folder that cannot be locked cannot be written to either
            save = self._read(f"games/{path.name}", "save", Save.from_dict)
            if save and suits(save):
                return path.stem, save
        self.let_go()
        return None

    def is_free(self, name: str) -> bool:
        """Whether a game of this name is saved, and no session is playing it."""
        with suppress(OSError):  # which a lock's Timeout is
            if (self.folder / "games" / f"{name}.json").is_file():
                with self._lock(f"games/{name}.lock", 0):
                    return True
        return False

    def keep_game(self, name: str, save: Save) -> None:
        with self._trying():
            if self._held is None:
                self._hold(name)
            self._write(f"games/{name}.json", "save", save.to_dict())

    def drop_game(self, name: str) -> None:
        with suppress(OSError):
            (self.folder / "games" / f"{name}.json").unlink()

    def let_go(self) -> None:
        """Leave the game in progress for any session to resume."""
        if self._held is not None:
            with suppress(OSError):
                Path(self._held.lock_file).unlink()
            self._held.release()
            self._held = None

    def keep_record(self, name: str, record: Record) -> Path | None:
        return self._keep(self.folder / "records" / f"{name}.json", record)

    def keep_abandoned(self, record: Record) -> Path | None:
        return self._keep(self.folder / "abandoned.json", record)

    def win_counts(self) -> WinCounts:
        """The win counts. If they have to come from the spare, both copies are made whole."""
        told = len(self.notices)
        if counts := self._read_counts("wins.json"):
            return counts
        if spare := self._read_counts("wins-copy.json"):
            if len(self.notices) > told and "wins.json" not in self._untouched:
                self.notices[-1] += " Your wins are safe in the spare copy."
            self._update_counts(lambda _: None)
        return spare or WinCounts()

    def count(self, name: str, column: str, result: str) -> None:
        self._update_counts(lambda counts: counts.count(name, column, result))

    def _read_counts(self, file: str) -> WinCounts | None:
        return self._read(file, "wins", WinCounts.from_dict)

    def _update_counts(self, change: Callable[[WinCounts], None]) -> None:
        with self._trying(), self._lock("wins.lock", _LOCK_SECONDS):
            copies = [self._read_counts(file) for file in _WINS]
            counts = next(filter(None, copies), WinCounts())
            change(counts)
            for file in _WINS:
                self._write(file, "wins", asdict(counts))

    def _keep(self, path: Path, record: Record) -> Path | None:
        with self._trying():
            record.save(path)
            return path
        return None

    def _lock(self, file: str, seconds: float) -> BaseFileLock:
        (self.folder / file).parent.mkdir(parents=True, exist_ok=True)
        return FileLock(self.folder / file, timeout=seconds, thread_local=False)

    def _hold(self, name: str) -> None:
        self.let_go()
        lock = self._lock(f"games/{name}.lock", 0)
        lock.acquire()
        self._held = lock

    def _read(self, file: str, kind: str, parse: Callable[[Any], _Content]) -> _Content | None:
        path = self.folder / file
        if file in self._untouched or not os.path.isfile(path):  # noqa: PTH113 - it never raises
            return None
        try:
            document = files.parse_json(files.read_text(path), "it")
            files.check_format(document, "it", f"kings-corner-{kind}", VERSION)
            return parse(document)
        except NewerFormatError:
            self._leave(file, "is from a newer release")
        except UnreadableFileError as error:
            self._leave(file, f"cannot be read ({error})")
        except KingsCornerError as error:
            aside = path.with_name(f"{path.name}.{secrets.token_hex(3)}.damaged")
            try:
                path.rename(aside)
                self.notices.append(f"{file} is damaged ({error}). It is set aside as {aside}.")
            except OSError:
                self.notices.append(f"{path} is damaged ({error}), and is left as it is.")
        return None

    def _leave(self, file: str, why: str) -> None:
        self._untouched.add(file)
        self.notices.append(f"{file} {why}, and is left as it is.")

    def _write(self, file: str, kind: str, content: dict[str, Any]) -> None:
        if file in self._untouched:
            return
        document = {"format": f"kings-corner-{kind}", "version": VERSION} | content
        lines = (f'  "{key}": {json.dumps(value)}' for key, value in document.items())
        files.write_whole(self.folder / file, "{\n" + ",\n".join(lines) + "\n}\n")

    @contextmanager
    def _trying(self) -> Iterator[None]:
        try:
            yield
        except (OSError, KingsCornerError) as error:
            if not self._has_failed:
                self.notices.append(f"Play goes on, but it is not being saved: {error}.")
            self._has_failed = True
