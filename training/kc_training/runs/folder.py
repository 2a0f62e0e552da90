"""A run folder: its files, and the rules that keep a run from being overwritten."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from filelock import FileLock, Timeout

from kc_agents.policy.weights import read_header
from kc_env.core import files
from kc_env.core.errors import FormatError, OptionError, brief

_LOCK = ".lock"
_DRAFT = ".*.????????.tmp"  # as `files.replacing` names a file until it is whole


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Report an OS error, such as a full disk, with the same message as other files get."""
    try:
        yield
    except OSError as error:
        raise FormatError(f"cannot write {path}: {error.strerror or error}") from None


@dataclass(frozen=True)
class RunFolder:
    path: Path

    @classmethod
    def at(cls, text: str) -> Self:
        """The folder that a user names."""
        # Bytes that are not UTF-8 arrive as surrogates, and TensorBoard cannot write to those.
        if any(c == "\0" or "\ud800" <= c <= "\udfff" for c in text):
            raise OptionError(f"a run folder's name must be text in UTF-8, not {brief(text)}")
        return cls(files.expand_home(text))

    @property
    def recipe(self) -> Path:
        return self.path / "recipe.toml"

    @property
    def checkpoint(self) -> Path:
        return self.path / "checkpoint.safetensors"

    @property
    def latest(self) -> Path:
        return self.path / "latest.safetensors"

    @property
    def best(self) -> Path:
        return self.path / "best.safetensors"

    def best_is_start(self) -> bool:
        """Whether no trained weights have beaten those of `init`."""
        return self.best.exists() and not read_header(self.best)["training"].get("steps", 1)

    def check_unused(self) -> None:
        with writing(self.path):
            if self.recipe.exists():
                raise OptionError(
                    f"{self.path} already holds a run: resume it, or choose another folder"
                )
            if self.path.exists() and not (self.path.is_dir() and self._is_empty()):
                raise OptionError(f"{self.path} is not an empty folder: choose another")

    def is_started(self) -> bool:
        """Whether training began here. A user's own folder may hold a recipe of the same name."""
        signs = (
            _LOCK,
            "agents.json",
            "checkpoint.safetensors",
            "latest.safetensors",
            "*/trial.json",
        )
        return self.recipe.is_file() and any(any(self.path.glob(sign)) for sign in signs)

    def check_resumable(self) -> None:
        with writing(self.path):
            if not self.is_started():
                raise OptionError(f"there is no run to resume in {self.path}")
            # The checkpoint is written first, so it was removed. Resuming would start again at 0.
            if self.latest.exists() and not self.checkpoint.exists():
                raise OptionError(
                    f"{self.path} has lost its {self.checkpoint.name}, so it cannot be resumed: "
                    "start a new run with this one as its init"
                )

    def _is_empty(self) -> bool:
        return all(entry.name == _LOCK or entry.match(_DRAFT) for entry in self.path.iterdir())

    @contextmanager
    def held(self) -> Iterator[None]:
        """Keep other processes out. The system frees the lock even after kill -9."""
        lock = FileLock(self.path / _LOCK, timeout=0)
        with writing(self.path):
            self.path.mkdir(parents=True, exist_ok=True)
            try:
                lock.acquire()
            except Timeout:
                raise OptionError(f"another process is training in {self.path}") from None
        try:
            for draft in self.path.glob(_DRAFT):  # left by a kill in mid-write
                draft.unlink()
            yield
        finally:
            lock.release()
