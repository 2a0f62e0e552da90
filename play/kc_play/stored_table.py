"""A table's id and its save, kept in step with a file that other processes may also write."""

import secrets
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

from kc_env import KingsCornerError
from kc_env.core.errors import brief
from kc_play.saves import Save
from kc_play.storage import Stamp, Storage

_ID_LETTERS = "23456789abcdefghjkmnpqrstuvwxyz"  # none that can be mistaken for another


class StaleRevisionError(KingsCornerError):
    """The game has changed since the snapshot that a request was made from."""


class NoTableError(KingsCornerError):
    """No table has this id, or it has been deleted."""


def new_id(number: int | None = None) -> str:
    """A random id, or the one that a large number stands for."""
    number, base = secrets.randbits(64) if number is None else number, len(_ID_LETTERS)
    return "".join(_ID_LETTERS[number // base**place % base] for place in range(8))


def higher_than(number: int) -> int:
    """A higher number, taken from the clock so that none comes twice, even after a restart."""
    return max(number + 1, time.time_ns() // 1000)


class StoredTable(ABC):
    """Any thread may use it, and several processes can share one.

    Each change is made under a lock, to the table as it is on the disk, and is written before it
    returns.
    """

    save: Save

    def __init__(self, id: str, save: Save, storage: Storage, stamp: Stamp | None) -> None:
        self.id, self.storage = id, storage
        self.is_kept = True
        """Whether it is stored and counted. One that is watched or scripted is not."""
        self.is_saved = stamp is not None
        self.is_deleted = False
        self.version = 0
        """It rises with anything that a snapshot shows, and `revision` only with the position."""
        self.mutex = threading.RLock()
        self._stamp = stamp
        self._load(save)

    @abstractmethod
    def _load(self, save: Save) -> None:
        """Take this as the table's save, and bring all that follows from it up to date."""

    @property
    def revision(self) -> int:
        return self.save.revision

    def check_revision(self, revision: int) -> None:
        if revision != self.revision:
            raise StaleRevisionError("the game has moved on since then")

    def touch(self) -> None:
        self.version = higher_than(self.version)

    @contextmanager
    def changing(self, revision: int | None = None) -> Iterator[None]:
        """The context in which to change the table, if it is still at `revision`."""
        locking = self.storage.locking_table(self.id) if self.is_kept else nullcontext(False)
        with self.mutex, locking as is_locked:
            self.refresh()
            if revision is not None:
                self.check_revision(revision)
            yield
            self.save.updated, self.is_saved = time.time(), False
            if is_locked and self.storage.table_stamp(self.id) == self._stamp:
                self.is_saved = self.storage.write_table(self.id, self.save)
                self._stamp = self.storage.table_stamp(self.id)
            self.touch()

    def refresh(self) -> None:
        """Take in what another process has done at this table."""
        with self.mutex:
            stamp = self.storage.table_stamp(self.id) if self.is_kept else None
            if self.is_deleted or (stamp is None and self._stamp and self.is_saved):
                raise NoTableError(f"the game {brief(self.id)} has been deleted")
            if stamp is None:
                self._stamp = None
            elif stamp != self._stamp:
                self._reload(stamp)

    def _reload(self, stamp: Stamp) -> None:
        if not (save := self.storage.read_table(stamp)):
            left = self.storage.table_stamp(self.id)
            if left is None or left.file != stamp.file:  # it was set aside, so ours replaces it
                self._stamp, self.is_saved = left, False
            return
        if not self.is_saved:
            if not self.storage.write_table(copy := new_id(), self.save):
                return
            self.storage.notices.append(
                "This game went on elsewhere while it could not be saved here. "
                f"The moves made here are kept as the game {copy}."
            )
            self.storage.note_saved(self.id)
        self._stamp, self.is_saved = stamp, True
        self._load(save)

    def retry_saving(self) -> None:
        with self.mutex:
            if self.is_kept and not self.is_saved:
                version = self.version
                with self.changing():
                    pass
                if not self.is_saved:  # so there is nothing new to show
                    self.version = version
